//! Items: their pick rates and lifts, their flags, and the bans that test the clearest suspects.

use rayon::prelude::*;
use sweepgate_core::text::{count, grouped, percent};
use sweepgate_core::{KnobValues, RunTable, Value};
use sweepgate_gates::{Counted, Runs};
use sweepgate_measure::{Evaluator, ItemStats, ItemTable, LEVEL, Pair, SIGNIFICANT, StatColumn};
use sweepgate_spec::{Cell, CellId, ItemList, Plan, Seeds, Stat, Summary};
use sweepgate_stats::{Sample, holm_among};

use super::Sweep;
use super::catalog::ReportedStat;
use super::wording::range;
use crate::report::{BanReport, Flag, FlagKind, ItemReport, ItemTableReport};

/// The least lift that is flagged: as a share, or for a number in standard deviations.
const LEAST_LIFT: f64 = 0.05;
const LEAST_LIFT_OF_A_NUMBER: f64 = 0.1;
/// An item is never taken if its pick rate is clearly under this.
const NEVER_TAKEN: f64 = 0.05;
const MOST_SUSPECTS: usize = 5;
/// A ban's seeds start at the next odd multiple of this after the blocks, clear of the searches' too.
const BAN_SEEDS: u64 = 500_000;

/// A suspect item, to be played with and without its ban.
#[derive(Clone, Debug)]
pub struct BanTrial {
    /// The cell as it is, and with the item banned.
    pub cells: [Cell; 2],
    pub seeds: Seeds,
    /// Theirs, if they have been played.
    pub runs: Option<[RunTable; 2]>,
    /// A position in the plan's `items`.
    list: usize,
    item: Value,
}

/// One list in one cell.
pub(super) struct FlaggedItems {
    pub cell: CellId,
    list: usize,
    table: ItemTable,
    /// For each item.
    flags: Vec<Vec<FlagKind>>,
}

/// The trials that `ban` asks for, with no runs yet. Fails if a list has too many items.
pub fn ban_trials(plan: &Plan, runs: &Runs, counted: &[Counted]) -> Result<Vec<BanTrial>, String> {
    let found = measure(&Sweep::new(plan, runs, counted))?;
    let declared = plan.blocks.iter().filter_map(|block| block.declared());
    let count = plan.spec_seeds();
    let mut starts =
        (0..).map(|step| (2 * step + 1) * BAN_SEEDS).map(|from| Seeds::consecutive(from, count));
    let is_free = |seeds: &Seeds| declared.clone().all(|block| block.overlap(*seeds).is_none());
    let Some(seeds) = starts.by_ref().take(1_000).find(is_free) else { return Ok(Vec::new()) };

    let mut suspects = Vec::new();
    for FlaggedItems { cell, list, table, flags } in &found {
        let cell = &plan.cells[*cell];
        let Some(knob) = plan.items[*list].ban.as_ref().filter(|_| plan.is_played(cell)) else {
            continue;
        };
        let has_a_lift_flag =
            |flags: &Vec<FlagKind>| flags.iter().any(|kind| *kind != FlagKind::NeverTaken);
        for (item, _) in table.items.iter().zip(flags).filter(|(_, flags)| has_a_lift_flag(flags)) {
            let value = match cell.set.get(knob) {
                Some(Value::List(banned)) => banned.iter().chain([&item.item]).cloned().collect(),
                // Banning the suspect would bring back the item that the cell bans.
                Some(Value::Text(banned)) if !["", "none"].contains(&&**banned) => continue,
                _ => item.item.clone(),
            };
            let banned = plan
                .vary(cell, &KnobValues::from([(knob.clone(), value)]))
                .map_err(|why| format!("`{}` cannot be banned: {why}", item.item))?;
            let trial = BanTrial {
                cells: [cell.clone(), banned],
                seeds,
                runs: None,
                list: *list,
                item: item.item.clone(),
            };
            suspects.push((item.lift.map_or(0.0, |lift| lift.z().abs()), trial));
        }
    }
    suspects.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(suspects.into_iter().take(MOST_SUSPECTS).map(|(_, trial)| trial).collect())
}

/// Each list in each selected cell. A list's items in all cells are one family of tests.
pub(super) fn measure(sweep: &Sweep) -> Result<Vec<FlaggedItems>, String> {
    let (plan, mut all) = (sweep.plan, Vec::new());
    for (list, spec) in plan.items.iter().enumerate() {
        let of_cell = |id: CellId| {
            let runs = sweep.runs_of(id);
            let evaluator = Evaluator::new(plan, runs.cell, runs.table);
            Ok((id, ItemTable::new(&evaluator, spec, &runs.counted.pooled(), NEVER_TAKEN)?))
        };
        let selected = (0..plan.cells.len()).into_par_iter().filter(|&id| plan.cells[id].selected);
        let tables: Vec<(CellId, ItemTable)> =
            selected.map(of_cell).collect::<Result<_, String>>()?;
        let lifts = tables.iter().flat_map(|(_, table)| &table.items).filter_map(|item| item.lift);
        let p_values: Vec<f64> = lifts.map(|lift| lift.p()).collect();
        let family = p_values.len() * plan.cells.len() / tables.len().max(1);
        let mut adjusted = holm_among(&p_values, family).into_iter();
        for (cell, table) in tables {
            let least =
                if table.is_rate { LEAST_LIFT } else { LEAST_LIFT_OF_A_NUMBER * table.spread };
            let rates: Vec<f64> = table.items.iter().map(ItemStats::pick_rate).collect();
            let popular = Sample::Quantile(&rates, 0.5).value() / 2.0;
            let flags_of = |item: &ItemStats| {
                let is_clear = |_: &_| adjusted.next().is_some_and(|p| p <= SIGNIFICANT);
                let lift = item.lift.filter(is_clear).map_or(f64::NAN, |lift| lift.value);
                let flags = [
                    (lift >= least).then_some(FlagKind::Dominant),
                    (lift <= -least && item.pick_rate() >= popular).then_some(FlagKind::Trap),
                    item.is_rare.then_some(FlagKind::NeverTaken),
                ];
                flags.into_iter().flatten().collect()
            };
            all.push(FlaggedItems {
                cell,
                list,
                flags: table.items.iter().map(flags_of).collect(),
                table,
            });
        }
    }
    Ok(all)
}

impl FlaggedItems {
    /// The table, and a flag for each of its findings.
    pub fn report(&self, plan: &Plan, bans: &[BanTrial]) -> (ItemTableReport, Vec<Flag>) {
        let (list, cell) = (&plan.items[self.list], &plan.cells[self.cell].name);
        let mut entry = ReportedStat::new(plan, &outcome_of(list));
        entry.info.is_rate = self.table.is_rate;
        let report = |(item, flags): (&ItemStats, &Vec<FlagKind>)| {
            let lift = item.lift.map_or(f64::NAN, |lift| lift.value);
            let trial = bans
                .iter()
                .find(|b| (b.list, &b.cells[0].name, &b.item) == (self.list, cell, &item.item));
            let ban = trial.map(|trial| trial.effect(plan, bans.len()));
            let clears =
                |ban: &BanReport| if lift > 0.0 { ban.ci[0] > 0.0 } else { ban.ci[1] < 0.0 };
            let report = ItemReport {
                list: list.name.clone(),
                item: item.item.clone(),
                cell: cell.clone(),
                offered: list.offered.as_ref().map(|_| item.offers),
                taken: item.takes,
                pick_rate: item.pick_rate(),
                lift,
                ci: item.lift.map(|lift| lift.interval(LEVEL).ends()),
                flags: flags.clone(),
                confirmed: ban.as_ref().and_then(|ban| ban.as_ref().ok()).map(clears),
                ban: ban.clone().and_then(Result::ok),
            };
            (report, ban.and_then(Result::err))
        };
        let mut items: Vec<_> = self.table.items.iter().zip(&self.flags).map(report).collect();
        let size = |item: &ItemReport| if item.lift.is_nan() { -1.0 } else { item.lift.abs() };
        let rank = |item: &ItemReport| (item.confirmed != Some(true), item.flags.is_empty());
        items.sort_by(|(a, _), (b, _)| rank(a).cmp(&rank(b)).then(size(b).total_cmp(&size(a))));
        let flag = |item: &ItemReport, kind: FlagKind, untested: Option<&'static str>| {
            let detail = sentence(plan, list, &entry, item, kind, untested);
            Flag { kind, metric: Some(list.name.clone()), stat: None, detail }
        };
        let flags = items
            .iter()
            .flat_map(|(item, why)| item.flags.iter().map(|&kind| flag(item, kind, *why)))
            .collect();
        let table = ItemTableReport {
            list: list.name.clone(),
            cell: cell.clone(),
            outcome: list.outcome.to_string(),
            is_rate: self.table.is_rate,
            has_offers: list.offered.is_some(),
            items: items.into_iter().map(|(item, _)| item).collect(),
        };
        (table, flags)
    }
}

impl BanTrial {
    /// Or why there is none to tell.
    fn effect(&self, plan: &Plan, suspects: usize) -> Result<BanReport, &'static str> {
        let runs = self.runs.as_ref().ok_or("`run` has yet to play it with a ban")?;
        let list = &plan.items[self.list];
        let [allowed, banned] =
            [0, 1].map(|side| Evaluator::new(plan, &self.cells[side], &runs[side]));
        let taken = |side: &Evaluator| {
            let lists = side.evaluate(&list.taken);
            (0..side.table().len()).map(|row| lists.get(row)).collect::<Vec<_>>()
        };
        if taken(&allowed) == taken(&banned) {
            return Err("its ban changed no run's picks, so check that the game reads that knob");
        }
        let [allowed, banned] = [allowed, banned].map(|side| {
            StatColumn::new(&side, &outcome_of(list)).slice(&Vec::from_iter(0..side.table().len()))
        });
        if [&allowed, &banned]
            .iter()
            .any(|side| !plan.allows_failures(side.lost().count(), self.seeds.count))
        {
            return Err("runs failed when it was played with a ban");
        }
        let [allowed, banned] = [allowed, banned].map(|side| side.without_lost().up_to_the_cap());
        let pair = Pair::new(allowed, banned);
        let found = pair.contrast(1.0).estimate(1.0 - (1.0 - LEVEL) / suspects as f64);
        let ci = found.ci.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
        Ok(BanReport { difference: found.value, ci, seeds: pair.own.seed_count() })
    }
}

fn outcome_of(list: &ItemList) -> Stat {
    Stat { summary: Summary::Mean, of: list.outcome.clone(), filter: None }
}

fn sentence(
    plan: &Plan,
    list: &ItemList,
    entry: &ReportedStat,
    item: &ItemReport,
    kind: FlagKind,
    untested: Option<&str>,
) -> String {
    let place = if plan.cells.len() > 1 { format!(" in `{}`", item.cell) } else { String::new() };
    let (name, outcome, rate) = (&item.item, &list.outcome, percent(item.pick_rate));
    if kind == FlagKind::NeverTaken {
        let (taken, offers) =
            (grouped(item.taken as usize), count(item.offered.unwrap_or(0) as usize, "offer"));
        return format!(
            "`{name}` was taken in {taken} of {offers}{place}; it is too weak, or the bot does not see its use."
        );
    }
    let spell = |value: f64, ci| {
        format!("{} ({})", entry.change(value), range(ci, |end| entry.bare_change(end)))
    };
    let (picked, others) = match list.offered {
        Some(_) => (format!("is taken from {rate} of its offers"), "passing it over"),
        None => (format!("is taken in {rate} of runs"), "all other runs"),
    };
    let lift = spell(item.lift, item.ci.unwrap_or_default());
    let proof = match (&item.ban, item.confirmed, untested) {
        (Some(ban), Some(is_confirmed), _) => format!(
            "{}: on {}, having it in the game makes a difference of {}",
            if is_confirmed { "A ban confirms it" } else { "A ban does not confirm it" },
            count(ban.seeds, "fresh seed"),
            spell(ban.difference, ban.ci),
        ),
        (_, _, Some(why)) => format!("That is only a correlation: {why}"),
        _ if list.ban.is_some() => {
            "That is only a correlation, and it was not among those tested by a ban".to_owned()
        }
        _ => "That is only a correlation; `ban` would test it".to_owned(),
    };
    format!(
        "`{name}` {picked}{place}, and goes with {lift} in `{outcome}` against {others}. {proof}."
    )
}
