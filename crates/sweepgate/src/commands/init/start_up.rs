//! Measures how much of a run is the program's start, and says what would save that time.

use std::path::Path;
use std::time::Duration;

use sweepgate_core::text::number;

use super::arguments::ArgumentRole;
use super::draft::Draft;
use super::results::GamesPerSeed;
use super::scan::launch::{Launch, is_godot};
use super::survey::{StartOptions, observe};
use super::workspace::{ProgramStart, Workspace};
use crate::exit::Problem;

/// A start that is quicker is not worth a change to the harness.
const WORTH_SAVING: Duration = Duration::from_millis(100);
/// A run that is slower is worth a hint, even if its start cannot be told from its play.
const SLOW_RUN: Duration = Duration::from_millis(500);
const SEEDS_IN_A_BATCH: u64 = 10;

const SERVE: &str = "With `serve: true` one process plays every run: the harness reads a line of \
    JSON for each. Or have it play `{count}` seeds in turn, and set `batch`.";

pub(super) fn advise(workspace: &mut Workspace, draft: &mut Draft) -> Result<(), Problem> {
    if draft.games != GamesPerSeed::One || draft.batch > 1 || !workspace.has_time() {
        return Ok(());
    }
    let one = observe(workspace, draft, StartOptions::default())?;
    let Some(one) = one.map(|one| one.took).filter(|took| *took >= WORTH_SAVING) else {
        return Ok(());
    };
    let seconds = number((one.as_secs_f64() * 100.0).round() / 100.0);
    if draft.has(ArgumentRole::Count) {
        let variation = StartOptions { count: Some(SEEDS_IN_A_BATCH), ..StartOptions::default() };
        let several = observe(workspace, draft, variation)?;
        // Ten runs take under 5.5 times as long as one if start-up is over half of that one.
        if several.is_some_and(|it| {
            it.rows.len() as u64 == SEEDS_IN_A_BATCH && it.took < one.mul_f64(5.5)
        }) {
            draft.batch = SEEDS_IN_A_BATCH;
            draft.findings.push(format!(
                "Start-up is most of a run's {seconds} s, so the spec sets `batch`. A larger one, \
                 or `serve: true`, saves more."
            ));
        }
        return Ok(());
    }
    let idle =
        idle_launch(&draft.launch).map(|launch| ProgramStart { launch, ..ProgramStart::default() });
    if idle.and_then(|idle| workspace.run(&idle).ok()).is_some_and(|idle| 2 * idle.took >= one) {
        draft.findings.push(format!("Start-up is most of a run's {seconds} s. {SERVE}"));
    } else if one >= SLOW_RUN {
        draft
            .findings
            .push(format!("A run takes {seconds} s, which may be mostly start-up. {SERVE}"));
    }
    Ok(())
}

/// Starts the harness's engine or interpreter, and plays nothing.
fn idle_launch(launch: &Launch) -> Option<Launch> {
    let program = launch.words.first()?;
    let name = Path::new(program).file_stem()?.to_str()?;
    let idle: &[&str] = match name {
        _ if is_godot(program) => {
            let script = launch.words.iter().position(|word| word == "-s" || word == "--script")?;
            let words = launch.words.get(..script + 2)?.iter().map(String::as_str);
            return Some(Launch::new(words.chain(["--check-only"])));
        }
        _ if name.starts_with("python") => &["-c", "pass"],
        "node" | "tsx" | "ts-node" | "bun" => &["-e", "0"],
        _ => return None,
    };
    Some(Launch::new([program.as_str()].iter().chain(idle)))
}
