//! Plays the game of a git revision from a temporary copy, under today's spec.

use std::path::Path;
use std::sync::Arc;

use sweepgate_analysis::diff::Build;
use sweepgate_core::RunTable;
use sweepgate_core::text::with_slashes;
use sweepgate_gates::Schedule;
use sweepgate_spec::RunSource;
use sweepgate_sweep::{Error, Session};

use super::EarlierBuild;
use crate::cli::{OutArgs, PlayArgs};
use crate::context::Context;
use crate::exit::Problem;
use crate::folder::Product;
use crate::git::Revision;
use crate::project::Project;
use crate::session::Playing;
use crate::terminal;

/// Its runs go into the store in `dir`, whose last sweep stays as it was.
pub(super) fn play(
    context: &Context,
    project: &Project,
    name: &str,
    (dir, play): (&Path, &PlayArgs),
) -> Result<EarlierBuild, Problem> {
    let revision = Revision::find(&project.plan.dir, name).map_err(|why| {
        Problem::bad_input(format!(
            "--against {name} is not `last`, a results folder or a git revision: {why}"
        ))
    })?;
    let refuse = |why: String| Problem::bad_input(format!("cannot play revision {name}: {why}"));
    if matches!(project.plan.player, RunSource::Model(_))
        && revision.rust_differs().map_err(refuse)?
    {
        return Err(refuse(
            "its Rust code differs, and a `model` is compiled into this program; sweep it with \
             its own build, and give --against that results folder"
                .to_owned(),
        ));
    }
    let copy = revision.copy().map_err(refuse)?;
    let old = project.in_copy(&copy.spec_dir).inspect_err(|_| {
        terminal::note(&format!("the spec does not fit the game of revision {name}"));
    })?;
    check_reads_the_copy(&old, &revision.root, &copy.root).map_err(refuse)?;

    let mut runs = vec![Arc::default(); old.plan.cells.len()];
    old.given().into_iter().for_each(|(cell, table)| runs[cell] = table);
    let (mut series, mut played) = (Vec::new(), 0);
    if !matches!(old.plan.player, RunSource::Data(_)) {
        let in_revision = |problem: Problem| match problem.is_interruption() {
            true => problem,
            false => Problem::new(problem.exit, format!("revision {name}: {problem}")),
        };
        let out = OutArgs { out: Some(dir.to_owned()) };
        let mut playing =
            Playing::open(context, &old, &out, play, Product::Report).map_err(in_revision)?;
        let mut swept = sweep(&mut playing.session, &old, runs.clone());
        while playing.session.restart() {
            swept = sweep(&mut playing.session, &old, runs.clone());
        }
        (series, played) = (playing.session.series(), playing.finish().played);
        playing.session.close()?;
        runs = swept.map_err(|error| in_revision(error.into()))?;
    }
    let name = format!("{name} ({:.7})", revision.commit);
    Ok(EarlierBuild { name, build: Build::of_sweep(&old.plan, &runs), series, played })
}

fn sweep(
    session: &mut Session,
    project: &Project,
    mut runs: Vec<Arc<RunTable>>,
) -> Result<Vec<Arc<RunTable>>, Error> {
    let plan = &project.plan;
    let mut schedule = Schedule::new(plan);
    loop {
        let requests = schedule.next_round(&runs);
        if requests.is_empty() {
            return Ok(runs);
        }
        let wanted = requests.iter().map(|it| (plan.setting(&plan.cells[it.cell]), it.seeds));
        let tables = session.play(&wanted.collect::<Vec<_>>()).map_err(|error| match error {
            Error::Incomplete(_) => Error::Incomplete(
                "its first runs all failed. Its copy has only the files that git tracks; build or \
                 import the others with `command.prepare`"
                    .to_owned(),
            ),
            other => other,
        })?;
        for (request, table) in requests.iter().zip(tables) {
            let so_far = Arc::unwrap_or_clone(std::mem::take(&mut runs[request.cell]));
            runs[request.cell] = Arc::new(RunTable::merge([so_far, table]));
        }
    }
}

/// A path that leads back to the checkout would play today's game, and find nothing changed.
fn check_reads_the_copy(project: &Project, checkout: &Path, copy: &Path) -> Result<(), String> {
    let (key, place) = match &project.plan.player {
        RunSource::Model(_) => return Ok(()),
        RunSource::Data(data) => ("data.file", &data.file),
        RunSource::Command(command) => {
            let checkout = with_slashes(&checkout.to_string_lossy());
            let ends = ['/', '"', ' '].map(|end| format!("{checkout}{end}"));
            if ends.iter().any(|path| command.identity.replace("\\\\", "/").contains(path)) {
                return Err(format!("`command` names {checkout}; use paths relative to the spec"));
            }
            ("command.dir", &command.dir)
        }
    };
    let is_outside =
        |real: std::path::PathBuf| copy.canonicalize().is_ok_and(|it| !real.starts_with(it));
    match place.canonicalize().is_ok_and(is_outside) {
        true => Err(format!("`{key}` must be a relative path that stays in the repository")),
        false => Ok(()),
    }
}
