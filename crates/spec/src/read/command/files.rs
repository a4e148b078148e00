//! The knobs and the seed that lie in the game's own files, and `prepare`.

use std::collections::HashMap;
use std::path::Path;

use sweepgate_core::{KnobInfo, KnobKind, Value};
use sweepgate_patch::{KnobSite, Locator, PatchFile, Patches};

use super::arguments::{PlaceholderRules, read_run};
use super::keys::SEED;
use crate::command::{CommandSpec, Piece, Template};
use crate::read::Environment;
use crate::read::reader::{Fields, SpecReader};
use crate::yaml::Node;
use crate::{Cell, KnobSpace, Tune};

/// A number from here on that is written without a point is taken for a count.
const LEAST_LIKELY_COUNT: f64 = 10.0;

/// Collects the places that a section names.
pub(super) struct PatchReader<'a> {
    environment: &'a mut dyn Environment,
    /// The working folder.
    dir: &'a Path,
    /// By the name that the spec gives.
    files: HashMap<String, Result<PatchFile, String>>,
    pub patches: Patches,
}

impl<'a> PatchReader<'a> {
    pub fn new(environment: &'a mut dyn Environment, dir: &'a Path) -> Self {
        Self { environment, dir, files: HashMap::new(), patches: Patches::default() }
    }

    /// If the knob lies in a file, gives `info` that file's type and value.
    pub fn knob(&mut self, reader: &mut SpecReader, fields: &Fields, info: &mut KnobInfo) {
        if ["file", "at", "pattern", "scale"].iter().all(|key| fields.entry(key).is_none()) {
            return;
        }
        for entry in ["default", "name", "flag"].iter().filter_map(|key| fields.entry(key)) {
            (reader.error(&entry.key_span, format!("a knob in a file takes no `{}`", entry.key)))
                .help("its default is the file's value; to change that, use the top-level `set`");
        }
        let scales = fields.get("scale").and_then(|node| reader.boolean(node)).unwrap_or(false);
        let Some((file, site)) = self.locate(reader, fields, scales) else { return };
        let (default, place) = (site.default(), format!("{}:{}", file.name(), site.line()));
        info.kind = match (&info.kind, &default) {
            (KnobKind::Any | KnobKind::Number, Value::Number(_)) => {
                let is_whole = site.needs_whole() && fields.get("integer").is_none();
                if is_whole { KnobKind::Integer } else { KnobKind::Number }
            }
            (KnobKind::Any, Value::Bool(_)) => KnobKind::Bool,
            (KnobKind::Any, _) => KnobKind::Text,
            (declared, _) => declared.clone(),
        };
        let added = (info.check(&default))
            .map_err(|why| format!("{place}: the file's value does not fit the knob: {why}"))
            .and_then(|()| self.patches.add_knob(&info.name, &file, site));
        match added {
            Ok(()) => info.default = Some(default),
            Err(why) => drop(reader.error(&fields.span, why)),
        }
    }

    /// To be called after the knobs.
    pub fn seed(&mut self, reader: &mut SpecReader, node: &Node) -> Option<()> {
        if node.plain().is_some() {
            (reader.error(&node.span, "`seed` says where the game's files hold their seed")).help(
                "such as `seed: {file: bot.gd, at: SEED}`; the seeds to play go under `seeds`",
            );
            return None;
        }
        let fields = reader.object(node, SEED)?;
        let (file, site) = self.locate(reader, &fields, false)?;
        self.patches.set_seed(&file, site).map_err(|why| reader.error(&node.span, why)).ok()
    }

    fn locate(
        &mut self,
        reader: &mut SpecReader,
        fields: &Fields,
        scales: bool,
    ) -> Option<(PatchFile, KnobSite)> {
        let name = reader.required(fields, "file")?;
        let (node, locator) = match (fields.get("at"), fields.get("pattern")) {
            (Some(at), None) => (at, Locator::At(reader.text(at)?)),
            (None, Some(pattern)) => (pattern, Locator::Pattern(reader.text(pattern)?)),
            _ if fields.is_misspelt("at") || fields.is_misspelt("pattern") => return None,
            _ => {
                (reader.error(&fields.span, "`file` needs one of `at` and `pattern`"))
                    .help("`sweepgate knobs FILE` lists what `at` can name");
                return None;
            }
        };
        let file = self.files.entry(reader.string(name)?).or_insert_with_key(|name| {
            let (name, bytes) = self.environment.game_file(self.dir, name)?;
            PatchFile::new(&name, bytes)
        });
        let file = file.clone().map_err(|why| reader.error(&name.span, why)).ok()?;
        let site =
            file.locate(locator, scales).map_err(|why| reader.error(&node.span, why)).ok()?;
        Some((file, site))
    }
}

pub(super) fn read_prepare(
    reader: &mut SpecReader,
    node: &Node,
    rules: PlaceholderRules,
) -> Vec<Template> {
    let words = read_run(reader, node, rules, "prepare");
    let is_fixed = |piece: &Piece| matches!(piece, Piece::Text(_) | Piece::Env(_));
    if !words.iter().flat_map(Template::pieces).all(is_fixed) {
        (reader.error(&node.span, "of the placeholders, `prepare` may hold only `{env.NAME}`"))
            .help("it runs when a knob's file has changed, and not for each run");
    }
    words
}

/// Refuses a command that plainly runs an earlier build of a patched source file.
pub(super) fn check_is_rebuilt(reader: &mut SpecReader, fields: &Fields, command: &CommandSpec) {
    let word = |template: &Template| match template.pieces() {
        [Piece::Text(text)] => text.to_lowercase(),
        _ => String::new(),
    };
    let words: Vec<_> = command.run.iter().map(word).collect();
    let has = |test: &dyn Fn(&str) -> bool| words.iter().any(|word| test(word));
    let program = words[0].rsplit(['/', '\\']).next().unwrap_or_default();
    let runs_built_script = program.starts_with("node")
        && has(&|word| {
            word.ends_with("js")
                && word.split('/').any(|part| ["dist", "build", "out"].contains(&part))
        });
    let runs_assembly = (program.starts_with("godot") && !has(&|word| word == "--build-solutions"))
        || (program.starts_with("dotnet")
            && has(&|word| word.ends_with(".dll") || word == "--no-build"));
    for file in command.patches.files().iter().filter(|_| command.prepare.is_empty()) {
        let build = match file.name().rsplit('.').next() {
            Some("ts" | "tsx" | "mts" | "cts") if runs_built_script => "[npx, tsc]",
            Some("cs") if runs_assembly => "[dotnet, build]",
            _ => continue,
        };
        let message = format!("this runs an earlier build of {}, without its knobs", file.name());
        (reader.error(fields.get("run").map_or(&fields.span, |node| &node.span), message))
            .help(format!("name the command that builds the game, such as `prepare: {build}`"));
        return;
    }
}

/// Reports the first cell whose values cannot be written.
pub(super) fn check_values<'c>(
    reader: &mut SpecReader,
    node: &Node,
    command: &CommandSpec,
    knobs: &KnobSpace,
    cells: impl Iterator<Item = &'c Cell>,
) {
    let mut cells = cells.take_while(|_| !command.patches.is_empty());
    let problem = cells.find_map(|cell| {
        let why = command.patches.check(&knobs.resolve(&cell.set).ok()?).err()?;
        Some(format!("{why}, in cell `{}`", cell.name))
    });
    if let Some(problem) = problem {
        reader.error(&node.span, problem);
    }
}

/// Makes searches keep to whole numbers for a knob such as `hp: 100`, unless the spec itself says
/// `integer` or gives the knob a fraction.
pub(in crate::read) fn infer_integers(
    command: &CommandSpec,
    knobs: &mut KnobSpace,
    cells: &[Cell],
    tune: Option<&Tune>,
) {
    let is_whole = |number: f64| number.fract() == 0.0;
    for (name, _, site) in command.patches.knobs() {
        let set = cells.iter().filter_map(|cell| cell.set.get(name)?.as_number());
        let ranges = tune.iter().flat_map(|tune| &tune.knobs).filter(|range| range.name == name);
        let mut driven = knobs.links.iter().flat_map(|link| &link.drives);
        let is_count = site.is_whole()
            && site.default().as_number().is_some_and(|own| own.abs() >= LEAST_LIKELY_COUNT)
            && command.knobs.get(name).is_some_and(|knob| !knob.allows_fractions)
            && !driven.any(|(driven, _)| driven == name)
            && set.chain(ranges.flat_map(|range| [range.from, range.to])).all(is_whole);
        if let Some(info) = knobs.declared.iter_mut().find(|info| is_count && info.name == name) {
            info.kind = KnobKind::Integer;
        }
    }
}
