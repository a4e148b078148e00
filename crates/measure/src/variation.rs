//! Whether a cell's runs differ from seed to seed.

use sweepgate_core::{Column, RunTable, Value};
use sweepgate_spec::{Plan, items_in};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Variation {
    /// Fewer than two runs succeeded.
    Unknown,
    /// `metric` differs between the runs of these seeds.
    Varies { metric: String, seeds: [u64; 2] },
    /// Every run gave the same metrics. Outcomes alone may agree by chance, but numbers hardly do;
    /// 0 and 1 count as outcomes.
    Constant { runs: usize, has_numbers: bool },
}

impl Variation {
    /// Looks at every metric, shown or not, but for those that are ignored or only repeat the seed.
    pub fn of(plan: &Plan, table: &RunTable, rows: impl Iterator<Item = usize> + Clone) -> Self {
        let starts_a_run = |&row: &usize| row == 0 || table.seeds()[row - 1] != table.seeds()[row];
        let rows = rows.filter(starts_a_run).filter(|&row| !table.has_failed(row));
        let (Some(first), Some(_)) = (rows.clone().next(), rows.clone().nth(1)) else {
            return Self::Unknown;
        };
        let run = |row: usize| {
            (row..table.len()).take_while(move |&next| table.seeds()[next] == table.seeds()[row])
        };
        let echoes_seed = |column: &Column| {
            let seed = |row: usize| Some(Value::Number(table.seeds()[row] as f64));
            rows.clone().all(|row| column.values.get(row) == seed(row))
        };
        let mut has_numbers = false;
        for column in table.columns().iter().filter(|c| !plan.ignores(&c.name) && !echoes_seed(c)) {
            let values = |row: usize| run(row).map(|row| column.values.get(row));
            if let Some(other) = rows.clone().find(|&row| values(row).ne(values(first))) {
                let seeds = [first, other].map(|row| table.seeds()[row]);
                return Self::Varies { metric: column.name.clone(), seeds };
            }
            let is_number =
                |value: &Value| matches!(*value, Value::Number(n) if n != 0.0 && n != 1.0);
            has_numbers |= values(first).flatten().any(|value| items_in(&value).any(is_number));
        }
        Self::Constant { runs: rows.count(), has_numbers }
    }
}
