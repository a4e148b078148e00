//! Runs a command a few times, to learn how its results are read and whether it takes a seed.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use sweepgate_worker::command::Row;

use super::arguments::{self, Argument, ArgumentRole};
use super::draft::{Draft, SEED_STEP};
use super::results::{GamesPerSeed, ResultsGuess, ResultsPlace};
use super::sample::OutputSample;
use super::scan::files::has_word;
use super::scan::launch::Launch;
use super::scan::numbers::FileKnob;
use super::scan::seed::SeedWay;
use super::workspace::{ProgramStart, Workspace};
use crate::exit::Problem;

/// How many games a harness is asked for where a start is one run, unless the user chose.
const GAMES_IN_A_RUN: u64 = 50;
/// A yes-or-no result often agrees by chance, so several seeds are tried.
const MOST_SEEDS: u64 = 8;

/// How a start differs from the first.
#[derive(Clone, Copy, Default)]
pub(super) struct StartOptions<'a> {
    /// The position of a seed among some that lie far apart. `None` for the first start's.
    pub seed: Option<u64>,
    pub count: Option<u64>,
    pub knob: Option<(&'a FileKnob, f64)>,
}

/// What a guess at the seed does to the results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SeedEffect {
    Shown,
    /// Every seed gave the same, as in a game that is always lost.
    NoneSeen,
    NotASeed,
}

/// What one start gave.
pub(super) struct Observation {
    pub rows: Vec<Row>,
    pub took: Duration,
}

/// Starts `launch`, with seed 1 given in `seed_way`, and reads what it gives. With `is_typed` the
/// user chose its arguments. Otherwise any count among them is only for this trial.
pub(super) fn first_draft(
    workspace: &mut Workspace,
    mut launch: Launch,
    seed_way: Option<SeedWay>,
    is_typed: bool,
) -> Result<Draft, Problem> {
    let (has_seed_words, seed_way) = match seed_way {
        Some(SeedWay::Arguments(words)) => {
            launch.words.extend(words);
            (true, None)
        }
        other => (false, other),
    };
    let mut arguments = arguments::read(&launch.words);
    if let Some(last) = arguments.last_mut().filter(|_| has_seed_words) {
        last.role = ArgumentRole::Seed;
    }
    let mut runs = arguments::expected_runs(&arguments);
    let mut start = |arguments: &[Argument], runs, stale: Option<&ResultsPlace>| {
        let trial = trial(&launch, arguments, seed_way.as_ref(), StartOptions::default())?;
        remove_results(workspace, stale, &trial);
        let sample = workspace.run(&trial)?;
        let results = ResultsGuess::find(&sample, runs).ok_or_else(|| sample.no_result())?;
        Ok::<_, Problem>((sample, results))
    };
    let (mut sample, mut results) = start(&arguments, runs, None)?;
    if sample.has_rewritten_a_file && results.place != ResultsPlace::Printed {
        // It may have added to rows that were there. A file that it cannot do without stays read.
        (sample, results) =
            start(&arguments, runs, Some(&results.place)).unwrap_or((sample, results));
    }
    let has_seed = seed_way.is_some() || arguments.iter().any(|a| a.role == ArgumentRole::Seed);
    let is_batch = has_a_row_a_run(&results.reading.rows, runs)
        && (is_typed || (has_seed && counts_up_from_one(&results.reading.rows)));
    if let Some(count) =
        arguments.iter_mut().find(|a| a.role == ArgumentRole::Count && !is_typed && !is_batch)
    {
        (runs, count.value) = (GAMES_IN_A_RUN, GAMES_IN_A_RUN.to_string());
        (sample, results) = start(&arguments, runs, Some(&results.place))?;
    }
    let games = match is_batch {
        true => GamesPerSeed::One,
        false => results.games_per_seed(&sample, &arguments),
    };
    settle_roles(&mut arguments, &sample, &results, is_batch);
    if seed_way.is_none() && is_typed {
        find_unnamed_seed(&mut arguments, &results.reading.rows);
    }
    if let GamesPerSeed::Rows(_) = games {
        results.keep_every_row();
    }
    Ok(Draft {
        batch: if is_batch && runs > 1 { runs.clamp(10, 100) } else { 1 },
        never_quits: sample.never_quit(),
        wall_clock_fields: BTreeSet::new(),
        file_knobs: Vec::new(),
        findings: Vec::new(),
        launch,
        arguments,
        seed_way,
        results,
        games,
    })
}

/// `None` if the program failed.
pub(super) fn observe(
    workspace: &mut Workspace,
    draft: &Draft,
    mut variation: StartOptions,
) -> Result<Option<Observation>, Problem> {
    variation.seed = variation.seed.map(|position| 1 + position * SEED_STEP);
    let trial = trial(&draft.launch, &draft.arguments, draft.seed_way.as_ref(), variation)?;
    remove_results(workspace, Some(&draft.results.place), &trial);
    match workspace.run(&trial) {
        Ok(sample) => {
            Ok(Some(Observation { rows: draft.results.rows_in(&sample), took: sample.took }))
        }
        Err(problem) if problem.is_interruption() => Err(problem),
        Err(_) => Ok(None),
    }
}

/// The fields whose values differ, apart from seeds that are printed back.
pub(super) fn differing(one: &[Row], other: &[Row]) -> BTreeSet<String> {
    let columns = |rows: &[Row]| {
        let mut columns: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for (name, value) in rows.iter().flat_map(|row| row.fields.clone()) {
            columns.entry(name).or_default().push(value);
        }
        columns
    };
    let (one, other) = (columns(one), columns(other));
    let names = one.keys().chain(other.keys()).filter(|name| one.get(*name) != other.get(*name));
    names.filter(|name| !has_word(name, "seed")).cloned().collect()
}

/// Whether a second start gives the first one's results, times of the clock aside. Notes those.
pub(super) fn repeats(workspace: &mut Workspace, draft: &mut Draft) -> Result<bool, Problem> {
    let Some(again) = observe(workspace, draft, StartOptions::default())? else { return Ok(false) };
    let is_clock = |name: &String| {
        has_word(
            name,
            "ms msec usec elapsed wall took time duration second sec timestamp date done",
        )
    };
    let differing = differing(&draft.results.reading.rows, &again.rows);
    let repeats = differing.iter().all(is_clock) && differing.len() < draft.metrics().len();
    // A rounded time may agree by chance.
    let names = draft.metrics().into_keys().map(str::to_owned);
    let surely_clocks: Vec<_> = names.filter(|name| has_word(name, "elapsed wall took")).collect();
    draft.wall_clock_fields =
        differing.into_iter().filter(|_| repeats).chain(surely_clocks).collect();
    Ok(repeats)
}

/// Whether the draft's seed decides the results: one seed repeats, and two others differ. The first
/// is not among those two: where the value only starts a loop up to a fixed last seed, any higher one
/// differs from it by playing no games at all.
pub(super) fn seed_effect(
    workspace: &mut Workspace,
    draft: &mut Draft,
) -> Result<SeedEffect, Problem> {
    if draft.never_quits {
        return Ok(SeedEffect::NoneSeen);
    }
    if !repeats(workspace, draft)? {
        return Ok(SeedEffect::NotASeed);
    }
    let agree =
        |one: &[Row], other: &[Row]| differing(one, other).is_subset(&draft.wall_clock_fields);
    let mut second: Option<Vec<Row>> = None;
    for position in 1..=MOST_SEEDS {
        let variation = StartOptions { seed: Some(position), ..StartOptions::default() };
        let rows = observe(workspace, draft, variation)?.map(|it| it.rows).unwrap_or_default();
        if !rows.is_empty() && !agree(second.get_or_insert_with(|| rows.clone()), &rows) {
            return Ok(SeedEffect::Shown);
        }
        if position >= 2 && !workspace.has_time() {
            break;
        }
    }
    let is_flat = second.is_some_and(|second| agree(&draft.results.reading.rows, &second));
    Ok(if is_flat { SeedEffect::NoneSeen } else { SeedEffect::NotASeed })
}

fn trial(
    launch: &Launch,
    arguments: &[Argument],
    seed_way: Option<&SeedWay>,
    StartOptions { seed, count, knob }: StartOptions,
) -> Result<ProgramStart, Problem> {
    let word = |argument: &Argument| {
        let value = match argument.role {
            ArgumentRole::Seed => seed,
            ArgumentRole::Count => count,
            _ => None,
        };
        argument.lead.clone() + &value.map_or(argument.value.clone(), |value| value.to_string())
    };
    let outputs = arguments.iter().filter(|a| {
        matches!(a.role, ArgumentRole::Written | ArgumentRole::Unwritten | ArgumentRole::Results)
    });
    let mut trial = ProgramStart {
        launch: Launch { words: arguments.iter().map(word).collect(), ..launch.clone() },
        outputs: outputs.map(|argument| argument.value.clone()).collect(),
        ..ProgramStart::default()
    };
    let seed = seed.unwrap_or(1);
    match seed_way {
        Some(SeedWay::Variable(name)) => trial.launch.env.push((name.clone(), seed.to_string())),
        Some(SeedWay::File(place)) => {
            trial.patches.set_seed(&place.file, place.site.clone()).map_err(Problem::incomplete)?;
            trial.seed = Some(seed);
        }
        _ => {}
    }
    if let Some((FileKnob { name, place, .. }, value)) = knob
        && trial.patches.add_knob(name, &place.file, place.site.clone()).is_ok()
    {
        trial.setting.insert(name.clone(), value.into());
    }
    Ok(trial)
}

fn remove_results(workspace: &Workspace, place: Option<&ResultsPlace>, trial: &ProgramStart) {
    match place {
        Some(ResultsPlace::File(path)) => workspace.remove(path),
        Some(ResultsPlace::Argument(index)) => workspace.remove(&trial.outputs[*index]),
        _ => {}
    }
}

fn has_a_row_a_run(rows: &[Row], runs: u64) -> bool {
    let seeds: BTreeSet<_> = rows.iter().filter_map(|row| row.seed.as_ref()).collect();
    runs > 1 && (rows.len() as u64 == runs || seeds.len() as u64 == runs)
}

/// Whether the rows name seeds 1, 2 and so on, so that each is a run that can be played alone.
fn counts_up_from_one(rows: &[Row]) -> bool {
    let mut seeds: Vec<_> = rows.iter().map(|row| row.seed.as_ref()?.parse().ok()).collect();
    seeds.dedup();
    seeds.iter().zip(1_u32..).all(|(seed, expected)| *seed == Some(f64::from(expected)))
}

/// The output shows which of the guesses about files and counts were right.
fn settle_roles(
    arguments: &mut [Argument],
    sample: &OutputSample,
    results: &ResultsGuess,
    is_batch: bool,
) {
    let outputs = arguments.iter_mut().filter(|a| a.role == ArgumentRole::Written);
    for (index, (argument, content)) in outputs.zip(&sample.files).enumerate() {
        if results.place == ResultsPlace::Argument(index) {
            argument.role = ArgumentRole::Results;
        } else if content.is_none() {
            argument.role = ArgumentRole::Unwritten;
        }
    }
    // A count that does not give a row a run is part of how one run is played.
    for count in arguments.iter_mut().filter(|a| a.role == ArgumentRole::Count && a.value != "1") {
        if !is_batch {
            count.role = ArgumentRole::Fixed;
        }
    }
}

fn find_unnamed_seed(arguments: &mut [Argument], rows: &[Row]) {
    if arguments.iter().any(|a| matches!(a.role, ArgumentRole::Seed | ArgumentRole::SeedRange(_))) {
        return;
    }
    let printed = rows[0].seed.as_deref();
    let is_seed = |argument: &&mut Argument| match printed {
        Some(printed) => argument.value == printed && argument.role != ArgumentRole::Count,
        None => {
            argument.option.as_deref().is_none_or(|option| option == "-s")
                && argument.value.parse::<u64>().is_ok()
        }
    };
    let mut candidates = arguments.iter_mut().skip(1).filter(is_seed);
    if let (Some(only), None) = (candidates.next(), candidates.next()) {
        only.role = ArgumentRole::Seed;
    }
}
