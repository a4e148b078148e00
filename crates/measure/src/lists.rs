//! Lists and their items. A list is one column, or as in a spreadsheet a column for each item.

use std::collections::BTreeSet;

use sweepgate_core::text::natural_order;
use sweepgate_core::{RunTable, Value, Values};
use sweepgate_spec::metric_name::{indices, key_in};

use crate::evaluated::Evaluated;

/// The item that a name such as `picked.0` or `offered.1.2` stands for.
pub(crate) fn item(table: &RunTable, name: &str) -> Option<Evaluated> {
    let (lists, path) =
        list_columns(table).find_map(|(list, lists)| Some((lists, indices(list, name)?)))?;
    let item = |list: &Option<Value>| {
        path.iter().try_fold(list.as_ref()?, |list, &at| list.as_list()?.get(at)).cloned()
    };
    Some(Evaluated::of_each(lists.iter().map(item)))
}

/// The columns `name.0`, `name.1` and so on as one list. So are those of an object's keys.
pub(crate) fn assembled(table: &RunTable, name: &str) -> Option<Evaluated> {
    let pattern = format!("{name}.*");
    let keyed =
        table.columns().iter().filter_map(|c| Some((key_in(&pattern, &c.name)?, &c.values)));
    let mut columns: Vec<(&str, &Values)> = keyed.collect();
    columns.sort_by(|a, b| natural_order(a.0, b.0));
    // `rounds.0.kills` and `rounds.0.gold` are one item.
    let parts: Vec<_> =
        columns.chunk_by(|a, b| a.0.split('.').next() == b.0.split('.').next()).collect();
    let list = |row: usize| {
        let item = |part: &&[(&str, &Values)]| match part {
            [(_, only)] => only.get(row),
            _ => Some(part.iter().filter_map(|(_, values)| values.get(row)).collect::<Value>())
                .filter(|fields| fields.as_list().is_some_and(|fields| !fields.is_empty())),
        };
        Some(parts.iter().filter_map(item).collect::<Value>())
    };
    (!parts.is_empty()).then(|| Evaluated::of_each((0..table.len()).map(list)))
}

/// What the `*` of `pattern` can stand for in any of `tables`, in natural order.
pub(crate) fn keys<'t>(
    pattern: &str,
    tables: impl IntoIterator<Item = &'t RunTable>,
) -> Vec<String> {
    let (mut keys, mut longest) = (BTreeSet::new(), 0);
    for table in tables {
        keys.extend(table.columns().iter().filter_map(|column| key_in(pattern, &column.name)));
        let is_its =
            |(name, _): &(&str, _)| indices(name, &pattern.replacen(".*", ".0", 1)).is_some();
        if list_columns(table).any(|column| is_its(&column)) {
            let outer = pattern.split(".*").next().unwrap_or_default();
            let lists = table.column(outer).map(Evaluated::of).or_else(|| item(table, outer));
            let length = |row| lists.as_ref()?.label(row)?.as_list().map(<[Value]>::len);
            longest = (0..table.len()).filter_map(length).fold(longest, usize::max);
        }
    }
    let mut keys: Vec<String> =
        keys.into_iter().map(str::to_owned).chain((0..longest).map(|at| at.to_string())).collect();
    keys.sort_by(|a, b| natural_order(a, b));
    keys.dedup();
    keys
}

fn list_columns(table: &RunTable) -> impl Iterator<Item = (&str, &[Option<Value>])> {
    table.columns().iter().filter_map(|column| match &column.values {
        Values::Mixed(values) => Some((column.name.as_str(), &values[..])),
        _ => None,
    })
}
