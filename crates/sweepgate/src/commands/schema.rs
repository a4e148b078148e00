//! `schema`: the JSON Schema of a spec.

use super::models;
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::terminal;

/// Print a JSON Schema of specs, which gives editors completion and help
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  sweepgate schema survival > survival.json

Then start a spec with:
  # yaml-language-server: $schema=survival.json")]
pub(crate) struct Args {
    /// A game whose knobs the schema should know
    model: Option<String>,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let game = args.model.map(|name| models::find(context, &name)).transpose()?;
    terminal::print_bytes(&sweepgate_report::json(&sweepgate_spec::json_schema(game)))?;
    Ok(Exit::Success)
}
