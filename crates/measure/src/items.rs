//! How often each item of a list is taken, and what taking it goes with.

use indexmap::IndexMap;
use sweepgate_core::Value;
use sweepgate_core::text::grouped;
use sweepgate_spec::{ItemList, items_in, limits};
use sweepgate_stats::{Interval, ItemChoice, Lift, Sample};

use crate::LEVEL;
use crate::evaluate::Evaluator;
use crate::key::{Hashed, key_order};

/// The items of one list in one cell.
pub struct ItemTable {
    /// Whether every outcome is 0 or 1.
    pub is_rate: bool,
    /// The standard deviation of the outcome.
    pub spread: f64,
    pub items: Vec<ItemStats>,
}

pub struct ItemStats {
    pub item: Value,
    /// Without `offered`, each run counts as one offer.
    pub offers: u64,
    pub takes: u64,
    pub lift: Option<Lift>,
    /// Whether the pick rate's interval lies under the share that was asked about.
    pub is_rare: bool,
}

impl ItemStats {
    pub fn pick_rate(&self) -> f64 {
        self.takes as f64 / self.offers as f64
    }
}

impl ItemTable {
    /// From those of `rows` that have an outcome. Fails if there are too many items.
    pub fn new(
        evaluator: &Evaluator,
        list: &ItemList,
        rows: &[usize],
        rare: f64,
    ) -> Result<Self, String> {
        let (table, outcomes) = (evaluator.table(), evaluator.evaluate(&list.outcome));
        let taken = evaluator.evaluate(&list.taken);
        let offered = list.offered.as_ref().map(|offered| evaluator.evaluate(offered));
        let mut rows = rows.to_vec();
        rows.retain(|&row| outcomes.values[row].is_finite() && !table.has_failed(row));
        rows.sort_unstable();
        let run = |row: usize| ItemChoice {
            seed: table.seeds()[row],
            offers: 0,
            takes: 0,
            outcome: outcomes.values[row],
        };

        // For each item, the rows in which it was offered or, without `offered`, taken.
        let mut choices: IndexMap<Hashed, Vec<(usize, ItemChoice)>> = IndexMap::new();
        for &row in &rows {
            let [offers, takes] =
                [offered.as_ref().unwrap_or(&taken), &taken].map(|list| list.get(row));
            for item in offers.iter().flat_map(items_in) {
                let own = choices.entry(Hashed(item.clone())).or_default();
                match own.last_mut().filter(|last| last.0 == row) {
                    Some((_, choice)) => choice.offers += 1,
                    None => own.push((row, ItemChoice { offers: 1, ..run(row) })),
                }
            }
            for item in takes.iter().flat_map(items_in) {
                let last = choices.get_mut(&Hashed(item.clone())).and_then(|own| own.last_mut());
                // An item that a run starts with is taken without an offer, and was no choice.
                if let Some((_, choice)) = last.filter(|(at, c)| *at == row && c.takes < c.offers) {
                    choice.takes += 1;
                }
            }
            if choices.len() > limits::GROUPS {
                let (name, most) = (&list.name, grouped(limits::GROUPS));
                return Err(format!(
                    "`items.{name}` has more than {most} items; list their kinds, not their ids"
                ));
            }
        }

        let values: Vec<f64> = rows.iter().map(|&row| outcomes.values[row]).collect();
        let is_rate = values.iter().all(|&value| value == 0.0 || value == 1.0);
        let mean = Sample::mean(&values).value();
        let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
        let passed_by_all: Vec<ItemChoice> =
            rows.iter().map(|&row| ItemChoice { offers: 1, ..run(row) }).collect();
        let stats = |(item, own): (Hashed, Vec<(usize, ItemChoice)>)| {
            let choices = match offered {
                Some(_) => own.into_iter().map(|(_, choice)| choice).collect(),
                None => {
                    let mut all = passed_by_all.clone();
                    own.iter()
                        .flat_map(|(row, _)| rows.binary_search(row))
                        .for_each(|at| all[at].takes = 1);
                    all
                }
            };
            let total = |of: fn(&ItemChoice) -> u32| choices.iter().map(|c| u64::from(of(c))).sum();
            let (offers, takes): (u64, u64) = (total(|c| c.offers), total(|c| c.takes));
            let is_rare = offered.is_some()
                && (takes as f64) < rare * offers as f64
                && pick_rate(&choices).high < rare;
            ItemStats { item: item.0, offers, takes, lift: Lift::of(&choices, is_rate), is_rare }
        };
        let mut items: Vec<ItemStats> = choices.into_iter().map(stats).collect();
        items.sort_by(|a, b| key_order(&a.item, &b.item));
        Ok(Self { is_rate, spread: (squares / (values.len() as f64 - 1.0)).sqrt(), items })
    }
}

fn pick_rate(choices: &[ItemChoice]) -> Interval {
    let sums = |rows: &[ItemChoice]| {
        rows.iter().fold((0.0, 0.0), |(takes, offers), c| {
            (takes + f64::from(c.takes), offers + f64::from(c.offers))
        })
    };
    let (takes, offers): (Vec<f64>, Vec<f64>) =
        choices.chunk_by(|a, b| a.seed == b.seed).map(sums).unzip();
    Sample::Ratio(&takes, &offers, Interval::UNIT).estimate(LEVEL).interval
}
