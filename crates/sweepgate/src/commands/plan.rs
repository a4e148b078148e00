//! `plan`: validate a spec and count its runs.

use serde::Serialize;
use sweepgate_core::text::{count, list};
use sweepgate_gates::Schedule;
use sweepgate_report::document::{Document, Text, Tone};
use sweepgate_spec::Plan;

use crate::cli::{ArmArgs, OutArgs, SpecArgs};
use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::project::Project;
use crate::stopping::StoppingArgs;
use crate::terminal;

/// Validate a spec, and count its cells and runs and how many are stored, playing nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sweepgate plan normal.yaml")]
pub(crate) struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    #[command(flatten)]
    arms: ArmArgs,
    #[command(flatten)]
    out: OutArgs,
    #[command(flatten)]
    stopping: StoppingArgs,
}

#[derive(Serialize)]
struct SweepSize<'a> {
    name: &'a str,
    cells: usize,
    /// If every cell plays every block.
    runs: u64,
    /// If no cell gets past the first round.
    runs_at_least: u64,
    stored: u64,
    warnings: Vec<String>,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let mut project = Project::load(context, &args.spec, &args.arms.arms)?;
    project.stop_as(args.stopping.stopping(&project.plan, false))?;
    let plan = &project.plan;
    let mut warnings: Vec<String> =
        plan.warnings.items.iter().map(|item| item.message.clone()).collect();
    warnings.extend(project.warn_of_small_blocks());
    let given = project.given().into_iter().filter(|(id, _)| plan.cells[*id].selected);
    let given: u64 = given.map(|(_, table)| table.run_count() as u64).sum();
    let (least, most) = Schedule::size(plan);
    let stored = sweepgate_sweep::reusable_runs(
        &project.out_dir(&args.out),
        plan,
        project.game.clone(),
        &project.source.path,
    )?;
    let size = SweepSize {
        name: &plan.name,
        cells: plan.cells.iter().filter(|cell| cell.selected).count(),
        runs: most + given,
        runs_at_least: least + given,
        stored: stored + given,
        warnings,
    };
    terminal::show(context, &size, || describe(plan, &size))?;
    Ok(Exit::Success)
}

fn describe(plan: &Plan, size: &SweepSize) -> Document {
    let runs = |runs: u64| count(runs as usize, "run");
    let total = match size.runs_at_least == size.runs {
        true => runs(size.runs),
        false => format!(
            "{} at first, and up to {} as cells go on",
            runs(size.runs_at_least),
            runs(size.runs)
        ),
    };
    let cells = list(plan.cells.iter().filter(|cell| cell.selected).map(|cell| &cell.name));
    let blocks: Vec<String> =
        plan.blocks.iter().map(|block| format!("{}: {block}", block.name)).collect();
    let gates: Vec<String> =
        (0..plan.gates.len()).map(|gate| format!("`{}`", plan.gate_title(gate))).collect();
    let mut document = Document::new(Text::new("valid", Tone::Good), &plan.name);
    document.lead.labelled("cells", [format!("{}: {cells}", count(size.cells, "cell"))]);
    if !plan.situations.is_empty() {
        let candidates = count(plan.candidates().len(), "candidate");
        document
            .lead
            .labelled("across", [format!("{}, which leaves {candidates}", list(&plan.situations))]);
    }
    (document.lead)
        .labelled("blocks", [blocks.join("; ")])
        .labelled("gates", [if gates.is_empty() { "none".to_owned() } else { gates.join(", ") }])
        .labelled("runs", [total])
        .labelled("stored", [runs(size.stored)]);
    if plan.items.iter().any(|list| list.ban.is_some()) {
        document.lead.labelled(
            "bans",
            [format!(
                "up to 5 items, each with and without a ban, on {}",
                count(plan.spec_seeds() as usize, "fresh seed")
            )],
        );
    }
    document
}
