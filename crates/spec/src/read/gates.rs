//! `gates:`.

use sweepgate_core::Value;

use super::arms::Arms;
use super::grouping::{self, chosen_cells, knobs_of};
use super::names::{self, Counterparts};
use super::reader::SpecReader;
use super::scope::Scope;
use crate::check::TargetNames;
use crate::diagnostic::Span;
use crate::yaml::{Content, Node};
use crate::{
    Bound, Cell, CellGate, CellId, Check, Expr, Gate, GroupedStat, Grouping, NamedTarget, Origin,
    Stat, Summary, keys,
};

/// Reads the gates, and lists on each cell those that apply to it.
pub(super) fn read(
    reader: &mut SpecReader,
    node: Option<&Node>,
    scope: &Scope,
    arms: &mut Arms,
    named: &[NamedTarget],
) -> (Vec<Gate>, Vec<GroupedStat>) {
    let (mut gates, mut all_grouped) = (Vec::new(), Vec::new());
    for item in node.map(|node| reader.items(node)).unwrap_or_default() {
        let mark = reader.mark();
        let Some((mut gate, grouping, applied)) = read_gate(reader, item, scope, arms, named)
        else {
            arms.whole = false;
            continue;
        };
        let ids: Vec<CellId> = applied.iter().map(|(cell, _)| *cell).collect();
        for (cell, targets) in applied {
            arms.cells[cell].gates.push(CellGate { gate: gates.len(), targets, line: 0 });
        }
        if let Some(stat) = gate.check.stat().filter(|s| grouping::is_grouped(scope, s, &grouping))
        {
            let (question, origin) = ((stat.clone(), grouping), Origin::Gate(gates.len()));
            let grouped = grouping::grouped(scope, &arms.cells, &ids, question, origin);
            if arms.whole && reader.is_sound_since(mark) {
                grouping::check_lines(reader, &item.span, &grouped, &arms.cells);
            }
            for (line, pools) in grouped.lines.iter().enumerate() {
                for &id in pools.iter().flatten() {
                    arms.cells[id].gates.last_mut().into_iter().for_each(|gate| gate.line = line);
                }
            }
            gate.grouped = Some(all_grouped.len());
            all_grouped.push(grouped);
        }
        gates.push(gate);
        arms.whole &= reader.is_sound_since(mark);
    }
    (gates, all_grouped)
}

/// A cell that a gate applies to, and the cells that it is measured against there.
type GatedCell = (CellId, Vec<Option<CellId>>);

fn read_gate(
    reader: &mut SpecReader,
    item: &Node,
    scope: &Scope,
    arms: &mut Arms,
    named: &[NamedTarget],
) -> Option<(Gate, Grouping, Vec<GatedCell>)> {
    let mark = reader.mark();
    let fields = match item.content {
        Content::Scalar { .. } => None,
        _ => Some(reader.object(item, keys::GATE)?),
    };
    let has = |key| fields.as_ref().is_some_and(|fields| fields.get(key).is_some());
    let name = fields.as_ref().and_then(|fields| reader.string(fields.get("name")?));
    let cells = chosen_cells(reader, fields.as_ref(), scope, arms, true);
    let grouping = grouping::read(reader, fields.as_ref(), scope, arms);
    let node = fields.as_ref().map_or(Some(item), |fields| reader.required(fields, "check"))?;
    let mut known = TargetNames {
        arms: names::all(&arms.cells),
        targets: named.iter().map(|target| target.name.as_str()).collect(),
        has_versus: scope.versus.is_some(),
    };
    known.arms.extend(arms.broken.iter().map(String::as_str));
    let (check, uses) = reader.parse(node, |parser| parser.check(&known))?;
    match check.stat() {
        Some(stat) => scope.check_stat(reader, stat, &uses, &node.span, has("by"))?,
        None if grouping == Grouping::default() => {
            check_something_is_compared(reader, &node.span, scope)
        }
        None => {
            _ = reader.error(&node.span, "`identical to` compares whole runs, so it has no groups")
        }
    }
    match (check.is_trend(), has("along")) {
        (true, false) => {
            _ = (reader.error(&node.span, "this check compares neighbours, but has no `along`"))
                .help(format!("name the knob, as in `{{check: {check}, along: level}}`"))
        }
        (false, true) => {
            _ = (reader.error(&node.span, "`along` compares neighbours, but this check does not"))
                .help("write `rises`, `falls`, `never rises by X` or `never falls by X`")
        }
        _ => {}
    }

    let applied = match_targets(reader, &node.span, &check, &cells, has("arms"), &arms.cells)?;
    let is_sound = arms.whole && reader.is_sound_since(mark);
    if applied.is_empty() && is_sound {
        reader
            .error(&node.span, "this gate applies to no cell")
            .help("check its `arms`, `except` and `where`");
    }
    if let Some(stat) = check.stat() {
        let limits = check.bounds().iter().filter(|bound| bound.target.is_number());
        let highest = limits.map(|bound| bound.target.shift).reduce(f64::max);
        let cells = applied.iter().map(|(cell, _)| &arms.cells[*cell]);
        check_caps(reader, &node.span, stat, highest, scope, cells.clone());
        let is_share = stat.is_rate() || (known.has_versus && crate::versus::is_mean_score(stat));
        let mut used = check.named_targets().map(|target| &named[target]).filter(|_| is_sound);
        let keys = grouping.keys(stat);
        if let Err(why) =
            used.try_for_each(|t| check_target(t, &keys, is_share, scope, cells.clone()))
        {
            reader.error(&node.span, why);
        }
    }
    check_mean_is_in_reach(reader, &node.span, &check, scope);
    warn_of_twins(reader, &node.span, &applied, scope, &arms.cells);
    Some((Gate { name, check, grouped: None }, grouping, applied))
}

/// A target that depends on one of the groups' `keys` can be checked only once there are runs.
fn check_target<'c>(
    target: &NamedTarget,
    keys: &[String],
    is_share: bool,
    scope: &Scope,
    cells: impl Iterator<Item = &'c Cell>,
) -> Result<(), String> {
    let names = target.names();
    let is_key = |name: &str| keys.iter().any(|key| key == name);
    if let Some(name) = names.iter().find(|name| !is_key(name) && !scope.is_knob(name)) {
        let help = scope.advice(name, true);
        return Err(format!(
            "the target `{}` depends on an unknown knob `{name}`; {help}",
            target.name
        ));
    }
    for cell in cells.filter(|_| !names.iter().any(|name| is_key(name))) {
        let value = target
            .value(&knobs_of(scope, cell))
            .map_err(|why| format!("in `{}`, {why}", cell.name))?;
        if is_share && !(0.0..=1.0).contains(&value) {
            return Err(format!(
                "a rate lies from 0 to 1, but `{}` is {value} in `{}`; did you mean `{value}%`?",
                target.name, cell.name
            ));
        }
    }
    Ok(())
}

fn check_something_is_compared(reader: &mut SpecReader, span: &Span, scope: &Scope) {
    let mut recorded = scope.metrics.iter().filter(|metric| metric.expr.is_none()).peekable();
    if !scope.open && recorded.peek().is_some() && recorded.all(|metric| metric.ignore) {
        (reader.error(span, "every metric is ignored, so any two arms would be identical"))
            .help("keep `ignore` for what differs from one play to the next, such as a clock");
    }
}

/// Catches `mean(won) < 50`, which could never fail. The parser does the same for `rate`.
fn check_mean_is_in_reach(reader: &mut SpecReader, span: &Span, check: &Check, scope: &Scope) {
    let Some(Stat { summary: Summary::Mean, of, .. }) = check.stat() else { return };
    let is_beyond = |bound: &Bound| bound.target.is_number() && bound.target.shift > 1.0;
    if scope.is_condition(of) && check.bounds().iter().all(is_beyond) {
        (reader.error(span, format!("`{of}` is true or false, so its mean lies from 0 to 1")))
            .help(format!("write a share with `%`, as in `rate({of}) > 50%`"));
    }
}

fn match_targets(
    reader: &mut SpecReader,
    span: &Span,
    check: &Check,
    cells: &[CellId],
    explicit: bool,
    all: &[Cell],
) -> Option<Vec<GatedCell>> {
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
    reader: &mut SpecReader,
    span: &Span,
    applied: &[GatedCell],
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
    reader: &mut SpecReader,
    span: &Span,
    stat: &Stat,
    limit: Option<f64>,
    scope: &Scope,
    cells: impl Iterator<Item = &'c Cell>,
) {
    let mut thresholds = Vec::new();
    if let (Expr::Name(name), Some(limit), false) = (
        &stat.of,
        limit,
        matches!(stat.summary, Summary::Ratio(_) | Summary::Share | Summary::Dropoff(_)),
    ) {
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
