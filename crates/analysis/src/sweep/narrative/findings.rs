//! What passed, what is luck or noise, and which knob matters.

use sweepgate_core::text::{count, grouped, list, number, percent};
use sweepgate_gates::{Outcome, Verdict};

use super::{Narrative, agree, cell_names, names};
use crate::report::{BaselineComparison, Decides, FlagKind};
use crate::sweep::Analysed;
use crate::sweep::wording::range;

impl Narrative<'_> {
    pub fn findings(&self) -> Vec<String> {
        let sentences = [
            self.tally(),
            self.levers(),
            self.steps(),
            self.extremes(),
            self.luck(),
            self.noise(),
            self.two_groups(),
            self.unpaired(),
            self.constant(),
        ];
        let mut sentences = sentences.into_iter();
        let first = [sentences.next().flatten(), self.answer()].into_iter().flatten();
        first
            .chain(self.clearest_flags())
            .chain(self.unconfirmed_items())
            .chain(self.shown_groups())
            .chain(sentences.flatten())
            .collect()
    }

    /// The knob values of the best candidate that passes, where its name does not give them.
    fn answer(&self) -> Option<String> {
        let plan = self.sweep.plan;
        let is_named = plan.accept.all.len() < plan.cells.len();
        let mut cells = self.winners();
        if cells.is_empty() && is_named && self.outcome == Outcome::Accepted {
            cells = self.cells_where(|cell| cell.report.decides == Some(Decides::All));
        }
        let candidates = self.candidates_of(&cells);
        let (name, cells) =
            candidates.first().filter(|_| cells[0].wins || candidates.len() == 1)?;
        let (cell, knobs) = (&plan.cells[cells[0].id], &cells[0].report.knobs);
        let is_unsaid = |knob: &&String| {
            cell.set.contains_key(*knob) && cell.point.iter().all(|(name, _)| name != *knob)
        };
        let unsaid = self.sweep.catalog.varied.keys().filter(is_unsaid);
        let values: Vec<String> =
            unsaid.filter_map(|knob| Some(format!("{knob}={}", knobs.get(knob)?))).collect();
        (!values.is_empty()).then(|| format!("`{name}` sets {}.", list(values)))
    }

    fn tally(&self) -> Option<String> {
        let cells = self.cells_where(|cell| cell.judged.verdict.is_some());
        let candidates = self.candidates_of(&cells);
        let gated = candidates.len();
        let part = |verdict: Verdict, one, many| {
            let has_it = |cells: &[&Analysed]| {
                cells.iter().filter_map(|c| c.judged.verdict).min() == Some(verdict)
            };
            let found: Vec<&str> = candidates
                .iter()
                .filter(|(_, cells)| has_it(cells))
                .map(|(name, _)| &**name)
                .collect();
            let named = if verdict.passes() {
                format!(" ({})", names(found.iter().copied()))
            } else {
                String::new()
            };
            (!found.is_empty()).then(|| {
                format!("{} {}{named}", grouped(found.len()), agree(found.len(), one, many))
            })
        };
        let parts = [
            part(Verdict::PassWithMargin, "passes with margin", "pass with margin"),
            match self.sweep.plan.until_decided() {
                Some(_) => part(Verdict::Pass, "passes", "pass"),
                None => part(Verdict::Pass, "passes without margin", "pass without margin"),
            },
            part(Verdict::Inconclusive, "is inconclusive", "are inconclusive"),
            part(Verdict::Fail, "fails", "fail"),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        // The reason for an accepted sweep already counts its deciding cells.
        let is_told = self.outcome == Outcome::Accepted
            && parts.len() == 1
            && self.cells.iter().all(|cell| {
                cell.judged.verdict.is_none() || cell.report.decides == Some(Decides::All)
            });
        (gated > 1 && !is_told).then(|| {
            format!(
                "Of {}, {}.",
                count(gated, &format!("gated {}", self.sweep.choice())),
                parts.join(", ")
            )
        })
    }

    /// The clearest difference from the baseline, or without one the range of the first stat.
    fn extremes(&self) -> Option<String> {
        let entry = self.sweep.catalog.stats.first()?;
        let stat = &entry.info.text;
        let clear = self.comparisons.iter().filter(|c| c.stat == *stat && !c.noise_level);
        if let Some(largest) =
            clear.max_by(|a, b| a.difference.abs().total_cmp(&b.difference.abs()))
        {
            let BaselineComparison { cell, baseline, difference, ratio, ratio_ci, .. } = largest;
            let share = ratio_ci.filter(|_| *ratio > 0.0 && !entry.info.is_rate).map(|ci| {
                let times = |ratio: f64| number((100.0 * ratio).round() / 100.0);
                match *ratio > 1.0 {
                    true => format!(", or {} times as much ({})", times(*ratio), range(ci, times)),
                    false => format!(", or {} as much ({})", percent(*ratio), range(ci, percent)),
                }
            });
            let is_only = self.comparisons.iter().filter(|c| c.stat == *stat).count() == 1;
            let most = if is_only { "" } else { " the most" };
            return Some(format!(
                "`{cell}` differs{most} from `{baseline}` in `{stat}`: {}{}.",
                entry.change(*difference),
                share.unwrap_or_default()
            ));
        }
        let values = self
            .cells
            .iter()
            .filter_map(|cell| Some((&cell.report.name, cell.report.pooled.stats.get(stat)?)));
        let values = values.filter(|(_, estimate)| !estimate.value.is_nan());
        let (low_name, low) = values.clone().min_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
        let (high_name, high) = values.max_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
        let sentence = format!(
            "`{stat}` runs from {} in `{low_name}` to {} in `{high_name}`.",
            entry.estimate(low),
            entry.estimate(high)
        );
        (self.comparisons.is_empty()
            && self.sweep.plan.situations.is_empty()
            && low.value < high.value)
            .then_some(sentence)
    }

    fn luck(&self) -> Option<String> {
        let cells = self.flagged(&[FlagKind::MayBeLuck]);
        let lucky = self.candidates_of(&cells).len();
        let (passes, hold) = (agree(lucky, "pass", "passes"), agree(lucky, "it does", "they do"));
        let sentence = format!(
            "The {passes} of {} may be luck: {hold} not survive correction for {} gated {}s.",
            self.candidate_names(&cells),
            self.sweep.gated,
            self.sweep.choice()
        );
        (!cells.is_empty()).then_some(sentence)
    }

    fn noise(&self) -> Option<String> {
        let stat = &self.sweep.catalog.stats.first()?.info.text;
        let noisy: Vec<&BaselineComparison> =
            self.comparisons.iter().filter(|c| c.stat == *stat && c.noise_level).collect();
        let baseline = match noisy.iter().all(|c| c.baseline == noisy[0].baseline) {
            true => format!("`{}`", noisy.first()?.baseline),
            false => "the baseline".to_owned(),
        };
        let cells = names(noisy.iter().map(|comparison| comparison.cell.as_str()));
        Some(format!(
            "{cells} cannot be told from {baseline} in `{stat}`: the difference is within noise."
        ))
    }

    fn two_groups(&self) -> Option<String> {
        let kinds = [FlagKind::Bimodal, FlagKind::SplitOutcome];
        let cells = self.flagged(&kinds);
        let metric = cells
            .first()?
            .report
            .flags
            .iter()
            .find(|flag| kinds.contains(&flag.kind))?
            .metric
            .as_ref()?;
        let is_flagged = |flag: &crate::report::Flag| {
            kinds.contains(&flag.kind) && flag.metric.as_ref() == Some(metric)
        };
        let cells = self.cells_where(|cell| cell.report.flags.iter().any(is_flagged));
        Some(format!(
            "`{metric}` falls into two groups in {}, which a median or mean hides.",
            cell_names(&cells)
        ))
    }

    fn levers(&self) -> Option<String> {
        let first = self.knobs.first().filter(|_| self.sweep.plan.situations.is_empty())?;
        let knobs: Vec<_> = self
            .knobs
            .iter()
            .filter(|knob| knob.stat == first.stat && knob.arm == first.arm)
            .collect();
        let (idle, active): (Vec<_>, Vec<_>) =
            knobs.iter().copied().partition(|knob| knob.noise_level);
        let idle_names = names(idle.iter().map(|knob| knob.name.as_str()));
        let stat = &first.stat;
        match active.first() {
            None => Some(format!(
                "Over the range swept, the effect of {idle_names} on `{stat}` is within noise."
            )),
            Some(_) if knobs.len() == 1 => None,
            Some(top) => {
                let rest = if idle.is_empty() {
                    String::new()
                } else {
                    format!("; that of {idle_names} is within noise")
                };
                Some(format!(
                    "`{}` matters most to `{stat}`, with {} of the knobs' effect{rest}.",
                    top.name,
                    percent(top.importance)
                ))
            }
        }
    }

    fn steps(&self) -> Option<String> {
        let knob = self.knobs.iter().find(|knob| !knob.flags.is_empty())?;
        if self.sweep.plan.situations.contains(&knob.name) {
            return knob.flags.last().map(|flag| flag.detail.clone());
        }
        let turns = knob.flags.iter().any(|flag| flag.kind == FlagKind::NonMonotone);
        let what = if turns { "turns back" } else { "is mostly one step" };
        let arm = knob.arm.as_ref().map(|arm| format!(" in `{arm}`")).unwrap_or_default();
        Some(format!("The response of `{}` to `{}`{arm} {what}.", knob.stat, knob.name))
    }

    fn unpaired(&self) -> Option<String> {
        let sentence = "Comparisons of cells that share no seeds are unpaired, which takes more \
            runs to show a difference.";
        self.comparisons.iter().any(|comparison| !comparison.paired).then(|| sentence.to_owned())
    }

    fn constant(&self) -> Option<String> {
        let cells = self.flagged(&[FlagKind::Constant]);
        (!cells.is_empty())
            .then(|| format!("Every seed gave the same metrics in {}.", cell_names(&cells)))
    }
}
