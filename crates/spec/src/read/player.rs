//! `model:`, `command:` or `data:`: where the runs come from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use sweepgate_core::text::{did_you_mean, list};
use sweepgate_core::{GameInfo, KnobInfo, KnobKind, MetricInfo};

use super::reader::{Fields, SpecReader, is_keyword};
use super::{DataShape, Environment, Options, command, percentages, uses};
use crate::command::PerSeed;
use crate::yaml::Node;
use crate::{DataSpec, Expr, KnobSpace, MetricSpec, Observed, RunSource, is_percent_name, keys};

/// What is known of the game. Without a `player` any name passes, so that one mistake in naming
/// the game does not cause an error at every knob.
#[derive(Default)]
pub(super) struct GameSection {
    pub player: Option<RunSource>,
    pub knobs: KnobSpace,
    /// `None` while any name may be a metric.
    pub metrics: Option<Vec<MetricSpec>>,
    /// Number metrics that only ever hold 0 or 1.
    pub binary: Vec<String>,
    pub rare: BTreeSet<String>,
    pub is_data: bool,
    pub data: Option<DataShape>,
}

pub(super) fn read(
    reader: &mut SpecReader,
    top: &Fields,
    dir: &Path,
    environment: &mut dyn Environment,
    options: &Options,
) -> GameSection {
    const KINDS: [&str; 3] = ["model", "command", "data"];
    let given: Vec<_> = KINDS.into_iter().filter_map(|kind| top.entry(kind)).collect();
    for extra in given.iter().skip(1) {
        let message = format!("`{}` cannot stand beside `{}`", extra.key, given[0].key);
        reader
            .error(&extra.key_span, message)
            .help("keep exactly one of `model`, `command` and `data`");
    }
    if given.is_empty() && !KINDS.iter().any(|kind| top.is_misspelt(kind)) {
        (reader.error(&top.span, "the spec does not say what to play"))
            .help("add `model: NAME`, `command: {run: [...]}` or `data: {file: ...}`");
    }
    let game = given.first().and_then(|entry| match &*entry.key.to_ascii_lowercase() {
        "model" => model(reader, &entry.value, &environment.games()),
        "command" => {
            command::read(reader, &entry.value, dir, environment).map(|(command, knobs)| {
                GameSection {
                    player: Some(RunSource::Command(command.into())),
                    knobs,
                    ..observed(options.observed.as_deref())
                }
            })
        }
        _ => data(reader, top, &entry.value, dir, environment),
    });
    if let Some(game) = &game {
        percentages::check(reader, top, &|name| match &game.data {
            Some(shape) => shape.percentages.iter().any(|metric| metric == name),
            None => matches!(game.player, Some(RunSource::Command(_))) && is_percent_name(name),
        });
    }
    game.unwrap_or_else(|| GameSection {
        knobs: KnobSpace { open: true, ..KnobSpace::default() },
        is_data: top.get("data").is_some(),
        ..GameSection::default()
    })
}

fn model(reader: &mut SpecReader, node: &Node, games: &[&GameInfo]) -> Option<GameSection> {
    let name = reader.text(node)?;
    let exact = games.iter().find(|game| game.name == name);
    let Some(game) = exact.or_else(|| games.iter().find(|game| is_keyword(name, &game.name)))
    else {
        let names = games.iter().map(|game| &game.name);
        let help =
            did_you_mean(name, names.clone()).unwrap_or(format!("the models are {}", list(names)));
        reader.error(&node.span, format!("unknown model `{name}`")).help(help);
        return None;
    };
    let metrics = game.validate().and_then(|()| game.metrics.iter().map(declared).collect());
    let metrics = metrics
        .map_err(|why| {
            reader.error(&node.span, format!("model `{name}` describes itself wrongly: {why}"))
        })
        .ok()?;
    Some(GameSection {
        player: Some(RunSource::Model(game.name.clone())),
        knobs: KnobSpace { declared: game.knobs.clone(), ..KnobSpace::default() },
        metrics: Some(metrics),
        ..GameSection::default()
    })
}

fn declared(metric: &MetricInfo) -> Result<MetricSpec, String> {
    let censored_when = metric.censored_when.as_deref().map(Expr::parse).transpose();
    Ok(MetricSpec {
        name: metric.name.clone(),
        kind: Some(metric.kind),
        unit: metric.unit.clone(),
        help: metric.help.clone(),
        cap: metric.cap.clone(),
        censored_when: censored_when.map_err(|why| format!("`{}`: {why}", metric.name))?,
        driven_by: metric.driven_by.clone(),
        ..MetricSpec::default()
    })
}

fn data(
    reader: &mut SpecReader,
    top: &Fields,
    node: &Node,
    dir: &Path,
    environment: &mut dyn Environment,
) -> Option<GameSection> {
    let fields = reader.object(node, keys::DATA)?;
    let file = reader.required(&fields, "file")?;
    let decimal = fields.get("decimal").and_then(|node| reader.choice(node, &["point", "comma"]));
    let per_seed = fields.get("per_seed").and_then(|node| reader.choice(node, PerSeed::NAMES));
    let knob_columns = fields.get("knob_columns").map_or(&[][..], |node| reader.items(node));
    let spec = DataSpec {
        arm_column: fields.get("arm_column").and_then(|node| reader.string(node)),
        seed_column: fields.get("seed_column").and_then(|node| reader.string(node)),
        knob_columns: knob_columns.iter().filter_map(|node| reader.string(node)).collect(),
        per_seed: per_seed.map(|choice| PerSeed::CHOICES[choice]),
        sheet: fields.get("sheet").and_then(|node| reader.string(node)),
        encoding: fields.get("encoding").and_then(|node| reader.string(node)),
        decimal: decimal.map(|choice| ['.', ','][choice]),
        file: dir.join(reader.text(file)?),
        uses: uses::read(top),
        unpaired: false,
    };
    let shape = environment.data(&spec).map_err(|why| reader.error(&file.span, why)).ok()?;
    if let Some(seeds) = top.entry("seeds").filter(|_| shape.lacks_seeds) {
        (reader.error(&seeds.key_span, "the data has no seed column for `seeds` to pick from"))
            .help("name one in `seed_column`, or remove `seeds`");
    }
    let spec = DataSpec { unpaired: shape.unpaired, per_seed: shape.per_seed, ..spec };
    let declared = shape.knobs.iter().map(|name| KnobInfo::new(name, KnobKind::Any)).collect();
    let knobs = KnobSpace { declared, ..KnobSpace::default() };
    let mut game = GameSection { knobs, ..observed(Some(&shape.metrics)) };
    shape.declared.iter().for_each(|metric| _ = game.rare.remove(&metric.name));
    let metrics = game.metrics.get_or_insert_default();
    let names: BTreeSet<&String> = shape.declared.iter().map(|metric| &metric.name).collect();
    let seen = metrics.extract_if(.., |metric| names.contains(&metric.name));
    let kinds: BTreeMap<_, _> = seen.map(|metric| (metric.name, metric.kind)).collect();
    for declared in &shape.declared {
        let kind = kinds.get(&declared.name).copied().flatten();
        metrics.push(MetricSpec { kind, ..declared.clone() });
    }
    Some(GameSection {
        player: Some(RunSource::Data(spec)),
        is_data: true,
        data: Some(shape),
        ..game
    })
}

fn observed(metrics: Option<&[Observed]>) -> GameSection {
    let spec = |seen: &Observed| MetricSpec {
        name: seen.name.clone(),
        kind: seen.kind,
        ..MetricSpec::default()
    };
    let rare = metrics.into_iter().flatten().filter(|seen| seen.is_rare);
    let binary = metrics.into_iter().flatten().filter(|seen| seen.binary);
    GameSection {
        metrics: metrics.map(|metrics| metrics.iter().map(spec).collect()),
        rare: rare.map(|seen| seen.name.clone()).collect(),
        binary: binary.map(|seen| seen.name.clone()).collect(),
        ..GameSection::default()
    }
}
