//! `show:`, and what is shown without it.

use std::collections::{HashMap, HashSet};

use sweepgate_core::MetricKind;

use super::arms::Arms;
use super::grouping::{self, chosen_cells, grouped, is_grouped};
use super::reader::SpecReader;
use super::scope::Scope;
use crate::expr::Parser;
use crate::metric_name::is_pattern;
use crate::versus::VersusTable;
use crate::yaml::{Content, Node};
use crate::{Expr, GroupedStat, Grouping, ListFunction, Origin, Stat, Summary, keys};

/// Returns the stats that describe each cell as a whole, and adds the others to `all_grouped`, which
/// has the gates' already. `gated` are the stats of all gates.
pub(super) fn read(
    reader: &mut SpecReader,
    node: Option<&Node>,
    scope: &Scope,
    arms: &mut Arms,
    gated: Vec<Stat>,
    all_grouped: &mut Vec<GroupedStat>,
) -> Vec<Stat> {
    let items = node.map(|node| reader.items(node)).unwrap_or_default();
    let (mut stats, mut shown) = (Vec::new(), Vec::new());
    for item in items {
        read_entry(reader, item, scope, arms, &mut stats, &mut shown);
    }
    let everywhere: Vec<usize> = (0..arms.cells.len()).collect();
    let ask = |question, origin| grouped(scope, &arms.cells, &everywhere, question, origin);
    let tables = VersusTable::ALL.into_iter().filter(|_| scope.versus.is_some());
    shown.extend(tables.map(|table| ask(table.question(), Origin::Shown)));
    if items.is_empty() {
        let (of_cells, in_groups) = by_default(scope, arms, gated.is_empty());
        stats = if gated.is_empty() { of_cells } else { gated };
        shown.extend(
            in_groups.into_iter().map(|stat| ask((stat, Grouping::default()), Origin::Default)),
        );
    }
    let mut by_stat = HashMap::<String, Vec<usize>>::new();
    for (at, old) in all_grouped.iter().enumerate() {
        by_stat.entry(old.stat.to_string()).or_default().push(at);
    }
    for new in shown {
        let is_same = |old: &GroupedStat| {
            let (a, b) = (&old.grouping, &new.grouping);
            (&old.stat, &a.by, &a.along, &old.lines) == (&new.stat, &b.by, &b.along, &new.lines)
        };
        let alike = by_stat.entry(new.stat.to_string()).or_default();
        if !alike.iter().any(|&at| is_same(&all_grouped[at])) {
            alike.push(all_grouped.len());
            all_grouped.push(new);
        }
    }
    let mut seen = HashSet::new();
    stats.retain(|stat| seen.insert(stat.to_string()));
    stats
}

fn read_entry(
    reader: &mut SpecReader,
    item: &Node,
    scope: &Scope,
    arms: &mut Arms,
    stats: &mut Vec<Stat>,
    shown: &mut Vec<GroupedStat>,
) -> Option<()> {
    let mark = reader.mark();
    let fields = match item.content {
        Content::Map(_) => Some(reader.object(item, keys::SHOWN)?),
        _ => None,
    };
    let cells = chosen_cells(reader, fields.as_ref(), scope, arms, false);
    let grouping = grouping::read(reader, fields.as_ref(), scope, arms);
    let node = fields.as_ref().map_or(Some(item), |fields| reader.required(fields, "stat"))?;
    let (stat, uses) = reader.parse(node, Parser::stat)?;
    let has_item = fields.as_ref().is_some_and(|fields| fields.get("by").is_some());
    scope.check_stat(reader, &stat, &uses, &node.span, has_item)?;
    if !is_grouped(scope, &stat, &grouping) && cells.len() == arms.cells.len() {
        stats.push(stat);
    } else if arms.whole && reader.is_sound_since(mark) {
        if cells.is_empty() {
            (reader.error(&node.span, "this stat applies to no cell"))
                .help("check its `arms`, `except` and `where`");
        }
        let one =
            shown.push_mut(grouped(scope, &arms.cells, &cells, (stat, grouping), Origin::Shown));
        grouping::check_lines(reader, &node.span, one, &arms.cells);
    }
    Some(())
}

/// Each number's median, each boolean's rate and each list's size; and in groups, the shares of each
/// label and, if `with_curves`, the mean of each item of a list.
fn by_default(scope: &Scope, arms: &Arms, with_curves: bool) -> (Vec<Stat>, Vec<Stat>) {
    let set: HashSet<&String> = arms.cells.iter().flat_map(|cell| cell.set.keys()).collect();
    let is_axis = |name: &String| {
        (scope.is_data && set.contains(name))
            || scope.versus.as_ref().is_some_and(|versus| versus.sides.contains(name))
    };
    let (mut of_cells, mut in_groups) = (Vec::new(), Vec::new());
    let wanted =
        scope.metrics.iter().filter(|m| !m.ignore && !scope.metrics.rare.contains(&m.name));
    for metric in wanted.filter(|m| !is_axis(&m.name) && !is_pattern(&m.name)) {
        let of = |summary| Stat::of_metric(summary, &metric.name);
        match metric.kind {
            Some(MetricKind::Number) => of_cells.push(of(Summary::Median)),
            Some(MetricKind::Bool) => of_cells.push(of(Summary::Rate)),
            Some(MetricKind::Label) => in_groups.push(of(Summary::Share)),
            Some(MetricKind::List) => {
                let size = Expr::OfList(ListFunction::Size, Expr::Name(metric.name.clone()).into());
                of_cells.push(Stat { of: size, ..of(Summary::Median) });
                let curve = Stat::of_metric(Summary::Mean, &format!("{}.*", metric.name));
                in_groups.extend(with_curves.then_some(curve));
            }
            None => {}
        }
    }
    (of_cells, in_groups)
}
