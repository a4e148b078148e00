//! The runs of a pool of cells, split into groups.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use sweepgate_core::text::{count, grouped};
use sweepgate_core::{RunTable, Value};
use sweepgate_spec::versus::FIRST;
use sweepgate_spec::{Cell, Grouping, ITEM, Plan, Stat, Summary, limits};

use crate::column::StatColumn;
use crate::evaluate::Evaluator;
use crate::evaluated::{Censoring, Evaluated};
use crate::key::{GroupKey, Hashed, NONE, key_order};
use crate::lists;
use crate::pair::shared_seeds;
use crate::slice::{Form, Slice};
use crate::view::{KEY, RowView, distinct_items};

/// Holds each entry's weight. No expression can spell it.
const WEIGHT: &str = "`weight`";
/// A funnel has every whole stage from 1 on, or past this many only those at which some run stopped.
const MOST_STAGES_FILLED: f64 = 200.0;

/// One of a pool's cells, with the rows of its table that count.
#[derive(Clone)]
pub struct PoolCell<'a> {
    pub cell: &'a Cell,
    pub table: &'a RunTable,
    pub rows: Vec<usize>,
}

impl<'a> PoolCell<'a> {
    pub fn whole(cell: &'a Cell, table: &'a RunTable) -> Self {
        Self { cell, table, rows: (0..table.len()).collect() }
    }
}

/// One stat's values in one pool, by group.
pub struct Groups {
    form: Form,
    summary: Summary,
    /// By the values under `by` and `.*`. Entries ascend by seed.
    placed: IndexMap<GroupKey, Vec<GroupRow>>,
    /// Failed runs that could have been in any group.
    unplaced: Vec<GroupRow>,
    /// The labels of a share or the stages of a funnel, in all pools.
    own_keys: Arc<IndexSet<Hashed>>,
    /// For each of the pool's cells, how many of its seeds failed or lack a value, and of how many.
    pub lost: Vec<[usize; 2]>,
    /// Each cell's seeds, if groups were played apart. Each then uses those that its own cells share.
    played_apart: Option<Vec<Vec<u64>>>,
}

/// One row in one group.
#[derive(Clone)]
struct GroupRow {
    seed: u64,
    /// A position in the pool.
    cell: usize,
    weight: f64,
    /// NaN if it is lost. A funnel's stage.
    value: f64,
    /// A ratio's denominator, or whether a funnel's run ended.
    second: f64,
    censoring: Censoring,
    /// A share's label, or its list of distinct labels.
    label: Option<Value>,
}

/// Splits each of `pools`. Fails if that gives more groups than the limit.
pub fn split(
    plan: &Plan,
    stat: &Stat,
    grouping: &Grouping,
    pools: &[Vec<PoolCell>],
) -> Result<Vec<Groups>, String> {
    let too_many = || {
        let keys = grouping.keys(stat).join("` and `");
        format!(
            "`{stat}`{grouping} has more than {} groups in {}, as `{keys}` has so many values; group by \
             something coarser, such as a derived condition, or pool cells with `over`",
            grouped(limits::GROUPS),
            count(pools.iter().flatten().count(), "cell"),
        )
    };
    let patterns = Vec::from_iter(IndexSet::<&str>::from_iter(stat.patterns()));
    let tables = || pools.iter().flatten().map(|cell| cell.table);
    let keys = patterns.first().map(|pattern| lists::keys(pattern, tables())).unwrap_or_default();
    if keys.len() > limits::GROUPS {
        return Err(too_many());
    }
    let splitter = Splitter { plan, stat, grouping, patterns, keys };
    let all: Option<Vec<Groups>> = pools.par_iter().map(|pool| splitter.pool(pool)).collect();
    let mut all = all.ok_or_else(too_many)?;
    let own_keys = Arc::new(own_keys(plan, stat, &all).ok_or_else(too_many)?);
    all.iter_mut().for_each(|groups| groups.own_keys = Arc::clone(&own_keys));
    let total: usize = all.iter().map(|groups| groups.placed.len() * own_keys.len().max(1)).sum();
    let is_split = !grouping.keys(stat).is_empty();
    if is_split && total > limits::GROUPS { Err(too_many()) } else { Ok(all) }
}

fn own_keys(plan: &Plan, stat: &Stat, all: &[Groups]) -> Option<IndexSet<Hashed>> {
    let mut keys = IndexSet::new();
    let is_funnel = matches!(stat.summary, Summary::Dropoff(_));
    let entries = all.iter().flat_map(|groups| groups.placed.values().flatten());
    for entry in entries.filter(|entry| !entry.value.is_nan()) {
        match &entry.label {
            Some(Value::List(labels)) => keys.extend(labels.iter().cloned().map(Hashed)),
            Some(label) => _ = keys.insert(Hashed(label.clone())),
            None if is_funnel => _ = keys.insert(Hashed(entry.value.into())),
            None => return Some(keys),
        }
        if keys.len() > limits::GROUPS {
            return None;
        }
    }
    let stages = || keys.iter().filter_map(|stage| stage.0.as_number());
    let (first, last) = (stages().fold(f64::INFINITY, f64::min), stages().fold(f64::MIN, f64::max));
    if is_funnel
        && stages().all(|stage| stage.fract() == 0.0)
        && last - first.min(1.0) <= MOST_STAGES_FILLED
    {
        keys.extend(
            ((first as i64).min(1)..=last as i64).map(|stage| Hashed((stage as f64).into())),
        );
    } else if stat.summary == Summary::Share {
        let declared = stat.own_key().and_then(|name| plan.metric(&name)).map(|m| &m.labels);
        keys.extend(declared.into_iter().flatten().map(|label| Hashed(label.as_str().into())));
    }
    keys.sort_by(|a, b| key_order(&a.0, &b.0));
    Some(keys)
}

impl Groups {
    /// In order. A stat that is not split has the empty key.
    pub fn keys(&self) -> Vec<GroupKey> {
        let mut keys: Vec<GroupKey> = self.placed.keys().cloned().collect();
        keys.sort();
        if !self.has_own_keys() {
            return keys;
        }
        let with = |key: &GroupKey, own: &Hashed| {
            GroupKey([&key.0[..], std::slice::from_ref(own)].concat())
        };
        keys.iter().flat_map(|key| self.own_keys.iter().map(move |own| with(key, own))).collect()
    }

    /// One group's rows, the lost ones among them. Empty for a group that this pool lacks.
    pub fn slice(&self, key: &GroupKey) -> Slice {
        let (own, entries) = self.entries(key);
        let mut slice = Slice::empty(self.form);
        let mut unplaced = self.unplaced.iter().peekable();
        let shared = self.played_apart.as_ref().map(|seeds| {
            let each = self.cells(key).into_iter().map(|cell| &seeds[cell][..]);
            shared_seeds(each).unwrap_or_default()
        });
        let mut add = |entry: &GroupRow| {
            let Some((value, censoring)) = self.value_in(own, entry) else { return };
            let weight = match &shared {
                Some(seeds) if seeds.binary_search(&entry.seed).is_err() => return,
                Some(_) => 1.0,
                None => entry.weight,
            };
            slice.push(entry.seed, value, entry.second, weight, censoring);
        };
        for entry in entries {
            std::iter::from_fn(|| unplaced.next_if(|lost| lost.seed <= entry.seed))
                .for_each(&mut add);
            add(entry);
        }
        unplaced.for_each(add);
        slice.compacted()
    }

    /// The positions in the pool of the cells that have rows in a group.
    pub fn cells(&self, key: &GroupKey) -> Vec<usize> {
        let mut has_rows = vec![false; self.lost.len()];
        self.entries(key).1.iter().for_each(|entry| has_rows[entry.cell] = true);
        (0..has_rows.len()).filter(|&cell| has_rows[cell]).collect()
    }

    /// See [`Slice::counts_runs`].
    pub fn counts_runs(&self) -> bool {
        Slice::empty(self.form).counts_runs()
    }

    fn has_own_keys(&self) -> bool {
        matches!(self.summary, Summary::Share | Summary::Dropoff(_))
    }

    /// The key's label or stage, if it has one, and the rows from which its group is drawn.
    fn entries<'k>(&self, key: &'k GroupKey) -> (Option<&'k Value>, &[GroupRow]) {
        let (by, own) = key.0.split_at(key.0.len().saturating_sub(self.has_own_keys().into()));
        let entries = self.placed.get(&GroupKey(by.to_vec()));
        (own.first().map(|own| &own.0), entries.map_or(&[], Vec::as_slice))
    }

    /// `None` if the row is not in the group of the label or stage `own`.
    fn value_in(&self, own: Option<&Value>, entry: &GroupRow) -> Option<(f64, Censoring)> {
        let Some(own) = own.filter(|_| !entry.value.is_nan()) else {
            return Some((entry.value, entry.censoring));
        };
        let value = match &entry.label {
            Some(Value::List(labels)) => labels.contains(own).into(),
            Some(label) => (label == own).into(),
            None => match entry.value.total_cmp(&own.as_number()?) {
                std::cmp::Ordering::Greater => 0.0,
                // A run that was stopped at this stage might have ended there or gone on.
                std::cmp::Ordering::Equal if !entry.censoring.higher => entry.second,
                _ => return None,
            },
        };
        Some((value, Censoring::default()))
    }
}

struct Splitter<'a> {
    plan: &'a Plan,
    stat: &'a Stat,
    grouping: &'a Grouping,
    /// The stat's names with a `.*`, and what that stands for.
    patterns: Vec<&'a str>,
    keys: Vec<String>,
}

impl Splitter<'_> {
    /// `None` if there are too many groups.
    fn pool(&self, pool: &[PoolCell]) -> Option<Groups> {
        let seeds_of = |cell: &PoolCell| {
            let mut seeds: Vec<u64> =
                cell.rows.iter().map(|&row| cell.table.seeds()[row]).collect();
            seeds.sort_unstable();
            seeds.dedup();
            seeds
        };
        let seeds: Vec<Vec<u64>> = pool.iter().map(seeds_of).collect();
        let are_apart = self.plan.until_decided().is_some()
            && self.plan.groups_are_cells(self.stat, self.grouping, pool.first()?.cell);
        let shared = shared_seeds(seeds.iter().map(Vec::as_slice));
        // Cells that each played the first of the same seeds always have enough in common.
        let are_apart = are_apart && shared.is_some();
        let shared = shared.filter(|_| self.plan.is_seeded() && !are_apart);
        let mut groups: Option<Groups> = None;
        for (position, (PoolCell { cell, table, rows }, own)) in pool.iter().zip(&seeds).enumerate()
        {
            let used = shared.as_ref().unwrap_or(own);
            let is_used = |&row: &usize| {
                used.len() == own.len() || used.binary_search(&table.seeds()[row]).is_ok()
            };
            let evaluator = Evaluator::new(self.plan, cell, table);
            let (view, keys) =
                self.view(RowView::new(&evaluator, rows.iter().copied().filter(is_used).collect()));
            let column = StatColumn::of_view(
                &view,
                self.stat,
                self.plan.is_two_sided(self.stat, self.grouping),
            );
            let form =
                Form { is_selection: column.form.is_selection || !keys.is_empty(), ..column.form };
            let groups = groups.get_or_insert_with(|| self.no_groups(form));
            groups.form = groups.form.with(form);
            let lost = self.place(groups, position, &view, &column, &keys)?;
            groups.lost.push([lost, used.len()]);
        }
        let mut groups = groups?;
        groups.played_apart = are_apart.then_some(seeds);
        for entries in groups.placed.values_mut().chain([&mut groups.unplaced]) {
            entries.sort_by_key(|entry| entry.seed);
        }
        Some(groups)
    }

    fn no_groups(&self, form: Form) -> Groups {
        let is_split = !self.grouping.by.is_empty() || !self.patterns.is_empty();
        Groups {
            form,
            summary: self.stat.summary.clone(),
            placed: (!is_split).then(Default::default).into_iter().collect(),
            unplaced: Vec::new(),
            own_keys: Arc::default(),
            lost: Vec::new(),
            played_apart: None,
        }
    }

    /// A cell's entries, and their values under each name that they are grouped by.
    fn view<'e, 'a>(&self, mut view: RowView<'e, 'a>) -> (RowView<'e, 'a>, Vec<Rc<Evaluated>>) {
        let versus =
            self.plan.versus.as_ref().filter(|_| self.plan.is_two_sided(self.stat, self.grouping));
        let sides = versus.map(|versus| versus.sides.each_ref().map(|side| view.named(side)));
        view.bind(WEIGHT, equal_weights(view.rows.len(), sides));
        if let Some(versus) = versus {
            view.see_from_both_sides(versus, self.grouping.uses(self.stat, FIRST));
        }
        let mut names = Vec::new();
        for by in &self.grouping.by {
            let mut values = view.named(by);
            if values.has_lists() {
                values = view.repeat_for_each_item(&values);
                view.bind(ITEM, Rc::clone(&values));
            } else if names.is_empty()
                && self.plan.metric(ITEM).is_none()
                && view.evaluator.table().column(ITEM).is_none()
            {
                view.bind(ITEM, Rc::clone(&values));
            }
            view.bind(names.push_mut(format!("`{by}`")), values);
        }
        if !self.patterns.is_empty() {
            view.repeat_for_each_key(&self.patterns, &self.keys);
            names.push(KEY.to_owned());
        }
        let keys = names.iter().map(|name| view.named(name)).collect();
        (view, keys)
    }

    /// Adds a cell's entries to their groups, and returns how many of its seeds are lost.
    fn place(
        &self,
        groups: &mut Groups,
        cell: usize,
        view: &RowView,
        column: &StatColumn,
        keys: &[Rc<Evaluated>],
    ) -> Option<usize> {
        let (table, weights, none) =
            (view.evaluator.table(), view.named(WEIGHT), Value::from(NONE));
        let (mut key, mut lost) = (GroupKey::default(), Vec::new());
        for (at, &row) in view.rows.iter().enumerate().filter(|&(at, _)| column.selects(at)) {
            let (value, second, censoring) = column.entry(at);
            let label =
                (self.stat.summary == Summary::Share).then(|| match column.argument().get(at) {
                    Some(list @ Value::List(_)) => distinct_items(&list).into_iter().collect(),
                    label => label.unwrap_or_else(|| none.clone()),
                });
            let seed = table.seeds()[row];
            let entry = GroupRow {
                seed,
                cell,
                weight: weights.values[at],
                value,
                second,
                censoring,
                label,
            };
            lost.extend((value.is_nan() || second.is_nan()).then_some(seed));
            if table.has_failed(row) && keys.iter().any(|values| values.get(at).is_none()) {
                groups.unplaced.push(entry);
                continue;
            }
            key.0.clear();
            key.0.extend(
                keys.iter().map(|values| Hashed(values.get(at).unwrap_or_else(|| none.clone()))),
            );
            let is_full = groups.placed.len() == limits::GROUPS;
            match groups.placed.get_mut(&key) {
                Some(entries) => entries.push(entry),
                None if is_full => return None,
                None => _ = groups.placed.insert(key.clone(), vec![entry]),
            }
        }
        lost.sort_unstable();
        lost.dedup();
        Some(lost.len())
    }
}

/// Weights that sum to one in a cell, or with `sides` in each of its matchups.
fn equal_weights(rows: usize, sides: Option<[Rc<Evaluated>; 2]>) -> Evaluated {
    let matchup = |row: usize| {
        sides.as_ref().and_then(|[a, b]| a.get(row).map(Hashed).zip(b.get(row).map(Hashed)))
    };
    let mut counts = HashMap::<_, f64>::new();
    (0..rows).filter_map(matchup).for_each(|matchup| *counts.entry(matchup).or_default() += 1.0);
    let usual = rows as f64 / counts.len().max(1) as f64;
    let weights =
        (0..rows).map(|row| matchup(row).map_or(usual, |matchup| counts[&matchup]).recip());
    Evaluated::of(&sweepgate_core::Values::Numbers(weights.collect()))
}
