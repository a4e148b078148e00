//! The metrics that a spec can name. A game may print thousands, so none is found by a search.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Bound, Deref};

use crate::metric_name::possible_suppliers;
use crate::{Expr, MetricSpec, Plan};

#[derive(Default)]
pub(super) struct KnownMetrics {
    all: Vec<MetricSpec>,
    positions: BTreeMap<String, usize>,
    /// The [rare](crate::Observed::is_rare) ones that the spec has said nothing about.
    pub rare: BTreeSet<String>,
}

impl KnownMetrics {
    pub fn new(all: impl IntoIterator<Item = MetricSpec>, rare: BTreeSet<String>) -> Self {
        let mut metrics = Self { rare, ..Self::default() };
        all.into_iter().for_each(|metric| metrics.push(metric));
        metrics
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub fn named(&self, name: &str) -> Option<&MetricSpec> {
        Some(&self.all[self.position(name)?])
    }

    /// Those that could [supply](crate::metric_name::supplies) `name`.
    pub fn related_to<'m>(&'m self, name: &'m str) -> impl Iterator<Item = &'m MetricSpec> {
        let (starts, outer) = possible_suppliers(name);
        let prefix = format!("{outer}.");
        let after = self.positions.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        let under = after.take_while(move |(other, _)| other.starts_with(&prefix));
        starts.filter_map(|start| self.named(start)).chain(under.map(|(_, &at)| &self.all[at]))
    }

    pub fn push(&mut self, metric: MetricSpec) {
        self.positions.entry(metric.name.clone()).or_insert(self.all.len());
        self.all.push(metric);
    }

    /// `metric` has the name of the one that it replaces.
    pub fn replace(&mut self, at: usize, metric: MetricSpec) {
        if !metric.is_as_recorded() || metric.range.is_some() {
            self.rare.remove(&metric.name);
        }
        self.all[at] = metric;
    }

    pub fn retain(&mut self, keep: impl Fn(&MetricSpec) -> bool) {
        let Self { all, rare, .. } = std::mem::take(self);
        *self = Self::new(all.into_iter().filter(keep), rare);
    }

    /// Makes these the plan's metrics, less the rare ones that none of its expressions names.
    pub fn hand_to(mut self, plan: &mut Plan) {
        if !self.rare.is_empty() {
            let (asked, derived) = (plan.exprs(), self.all.iter().flat_map(|metric| &metric.expr));
            for name in asked.iter().chain(derived).flat_map(Expr::names) {
                self.rare.remove(name);
            }
            self.all.retain(|metric| !self.rare.contains(&metric.name));
        }
        plan.metrics = self.all;
    }
}

impl Deref for KnownMetrics {
    type Target = [MetricSpec];

    fn deref(&self) -> &[MetricSpec] {
        &self.all
    }
}
