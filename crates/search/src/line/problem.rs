//! Fits a question to a plan: which cell to vary, over what range, and on which seeds.

use indexmap::IndexSet;
use sweepgate_core::text::{count, did_you_mean, list, shell_quote};
use sweepgate_core::{KnobKind, KnobValues};
use sweepgate_spec::{Cell, CellId, CellPool, Grouping, Plan, Seeds, Stat, Summary, limits, pools};

use super::Question;
use super::range::Range;
use crate::Error;

/// Search seeds start here, and this much later for each `--search-seed`: clear of the seeds that
/// people choose, yet small enough for a game that keeps them in 32 bits.
const SEEDS_PER_SEARCH: u64 = 1_000_000;
/// No search plays more values than this, which bounds `--seeds`.
const MOST_VALUES: u64 = 100;
/// Below this, not even identical results on every seed are significant.
const FEWEST_SEEDS: u64 = 6;
const USUAL_SEEDS: (u64, u64) = (12, 10_000);
const FEWEST_USUAL_SEEDS_FOR_A_RATE: u64 = 40;

/// A question that fits its plan.
pub(super) struct LineProblem<'a> {
    pub plan: &'a Plan,
    pub knob: &'a str,
    pub stat: Stat,
    /// One cell, or those that the stat pools.
    pub cells: CellPool,
    pub range: Range,
    /// Seeds a value.
    pub size: u64,
    search_seed: u32,
}

/// The cells that a target stands for.
#[derive(Clone)]
pub(super) struct Counterpart {
    pub cells: CellPool,
    /// Its arm has a grid on the searched knob, so it is played at the same value.
    pub follows: bool,
}

impl<'a> LineProblem<'a> {
    /// `target` is an arm that is not the one to vary, unless there is no other. Only cells for which
    /// `is_wanted` holds are varied.
    pub fn new(
        plan: &'a Plan,
        question: &'a Question,
        stat: Stat,
        target: Option<&str>,
        is_wanted: &dyn Fn(&Cell) -> bool,
    ) -> Result<Self, Error> {
        if !plan.cells.iter().any(|cell| plan.is_played(cell)) {
            return usage("a search plays new runs, so it needs a spec with `model` or `command`");
        }
        if stat.own_key().is_some() {
            return usage(format!(
                "`{stat}` stands for several groups; search for one of them, as in \
                 `rate(cause == \"boss\")`, `rate(floor == 3 where floor >= 3)` or `mean(hp.3)`"
            ));
        }
        let is_on_a_grid = |name: &&String| {
            plan.cells.iter().flat_map(|c| &c.point).any(|(knob, _)| knob == *name)
        };
        if let Some(name) = question.over.iter().find(|name| !is_on_a_grid(name)) {
            return usage(format!("`--over` takes a knob of the grid, and `{name}` is none"));
        }
        let range = range_of(plan, question)?;
        crate::check_reaches_the_game(plan, &question.knob)?;
        let size = match question.seeds {
            None => usual_size(plan, &stat),
            Some(size) if (FEWEST_SEEDS..=limits::RUNS / MOST_VALUES).contains(&size) => size,
            Some(size) => {
                let most = limits::RUNS / MOST_VALUES;
                return usage(format!("`--seeds` takes {FEWEST_SEEDS} to {most}, not {size}"));
            }
        };
        let (knob, search_seed) = (question.knob.as_str(), question.search_seed);
        let mut line = Self { plan, knob, stat, cells: Vec::new(), range, size, search_seed };
        let mut cells = match &question.arm {
            Some(name) => named_cells(plan, name)?,
            None => (0..plan.cells.len()).filter(|&id| plan.is_played(&plan.cells[id])).collect(),
        };
        if let Some(&id) = cells.iter().find(|&&id| !plan.is_played(&plan.cells[id])) {
            let name = &plan.cells[id].name;
            return usage(format!(
                "`{name}` holds an earlier build's runs, so its knobs cannot be varied"
            ));
        }
        let is_target = |&id: &CellId| target.is_some_and(|name| is_named(&plan.cells[id], name));
        if !cells.iter().all(is_target) {
            cells.retain(|id| !is_target(id));
        }
        cells.retain(|&id| is_wanted(&plan.cells[id]));
        if cells.is_empty() {
            return usage(
                "the gate with that target applies to none of the cells that `--arm` names",
            );
        }
        let over = Grouping {
            over: [&question.over[..], &plan.situations].concat(),
            ..Grouping::default()
        };
        let mut pooled = plan.pooled_knobs(&line.stat, &over);
        pooled.retain(|name| name != knob);
        let choices = pools(&plan.cells, cells, &pooled);
        line.cells = line.only(&choices, |name| format!("`--arm {}`", shell_quote(name)))?;
        for end in [range.low, range.high] {
            line.vary(&line.cells, end)?;
        }
        Ok(line)
    }

    pub fn vary(&self, cells: &[CellId], value: f64) -> Result<Vec<Cell>, Error> {
        let change = KnobValues::from([(self.knob.to_owned(), value.into())]);
        let vary =
            |&id: &CellId| self.plan.vary(&self.plan.cells[id], &change).map_err(Error::Usage);
        cells.iter().map(vary).collect()
    }

    /// As in a gate, an arm means its only cell, or its cell at the same grid point.
    pub fn counterpart(&self, name: &str) -> Result<Counterpart, Error> {
        let (plan, named) = (self.plan, named_cells(self.plan, name)?);
        if named.len() == 1 {
            return Ok(Counterpart { cells: named, follows: false });
        }
        let mut cells = IndexSet::new();
        let is_played = plan.is_played(&plan.cells[named[0]]);
        for own in self.cells.iter().map(|&id| plan.knobs_of(&plan.cells[id])) {
            let matches = |&id: &CellId| {
                plan.cells[id].point.iter().all(|(knob, value)| {
                    (is_played && knob == self.knob) || own.get(knob) == Some(value)
                })
            };
            let any_matches = named.iter().any(matches);
            let choices: Vec<CellPool> =
                named.iter().filter(|id| !any_matches || matches(id)).map(|&id| vec![id]).collect();
            cells.extend(self.only(&choices, |name| format!("`{name}` in the target"))?);
        }
        let follows =
            is_played && plan.cells[cells[0]].point.iter().any(|(knob, _)| knob == self.knob);
        Ok(Counterpart { cells: cells.into_iter().collect(), follows })
    }

    /// The name of the varied cells, less the searched knob.
    pub fn arm(&self) -> Option<String> {
        let others =
            self.plan.shared_point(&self.cells).into_iter().filter(|(knob, _)| knob != self.knob);
        let point: Vec<String> = others.map(|(knob, value)| format!("{knob}={value}")).collect();
        match (&self.plan.cells[self.cells[0]].arm, point.join(",")) {
            (arm, point) if point.is_empty() => arm.clone(),
            (Some(arm), point) => Some(format!("{arm}[{point}]")),
            (None, point) => Some(point),
        }
    }

    /// The knobs in which the varied cells differ.
    pub fn over(&self) -> Vec<String> {
        let shared = self.plan.shared_point(&self.cells);
        let point = self.plan.cells[self.cells[0]].point.iter();
        point.filter(|pair| !shared.contains(pair)).map(|(knob, _)| knob.clone()).collect()
    }

    /// Seeds to search on and seeds to confirm on: outside the spec's blocks, and spaced like them.
    pub fn seeds(&self, search: u64) -> Result<[Seeds; 2], Error> {
        let mut blocks: Vec<Seeds> = self.plan.blocks.iter().filter_map(|b| b.declared()).collect();
        blocks.sort_by_key(|block| block.from);
        let step = blocks.iter().map(|block| block.step).max().unwrap_or(1);
        let span = u128::from(search + self.size) * u128::from(step);
        let stride = span.max(SEEDS_PER_SEARCH.into());
        let offset = u128::from(self.search_seed) * stride;
        // Blocks push every search along alike, so that two search seeds never meet.
        let mut from = u128::from(SEEDS_PER_SEARCH) + offset;
        for block in blocks {
            let end = u128::from(block.last()) + u128::from(step);
            if end > SEEDS_PER_SEARCH.into() && u128::from(block.from) < from + stride {
                from += end - u128::from(block.from.max(SEEDS_PER_SEARCH)).min(end) + stride;
            }
        }
        if from + span > u64::MAX.into() {
            return usage("the spec's seed blocks leave no room for a search's own seeds");
        }
        let all = Seeds { from: from as u64, count: search + self.size, step };
        Ok([all.slice(0, search), all.slice(search, self.size)])
    }

    /// The first of `choices`, if they are all the same game once the searched knob is set.
    fn only(&self, choices: &[CellPool], way: impl Fn(&str) -> String) -> Result<CellPool, Error> {
        let (plan, first) = (self.plan, &choices[0]);
        let ends = |pool: &CellPool| {
            let settings =
                |cells: Vec<Cell>| cells.iter().map(|cell| plan.setting(cell)).collect::<Vec<_>>();
            [self.range.low, self.range.high].map(|end| self.vary(pool, end).map(settings))
        };
        let expected = ends(first);
        let is_played = plan.is_played(&plan.cells[first[0]]);
        if choices.len() == 1 || (is_played && choices.iter().all(|pool| ends(pool) == expected)) {
            return Ok(first.clone());
        }
        let arms: IndexSet<&str> =
            choices.iter().filter_map(|pool| plan.cells[pool[0]].arm.as_deref()).collect();
        if arms.len() > 1 {
            let (how_many, names) = (count(arms.len(), "arm"), list(&arms));
            return usage(format!("the spec has {how_many}; choose one of {names} with `--arm`"));
        }
        let shared = plan.shared_point(&choices.concat());
        let others = plan
            .shared_point(first)
            .into_iter()
            .filter(|pair| pair.0 != self.knob && !shared.contains(pair));
        let candidate = plan.candidates().into_iter().find(|cells| cells.contains(&first[0]));
        usage(format!(
            "the grid also varies {}; pool with `--over`, or name the cell whose values to keep, such as {}",
            list(others.map(|(knob, _)| knob)),
            way(&plan.name_of(candidate.as_ref().unwrap_or(first))),
        ))
    }
}

pub(super) fn usage<T>(message: impl Into<String>) -> Result<T, Error> {
    Err(Error::Usage(message.into()))
}

/// The fewest seeds on which the stat's interval has both its ends.
pub(super) fn fewest_for_an_interval(stat: &Stat) -> u64 {
    let q = stat.quantile().unwrap_or(0.5);
    (libm::log(0.025) / libm::log(q.max(1.0 - q))).ceil() as u64
}

fn usual_size(plan: &Plan, stat: &Stat) -> u64 {
    let declared: u64 = plan.blocks.iter().map(|block| block.size()).sum();
    let fewest = match stat.summary {
        Summary::Rate => FEWEST_USUAL_SEEDS_FOR_A_RATE,
        Summary::Mean | Summary::Ratio(_) => sweepgate_stats::FEWEST_FOR_A_MEAN as u64,
        _ => 0,
    };
    declared.max(fewest).max(2 * fewest_for_an_interval(stat)).clamp(USUAL_SEEDS.0, USUAL_SEEDS.1)
}

fn range_of(plan: &Plan, question: &Question) -> Result<Range, Error> {
    let name = &question.knob;
    let knob =
        plan.knobs.find(name).or_else(|help| usage(format!("unknown knob `{name}`; {help}")))?;
    if !matches!(knob.kind, KnobKind::Number | KnobKind::Integer | KnobKind::Any) {
        return usage(format!(
            "`{name}` is not a number, so nothing lies between its values; compare them in a grid"
        ));
    }
    let [first, second] = question.between;
    for end in question.between {
        knob.check(&end.into()).map_err(Error::Usage)?;
    }
    let (low, high) = (first.min(second) + 0.0, first.max(second) + 0.0);
    let range = Range { low, high, is_whole: knob.kind == KnobKind::Integer };
    if low == high {
        return usage(format!("`--between` needs two different values, not {low} twice"));
    }
    if !range.width().is_normal() || range.width() < 1e-9 * low.abs() {
        return usage(format!(
            "the range from {low:e} to {high:e} is too narrow or too wide to divide"
        ));
    }
    Ok(range)
}

fn is_named(cell: &Cell, name: &str) -> bool {
    cell.name == name || cell.arm.as_deref() == Some(name)
}

/// The cells of the arm, the one cell or the candidate called `name`. There is at least one.
fn named_cells(plan: &Plan, name: &str) -> Result<Vec<CellId>, Error> {
    let mut cells: Vec<CellId> =
        (0..plan.cells.len()).filter(|&id| is_named(&plan.cells[id], name)).collect();
    if cells.is_empty() {
        cells = plan
            .candidates()
            .into_iter()
            .find(|cells| plan.name_of(cells) == name)
            .unwrap_or_default();
    }
    if cells.is_empty() {
        let mut names: Vec<&String> =
            plan.cells.iter().map(|cell| cell.arm.as_ref().unwrap_or(&cell.name)).collect();
        names.dedup();
        let help = did_you_mean(name, &names).unwrap_or(format!("there are {}", list(&names)));
        return usage(format!("unknown arm or cell `{name}`; {help}"));
    }
    Ok(cells)
}
