//! The search's runs as columns of numbers.

use sweepgate_measure::Evaluator;
use sweepgate_spec::{CellId, Expr};

use crate::tune::evaluator::{PlayedCell, SettingEvaluator};

/// For each sample, a value for each seed; NaN where the run gave none.
pub type SampleValues = Vec<Vec<f64>>;

/// Reads the search's runs.
pub struct RequirementReader<'a> {
    pub evaluator: &'a SettingEvaluator<'a>,
    /// The correction that the next finalist will get.
    pub candidates: usize,
    pub turn: usize,
}

impl RequirementReader<'_> {
    /// An expression's value in every run of a cell.
    pub fn read(&self, id: CellId, expr: &Expr) -> SampleValues {
        let finite = |value: &f64| if value.is_finite() { *value } else { f64::NAN };
        self.column(id, |_, runs| runs.evaluate(expr).values.iter().map(finite).collect())
    }

    pub fn column(
        &self,
        id: CellId,
        of: impl Fn(&PlayedCell, &Evaluator) -> Vec<f64>,
    ) -> SampleValues {
        let of_member = |member: &PlayedCell| {
            let mut values =
                of(member, &Evaluator::new(self.evaluator.plan, &member.cell, &member.table));
            let failed =
                member.table.failures().keys().filter_map(|&seed| member.table.row_of(seed));
            failed.for_each(|row| values[row] = f64::NAN);
            values
        };
        self.evaluator.samples.iter().map(|sample| of_member(sample.cell_set.member(id))).collect()
    }
}

/// Applies `of` to each value that is there.
pub fn map(column: &SampleValues, of: impl Fn(f64) -> f64) -> SampleValues {
    let keep_gap = |&value: &f64| if value.is_nan() { value } else { of(value) };
    column.iter().map(|values| values.iter().map(keep_gap).collect()).collect()
}

/// The runs of `samples` that have a value in both columns.
pub fn side_by_side(
    a: &SampleValues,
    b: &SampleValues,
    samples: impl Iterator<Item = usize>,
) -> (Vec<f64>, Vec<f64>) {
    let pairs = samples.flat_map(|sample| a[sample].iter().zip(&b[sample]));
    pairs.filter(|(a, b)| !a.is_nan() && !b.is_nan()).unzip()
}
