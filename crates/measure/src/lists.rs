//! Lists and their items. A list is one column, or as in a spreadsheet a column for each item.

use std::collections::BTreeSet;

use sweepgate_core::text::natural_order;
use sweepgate_core::{MetricKind, RunTable, Value, Values};
use sweepgate_spec::metric_name::{indices, key_in, with_key};

use crate::evaluated::Evaluated;

/// The item that a name such as `picked.0` or `offered.1.2` stands for.
pub(crate) fn item(table: &RunTable, name: &str) -> Option<Evaluated> {
    let (lists, path) = holder(table, name)?;
    let item = |row: usize| {
        path.iter().try_fold(&lists.get(row)?, |list, &at| list.as_list()?.get(at)).cloned()
    };
    Some(Evaluated::of_each((0..table.len()).map(item)))
}

/// The column whose lists `name` may be an item of, and the positions by which it goes into them.
pub(crate) fn holder<'t>(table: &'t RunTable, name: &str) -> Option<(&'t Values, Vec<usize>)> {
    name.match_indices('.').find_map(|(dot, _)| {
        let path = indices(&name[..dot], name)?;
        let lists = table.column(&name[..dot])?;
        (lists.storage() == MetricKind::Label).then_some((lists, path))
    })
}

/// The columns `name.0`, `name.1` and so on as one list. So are those of an object's keys.
pub(crate) fn assembled(table: &RunTable, name: &str) -> Option<Evaluated> {
    let pattern = format!("{name}.*");
    let keyed = table.columns_under(name).filter_map(|c| Some((key_in(&pattern, &c.name)?, c)));
    let mut columns: Vec<_> = keyed.map(|(key, column)| (key, &column.values)).collect();
    if columns.is_empty() {
        return None;
    }
    columns.sort_by(|a, b| natural_order(a.0, b.0));
    let mut lists = vec![Vec::new(); table.len()];
    // `rounds.0.kills` and `rounds.0.gold` are one item.
    for part in columns.chunk_by(|a, b| a.0.split('.').next() == b.0.split('.').next()) {
        if let [(_, only)] = part {
            only.present().for_each(|(row, value)| lists[row].push(value));
            continue;
        }
        let mut fields: Vec<_> = part.iter().flat_map(|(_, values)| values.present()).collect();
        fields.sort_by_key(|(row, _)| *row);
        for fields in fields.chunk_by(|a, b| a.0 == b.0) {
            lists[fields[0].0].push(fields.iter().map(|(_, value)| value.clone()).collect());
        }
    }
    Some(Evaluated::of_each(lists.into_iter().map(|items| Some(items.into_iter().collect()))))
}

/// What the `*` of `pattern` can stand for in any of `tables`, in natural order.
pub(crate) fn keys<'t>(
    pattern: &str,
    tables: impl IntoIterator<Item = &'t RunTable>,
) -> Vec<String> {
    let (mut keys, mut longest) = (BTreeSet::new(), 0);
    let (outer, first) = (pattern.split(".*").next().unwrap_or_default(), with_key(pattern, "0"));
    for table in tables {
        keys.extend(table.columns_under(outer).filter_map(|column| key_in(pattern, &column.name)));
        if holder(table, &first).is_some() {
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
