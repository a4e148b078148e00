//! Which cells matter and how: `baseline`, `accept`, `fail_on`, `max_failed` and `--arm`.

use std::collections::BTreeSet;

use super::arms::Arms;
use super::names::{self, Counterparts};
use super::reader::SpecReader;
use crate::diagnostic::Diagnostic;
use crate::expr::{Parser, Token};
use crate::relations::pools;
use crate::yaml::{Content, Node};
use crate::{Accept, Bound, CellId, Check, FlagKind, Gate, Side, Stat, Summary, keys};

pub(super) fn read_baseline(reader: &mut SpecReader, node: Option<&Node>, arms: &mut Arms) {
    let Some(node) = node else { return };
    let own = names::read_one(reader, node, arms);
    let counterparts = Counterparts::new(&arms.cells, &own);
    let mut unmatched = None;
    for (id, cell) in arms.cells.iter_mut().enumerate() {
        if !own.is_empty() && own.binary_search(&id).is_err() {
            cell.baseline = counterparts.of(cell);
            unmatched = unmatched.or(cell.baseline.is_none().then_some(id));
        }
    }
    if let Some(id) = unmatched {
        let (cell, example) = (&arms.cells[id].name, &arms.cells[own[0]].name);
        (reader.warning(
            &node.span,
            format!("the baseline has no cell at the grid point of `{cell}`"),
        ))
        .help(format!("such cells are not compared; or name one cell, such as \"{example}\""));
    }
}

/// Also marks each cell's candidate, of the cells that differ only in `situations`.
pub(super) fn read(
    reader: &mut SpecReader,
    node: Option<&Node>,
    arms: &mut Arms,
    situations: &[String],
) -> Accept {
    let mut candidates = pools(&arms.cells, 0..arms.cells.len(), situations);
    for cells in &candidates {
        cells.iter().for_each(|&id| arms.cells[id].candidate = cells[0]);
    }
    let Accept { all, any, .. } = read_names(reader, node, arms);
    candidates.retain(|cells| cells.iter().any(|id| any.contains(id)));
    candidates.iter_mut().for_each(|cells| cells.retain(|&id| !arms.cells[id].gates.is_empty()));
    Accept { all, any: candidates.iter().flatten().copied().collect(), candidates }
}

fn read_names(reader: &mut SpecReader, node: Option<&Node>, arms: &Arms) -> Accept {
    let everyone = Accept { all: (0..arms.cells.len()).collect(), ..Accept::default() };
    let Some(node) = node else { return everyone };
    let mark = reader.mark();
    let accept = match &node.content {
        Content::Scalar { text, .. } if &**text == "all" => return everyone,
        Content::Scalar { text, .. } if &**text == "any" => {
            let gated = (0..arms.cells.len()).filter(|&id| !arms.cells[id].gates.is_empty());
            Accept { any: gated.collect(), ..Accept::default() }
        }
        Content::Map(_) => {
            let fields = reader.object(node, keys::ACCEPT);
            let [all, any] = ["all", "any"].map(|key| {
                let names = fields.as_ref().and_then(|fields| fields.get(key));
                names.map(|names| deciding(reader, names, arms)).unwrap_or_default()
            });
            Accept { all, any, ..Accept::default() }
        }
        _ => Accept { all: deciding(reader, node, arms), ..Accept::default() },
    };
    if accept.all.is_empty() && accept.any.is_empty() && arms.whole && reader.is_sound_since(mark) {
        (reader.error(&node.span, "no gated cell decides the outcome"))
            .help("name arms that have gates, or remove `accept`");
    }
    accept
}

/// The gated cells among those named.
fn deciding(reader: &mut SpecReader, node: &Node, arms: &Arms) -> BTreeSet<CellId> {
    let mut cells = BTreeSet::new();
    for item in reader.items(node) {
        let named = names::read_one(reader, item, arms);
        let gated: Vec<_> = named.iter().filter(|&&id| !arms.cells[id].gates.is_empty()).collect();
        if gated.is_empty() && !named.is_empty() && arms.whole {
            let name = reader.text(item).unwrap_or_default();
            (reader.error(&item.span, format!("`{name}` has no gate, so it cannot decide")))
                .help("give it a gate, or leave it out of `accept`");
        }
        cells.extend(gated);
    }
    cells
}

/// The extreme of the runs seen has no interval, so it never has margin.
pub(super) fn check_margin_is_possible(
    reader: &mut SpecReader,
    require: &Node,
    gates: &[Gate],
    accept: &Accept,
    arms: &Arms,
) {
    let applied = accept.all.iter().chain(&accept.any).flat_map(|&id| &arms.cells[id].gates);
    let mut checks = applied.map(|gate| &gates[gate.gate].check);
    let Some(check @ Check::Bounds { stat, bounds, .. }) =
        checks.find(|check| check.stat().is_some_and(Stat::is_extreme))
    else {
        return;
    };
    let is_of_every_run =
        |bound: &&Bound| (stat.summary == Summary::Max) == (bound.side == Side::Below);
    let help = match bounds.iter().find(is_of_every_run).filter(|b| b.target.is_number()) {
        Some(bound) => {
            let (of, op, limit) = (&stat.of, bound.comparison().symbol(), bound.target.shift);
            format!("gate the share of runs, as in `rate({of} {op} {limit}) > 99%`")
        }
        None => format!("gate a rate, or a percentile such as `p99({})`", stat.of),
    };
    let message = format!("`{check}` holds only on the runs seen, so it cannot pass with margin");
    reader.error(&require.span, message).help(help);
}

/// The cells that `--arm` asks for.
pub(super) fn select(reader: &mut SpecReader, wanted: &[String], arms: &Arms) -> Vec<CellId> {
    let mut waiting: Vec<CellId> = (0..arms.cells.len()).filter(|_| wanted.is_empty()).collect();
    for name in wanted.iter().filter(|_| arms.whole) {
        match names::cells(&arms.cells, name) {
            Ok(cells) => waiting.extend(cells),
            Err((message, help)) => {
                reader.report(Diagnostic::unplaced(format!("--arm: {message}")).with_help(help));
            }
        }
    }
    waiting
}

pub(super) fn read_fail_on(reader: &mut SpecReader, node: Option<&Node>) -> Vec<FlagKind> {
    let items = node.map(|node| reader.items(node)).unwrap_or_default();
    let read = |item: &Node| {
        let kind = FlagKind::ALL[reader.choice(item, FlagKind::NAMES)?];
        if matches!(kind, FlagKind::SteepStep | FlagKind::NonMonotone) {
            reader.error(
                &item.span,
                format!("`{}` is a flag on a knob, not on a cell", kind.as_str()),
            );
        }
        Some(kind)
    };
    items.iter().filter_map(read).collect()
}

/// `2%` or `0.02`.
pub(super) fn read_share(reader: &mut SpecReader, node: &Node) -> Option<f64> {
    let share = |parser: &mut Parser| match parser.token {
        Token::Number(share) | Token::Percent(share) if share < 1.0 => {
            parser.advance().map(|()| share)
        }
        _ => Err(parser.expected("a share under 100%, such as `2%`")),
    };
    reader.parse(node, share).map(|(share, _)| share)
}
