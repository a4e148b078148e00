//! `solve --each`: a solution for every value of a knob.

use serde::Serialize;
use sweepgate_core::Value;
use sweepgate_spec::{Cell, Plan};

use super::equation::Equation;
use super::problem::usage;
use super::solve::{Solution, solve_in};
use super::{FORMAT, Question};
use crate::{Error, Runner};

#[derive(Clone, Debug, Serialize)]
pub struct SolutionTable {
    pub format: u32,
    pub each: String,
    /// In the grid's order. There is at least one.
    pub solutions: Vec<SolutionRow>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SolutionRow {
    /// The value of the knob under `each`.
    pub at: Value,
    #[serde(flatten)]
    pub solution: Solution,
}

pub fn solve_each(
    plan: &Plan,
    question: &Question,
    equation: Option<&str>,
    each: &str,
    runner: &mut dyn Runner,
) -> Result<SolutionTable, Error> {
    let equation = Equation::new(plan, equation, Some(each))?;
    let value_in = |cell: &Cell| {
        cell.point.iter().find(|(knob, _)| knob == each).map(|(_, value)| value.clone())
    };
    let mut values = Vec::new();
    for value in plan.cells.iter().filter(|cell| equation.applies_to(cell)).filter_map(value_in) {
        values.extend((!values.contains(&value)).then_some(value));
    }
    if values.is_empty() || each == question.knob {
        return usage(format!(
            "`--each` takes a knob of the grid other than the one to vary, and `{each}` is none"
        ));
    }
    let solve = |at: Value| {
        let is_wanted = |cell: &Cell| value_in(cell).as_ref() == Some(&at);
        Ok(SolutionRow { solution: solve_in(plan, question, &equation, &is_wanted, runner)?, at })
    };
    let solutions = values.into_iter().map(solve).collect::<Result<_, Error>>()?;
    Ok(SolutionTable { format: FORMAT, each: each.to_owned(), solutions })
}
