//! Which of a served program's rows answers a request.
//!
//! A row that names its seed speaks for itself. One that does not could be a banner, or the second
//! row of the run before, and taking it would shift every later run by one.

use std::collections::BTreeSet;
use std::sync::Arc;

use sweepgate_ingest::output::Row;

/// What earlier runs have shown of the program's answers.
#[derive(Clone, Debug, Default)]
pub(super) struct Framing {
    /// Its answers name their seeds, so a row that does not is a log line.
    pub names_seeds: bool,
    /// The fields of the unnamed rows that were shown to be whole answers.
    proven_fields: Arc<BTreeSet<String>>,
}

impl Framing {
    pub fn is_untested(&self) -> bool {
        self.proven_fields.is_empty()
    }

    /// Whether an unnamed row looks like the answers so far.
    pub fn recognises(&self, row: &Row) -> bool {
        row.fields.iter().any(|(name, _)| self.proven_fields.contains(name))
    }

    pub fn add_answer(&mut self, rows: &[Row]) {
        let names = rows.iter().flat_map(|row| &row.fields).map(|(name, _)| name.clone());
        Arc::make_mut(&mut self.proven_fields).extend(names);
    }

    /// Adds what another job has found.
    pub fn extend(&mut self, other: Self) {
        self.names_seeds |= other.names_seeds;
        if !Arc::ptr_eq(&self.proven_fields, &other.proven_fields) {
            Arc::make_mut(&mut self.proven_fields).extend(other.proven_fields.iter().cloned());
        }
    }
}

/// A field called `seed` that holds no number, such as a map's name, is not the run's seed.
pub(super) fn names_a_seed(row: &Row) -> bool {
    row.seed.as_deref().is_some_and(|text| text.parse::<f64>().is_ok_and(f64::is_finite))
}
