//! `completions`: a completion script for a shell.

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::cli::Cli;
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::{project, terminal};

/// Print a completion script for your shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sweepgate completions bash > ~/.local/share/bash-completion/completions/sweepgate"
)]
pub(crate) struct Args {
    shell: Shell,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit, Problem> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), project::program_name(), &mut script);
    let script = String::from_utf8_lossy(&script);
    let result = json!({"shell": args.shell.to_string(), "script": script});
    terminal::show_text(context, &result, || script.into_owned())?;
    Ok(Exit::Success)
}
