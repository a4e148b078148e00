//! `arms:`, crossed with grids, to cells.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use sweepgate_core::KnobValues;
use sweepgate_core::text::did_you_mean;

use super::cells::{CellMaker, data_cell};
use super::grid::Grid;
use super::player::GameSection;
use super::reader::{Fields, SpecReader};
use super::scope::{Condition, Scope};
use super::{Environment, Options, settings};
use crate::diagnostic::Diagnostic;
use crate::yaml::Entry;
use crate::{Cell, CellId, Earlier, KnobSpace, keys, limits};

pub(super) struct Arms {
    pub cells: Vec<Cell>,
    /// Arms that a mistake kept from having cells. Naming one is no further mistake.
    pub broken: Vec<String>,
    /// False if cells are missing or wrong, so that checks on the whole set would mislead.
    pub whole: bool,
    /// Each gate's `where`, with the cells that it chose among.
    pub gate_filters: Vec<(Condition, Vec<CellId>)>,
}

/// An arm as it was written.
struct Arm<'n> {
    entry: &'n Entry,
    fields: Option<Fields<'n>>,
    set: KnobValues,
}

pub(super) fn read(
    reader: &mut SpecReader,
    top: &Fields,
    game: &GameSection,
    options: &Options,
    dir: &Path,
    environment: &mut dyn Environment,
) -> Arms {
    let mark = reader.mark();
    let knobs = &game.knobs;
    for entry in ["set", "grid", "linked"].into_iter().filter_map(|key| top.entry(key)) {
        refuse_for_data(reader, entry, game);
    }
    let mut shared = settings::read_set(reader, top.get("set"), knobs);
    shared.extend(settings::read_overrides(reader, &options.set, knobs));
    let grid =
        top.get("grid").map_or(Some(Grid::default()), |node| Grid::read(reader, node, knobs));
    let filter = read_where(reader, top, knobs, top.get("grid").is_some());
    let entries = top.get("arms").and_then(|node| reader.entries(node)).unwrap_or_default();
    let arms: Vec<Arm> = entries.iter().map(|entry| read_arm(reader, entry, knobs)).collect();
    let parents = parents(reader, &arms);

    let data = game.data.as_ref().map_or(&[][..], |data| &data.cells);
    let mut maker = CellMaker::new(knobs, shared, data);
    let mut broken = Vec::new();
    for (index, arm) in arms.iter().enumerate() {
        let (name, before) = (&*arm.entry.key, maker.cells.len());
        match &arm.fields {
            Some(fields) if fields.get("results").is_some() => {
                maker.cells.extend(
                    earlier_cells(reader, name, fields, dir, environment).unwrap_or_default(),
                );
            }
            Some(fields) if game.is_data => {
                check_data_arm(reader, arm.entry, fields, game, &maker.cells);
                continue;
            }
            Some(fields) => {
                if let Some(cell) = fields.entry("cell") {
                    reader.error(&cell.key_span, "`cell` needs `results` beside it");
                }
                let own = fields.get("grid").map(|node| Grid::read(reader, node, knobs));
                let own_filter =
                    read_where(reader, fields, knobs, own.is_some() || top.get("grid").is_some());
                let filters = [filter.as_ref().filter(|_| own.is_none()), own_filter.as_ref()];
                if let Some(grid) = own.as_ref().unwrap_or(&grid) {
                    let set = inherited_set(&arms, &parents, index);
                    maker.add(reader, Some(name), &arm.entry.key_span, &set, grid, filters);
                }
            }
            None => {}
        }
        if maker.cells.len() == before {
            broken.push(name.to_owned());
        }
    }
    let plays_an_arm =
        arms.iter().any(|arm| arm.fields.as_ref().is_none_or(|f| f.get("results").is_none()));
    // Beside earlier results alone, the spec's own `set` is the build that they are held against.
    let only_compares = arms.len() > 1 && top.get("grid").is_none() && top.get("set").is_none();
    if let Some(grid) = grid.filter(|_| !plays_an_arm && !only_compares && !game.is_data) {
        let span = top.entry("grid").map_or(&top.span, |entry| &entry.key_span);
        maker.add(reader, None, span, &KnobValues::new(), &grid, [filter.as_ref(), None]);
    }
    warn_of_idle_overrides(reader, options, &maker, knobs);
    check_names_differ(reader, top, &maker.cells);
    let whole = reader.is_sound_since(mark) && (game.data.is_some() || !game.is_data);
    Arms { cells: maker.cells, broken, whole, gate_filters: Vec::new() }
}

/// `--set` has the lowest precedence, which someone who types it may not expect.
fn warn_of_idle_overrides(
    reader: &mut SpecReader,
    options: &Options,
    maker: &CellMaker,
    knobs: &KnobSpace,
) {
    let played: Vec<&Cell> = maker.cells.iter().filter(|cell| cell.earlier.is_none()).collect();
    for (name, text) in &options.set {
        let Some(value) = maker.shared.get(name) else { continue };
        let overrides = |cell: &&Cell| {
            cell.set.get(name) != Some(value)
                || cell.point.iter().any(|(knob, _)| knob == name)
                || knobs.overrider(&cell.set, name).is_some()
        };
        if !played.is_empty() && played.iter().all(overrides) {
            let warning = Diagnostic::unplaced(format!("--set {name}={text} changes no cell"))
                .with_help(format!(
                    "each has its own `{name}`, from its arm, a grid or a linked knob"
                ));
            reader.report(Diagnostic { is_error: false, ..warning });
        }
    }
}

/// Beside `data`, an arm can only name one that the file has.
fn check_data_arm(
    reader: &mut SpecReader,
    arm: &Entry,
    fields: &Fields,
    game: &GameSection,
    cells: &[Cell],
) {
    for entry in keys::ARM.iter().filter_map(|key| fields.entry(key.name)) {
        refuse_for_data(reader, entry, game);
    }
    let (name, known) = (&*arm.key, cells.iter().filter_map(|cell| cell.arm.as_deref()));
    if game.data.is_some() && known.clone().all(|other| other != name) {
        reader.error(&arm.key_span, format!("the data has no arm `{name}`")).help =
            did_you_mean(name, known);
    }
}

fn check_names_differ(reader: &mut SpecReader, top: &Fields, cells: &[Cell]) {
    let mut names = HashSet::new();
    if let Some(twin) = cells.iter().find(|cell| !names.insert(&cell.name)) {
        let span = top.entry("arms").map_or(&top.span, |entry| &entry.key_span);
        let message = format!("two cells are both called `{}`", twin.name);
        reader.error(span, message).help("rename an arm");
    }
}

fn refuse_for_data(reader: &mut SpecReader, entry: &Entry, game: &GameSection) {
    if game.is_data {
        (reader.error(&entry.key_span, format!("`{}` cannot stand beside `data`", entry.key)))
            .help("those runs are played already; their arms come from the file");
    }
}

fn read_arm<'n>(reader: &mut SpecReader, entry: &'n Entry, knobs: &KnobSpace) -> Arm<'n> {
    if entry.key.trim().is_empty() {
        reader.error(&entry.key_span, "an arm needs a name");
    }
    let before = reader.problems.len();
    let fields = reader.object(&entry.value, keys::ARM);
    for problem in &mut reader.problems[before..] {
        let key = problem.span.clone().and_then(|span| reader.source.get(span)).unwrap_or_default();
        if knobs.get(key).is_some() {
            problem.help(format!("knob values go under `set`: `set: {{{key}: ...}}`"));
        }
    }
    let set =
        settings::read_set(reader, fields.as_ref().and_then(|fields| fields.get("set")), knobs);
    Arm { entry, fields, set }
}

fn read_where(
    reader: &mut SpecReader,
    fields: &Fields,
    knobs: &KnobSpace,
    has_grid: bool,
) -> Option<Condition> {
    let entry = fields.entry("where")?;
    if !has_grid {
        reader.error(&entry.key_span, "`where` needs a `grid` to choose points from");
        return None;
    }
    Scope::of_knobs(knobs).condition(reader, &entry.value)
}

/// The arm that each arm extends, with cycles reported and cut.
fn parents(reader: &mut SpecReader, arms: &[Arm]) -> Vec<Option<usize>> {
    let index: HashMap<&str, usize> =
        arms.iter().enumerate().map(|(i, arm)| (&*arm.entry.key, i)).collect();
    let mut parents = vec![None; arms.len()];
    for (child, arm) in arms.iter().enumerate() {
        let Some(node) = arm.fields.as_ref().and_then(|fields| fields.get("extends")) else {
            continue;
        };
        let Some(name) = reader.text(node) else { continue };
        let Some(&parent) = index.get(name) else {
            reader.error(&node.span, format!("unknown arm `{name}`")).help =
                did_you_mean(name, arms.iter().map(|arm| &*arm.entry.key));
            continue;
        };
        let chain: Vec<usize> = std::iter::successors(Some(parent), |&arm| parents[arm]).collect();
        if chain.contains(&child) {
            let names: Vec<_> =
                [child].iter().chain(&chain).map(|&arm| &*arms[arm].entry.key).collect();
            (reader
                .error(&node.span, format!("`extends` goes in a cycle: {}", names.join(" -> "))))
            .help("let one of these arms stand on its own");
        } else if chain.len() > limits::NESTING {
            reader
                .error(&node.span, format!("`extends` nests more than {} levels", limits::NESTING));
        } else {
            parents[child] = Some(parent);
        }
    }
    parents
}

fn inherited_set(arms: &[Arm], parents: &[Option<usize>], arm: usize) -> KnobValues {
    let chain: Vec<usize> = std::iter::successors(Some(arm), |&arm| parents[arm]).collect();
    chain.into_iter().rev().flat_map(|arm| arms[arm].set.clone()).collect()
}

fn earlier_cells(
    reader: &mut SpecReader,
    name: &str,
    fields: &Fields,
    dir: &Path,
    environment: &mut dyn Environment,
) -> Option<Vec<Cell>> {
    for entry in ["set", "extends", "grid", "where"].into_iter().filter_map(|key| fields.entry(key))
    {
        (reader.error(&entry.key_span, format!("`{}` cannot stand beside `results`", entry.key)))
            .help("those runs are played already");
    }
    let node = fields.get("results")?;
    let cell = fields.get("cell").and_then(|node| reader.string(node));
    let earlier = Earlier { results: dir.join(reader.text(node)?), cell };
    let cells =
        environment.earlier(name, &earlier).map_err(|why| reader.error(&node.span, why)).ok()?;
    Some(
        cells
            .iter()
            .map(|cell| Cell { earlier: Some(earlier.clone()), ..data_cell(cell) })
            .collect(),
    )
}
