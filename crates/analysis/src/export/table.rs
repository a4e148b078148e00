//! Any small table of values, as a CSV file that is written like summary.csv.

use std::error::Error;

use polars::prelude::{Column, CsvWriter, DataFrame, SerWriter};
use sweepgate_core::Value;

use super::summary::inert;
use crate::frames::columns::free_name;

/// Each column is a name and a value for each row. A missing value and an unbounded end are empty.
pub fn table_csv(columns: &[(&str, Vec<Option<Value>>)]) -> Result<Vec<u8>, String> {
    write(columns).map_err(|error| error.to_string())
}

fn write(columns: &[(&str, Vec<Option<Value>>)]) -> Result<Vec<u8>, Box<dyn Error>> {
    let field = |value: &Option<Value>| match value.as_ref()? {
        number @ Value::Number(amount) => amount.is_finite().then(|| number.to_string()),
        other => Some(inert(&other.to_string()).into_owned()),
    };
    let mut frame: Vec<Column> = Vec::new();
    for (name, values) in columns {
        let is_taken = |name: &str| frame.iter().any(|column| column.name() == name);
        let name = free_name(&inert(name), "solve.", is_taken);
        frame.push(Column::new(name.into(), values.iter().map(field).collect::<Vec<_>>()));
    }
    let mut csv = Vec::new();
    CsvWriter::new(&mut csv).n_threads(1).finish(&mut DataFrame::new_infer_height(frame)?)?;
    Ok(csv)
}
