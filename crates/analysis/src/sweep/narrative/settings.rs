//! The settings that an accepted sweep offers for shipping.

use sweepgate_core::KnobValues;
use sweepgate_gates::Outcome;
use sweepgate_spec::{Cell, Plan, RunSource};

use super::Narrative;
use crate::report::{AcceptedSetting, Decides};

/// More settings than this that must all pass are a checklist, and no choice.
const MOST_NAMED: usize = 3;

impl Narrative<'_> {
    /// The best candidate that wins, or else the few that `accept` names.
    pub fn accepted_settings(&self) -> Vec<AcceptedSetting> {
        let plan = self.sweep.plan;
        if self.outcome != Outcome::Accepted {
            return Vec::new();
        }
        let mut candidates = self.candidates_of(&self.winners());
        candidates.truncate(1);
        if candidates.is_empty() && plan.accept.all.len() < plan.cells.len() {
            candidates = self.candidates_of(&self.cells_where(|cell| {
                cell.report.decides == Some(Decides::All) && cell.judged.verdict.is_some()
            }));
        }
        if candidates.len() > MOST_NAMED {
            return Vec::new();
        }
        let settings = candidates.into_iter().map(|(name, cells)| {
            let cell = &plan.cells[cells[0].id];
            let situations: Vec<&Cell> =
                plan.cells.iter().filter(|other| other.candidate == cell.candidate).collect();
            let mut knobs = cell.set.clone();
            knobs.retain(|knob, value| {
                situations.iter().all(|other| other.set.get(knob) == Some(&*value))
            });
            let in_files = file_knobs(plan, cell);
            // `apply` writes one cell, which must not fix in a file what situations vary.
            let can_apply = !in_files.is_empty()
                && cell.earlier.is_none()
                && situations.iter().all(|other| file_knobs(plan, other) == in_files);
            let cell = self.cells.partition_point(|other| other.id < cells[0].id);
            AcceptedSetting { name, cell, knobs, can_apply }
        });
        settings.collect()
    }
}

fn file_knobs(plan: &Plan, cell: &Cell) -> KnobValues {
    let RunSource::Command(command) = &plan.player else { return KnobValues::default() };
    plan.setting(cell).into_iter().filter(|(name, _)| command.patches.has_knob(name)).collect()
}
