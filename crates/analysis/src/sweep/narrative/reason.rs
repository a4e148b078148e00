//! Why the outcome is what it is.

use sweepgate_core::text::count;
use sweepgate_gates::{Outcome, Verdict};

use super::{Narrative, agree, cell_names, names};
use crate::report::Decides;
use crate::sweep::Analysed;

impl Narrative<'_> {
    pub fn reason(&self) -> String {
        match self.outcome {
            Outcome::Accepted => self.accepted(),
            Outcome::Ungated => format!(
                "There are no gates, so {} measured and none judged.",
                match self.cells.len() {
                    1 => "1 cell was".to_owned(),
                    cells => format!("{} were", count(cells, "cell")),
                }
            ),
            Outcome::Rejected => self.rejected(),
            Outcome::Inconclusive => self.inconclusive(),
            Outcome::Incomplete => self.incomplete(),
        }
    }

    fn accepted(&self) -> String {
        let required = self
            .cells_where(|c| c.report.decides == Some(Decides::All) && c.judged.verdict.is_some());
        let passes = |cells: &[&Analysed]| {
            let margin = cells
                .iter()
                .filter(|cell| cell.judged.verdict == Some(Verdict::PassWithMargin))
                .count();
            let how = match margin {
                0 => String::new(),
                _ if margin == cells.len() => " with margin".to_owned(),
                _ => format!(", {margin} of them with margin"),
            };
            format!("{} {}{how}", cell_names(cells), agree(cells.len(), "passes", "pass"))
        };
        let mut sentences = Vec::new();
        if !required.is_empty() {
            let lead =
                if required.len() > 1 { "Every deciding cell meets its gates: " } else { "" };
            sentences.push(format!("{lead}{}.", passes(&required)));
        }
        match self.sweep.plan.accept.any.len() {
            0 => {}
            1 => sentences.push(format!("{}.", passes(&self.winners()))),
            all => {
                let winners = self.winners();
                let gates = winners.iter().flat_map(|cell| &cell.judged.gates);
                let mut stats =
                    gates.filter_map(|gate| self.sweep.plan.gates[gate.gate].check.stat());
                let correction = match stats.any(|stat| !stat.is_extreme()) {
                    true => "even after correction for their number",
                    false => "on the runs seen, which cannot be corrected for their number",
                };
                let candidates = count(all, "candidate");
                sentences.push(format!("Of {candidates}, {}, {correction}.", passes(&winners)));
            }
        }
        sentences.join(" ")
    }

    fn rejected(&self) -> String {
        let plan = self.sweep.plan;
        let fails = |cell: &Analysed, decides| {
            cell.report.decides == Some(decides) && cell.judged.verdict == Some(Verdict::Fail)
        };
        let required = self.cells_where(|cell| fails(cell, Decides::All));
        let (lead, cell) = match required[..] {
            [only] => (String::new(), only),
            [first, ..] => (format!("{} fail. ", count(required.len(), "deciding cell")), first),
            [] => match self.cells_where(|cell| fails(cell, Decides::Any))[..] {
                [closest, ..] => (
                    format!("No candidate passes, out of {}. The closest, ", plan.accept.any.len()),
                    closest,
                ),
                [] => return String::new(),
            },
        };
        let name = format!("`{}`{}", cell.report.name, if required.is_empty() { "," } else { "" });
        match (
            cell.report.gates.iter().find(|gate| gate.verdict == Verdict::Fail),
            cell.fails_on(plan),
        ) {
            (Some(gate), _) => format!("{lead}{name} fails `{}`. {}", gate.check, gate.detail),
            (None, Some(flag)) => format!(
                "{lead}{name} is flagged `{}`, which `fail_on` lists. {}",
                flag.kind.as_str(),
                flag.detail
            ),
            (None, None) => format!("{lead}{name} fails."),
        }
    }

    fn inconclusive(&self) -> String {
        let plan = self.sweep.plan;
        let left_out = plan.deciders_left_out();
        if !left_out.is_empty() {
            let names = names(left_out.iter().map(|&id| plan.cells[id].name.as_str()));
            return format!(
                "`--arm` leaves out {names}, which also {} the outcome.",
                agree(left_out.len(), "decides", "decide")
            );
        }
        if self.cells.iter().flat_map(|cell| &cell.judged.gates).any(|gate| gate.on_one_game) {
            return "Every seed gave the same metrics, so the game may ignore its seed: one game \
                    played many times passes no gate."
                .to_owned();
        }
        let open = self.cells_where(|cell| {
            cell.stands_in_the_way() && cell.judged.verdict != Some(Verdict::Fail)
        });
        let worst = |cell: &&'_ Analysed| {
            let gate = cell
                .report
                .gates
                .iter()
                .filter(|gate| gate.stands_in_the_way)
                .min_by_key(|gate| gate.verdict)?;
            Some((cell.report.name.clone(), gate.clone()))
        };
        let Some((name, gate)) = open.first().and_then(worst) else {
            return "No deciding cell passes or fails.".to_owned();
        };
        let check = &gate.check;
        let sentence = match gate.verdict {
            Verdict::Inconclusive => format!("`{name}` neither passes nor fails `{check}`."),
            verdict if verdict < Verdict::required_by(plan) => {
                format!("`{name}` passes `{check}`, but without the margin that the spec requires.")
            }
            _ => format!(
                "`{name}` passes `{check}`, but not after correction for {} candidates.",
                plan.accept.any.len()
            ),
        };
        let others = match open.len() - 1 {
            0 => String::new(),
            more => format!(
                " {} {} open too.",
                count(more, "other deciding cell"),
                agree(more, "is", "are")
            ),
        };
        format!("{sentence} {}{others}", gate.detail)
    }

    fn incomplete(&self) -> String {
        let broken = self.cells_where(|cell| cell.judged.incomplete);
        let total = |of: fn(&Analysed) -> usize| self.cells.iter().map(of).sum::<usize>();
        let (failed, missing) =
            (total(|c| c.report.pooled.failed), total(|c| c.report.missing as usize));
        let mut sentences = Vec::new();
        if let Some((cell, run)) =
            broken.iter().find_map(|cell| Some((cell, cell.report.failures.first()?)))
        {
            let runs = count(total(|cell| cell.report.pooled.runs), "run");
            sentences.push(format!(
                "{failed} of {runs} failed, such as seed {} of `{}`: {}.",
                run.seed,
                cell.report.name,
                run.cause.trim_end_matches('.')
            ));
        }
        if missing > 0 {
            let lacking = cell_names(&self.cells_where(|cell| cell.report.missing > 0));
            sentences.push(format!(
                "{} {} missing, in {lacking}.",
                count(missing, "run"),
                agree(missing, "is", "are")
            ));
        }
        if sentences.is_empty() {
            sentences.push(format!(
                "Runs of {} give no value for a gated stat, which counts as failing.",
                cell_names(&broken)
            ));
        }
        sentences.join(" ")
    }
}
