//! Advice on `accept: any` and `across`, which depends on whether cells are choices or situations.
//!
//! Taking situations for choices would accept a game with one good hero, so a knob in doubt counts as
//! a situation.

use sweepgate_gates::Verdict;

use super::Narrative;
use crate::sweep::Analysed;

/// The last word in the name of a number that players meet, rather than one that designers set.
const SITUATIONS: &str = "level lvl stage floor wave map mission round world chapter act tier puzzle \
    scenario difficulty skill bot hero class character player players p1 p2 rival opponent enemy deck id";

impl Narrative<'_> {
    /// The varied knobs that look like situations and are not declared so, and whether any is a choice.
    fn undeclared_situations(&self) -> (Vec<&str>, bool) {
        let plan = self.sweep.plan;
        let looks_like_one = |name: &&str| {
            let word = name.rsplit(['_', '.', '-']).next().unwrap_or_default().to_lowercase();
            let mut values = self.cells.iter().filter_map(|cell| cell.report.knobs.get(*name));
            SITUATIONS.split(' ').any(|known| known == word)
                || values.any(|value| value.as_number().is_none())
                || plan.targets.iter().any(|target| target.names().contains(name))
        };
        let varied =
            self.sweep.catalog.varied.keys().filter(|name| !plan.situations.contains(name));
        let (situations, choices): (Vec<_>, Vec<_>) =
            varied.map(String::as_str).partition(looks_like_one);
        (situations, !choices.is_empty())
    }

    fn is_in_a_grid(&self, name: &str) -> bool {
        self.sweep.plan.cells.iter().flat_map(|cell| &cell.point).any(|(knob, _)| knob == name)
    }

    /// For a rejected sweep in which every cell decides.
    pub(super) fn choose(&self) -> Option<String> {
        let (situations, has_choices) = self.undeclared_situations();
        if !situations.is_empty() {
            return (has_choices && situations.iter().all(|name| self.is_in_a_grid(name))).then(|| {
                format!(
                    "Every cell decides here. To choose one setting that holds in every situation, write \
                     `across: [{}]` and `accept: any`.",
                    situations.join(", ")
                )
            });
        }
        // A table's arms say nothing of what they are.
        has_choices.then_some(())?;
        let gated = self.cells_where(|cell| cell.judged.verdict.is_some());
        let passes = |cell: &&Analysed| cell.judged.verdict.is_some_and(Verdict::passes);
        let (name, _) =
            self.candidates_of(&gated).into_iter().find(|(_, cells)| cells.iter().all(passes))?;
        Some(format!(
            "Every cell decides here. If one passing setting is enough, such as `{name}`, write `accept: any`."
        ))
    }

    /// For a sweep that chooses among what look like situations.
    pub(super) fn declare_situations(&self) -> Option<String> {
        let plan = self.sweep.plan;
        let (mut situations, _) = self.undeclared_situations();
        situations.retain(|name| self.is_in_a_grid(name));
        let names = situations.join(", ");
        (plan.accept.candidates.len() > 1 && !situations.is_empty()).then(|| {
            format!(
                "`accept: any` is content with one value of `{names}`. If players meet them all, add \
                 `across: [{names}]`."
            )
        })
    }
}
