//! `check`: try a game on a few seeds before a long sweep.

mod probe;
mod trial;

use std::collections::BTreeMap;

use serde::Serialize;
use sweepgate_core::text::quote_path;
use sweepgate_core::{MetricKind, Value};
use sweepgate_report::console::{BAD, DIM, GOOD, Page, Table, Text, UNSURE};
use sweepgate_report::format::{NONE, shortened};

use crate::app::Context;
use crate::cli::SpecArgs;
use crate::exit::{Exit, Problem};
use crate::project::{Project, program_name};
use crate::terminal;
use probe::{Finding, Probe, Status};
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
    /// `None` where the run had no value.
    fields: BTreeMap<String, Option<Value>>,
    findings: Vec<Finding>,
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
    let mut trials = Trials::new(&project, context.catch_interrupts())?;
    let (first, shown) = trials.show(&plan.setting(cell), seeds.from)?;
    let field = |column: &sweepgate_core::Column| (column.name.clone(), column.values.get(0));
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
    let next = format!("{} run {}", program_name(), quote_path(&args.spec.spec));
    terminal::show(context, &checked, || describe(&checked, worst, mistakes.is_some(), &next))?;
    match (worst, mistakes) {
        (Status::Failed, _) => Ok(Exit::Incomplete),
        (Status::Problem, _) => Ok(Exit::Rejected),
        (_, Some(mistakes)) => Err(mistakes.into()),
        (_, None) => Ok(Exit::Success),
    }
}

fn describe(checked: &Checked, worst: Status, has_mistakes: bool, next: &str) -> String {
    let (answer, style) = match worst {
        Status::Failed => ("failed", BAD),
        Status::Problem => ("not ready", BAD),
        _ if has_mistakes => ("not ready", BAD),
        Status::Warning => ("ready, with doubts", UNSURE),
        _ => ("ready", GOOD),
    };
    let mut page = Page::new();
    page.banner(answer, style, &format!("{}, seed {}", checked.cell, checked.seed));
    let Shown { command, stdout, stderr, file } = &checked.shown;
    if let Some(command) = command {
        page.heading("Command").command(command);
    }
    for (heading, text) in
        [("Standard output", stdout), ("Standard error", stderr), ("Results file", file)]
    {
        if !text.is_empty() {
            describe_output(page.heading(heading), text);
        }
    }
    if !checked.fields.is_empty() {
        describe_fields(page.heading("Fields read"), &checked.fields);
    }
    page.heading("Checks");
    for Finding { status, detail, .. } in &checked.findings {
        let (label, style) = match status {
            Status::Ok => ("ok     ", GOOD),
            Status::Skipped => ("skipped", DIM),
            Status::Warning => ("warning", UNSURE),
            Status::Problem => ("problem", BAD),
            Status::Failed => ("failed ", BAD),
        };
        page.labelled(Text::styled(label, style), detail);
    }
    if worst <= Status::Warning && !has_mistakes {
        page.heading("Next").command(next);
    }
    page.finish()
}

fn describe_output(page: &mut Page, text: &str) {
    const FIRST_LINES: usize = 4;
    const LAST_LINES: usize = 12;
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    for (index, line) in lines.iter().enumerate() {
        if index < FIRST_LINES || index + LAST_LINES >= lines.len() {
            page.paragraph(shortened(line, 400));
        } else if index == FIRST_LINES {
            page.note("…");
        }
    }
}

fn describe_fields(page: &mut Page, fields: &BTreeMap<String, Option<Value>>) {
    const MOST: usize = 60;
    let mut table = Table::new(["field", "value", "read as"]);
    for (name, value) in fields.iter().take(MOST) {
        let kind = value.as_ref().map_or("missing", |value| MetricKind::of(value).as_str());
        let value = value.as_ref().map_or(NONE.to_owned(), Value::to_string);
        table.row([name.into(), shortened(&value, 40).into(), kind.into()]);
    }
    page.table(&table);
    if fields.len() > MOST {
        page.note(&format!("and {} more, which --json lists", fields.len() - MOST));
    }
}
