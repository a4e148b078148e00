//! `replay`: play one run again, visibly, and compare it with the stored one.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use serde::Serialize;
use sweepgate_core::{KnobValues, RunTable, Value};
use sweepgate_measure::compare_runs;
use sweepgate_report::document::{Document, Table, Text, Tone};
use sweepgate_report::format::{NONE, harmless};
use sweepgate_spec::Plan;
use sweepgate_sweep::{Error, Results, Seen};

use crate::cli::{OutArgs, SpecArgs};
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::project::Project;
use crate::terminal;

/// Play one run again, showing its output, and compare it with the stored run
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  sweepgate replay normal.yaml n20 5007

Exits 0 if the run repeats or is not stored, 1 if it differs, and 4 if it fails.")]
pub(crate) struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// The cell, as reports name it
    cell: String,
    /// The seed, which need not be in a block
    seed: u64,
    #[command(flatten)]
    out: OutArgs,
}

#[derive(Serialize)]
struct Replayed<'a> {
    cell: &'a str,
    seed: u64,
    knobs: KnobValues,
    #[serde(flatten)]
    now: RunSummary,
    stored: Option<RunSummary>,
    /// `None` if no run is stored.
    identical: Option<bool>,
}

#[derive(Serialize)]
struct RunSummary {
    status: &'static str,
    cause: Option<String>,
    /// Of the first row.
    metrics: BTreeMap<String, Value>,
    /// Every row, if there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rows: Vec<BTreeMap<String, Value>>,
}

impl RunSummary {
    fn of(table: &RunTable) -> Self {
        let failure = table.failures().values().next();
        let row = |row| table.row(row).map(|(name, value)| (name.to_owned(), value)).collect();
        Self {
            status: failure.map_or("ok", |failure| failure.kind.as_str()),
            cause: failure.map(|failure| failure.cause.clone()),
            metrics: row(0),
            rows: (0..table.len()).filter(|_| table.len() > 1).map(row).collect(),
        }
    }

    fn row(&self, row: usize) -> Option<&BTreeMap<String, Value>> {
        if row == 0 { Some(&self.metrics) } else { self.rows.get(row) }
    }
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let project = Project::load(context, &args.spec, &[])?;
    let (plan, seed) = (&project.plan, args.seed);
    let cell = &plan.cells[plan.find_cell(&args.cell).map_err(Problem::bad_input)?];
    if !plan.is_played(cell) {
        return Err(Problem::bad_input(format!(
            "the runs of `{}` come from a file, so there is no game to replay",
            cell.name
        )));
    }
    let stored = match Results::open(&project.out_dir(&args.out)) {
        Err(Error::NoResults(_)) => None,
        results => results?.run(plan, cell, seed)?,
    };
    let (game, cancel) = (project.game.clone(), context.cancel.clone());
    let (table, trace) = sweepgate_sweep::replay(plan, game, cell, seed, &cancel, &mut pass_on)?;
    trace.iter().for_each(|line| terminal::to_stderr(&harmless(line)));

    let replayed = Replayed {
        cell: &cell.name,
        seed,
        knobs: plan.setting(cell),
        now: RunSummary::of(&table),
        stored: stored.as_ref().map(RunSummary::of),
        identical: stored.as_ref().map(|stored| repeats(plan, &table, stored, seed)),
    };
    terminal::show(context, &replayed, || describe(plan, &replayed))?;
    Ok(match replayed.identical {
        _ if replayed.now.cause.is_some() => Exit::Incomplete,
        Some(false) => Exit::Rejected,
        _ => Exit::Success,
    })
}

/// Standard output is for the comparison, so all of a command's output goes to standard error.
fn pass_on(seen: Seen) {
    match seen {
        Seen::Command(line) => {
            terminal::to_stderr(&terminal::toned(&format!("$ {line}"), Tone::Command))
        }
        Seen::Output(_, bytes) | Seen::File(bytes) => drop(std::io::stderr().write_all(bytes)),
    }
}

fn repeats(plan: &Plan, now: &RunTable, stored: &RunTable, seed: u64) -> bool {
    let identity = compare_runs(now, stored, &[seed], |metric| plan.ignores(metric));
    identity.differing.is_empty() && RunSummary::of(now).cause == RunSummary::of(stored).cause
}

fn describe(plan: &Plan, replayed: &Replayed) -> Document {
    let Replayed { cell, seed, now, stored, identical, .. } = replayed;
    let (answer, tone, reason) = match (&now.cause, identical) {
        (Some(cause), _) => ("failed", Tone::Bad, format!("The run failed: {cause}")),
        (None, Some(true)) => {
            ("identical", Tone::Good, "The run repeats the stored one.".to_owned())
        }
        (None, Some(false)) => (
            "different",
            Tone::Bad,
            "The run differs from the stored one: the game has changed, or is not repeatable."
                .to_owned(),
        ),
        (None, None) => {
            ("played", Tone::Unsure, "No such run is stored to compare it with.".to_owned())
        }
    };
    let runs = || stored.iter().chain([now]);
    let rows = runs().map(|run| run.rows.len()).max().unwrap_or(0).max(1);
    let names = |row| runs().filter_map(move |run| run.row(row)).flat_map(BTreeMap::keys);
    let names: BTreeSet<_> =
        (0..rows).flat_map(|row| names(row).map(move |name| (row, name))).collect();
    let mut table = Table::new(["metric", "now", "stored"]).right_aligned(1..);
    for (row, name) in names {
        let text = |run: &RunSummary| match run.row(row).and_then(|metrics| metrics.get(name)) {
            Some(list @ Value::List(_)) => format!("[{list}]"),
            value => value.map_or(NONE.to_owned(), Value::to_string),
        };
        let before = stored.as_ref().map(text);
        let differs =
            before.as_ref().is_some_and(|before| *before != text(now)) && !plan.ignores(name);
        table.row([
            if rows > 1 { format!("{name}, row {}", row + 1) } else { name.clone() }.into(),
            Text::new(text(now), if differs { Tone::Bad } else { Tone::Plain }),
            before.unwrap_or_default().into(),
        ]);
    }
    let mut document = Document::new(Text::new(answer, tone), format!("{cell}, seed {seed}"));
    document.lead.paragraph(reason);
    if let Some(cause) = stored.as_ref().and_then(|run| run.cause.as_ref()) {
        document.lead.paragraph(format!("The stored run failed: {cause}"));
    }
    document.lead.table(table);
    document
}
