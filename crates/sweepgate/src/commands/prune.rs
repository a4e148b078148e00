//! `prune`: delete the runs of old sweeps.

use std::path::Path;

use indicatif::DecimalBytes;
use sweepgate_core::text::count;
use sweepgate_store::{Pruned, Reader, Writer};
use sweepgate_sweep::Error;

use crate::cli::FolderArgs;
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::terminal;

/// Delete the stored runs that none of the latest sweeps uses
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sweepgate prune normal.yaml --keep 3")]
pub(crate) struct Args {
    #[command(flatten)]
    folder: FolderArgs,
    /// How many of the latest sweeps keep their runs
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    keep: u32,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit, Problem> {
    let pruned = prune(&args.folder.dir()?, args.keep)?;
    let size = |bytes: i64| DecimalBytes(bytes.unsigned_abs());
    terminal::show_text(context, &pruned, || {
        format!(
            "Freed {}, which leaves {}. Kept the runs of {}, and pruned {}.\n",
            size(pruned.bytes_freed),
            size(pruned.bytes_after),
            count(pruned.kept_sweeps as usize, "sweep"),
            pruned.pruned_sweeps,
        )
    })?;
    Ok(Exit::Success)
}

fn prune(dir: &Path, keep: u32) -> Result<Pruned, Error> {
    // A writer would create a store where there is none.
    drop(Reader::open(dir)?);
    Ok(Writer::open(dir)?.prune(keep)?)
}
