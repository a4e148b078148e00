//! What `solve` aims at: the target that it was given, or that of a gate.

use sweepgate_core::KnobValues;
use sweepgate_spec::{Cell, Gate, Plan, Stat, Target, spell_name};

use super::problem::{LineProblem, usage};
use crate::Error;

pub(super) struct Equation {
    pub stat: Stat,
    /// One, or the two ends of a band, whose middle is the aim.
    targets: Vec<Target>,
    /// The gate whose cells the target is for.
    gate: Option<usize>,
    pub text: String,
}

impl Equation {
    /// Without `text`, takes the gate whose target depends on the knob `each`, or else the only one.
    pub fn new(plan: &Plan, text: Option<&str>, each: Option<&str>) -> Result<Self, Error> {
        if let Some(text) = text {
            let (stat, target) = plan.parse_equation(text).map_err(Error::Usage)?;
            let uses_it =
                |gate: &Gate| gate.check.named_targets().any(|named| Some(named) == target.named());
            let gate = plan.gates.iter().position(uses_it);
            return Ok(Self { stat, targets: vec![target], gate, text: text.trim().to_owned() });
        }
        let has_one_aim = |gate: &Gate| {
            let is_split = gate.grouped.is_some_and(|at| {
                !plan.grouped[at].grouping.keys(&plan.grouped[at].stat).is_empty()
            });
            let is_fixed = gate
                .check
                .bounds()
                .iter()
                .all(|b| b.target.is_number() || b.target.named().is_some());
            gate.check.stat().is_some() && is_fixed && !is_split
        };
        let mut gates: Vec<(usize, &Gate)> =
            plan.gates.iter().enumerate().filter(|(_, gate)| has_one_aim(gate)).collect();
        let follows = |gate: &Gate| {
            gate.check
                .named_targets()
                .any(|at| each.is_some_and(|knob| plan.targets[at].names().contains(&knob)))
        };
        if gates.iter().any(|(_, gate)| follows(gate)) {
            gates.retain(|(_, gate)| follows(gate));
        }
        let [(index, gate)] = gates[..] else {
            let why = if gates.is_empty() {
                "no gate has a target to aim at"
            } else {
                "several gates have a target"
            };
            return usage(format!(
                "{why}; give one with `--target`, such as `--target 'rate(won) = 50%'`"
            ));
        };
        let stat = gate.check.stat().expect("the gate has a stat").clone();
        let text = match gate.check.named_targets().next() {
            Some(named) => format!("{stat} = {}", spell_name(&plan.targets[named].name)),
            None => gate.check.to_string(),
        };
        let targets = gate.check.bounds().iter().map(|bound| bound.target.clone()).collect();
        Ok(Self { stat, targets, gate: Some(index), text })
    }

    pub fn arm(&self) -> Option<&str> {
        self.targets[0].arm()
    }

    pub fn applies_to(&self, cell: &Cell) -> bool {
        self.gate.is_none_or(|index| cell.gates.iter().any(|gate| gate.gate == index))
    }

    /// The target as a number or an arm, for the cells of `line`.
    pub fn target_in(&self, line: &LineProblem) -> Result<Target, Error> {
        if self.arm().is_some() {
            return Ok(self.targets[0].clone());
        }
        let (plan, mut total) = (line.plan, 0.0);
        let cells: Vec<&Cell> = line.cells.iter().map(|&id| &plan.cells[id]).collect();
        for target in &self.targets {
            total += target.shift;
            let Some(named) = target.named() else { continue };
            if plan.targets[named].names().contains(&line.knob) {
                let (name, knob) = (&plan.targets[named].name, line.knob);
                return usage(format!(
                    "the target `{name}` moves with `{knob}`; give `--target` a number"
                ));
            }
            total += target.scale
                * plan.target_value(named, &cells, &KnobValues::new()).map_err(Error::Usage)?;
        }
        Ok(Target::number(total / self.targets.len() as f64))
    }
}
