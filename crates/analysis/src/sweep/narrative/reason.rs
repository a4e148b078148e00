//! Why the outcome is what it is.

use std::collections::HashSet;

use sweepgate_core::text::count;
use sweepgate_gates::{Outcome, Verdict};

use super::{Narrative, agree, cell_names, names};
use crate::report::{Decides, GateReport};
use crate::sweep::Analysed;

impl<'a> Narrative<'a> {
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
        let is_one_game = match &self.sweep.plan.candidates()[..] {
            [only] => is_unnamed(&self.sweep.plan.name_of(only)),
            _ => false,
        };
        let passes = |cells: &[&'a Analysed]| {
            let candidates = self.candidates_of(cells);
            let has_margin =
                |cell: &&Analysed| cell.judged.verdict == Some(Verdict::PassWithMargin);
            let who = if is_one_game { "The game".to_owned() } else { self.candidate_names(cells) };
            // The findings count those with margin, so no smaller count of them is given here.
            let is_whole = !who.ends_with(" more")
                || self.cells.iter().filter(has_margin).count() == cells.len();
            let how = if is_whole && cells.iter().all(has_margin) { " with margin" } else { "" };
            let everywhere = match cells.len() > candidates.len() {
                true if self.sweep.plan.versus.is_some() => " in every matchup",
                true => " in every situation",
                false => "",
            };
            format!("{who} {}{everywhere}{how}", agree(candidates.len(), "passes", "pass"))
        };
        let mut sentences = Vec::new();
        if !required.is_empty() {
            let has_lead = required.len() > 1 && !is_one_game;
            let lead = if has_lead { "Every deciding cell meets its gates: " } else { "" };
            sentences.push(format!("{lead}{}.", passes(&required)));
        }
        match self.sweep.plan.accept.candidates.len() {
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
        let failing = |decides| {
            self.cells_where(|cell| {
                cell.report.decides == Some(decides) && cell.judged.verdict == Some(Verdict::Fail)
            })
        };
        let (mut cells, mut lead) = (failing(Decides::All), String::new());
        if cells.is_empty() {
            let Some((name, closest)) =
                self.candidates_of(&failing(Decides::Any)).into_iter().next()
            else {
                return String::new();
            };
            if plan.accept.candidates.len() > 1 {
                lead = format!(
                    "No candidate passes, out of {}; the closest is `{name}`. ",
                    plan.accept.candidates.len()
                );
            }
            cells = closest;
        }
        let gates = obstacles(&cells, |gate| gate.verdict == Verdict::Fail);
        match (gates.first(), cells[0].fails_on(plan)) {
            (Some(gate), _) => {
                format!(
                    "{lead}{} fails {}. {}{}",
                    subject(gate),
                    named(gate),
                    gate.detail,
                    others(&gates, "Failing too")
                )
            }
            (None, Some(flag)) => format!(
                "{lead}`{}` is flagged `{}`, which `fail_on` lists. {}",
                cells[0].report.name,
                flag.kind.as_str(),
                flag.detail
            ),
            (None, None) => format!("{lead}`{}` fails.", cells[0].report.name),
        }
    }

    /// The cells that stand in the way, of the candidates that can still pass.
    pub(super) fn open_cells(&self) -> Vec<&'a Analysed> {
        let candidate = |cell: &Analysed| self.sweep.plan.cells[cell.id].candidate;
        let fails = |cell: &&Analysed| cell.judged.verdict == Some(Verdict::Fail);
        let failed: HashSet<_> = self.cells.iter().filter(fails).map(candidate).collect();
        self.cells_where(|cell| cell.stands_in_the_way() && !failed.contains(&candidate(cell)))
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
        let gates = obstacles(&self.open_cells(), |gate| gate.stands_in_the_way);
        let Some(gate) = gates.first() else {
            return "No deciding cell passes or fails.".to_owned();
        };
        let (name, check) = (subject(gate), named(gate));
        let sentence = match gate.verdict {
            Verdict::Inconclusive => format!("{name} neither passes nor fails {check}."),
            verdict if verdict < Verdict::required_by(plan) => {
                format!("{name} passes {check}, but without the margin that the spec requires.")
            }
            _ => format!(
                "{name} passes {check}, but not after correction for {} candidates.",
                plan.accept.candidates.len()
            ),
        };
        format!("{sentence} {}{}", gate.detail, others(&gates, "Open too"))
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

/// The gates of `cells` for which `keep` holds, each pool's once. Those of the first cell's worst gate
/// come first, and among cells that must all pass, by the size of their miss.
fn obstacles<'a>(
    cells: &[&'a Analysed],
    keep: impl Fn(&GateReport) -> bool,
) -> Vec<&'a GateReport> {
    let of_cell = |cell: &&'a Analysed| {
        let mut gates: Vec<_> = cell.report.gates.iter().filter(|gate| keep(gate)).collect();
        gates.sort_by_key(|gate| gate.verdict);
        gates
    };
    let mut seen = HashSet::new();
    let mut gates: Vec<_> = cells
        .iter()
        .flat_map(of_cell)
        .filter(|gate| seen.insert((gate.gate, &gate.subject)))
        .collect();
    let first = gates.first().map(|gate| gate.gate);
    gates.sort_by_key(|gate| (Some(gate.gate) != first, gate.gate));
    if cells.iter().all(|cell| cell.report.decides == Some(Decides::All)) {
        gates
            .chunk_by_mut(|a, b| a.gate == b.gate)
            .for_each(|alike| alike.sort_by(|a, b| a.room.total_cmp(&b.room)));
    }
    gates
}

/// Whether a cell or pool has no knob and no arm to be called by.
fn is_unnamed(name: &str) -> bool {
    ["", "default"].contains(&name)
}

fn subject(gate: &GateReport) -> String {
    if is_unnamed(&gate.subject) { "The game".to_owned() } else { format!("`{}`", gate.subject) }
}

/// The gate in the designer's words, if it has a name, and its check.
fn named(gate: &GateReport) -> String {
    let title = gate.title();
    gate.name.as_ref().map_or(format!("`{title}`"), |name| format!("\"{name}\" (`{title}`)"))
}

/// A sentence on all of `gates` but the first.
fn others(gates: &[&GateReport], lead: &str) -> String {
    let (same, different): (Vec<&GateReport>, Vec<_>) =
        gates[1..].iter().partition(|g| g.gate == gates[0].gate);
    let mut titles: Vec<String> =
        different.iter().map(|gate| gate.name.clone().unwrap_or(gate.title())).collect();
    titles.dedup();
    let parts = [
        (!same.is_empty()).then(|| names(same.iter().map(|gate| gate.subject.as_str()))),
        (!titles.is_empty()).then(|| {
            format!(
                "the {} {}",
                agree(titles.len(), "gate", "gates"),
                names(titles.iter().map(String::as_str))
            )
        }),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    if parts.is_empty() { String::new() } else { format!(" {lead}: {}.", parts.join("; ")) }
}
