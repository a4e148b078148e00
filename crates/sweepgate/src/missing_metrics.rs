//! Metrics that a spec uses and a command has not printed yet.
//!
//! A later run may still print one, so the spec is refused only after the sweep. That may be hours
//! away, hence a warning after the first few runs.

use std::collections::BTreeSet;

use sweepgate_core::RunTable;
use sweepgate_core::text::{did_you_mean, list};
use sweepgate_spec::metric_name::supplies;
use sweepgate_spec::{Expr, Plan, RunSource};

const RUNS_BEFORE_WARNING: usize = 5;

#[derive(Default)]
pub(crate) struct MissingMetrics {
    metrics: BTreeSet<String>,
    printed: BTreeSet<String>,
    runs: usize,
}

impl MissingMetrics {
    pub fn of(plan: &Plan) -> Self {
        if !matches!(plan.player, RunSource::Command(_)) {
            return Self::default();
        }
        let derived = plan.metrics.iter().filter_map(|metric| metric.expr.as_ref());
        let exprs = plan.exprs();
        let metrics =
            exprs.iter().chain(derived).flat_map(Expr::names).filter(|name| !plan.provides(name));
        Self { metrics: metrics.map(str::to_owned).collect(), ..Self::default() }
    }

    /// Takes in more runs. Returns a warning for each metric, once, when it is overdue.
    pub fn overdue_after(&mut self, runs: &RunTable) -> Vec<String> {
        if self.metrics.is_empty() {
            return Vec::new();
        }
        self.runs += runs.run_count() - runs.failures().len();
        self.printed.extend(runs.columns().iter().map(|column| column.name.clone()));
        self.metrics.retain(|name| !self.printed.iter().any(|printed| supplies(printed, name)));
        if self.runs < RUNS_BEFORE_WARNING {
            return Vec::new();
        }
        let overdue = std::mem::take(&mut self.metrics);
        let warning = |name: &String| {
            let help = did_you_mean(name, &self.printed)
                .unwrap_or_else(|| format!("use one of {}", list(&self.printed)));
            format!(
                "none of the first {} runs has the metric `{name}`; unless only some runs print \
                 it, {help}",
                self.runs
            )
        };
        overdue.iter().map(warning).collect()
    }
}
