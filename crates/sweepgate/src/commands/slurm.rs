//! `run --slurm`: how a node repeats this command for its own shard.

use sweepgate_sweep::Launcher;

use crate::exit::Problem;
use crate::project::Project;

pub(crate) fn launcher(project: &Project) -> Result<Launcher, Problem> {
    let unknown =
        |what: &str, why| Problem::bad_input(format!("cannot tell the nodes {what}: {why}"));
    let set = project.options.set.iter().map(|(knob, value)| format!("--set={knob}={value}"));
    let arms = project.options.arms.iter().map(|arm| format!("--arm={arm}"));
    let spec = ["--".to_owned(), project.source.path.to_string_lossy().into_owned()];
    Ok(Launcher {
        executable: std::env::current_exe().map_err(|why| unknown("where this program is", why))?,
        working_dir: std::env::current_dir().map_err(|why| unknown("the working folder", why))?,
        arguments: set.chain(arms).chain(spec).collect(),
    })
}
