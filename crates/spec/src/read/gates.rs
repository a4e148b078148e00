//! `gates:` and `show:`.

use sweepgate_core::{KnobValues, MetricKind, Value};

use super::arms::Arms;
use super::names::{self, Counterparts};
use super::reader::{Fields, Reader};
use super::scope::Scope;
use crate::diagnostic::Span;
use crate::expr::Parser;
use crate::yaml::{Content, Node};
use crate::{Bound, Cell, CellGate, CellId, Check, Expr, Gate, Stat, Summary, keys};

/// Reads the gates, and lists on each cell those that apply to it.
pub(super) fn read(
    reader: &mut Reader,
    node: Option<&Node>,
    scope: &Scope,
    arms: &mut Arms,
) -> Vec<Gate> {
    let mut gates = Vec::new();
    for item in node.map(|node| reader.items(node)).unwrap_or_default() {
        let mark = reader.mark();
        match read_gate(reader, item, scope, arms) {
            Some((gate, applied)) => {
                for (cell, targets) in applied {
                    arms.cells[cell].gates.push(CellGate { gate: gates.len(), targets });
                }
                gates.push(gate);
            }
            None => arms.whole = false,
        }
        arms.whole &= reader.is_sound_since(mark);
    }
    gates
}

/// A cell that a gate applies to, and the cells that it is measured against there.
type Applied = (CellId, Vec<Option<CellId>>);

fn read_gate(
    reader: &mut Reader,
    item: &Node,
    scope: &Scope,
    arms: &mut Arms,
) -> Option<(Gate, Vec<Applied>)> {
    let mark = reader.mark();
    let fields = match item.content {
        Content::Scalar { .. } => None,
        _ => Some(reader.object(item, keys::GATE)?),
    };
    let name = fields.as_ref().and_then(|fields| reader.string(fields.get("name")?));
    let (cells, explicit) = gated_cells(reader, fields.as_ref(), scope, arms);
    let node = fields.as_ref().map_or(Some(item), |fields| reader.required(fields, "check"))?;
    let mut known = names::all(&arms.cells);
    known.extend(arms.broken.iter().map(String::as_str));
    let (check, uses) = reader.parse(node, |parser| parser.check(&known))?;
    match check.stat() {
        Some(stat) => scope.check_stat(reader, stat, &uses, &node.span)?,
        None => check_something_is_compared(reader, &node.span, scope),
    }

    let applied = match_targets(reader, &node.span, &check, &cells, explicit, &arms.cells)?;
    if applied.is_empty() && arms.whole && reader.is_sound_since(mark) {
        reader
            .error(&node.span, "this gate applies to no cell")
            .help("check its `arms`, `except` and `where`");
    }
    if let Some(stat) = check.stat() {
        let limits = check.bounds().iter().filter(|bound| bound.target.arm.is_none());
        let highest = limits.map(|bound| bound.target.shift).reduce(f64::max);
        let cells = applied.iter().map(|(cell, _)| &arms.cells[*cell]);
        check_caps(reader, &node.span, stat, highest, scope, cells);
    }
    check_mean_is_in_reach(reader, &node.span, &check, scope);
    warn_of_twins(reader, &node.span, &applied, scope, &arms.cells);
    Some((Gate { name, check }, applied))
}

fn check_something_is_compared(reader: &mut Reader, span: &Span, scope: &Scope) {
    let mut recorded = scope.metrics.iter().filter(|metric| metric.expr.is_none()).peekable();
    if !scope.open && recorded.peek().is_some() && recorded.all(|metric| metric.ignore) {
        (reader.error(span, "every metric is ignored, so any two arms would be identical"))
            .help("keep `ignore` for what differs from one play to the next, such as a clock");
    }
}

/// Catches `mean(won) < 50`, which could never fail. The parser does the same for `rate`.
fn check_mean_is_in_reach(reader: &mut Reader, span: &Span, check: &Check, scope: &Scope) {
    let Some(Stat { summary: Summary::Mean, of }) = check.stat() else { return };
    let is_beyond = |bound: &Bound| bound.target.arm.is_none() && bound.target.shift > 1.0;
    if scope.is_condition(of) && check.bounds().iter().all(is_beyond) {
        (reader.error(span, format!("`{of}` is true or false, so its mean lies from 0 to 1")))
            .help(format!("write a share with `%`, as in `rate({of}) > 50%`"));
    }
}

/// The cells that `arms`, `except` and `where` leave, and whether `arms` named them.
fn gated_cells(
    reader: &mut Reader,
    fields: Option<&Fields>,
    scope: &Scope,
    arms: &mut Arms,
) -> (Vec<CellId>, bool) {
    let get = |key| fields.and_then(|fields| fields.get(key));
    let mut cells = match get("arms") {
        Some(node) => names::read(reader, node, arms),
        // An earlier build is there to be compared with, and is gated only by name.
        None => (0..arms.cells.len()).filter(|&id| arms.cells[id].earlier.is_none()).collect(),
    };
    cells.sort_unstable();
    cells.dedup();
    let mut except = get("except").map(|node| names::read(reader, node, arms)).unwrap_or_default();
    except.sort_unstable();
    cells.retain(|cell| except.binary_search(cell).is_err());
    if let Some(filter) =
        get("where").and_then(|node| scope.without_metrics().condition(reader, node))
    {
        let (mut sound, offered) = (true, cells.clone());
        cells.retain(|&cell| {
            let holds =
                sound.then(|| filter.holds(reader, &knobs_of(scope, &arms.cells[cell]))).flatten();
            sound = holds.is_some();
            holds == Some(true)
        });
        arms.gate_filters.push((filter, offered));
    }
    (cells, get("arms").is_some())
}

fn match_targets(
    reader: &mut Reader,
    span: &Span,
    check: &Check,
    cells: &[CellId],
    explicit: bool,
    all: &[Cell],
) -> Option<Vec<Applied>> {
    let mut others = Vec::new();
    for arm in check.arms() {
        let ids = arm.map(|arm| names::cells(all, arm)).transpose().ok()?;
        others.push(arm.zip(ids.map(|ids| Counterparts::new(all, &ids))));
    }
    let mut applied = Vec::new();
    for &id in cells {
        let (cell, mut targets) = (&all[id], Vec::new());
        for other in &others {
            let target = other.as_ref().map(|(arm, counterparts)| counterparts.of(cell).ok_or(arm));
            let unmatched = |arm| {
                (reader.error(
                    span,
                    format!("arm `{arm}` has no cell at the grid point of `{}`", cell.name),
                ))
                .help("give both the same grid, or name one of its cells in backticks");
            };
            targets.push(target.transpose().map_err(unmatched).ok()?);
        }
        if !targets.contains(&Some(id)) {
            applied.push((id, targets));
        } else if explicit && cells.len() == 1 {
            reader.error(span, format!("this gate compares `{}` with itself", cell.name));
            return None;
        }
    }
    Some(applied)
}

/// Cells with equal knobs share their runs, so comparing them says nothing of the game.
fn warn_of_twins(
    reader: &mut Reader,
    span: &Span,
    applied: &[Applied],
    scope: &Scope,
    cells: &[Cell],
) {
    let pairs = applied.iter().flat_map(|(cell, targets)| {
        targets.iter().flatten().map(|target| [&cells[*cell], &cells[*target]])
    });
    let mut played =
        pairs.filter(|pair| !scope.is_data && pair.iter().all(|cell| cell.earlier.is_none()));
    if let Some([a, b]) = played.find(|[a, b]| knobs_of(scope, a) == knobs_of(scope, b)) {
        let message =
            format!("`{}` and `{}` have the same knobs, so they share their runs", a.name, b.name);
        reader.warning(span, message).help("this gate compares those runs with themselves");
    }
}

/// No run can show that a capped metric reaches a threshold above its cap.
fn check_caps<'c>(
    reader: &mut Reader,
    span: &Span,
    stat: &Stat,
    limit: Option<f64>,
    scope: &Scope,
    cells: impl Iterator<Item = &'c Cell>,
) {
    let mut thresholds = Vec::new();
    if let (Expr::Name(name), Some(limit), false) =
        (&stat.of, limit, matches!(stat.summary, Summary::Ratio(_)))
    {
        thresholds.push((name, limit));
    }
    let derived = stat.of.names().into_iter().filter_map(|name| scope.metric(name)?.expr.as_ref());
    for expr in stat.arguments().chain(derived) {
        expr.walk(&mut |expr| {
            if let Expr::Compare(_, a, b) = expr
                && let (Expr::Name(name), Expr::Constant(Value::Number(limit)))
                | (Expr::Constant(Value::Number(limit)), Expr::Name(name)) = (&**a, &**b)
            {
                thresholds.push((name, *limit));
            }
        });
    }
    let capped: Vec<_> = (thresholds.into_iter())
        .filter_map(|(name, limit)| Some((scope.metric(name).filter(|m| m.cap.is_some())?, limit)))
        .collect();
    for cell in cells.take_while(|_| !capped.is_empty()) {
        let knobs = knobs_of(scope, cell);
        for (metric, limit) in &capped {
            if let Some(cap) = metric.cap_given(&knobs).filter(|cap| limit > cap) {
                let message =
                    format!("{limit} is above the cap of `{}`, which is {cap}", metric.name);
                reader.error(span, message).help(
                    "runs stop at the cap, so they cannot tell; \
                    raise the cap or lower the threshold",
                );
                return;
            }
        }
    }
}

fn knobs_of(scope: &Scope, cell: &Cell) -> KnobValues {
    scope.knobs.resolve(&cell.set).unwrap_or_else(|_| cell.set.clone())
}

/// `show`, or else the gates' stats, or else each number's median and each boolean's rate.
pub(super) fn read_show(
    reader: &mut Reader,
    node: Option<&Node>,
    scope: &Scope,
    gates: &[Gate],
    cells: &[Cell],
) -> Vec<Stat> {
    let items = node.map(|node| reader.items(node)).unwrap_or_default();
    let read = |item: &Node| {
        let (stat, uses) = reader.parse(item, Parser::stat)?;
        scope.check_stat(reader, &stat, &uses, &item.span)?;
        Some(stat)
    };
    let mut stats: Vec<Stat> = items.iter().filter_map(read).collect();
    if stats.is_empty() {
        stats.extend(gates.iter().filter_map(|gate| gate.check.stat().cloned()));
    }
    if stats.is_empty() {
        let is_axis =
            |name: &str| scope.is_data && cells.iter().any(|cell| cell.set.contains_key(name));
        let metrics =
            scope.metrics.iter().filter(|metric| !metric.ignore && !is_axis(&metric.name));
        stats.extend(metrics.filter_map(|metric| match metric.kind? {
            MetricKind::Number => Some(Stat::of_metric(Summary::Median, &metric.name)),
            MetricKind::Bool => Some(Stat::of_metric(Summary::Rate, &metric.name)),
            MetricKind::Label | MetricKind::List => None,
        }));
    }
    let mut seen = std::collections::HashSet::new();
    stats.retain(|stat| seen.insert(stat.to_string()));
    stats
}
