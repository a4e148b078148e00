//! `fit`: trend lines through a table of stats.

use std::path::{Path, PathBuf};

use sweepgate_analysis::fit::{TableHints, fit_table};
use sweepgate_core::text::file_stem;

use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::{folder, terminal};

/// Fit a line to each column of a table, and find the rows that leave it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sweepgate fit data/zombie-levels.csv --x level")]
pub(crate) struct Args {
    /// A CSV, TSV, JSON, Parquet or .xlsx file
    #[arg(value_hint = clap::ValueHint::FilePath)]
    table: PathBuf,
    /// The column to fit the others against
    #[arg(long, value_name = "COLUMN")]
    x: String,
    /// The folder for the charts [default: results/TABLE-fit]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    out: Option<PathBuf>,
    /// The decimal mark, where the table leaves it in doubt
    #[arg(long, value_name = "MARK", value_parser = ["point", "comma"])]
    decimal: Option<String>,
    /// The encoding of a text file that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The sheet of a workbook that has several tables
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let decimal = args.decimal.map(|mark| if mark == "comma" { ',' } else { '.' });
    let hints =
        TableHints { decimal, encoding: args.encoding.as_deref(), sheet: args.sheet.as_deref() };
    let fits = fit_table(&args.table, &args.x, hints).map_err(Problem::bad_input)?;
    fits.notices.iter().for_each(|notice| terminal::note(notice));
    let stem = file_stem(&args.table.file_stem().unwrap_or_default().to_string_lossy());
    let dir = args.out.unwrap_or_else(|| Path::new("results").join(format!("{stem}-fit")));
    let name = args.table.file_name().unwrap_or_default().to_string_lossy();
    let document = sweepgate_report::fit::document(&fits, &name);
    folder::write_files(&dir, &document.chart_files()?)?;
    terminal::show(context, &fits, || document)?;
    terminal::footer(&format!("Charts: {}", dir.join("charts").display()));
    Ok(Exit::Success)
}
