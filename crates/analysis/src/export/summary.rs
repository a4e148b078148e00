//! summary.csv: the frame of stats for a spreadsheet.

use std::borrow::Cow;
use std::error::Error;

use polars::prelude::{Column, CsvWriter, DataFrame, DataType, PolarsResult, SerWriter};

use crate::frames::StatsFrame;
use crate::frames::columns::{bools, free_name, integers, numbers, texts};

type CsvFields<'a> = Box<dyn Iterator<Item = Option<Cow<'a, str>>> + 'a>;

/// It leaves groups out. A missing value and an unbounded end are empty.
pub fn summary_csv(stats: &StatsFrame) -> Result<Vec<u8>, String> {
    write(stats).map_err(|error| error.to_string())
}

fn write(stats: &StatsFrame) -> Result<Vec<u8>, Box<dyn Error>> {
    let frame = stats.of_cells().drop("group")?;
    let fixed = &frame.columns()[..frame.width() - stats.knobs.len()];
    let mut header: Vec<String> = fixed.iter().map(|column| column.name().to_string()).collect();
    for knob in &stats.knobs {
        header.push(free_name(knob, "knob.", |name| {
            is_formula(name) || header.iter().any(|taken| taken == name)
        }));
    }
    let as_text = |(name, column): (String, &Column)| {
        Ok(Column::new(name.into(), fields(column)?.collect::<Vec<_>>()))
    };
    let columns =
        header.into_iter().zip(frame.columns()).map(as_text).collect::<PolarsResult<_>>()?;
    let mut csv = Vec::new();
    CsvWriter::new(&mut csv).n_threads(1).finish(&mut DataFrame::new_infer_height(columns)?)?;
    Ok(csv)
}

fn fields(column: &Column) -> PolarsResult<CsvFields<'_>> {
    Ok(match column.dtype() {
        DataType::String => Box::new(texts(column)?.map(|text| text.map(inert))),
        DataType::Boolean => {
            Box::new(bools(column)?.map(|flag| Some(if flag? { "true" } else { "false" }.into())))
        }
        DataType::Int64 => Box::new(integers(column)?.map(|whole| Some(whole?.to_string().into()))),
        _ => Box::new(
            numbers(column)?
                .map(|number| Some(serde_json::Number::from_f64(number?)?.to_string().into())),
        ),
    })
}

/// A spreadsheet shows text behind an apostrophe as it is, and does not run it.
pub(super) fn inert(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

fn is_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@'])
}
