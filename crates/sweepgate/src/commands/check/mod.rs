//! `check`: try a game on a few seeds before a long sweep.

mod file_knobs;
mod order;
mod probe;
mod trial;

use std::collections::BTreeMap;

use serde::Serialize;
use sweepgate_core::{MetricKind, Value};
use sweepgate_report::document::{Document, Section, Table, Text, Tone};
use sweepgate_report::format::{NONE, shortened};

use crate::cli::SpecArgs;
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::project::Project;
use crate::terminal;
use probe::{CheckFinding, Probe, Status};
use trial::{Shown, Trials};

/// Try a spec's game on a few seeds: is its output read, does it repeat, do its knobs work?
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  sweepgate check duel.yaml

Exits 1 if the game is not repeatable or ignores its seed, and 4 if it gives no result.
Nothing is stored.")]
pub(crate) struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// The cell to try [default: the first]
    #[arg(long, value_name = "NAME")]
    arm: Option<String>,
}

#[derive(Serialize)]
struct Checked {
    cell: String,
    seed: u64,
    #[serde(flatten)]
    shown: Shown,
    /// The first value of each. `None` where the run had none.
    fields: BTreeMap<String, Option<Value>>,
    findings: Vec<CheckFinding>,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let mut project = Project::load(context, &args.spec, &[])?;
    let plan = &project.plan;
    let cell = match &args.arm {
        Some(name) => Some(&plan.cells[plan.find_cell(name).map_err(Problem::bad_input)?]),
        None => plan.cells.iter().find(|cell| plan.is_played(cell)),
    };
    let seeds = plan.blocks.iter().find_map(|block| block.declared());
    let (Some(cell), Some(seeds)) = (cell.filter(|cell| plan.is_played(cell)), seeds) else {
        return Err(Problem::bad_input(
            "these runs come from a file, so there is no game to check",
        ));
    };
    let mut trials = Trials::new(&project, context.cancel.clone())?;
    let (first, shown) = trials.show(&plan.setting(cell), seeds.from)?;
    let field = |column: &sweepgate_core::Column| {
        (column.name.clone(), (0..first.len()).find_map(|row| column.values.get(row)))
    };
    let checked = Checked {
        cell: cell.name.clone(),
        seed: seeds.from,
        fields: first.columns().iter().map(field).collect(),
        findings: Probe::new(plan, cell, seeds, &mut trials).findings(first)?,
        shown,
    };
    let tables = trials.into_tables();
    let worst = checked.findings.iter().map(|finding| finding.status).max().unwrap_or(Status::Ok);
    let mistakes = project.check_metrics(&tables).err().filter(|_| worst != Status::Failed);
    let next = project.run_command();
    terminal::show(context, &checked, || describe(&checked, worst, mistakes.is_some(), &next))?;
    match (worst, mistakes) {
        (Status::Failed, _) => Ok(Exit::Incomplete),
        (Status::Problem, _) => Ok(Exit::Rejected),
        (_, Some(mistakes)) => Err(mistakes.into()),
        (_, None) => Ok(Exit::Success),
    }
}

fn describe(checked: &Checked, worst: Status, has_mistakes: bool, next: &str) -> Document {
    let (answer, tone) = match worst {
        Status::Failed => ("failed", Tone::Bad),
        Status::Problem => ("not ready", Tone::Bad),
        _ if has_mistakes => ("not ready", Tone::Bad),
        Status::Warning => ("ready, with doubts", Tone::Unsure),
        _ => ("ready", Tone::Good),
    };
    let subject = format!("{}, seed {}", checked.cell, checked.seed);
    let mut document = Document::new(Text::new(answer, tone), subject);
    let Shown { command, stdout, stderr, file } = &checked.shown;
    if let Some(command) = command {
        document.section("Command").command(command);
    }
    for (heading, text) in
        [("Standard output", stdout), ("Standard error", stderr), ("Results file", file)]
    {
        describe_output(document.section(heading), text);
    }
    describe_fields(document.section("Fields read"), &checked.fields);
    let checks = document.section("Checks");
    for CheckFinding { status, detail, .. } in &checked.findings {
        let (label, tone) = match status {
            Status::Ok => ("ok     ", Tone::Good),
            Status::Skipped => ("skipped", Tone::Quiet),
            Status::Warning => ("warning", Tone::Unsure),
            Status::Problem => ("problem", Tone::Bad),
            Status::Failed => ("failed", Tone::Bad),
        };
        checks.labelled(Text::new(label, tone), [detail]);
    }
    if worst <= Status::Warning && !has_mistakes {
        document.section("Next").command(next);
    }
    document
}

fn describe_output(section: &mut Section, text: &str) {
    const FIRST_LINES: usize = 4;
    const LAST_LINES: usize = 12;
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    for (index, line) in lines.iter().enumerate() {
        if index < FIRST_LINES || index + LAST_LINES >= lines.len() {
            section.paragraph(shortened(line, 400));
        } else if index == FIRST_LINES {
            section.note("…");
        }
    }
}

fn describe_fields(section: &mut Section, fields: &BTreeMap<String, Option<Value>>) {
    const MOST: usize = 60;
    let mut table = Table::new(["field", "value", "read as"]);
    for (name, value) in fields.iter().take(MOST) {
        let kind = value.as_ref().map_or("missing", |value| MetricKind::of(value).as_str());
        let value = value.as_ref().map_or(NONE.to_owned(), Value::to_string);
        table.row([name, &shortened(&value, 40), kind]);
    }
    section.table(table);
    if fields.len() > MOST {
        section.note(format!("and {} more, which --json lists", fields.len() - MOST));
    }
}
