//! `run --shard`: play a share of the runs, and leave the judging to `merge`.

use sweepgate_core::text::count;
use sweepgate_sweep::{Shard, ShardState};

use crate::cli::{OutArgs, PlayArgs};
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::folder::Product;
use crate::project::Project;
use crate::session::Playing;
use crate::terminal;

pub(crate) fn run(
    context: &Context,
    project: &Project,
    shard: Shard,
    out: &OutArgs,
    play: &PlayArgs,
) -> Result<Exit, Problem> {
    let own_folder = || project.out_dir(out).join("shards").join(shard.folder_name());
    let out = OutArgs { out: Some(out.out.clone().unwrap_or_else(own_folder)) };
    let mut playing = Playing::open(context, project, &out, play, Product::Report)?;
    let status = playing.session.play_shard(&project.plan, shard)?;
    playing.record_work()?;
    let is_done = status.state == ShardState::Done;
    terminal::show_text(context, &status, || {
        let state = if is_done { "is done" } else { "stopped" };
        let failed =
            if status.failed > 0 { format!(", {} failed", status.failed) } else { String::new() };
        let (runs, played) =
            (count(status.runs as usize, "run"), count(status.played as usize, "run"));
        let dir = playing.dir.display();
        format!("Shard {shard} {state}: a share of {runs}, in {dir}. Played {played}{failed}.\n")
    })?;
    playing.session.close()?;
    Ok(if is_done { Exit::Success } else { Exit::Incomplete })
}
