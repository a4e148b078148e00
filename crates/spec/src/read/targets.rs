//! `targets:`.

use std::path::Path;

use indexmap::IndexMap;
use sweepgate_core::text::list;
use sweepgate_core::{Column, Value};

use super::Environment;
use super::arms::Arms;
use super::names;
use super::reader::SpecReader;
use super::scope::Scope;
use crate::expr::Parser;
use crate::knobs::infer_value;
use crate::yaml::{Content, Entry, Node};
use crate::{Expr, NamedTarget, TargetRule};

/// A target with a mistake keeps its name, so that the gates which use it are not blamed too.
pub(super) fn read(
    reader: &mut SpecReader,
    node: Option<&Node>,
    scope: &Scope,
    arms: &mut Arms,
    (dir, environment): (&Path, &mut dyn Environment),
) -> Vec<NamedTarget> {
    let mark = reader.mark();
    let mut targets = Vec::new();
    for Entry { key, key_span, value } in node.and_then(|n| reader.entries(n)).unwrap_or_default() {
        if names::cells(&arms.cells, key).is_ok() {
            reader
                .error(key_span, format!("an arm is called `{key}` too"))
                .help("rename one of them");
        }
        let rule = match file_of(value) {
            Some(file) => reader.text(file).and_then(|path| {
                let rule = environment.table(&dir.join(path)).and_then(|t| of_table(key, t, scope));
                rule.map_err(|why| reader.error(&file.span, format!("{path}: {why}"))).ok()
            }),
            None => read_rule(reader, value),
        };
        let rule = rule.unwrap_or(TargetRule::Expr(Expr::Constant(0.0.into())));
        targets.push(NamedTarget { name: key.to_string(), rule });
    }
    arms.whole &= reader.is_sound_since(mark);
    targets
}

fn file_of(node: &Node) -> Option<&Node> {
    let Content::Map(entries) = &node.content else { return None };
    let [Entry { key, value, .. }] = &entries[..] else { return None };
    (key.eq_ignore_ascii_case("file") && matches!(value.content, Content::Scalar { .. }))
        .then_some(value)
}

fn read_rule(reader: &mut SpecReader, node: &Node) -> Option<TargetRule> {
    let Content::Map(knobs) = &node.content else {
        return Some(TargetRule::Expr(reader.parse(node, Parser::expression)?.0));
    };
    let example = "one knob and its values, such as `{level: {1: 90%, 30: 40%}}`";
    let [knob] = &knobs[..] else { return reader.mismatch(node, example) };
    let entries = match &knob.value.content {
        Content::Map(entries) if !entries.is_empty() => entries,
        _ => {
            return reader
                .mismatch(&knob.value, "a target for some values, such as `{1: 90%, 30: 40%}`");
        }
    };
    let read = |entry: &Entry| {
        let value = infer_value(&entry.key).unwrap_or((*entry.key).into());
        Some((value, read_rule(reader, &entry.value)?))
    };
    let entries: Vec<_> = entries.iter().map(read).collect();
    Some(TargetRule::ByKnob(knob.key.to_string(), entries.into_iter().collect::<Option<_>>()?))
}

/// A table has a column for each knob, and one for the value.
fn of_table(name: &str, mut columns: Vec<Column>, scope: &Scope) -> Result<TargetRule, String> {
    let declared = scope.knobs.declared.iter().map(|knob| &knob.name);
    let spellings: Vec<&String> = declared.chain(&scope.undeclared).collect();
    for column in &mut columns {
        let spelling = spellings.iter().find(|knob| knob.eq_ignore_ascii_case(&column.name));
        if let Some(&knob) = spelling.filter(|_| !scope.is_knob(&column.name)) {
            column.name.clone_from(knob);
        }
    }
    let (mut keys, mut others): (Vec<_>, Vec<_>) =
        columns.iter().partition(|c| scope.is_knob(&c.name));
    if others.len() > 1 {
        let is_named =
            |c: &Column| [name, "value", "target"].iter().any(|n| n.eq_ignore_ascii_case(&c.name));
        others.sort_by_key(|column| !is_named(column));
        if !is_named(others[0]) {
            let others = list(others.iter().map(|column| &column.name));
            return Err(format!(
                "{others} are not knobs, so any could hold the target; call its column `{name}`"
            ));
        }
        keys.extend(others.iter().skip(1).filter(|column| scope.is_metric(&column.name)));
    }
    let (Some(values), false) = (others.first(), keys.is_empty()) else {
        let found = list(columns.iter().map(|column| &column.name));
        return Err(format!(
            "it needs a column for each knob and one for the target, but has {found}"
        ));
    };
    // Labels are looked up first, so that each of them can list other numbers.
    keys.sort_by_key(|column| column.values.numbers().iter().any(|number| !number.is_nan()));
    of_rows(&keys, values, &(0..values.values.len()).collect::<Vec<_>>())
}

fn of_rows(keys: &[&Column], values: &Column, rows: &[usize]) -> Result<TargetRule, String> {
    let get = |column: &Column, row: usize| {
        column.values.get(row).ok_or_else(|| format!("row {} has no `{}`", row + 1, column.name))
    };
    let Some((key, rest)) = keys.split_first() else {
        return match (rows, get(values, rows[0])?) {
            ([first, second, ..], _) => {
                Err(format!("rows {} and {} have the same knobs", first + 1, second + 1))
            }
            (_, value @ Value::Number(_)) => Ok(TargetRule::Expr(Expr::Constant(value))),
            (_, value) => Err(format!(
                "row {} has `{value}` for `{}`, not a number",
                rows[0] + 1,
                values.name
            )),
        };
    };
    let mut by_value: IndexMap<String, (Value, Vec<usize>)> = IndexMap::new();
    for &row in rows {
        let value = get(key, row)?;
        by_value.entry(value.to_string()).or_insert((value, Vec::new())).1.push(row);
    }
    let rule = |(value, rows): (Value, Vec<usize>)| Ok((value, of_rows(rest, values, &rows)?));
    Ok(TargetRule::ByKnob(
        key.name.clone(),
        by_value.into_values().map(rule).collect::<Result<_, String>>()?,
    ))
}
