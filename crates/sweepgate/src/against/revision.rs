//! Plays the game of a git revision from a temporary copy, under today's spec.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use sweepgate_analysis::diff::Build;
use sweepgate_core::text::with_slashes;
use sweepgate_spec::RunSource;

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
    deadline: Option<Instant>,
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
        let swept = playing.session.sweep_aside(&old.plan, old.given(), deadline);
        (series, played) = (playing.session.series(), playing.finish().played);
        playing.session.close()?;
        let broken = "its first runs all failed. Its copy has only the files that git tracks; build \
                      or import the others with `command.prepare`";
        let swept = swept.map_err(|error| in_revision(error.into()))?;
        runs = swept.ok_or_else(|| in_revision(Problem::incomplete(broken)))?;
    }
    let name = format!("{name} ({:.7})", revision.commit);
    Ok(EarlierBuild { name, build: Build::of_sweep(&old.plan, &runs), series, played })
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
