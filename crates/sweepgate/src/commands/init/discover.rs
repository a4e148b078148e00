//! From a command line, or from a project folder alone, to a draft of its spec.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::draft::Draft;
use super::results::ResultsPlace;
use super::scan::files::{ProjectFiles, TextFile};
use super::scan::harness::Harness;
use super::scan::launch::Launch;
use super::scan::seed::{self, SeedWay};
use super::scan::{numbers, options};
use super::survey::{SeedEffect, first_draft, repeats, seed_effect};
use super::workspace::Workspace;
use super::{effects, start_up};
use crate::exit::{Message, Problem};

/// The draft for a command line that the user typed.
pub(super) fn of_command(
    words: &[String],
    timeout: Duration,
    cancel: &AtomicBool,
) -> Result<Draft, Problem> {
    let attempt = |mut workspace| {
        let draft = first_draft(&mut workspace, Launch::new(words), None, true)?;
        Ok::<_, Problem>((workspace, draft))
    };
    let started = Instant::now();
    let in_place = || attempt(Workspace::in_place(timeout, cancel));
    // A copy holds only the working folder, and some folders are too large to copy.
    let leaves_folder = words.iter().any(|word| word.contains("../") || word.contains("..\\"));
    let (mut workspace, mut draft) = match leaves_folder || is_general_folder() {
        true => in_place()?,
        false => match unless_interrupted(Workspace::in_copy(timeout, cancel).and_then(attempt))? {
            // It may read files outside the folder.
            Err(_) if started.elapsed() < timeout => in_place()?,
            tried => tried?,
        },
    };
    let files = if workspace.can_patch() { ProjectFiles::read() } else { ProjectFiles(Vec::new()) };
    let script = words.iter().find_map(|word| files.get(word));
    if let Some(script) = script.filter(|_| !draft.is_seeded() && !draft.never_quits) {
        let ways = seed::ways(script, &files).into_iter().map(|way| (Launch::new(words), way));
        draft = seeded_draft(&mut workspace, ways, true)?.ok().flatten().unwrap_or(draft);
    }
    // A program with options of its own is swept by those.
    let wants_knobs = draft.argument_knobs().next().is_none();
    refine(&mut workspace, &mut draft, wants_knobs.then_some(&files), false)?;
    Ok(draft)
}

/// The draft for the first of `harnesses` that gives a result. There is at least one.
pub(super) fn of_project(
    harnesses: &[Harness],
    files: &ProjectFiles,
    timeout: Duration,
    cancel: &AtomicBool,
) -> Result<(Draft, String), Problem> {
    let mut workspace = Workspace::in_copy(timeout, cancel)?;
    let mut first_problem = None;
    for Harness { file, launches } in harnesses {
        for launch in launches {
            workspace.restart_clock();
            match of_launch(&mut workspace, launch, file, files)? {
                Ok(mut draft) => {
                    refine(&mut workspace, &mut draft, Some(files), true)?;
                    return Ok((draft, file.name.clone()));
                }
                Err(problem) => _ = first_problem.get_or_insert((&file.name, problem)),
            }
            // It would do so however it is started.
            if workspace.has_timed_out() {
                break;
            }
        }
    }
    let tried = first_problem.map(|(file, Problem { message, .. })| match message {
        Message::Text(text) => format!("{file} looks like a harness, but {text}\n"),
        Message::Spec(_) => String::new(),
    });
    Err(Problem::incomplete(format!(
        "{}Give a command line that works after `--`, or have a harness written with --bot",
        tried.unwrap_or_default()
    )))
}

/// The outer error ends `init`, and the inner one only says that this launch does not work.
type Tried<T> = Result<Result<T, Problem>, Problem>;

fn of_launch(
    workspace: &mut Workspace,
    launch: &Launch,
    script: &TextFile,
    files: &ProjectFiles,
) -> Tried<Draft> {
    let with_options = |is_joined| {
        let words = [launch.words.clone(), options::of(script, &launch.words, is_joined)].concat();
        Launch { words, ..launch.clone() }
    };
    let ways = seed::ways(script, files).into_iter().map(|way| {
        (with_options(matches!(&way, SeedWay::Arguments(words) if words[0].contains('='))), way)
    });
    match seeded_draft(workspace, ways, false)?.transpose() {
        Some(seeded) => Ok(seeded),
        None => unless_interrupted(first_draft(workspace, with_options(false), None, false)),
    }
}

/// The draft for the first of `ways` that seeds the program, or else for the first that may. An
/// inner error is a timeout, after which no more are tried.
fn seeded_draft(
    workspace: &mut Workspace,
    ways: impl Iterator<Item = (Launch, SeedWay)>,
    is_typed: bool,
) -> Tried<Option<Draft>> {
    let mut unproven = None;
    for (launch, way) in ways {
        let tried = first_draft(workspace, launch, Some(way), is_typed)
            .and_then(|mut draft| Ok((seed_effect(workspace, &mut draft)?, draft)));
        match unless_interrupted(tried)? {
            Ok((SeedEffect::Shown, draft)) => return Ok(Ok(Some(draft))),
            Ok((SeedEffect::NoneSeen, mut draft)) if unproven.is_none() => {
                let doubt = "No seed was seen to change the results, so where it goes is a guess.";
                draft.findings.push(doubt.to_owned());
                unproven = Some(draft);
            }
            Err(problem) if workspace.has_timed_out() => return Ok(Err(problem)),
            _ => {}
        }
        if workspace.has_timed_out() {
            break;
        }
    }
    Ok(Ok(unproven))
}

fn unless_interrupted<T>(result: Result<T, Problem>) -> Tried<T> {
    match result {
        Err(problem) if problem.is_interruption() => Err(problem),
        other => Ok(other),
    }
}

/// Adds what further runs show. Knobs are looked for in `files`.
fn refine(
    workspace: &mut Workspace,
    draft: &mut Draft,
    files: Option<&ProjectFiles>,
    needs_knobs: bool,
) -> Result<(), Problem> {
    let repeats = workspace.can_patch() && workspace.has_time() && repeats(workspace, draft)?;
    if repeats && !draft.is_seeded() {
        draft.findings.push(
            "Two starts gave the same results, so every run will be the same one. If the harness \
             counts its seeds from 0, add a constant such as FIRST_SEED to them, and run `init \
             --force`."
                .to_owned(),
        );
    }
    if workspace.can_patch() {
        start_up::advise(workspace, draft)?;
    }
    let Some(files) = files else { return Ok(()) };
    let knobs = draft.argument_knobs().map(|(name, _)| name);
    let taken = draft.metrics().into_keys().chain(knobs).map(str::to_owned).collect();
    let mut candidates = numbers::ranked(files, taken);
    candidates
        .retain(|knob| draft.results.place != ResultsPlace::File(knob.place.file.name().into()));
    let needs_knobs = needs_knobs && draft.argument_knobs().next().is_none();
    effects::choose_knobs(workspace, draft, candidates, repeats, needs_knobs)
}

/// Whether the working folder holds much besides one game, as the home folder does.
pub(super) fn is_general_folder() -> bool {
    let here = std::env::current_dir().unwrap_or_default();
    let general = [std::env::temp_dir(), std::env::home_dir().unwrap_or_default()];
    general.iter().any(|folder| folder.starts_with(&here))
}
