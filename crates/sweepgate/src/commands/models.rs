//! `models`: the games in this binary, with their knobs and metrics.

use serde_json::{Value as Json, json};
use sweepgate_core::text::{count, did_you_mean, list};
use sweepgate_core::{Cap, GameInfo, KnobInfo, KnobKind, MetricInfo};
use sweepgate_report::document::{Document, Table, Text, Tone};

use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::{project, terminal};

/// List the games, or one game's knobs and metrics
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sweepgate models survival")]
pub(crate) struct Args {
    /// The game to describe
    name: Option<String>,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    match args.name {
        Some(name) => {
            let game = find(context, &name)?;
            terminal::show(context, &game_json(game), || describe(game))?;
        }
        None => {
            let games: Vec<&GameInfo> = context.games.iter().map(|game| game.info()).collect();
            let models: Vec<Json> = games.iter().copied().map(game_json).collect();
            terminal::show(context, &json!({"models": models}), || overview(&games))?;
        }
    }
    Ok(Exit::Success)
}

pub(super) fn find<'a>(context: &'a Context, name: &str) -> Result<&'a GameInfo, Problem> {
    let games = context.games.iter().map(|game| game.info());
    games.clone().find(|game| game.name == name).ok_or_else(|| {
        let names = games.map(|game| &game.name);
        let help =
            did_you_mean(name, names.clone()).unwrap_or(format!("the models are {}", list(names)));
        Problem::bad_input(format!("unknown model `{name}`; {help}"))
    })
}

fn overview(games: &[&GameInfo]) -> Document {
    let mut table = Table::new(["model", "knobs", "metrics", "what it is"]).right_aligned(1..3);
    for game in games {
        let [knobs, metrics] = [game.knobs.len(), game.metrics.len()].map(|n| n.to_string().into());
        table.row([Text::new(&game.name, Tone::Strong), knobs, metrics, game.help.as_str().into()]);
    }
    let hint =
        format!("`{} models NAME` lists a game's knobs and metrics.", project::program_name());
    let mut document = Document::new("models".into(), count(games.len(), "game"));
    document.lead.table(table).note(hint);
    document
}

fn describe(game: &GameInfo) -> Document {
    let mut knobs = Table::new(["knob", "default", "values", "what it does"]);
    for knob in &game.knobs {
        let default =
            knob.default.as_ref().map(|value| format!("{value} {}", knob.unit)).unwrap_or_default();
        knobs.row([
            Text::new(&knob.name, Tone::Strong),
            default.trim().into(),
            values(knob).into(),
            knob.help.as_str().into(),
        ]);
    }
    let mut metrics = Table::new(["metric", "type", "what it measures"]);
    for metric in &game.metrics {
        metrics.row([
            Text::new(&metric.name, Tone::Strong),
            metric_type(metric).into(),
            metric.help.as_str().into(),
        ]);
    }
    let mut document = Document::new("model".into(), &game.name);
    document.lead.paragraph(&game.help);
    document.section("Knobs").table(knobs);
    document.section("Metrics").table(metrics);
    document
}

fn values(knob: &KnobInfo) -> String {
    let whole = if knob.kind == KnobKind::Integer { ", whole" } else { "" };
    match (&knob.kind, knob.min, knob.max) {
        (KnobKind::Choice(choices), ..) => choices.join(", "),
        (KnobKind::Bool, ..) => "true, false".to_owned(),
        (_, Some(min), Some(max)) => format!("{min} to {max}{whole}"),
        (_, Some(min), None) => format!("from {min}{whole}"),
        (_, None, Some(max)) => format!("up to {max}{whole}"),
        (kind, None, None) => format!("any {}", type_name(kind)),
    }
}

fn metric_type(metric: &MetricInfo) -> String {
    let unit = (!metric.unit.is_empty()).then(|| metric.unit.clone());
    let cap = metric
        .cap
        .as_ref()
        .map(|cap| format!("capped at {}", cap_json(cap).to_string().trim_matches('"')));
    [metric.kind.as_str().to_owned()]
        .into_iter()
        .chain(unit)
        .chain(cap)
        .collect::<Vec<_>>()
        .join(", ")
}

fn type_name(kind: &KnobKind) -> &'static str {
    match kind {
        KnobKind::Number => "number",
        KnobKind::Integer => "integer",
        KnobKind::Bool => "boolean",
        KnobKind::Choice(_) => "choice",
        KnobKind::Text | KnobKind::Any => "text",
    }
}

fn cap_json(cap: &Cap) -> Json {
    match cap {
        Cap::Fixed(cap) => json!(sweepgate_core::Value::Number(*cap)),
        Cap::Knob(knob) => json!(knob),
    }
}

fn game_json(game: &GameInfo) -> Json {
    let knob = |knob: &KnobInfo| {
        let choices = if let KnobKind::Choice(choices) = &knob.kind { Some(choices) } else { None };
        json!({
            "name": knob.name, "type": type_name(&knob.kind), "default": knob.default,
            "min": knob.min, "max": knob.max, "choices": choices, "unit": knob.unit, "help": knob.help,
        })
    };
    let metric = |metric: &MetricInfo| {
        json!({
            "name": metric.name, "type": metric.kind.as_str(), "unit": metric.unit,
            "cap": metric.cap.as_ref().map(cap_json), "help": metric.help,
        })
    };
    let knobs: Vec<Json> = game.knobs.iter().map(knob).collect();
    let metrics: Vec<Json> = game.metrics.iter().map(metric).collect();
    json!({"name": game.name, "help": game.help, "knobs": knobs, "metrics": metrics})
}
