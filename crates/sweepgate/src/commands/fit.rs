//! `fit`.

use crate::app::Context;
use crate::exit::{Exit, Problem};

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args, _context: &Context) -> Result<Exit, Problem> {
    Err(Problem::bad_input("`fit` is not built yet"))
}
