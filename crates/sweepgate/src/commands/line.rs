//! The flags and the steps that `cliff` and `solve` share.

use sweepgate_core::RunTable;
use sweepgate_core::text::did_you_mean;
use sweepgate_report::File;
use sweepgate_report::document::Document;
use sweepgate_search::line::Question;
use sweepgate_search::{Runner, Trial};
use sweepgate_spec::Plan;

use crate::cli::{OutArgs, PlayArgs, SpecArgs};
use crate::context::Context;
use crate::exit::Problem;
use crate::project::Project;
use crate::session::Playing;
use crate::{folder, terminal};

/// Gives what a search found as a CSV file.
type TableWriter<T> = fn(&T) -> Result<Vec<u8>, String>;

#[derive(clap::Args)]
pub(super) struct LineArgs {
    /// The knob to vary
    #[arg(long)]
    knob: String,
    /// The range to vary it over
    #[arg(long, required = true, num_args = 2, value_names = ["LOW", "HIGH"])]
    #[arg(action = clap::ArgAction::Set, allow_negative_numbers = true)]
    between: Vec<f64>,
    /// The arm or cell that sets the other knobs, if there is a choice
    #[arg(long, value_name = "NAME")]
    arm: Option<String>,
    /// Pool the cells that differ only in this knob, as the spec's `across` does (repeatable)
    #[arg(long, value_name = "KNOB")]
    over: Vec<String>,
    /// Seeds for each value of the knob [default: as many as the spec's blocks hold]
    #[arg(long, value_name = "N")]
    seeds: Option<u64>,
    /// Another number repeats the search on other seeds
    #[arg(long, value_name = "N", default_value_t = 0)]
    search_seed: u32,
    #[command(flatten)]
    spec: SpecArgs,
    #[command(flatten)]
    out: OutArgs,
    #[command(flatten)]
    play: PlayArgs,
}

impl LineArgs {
    /// Runs `search` over the store, writes `NAME.json` and the chart and any `table`, and prints the
    /// `document`.
    pub fn search<T: serde::Serialize>(
        &self,
        context: &Context,
        name: &str,
        search: impl Fn(&Plan, &Question, &mut dyn Runner) -> Result<T, sweepgate_search::Error>,
        document: fn(&T) -> Document,
        table: Option<TableWriter<T>>,
    ) -> Result<T, Problem> {
        let project = Project::load(context, &self.spec, &[])?;
        let (plan, question) = (&project.plan, self.question());
        // A question that does not fit the spec should leave no results folder behind.
        if let Err(sweepgate_search::Error::Usage(why)) = search(plan, &question, &mut NoRunner) {
            return Err(Problem::bad_input(why));
        }
        warn_of_an_unknown_knob(plan, &self.knob);
        let playing =
            Playing::open(context, &project, &self.out, &self.play, folder::Product::of(name))?;
        let dir = playing.dir.clone();
        let found = playing.search(|runner| search(plan, &question, runner))?;

        let document = document(&found);
        let mut files = document.chart_files()?;
        files.push(File { path: format!("{name}.json"), bytes: sweepgate_report::json(&found) });
        if let Some(table) = table {
            let bytes = table(&found).map_err(Problem::bad_input)?;
            files.push(File { path: format!("{name}.csv"), bytes });
        }
        folder::write_files(&dir, &files)?;
        terminal::show(context, &found, || document)?;
        terminal::footer(&format!("Chart: {}", dir.join(&files[0].path).display()));
        if table.is_some() {
            terminal::footer(&format!("Table: {}", dir.join(format!("{name}.csv")).display()));
        }
        Ok(found)
    }

    fn question(&self) -> Question {
        Question {
            knob: self.knob.clone(),
            between: [self.between[0], self.between[1]],
            arm: self.arm.clone(),
            over: self.over.clone(),
            seeds: self.seeds,
            search_seed: self.search_seed,
        }
    }
}

/// Stops a search at its first request, by which time it has checked its question.
struct NoRunner;

impl Runner for NoRunner {
    fn play(&mut self, _: &[Trial]) -> Result<Vec<RunTable>, sweepgate_search::Error> {
        Err(sweepgate_search::Error::Stopped)
    }
}

/// A command without a registry takes any name, and a misspelt knob would look flat.
fn warn_of_an_unknown_knob(plan: &Plan, knob: &str) {
    let names = || plan.cells.iter().flat_map(|cell| cell.set.keys());
    if plan.knobs.get(knob).is_none() && names().all(|name| name != knob) {
        let hint = did_you_mean(knob, names()).unwrap_or("check that the program reads it".into());
        terminal::warn(&format!("the spec never mentions the knob `{knob}`; {hint}"));
    }
}
