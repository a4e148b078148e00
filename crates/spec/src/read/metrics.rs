//! `metrics:`: derived metrics, and notes on the game's own.

use std::collections::{BTreeSet, HashSet};

use sweepgate_core::Cap;
use sweepgate_core::text::list;

use super::reader::{Fields, SpecReader};
use super::scope::Scope;
use crate::expr::{NameUse, Parser};
use crate::knobs::infer_value;
use crate::metric_name::{is_pattern, key_in};
use crate::scalar::read_number;
use crate::yaml::{Entry, Node};
use crate::{Expr, MetricSpec, keys};

/// Ordering derived metrics takes time that grows with the square of their number.
const MOST_METRICS: usize = 1_000;

struct Derived<'n> {
    name: &'n str,
    node: &'n Node,
    expr: Expr,
    uses: Vec<NameUse>,
}

pub(super) fn read(reader: &mut SpecReader, node: Option<&Node>, scope: &mut Scope) {
    let entries = node.and_then(|node| reader.entries(node)).unwrap_or_default();
    if let Some(extra) = entries.get(MOST_METRICS) {
        reader.error(&extra.key_span, "a spec may list 1,000 metrics");
        return;
    }
    let sections: Vec<(&Entry, Fields)> =
        entries.iter().filter_map(|e| Some((e, reader.object(&e.value, keys::METRIC)?))).collect();
    if scope.is_data {
        // An exported table holds the derived metrics of the spec that made it.
        let anew = sections.iter().filter(|(_, fields)| fields.get("expr").is_some());
        let anew: HashSet<&str> = anew.map(|(entry, _)| &*entry.key).collect();
        scope.metrics.retain(|metric| !anew.contains(&*metric.name));
    }
    let mut derived = Vec::new();
    for (entry, fields) in &sections {
        let name = &*entry.key;
        let exists = scope.metric(name).is_some();
        match fields.get("expr") {
            Some(_) if exists => {
                (reader.error(&entry.key_span, format!("the game has a metric `{name}` already")))
                    .help("give the derived metric a new name");
            }
            Some(node) => match reader.parse(node, Parser::expression) {
                Some((expr, uses)) => derived.push(Derived { name, node, expr, uses }),
                None => scope.metrics.push(named(name)),
            },
            None if exists => {}
            None if scope.is_metric(name) => scope.metrics.push(named(name)),
            None if scope.open || fields.is_misspelt("expr") => scope.metrics.push(named(name)),
            None if scope.is_command => {
                let message = format!("no run has a metric `{name}`");
                reader.warning(&entry.key_span, message).help(scope.advice(name, false));
                scope.metrics.push(named(name));
            }
            None => {
                let help = format!("{}; to derive it, add `expr`", scope.advice(name, false));
                reader
                    .error(&entry.key_span, format!("unknown metric `{name}`"))
                    .help(help.replace("?;", "? Or,"));
            }
        }
    }
    derive(reader, derived, scope);
    // A key's own entry comes after that of its `.*`, and so overrides it.
    for (entry, fields) in sections.iter().filter(|(entry, _)| is_pattern(&entry.key)) {
        // Its mistakes are reported once, below.
        let mut quiet = SpecReader { source: reader.source, problems: Vec::new() };
        let keys = scope.metrics.related_to(&entry.key);
        let keys = keys.filter(|metric| key_in(&entry.key, &metric.name).is_some());
        let keys: BTreeSet<usize> = keys.filter_map(|m| scope.metrics.position(&m.name)).collect();
        for index in keys {
            let metric = annotate(&mut quiet, fields, scope.metrics[index].clone(), scope);
            scope.metrics.replace(index, metric);
        }
    }
    for (entry, fields) in &sections {
        if let Some(index) = scope.metrics.position(&entry.key) {
            let metric = annotate(reader, fields, scope.metrics[index].clone(), scope);
            scope.metrics.rare.remove(&metric.name);
            scope.metrics.replace(index, metric);
        }
    }
}

fn named(name: &str) -> MetricSpec {
    MetricSpec { name: name.to_owned(), ..MetricSpec::default() }
}

/// Adds each derived metric after those that it uses.
fn derive(reader: &mut SpecReader, mut waiting: Vec<Derived>, scope: &mut Scope) {
    while !waiting.is_empty() {
        let names: HashSet<&str> = waiting.iter().map(|derived| derived.name).collect();
        let is_ready =
            |derived: &Derived| !derived.expr.names().iter().any(|used| names.contains(used));
        let (ready, rest): (Vec<_>, Vec<_>) = waiting.into_iter().partition(is_ready);
        if ready.is_empty() {
            let cycle = list(rest.iter().map(|derived| derived.name));
            reader.error(
                &rest[0].node.span,
                format!("derived metrics are defined in a cycle: {cycle}"),
            );
            rest.iter().for_each(|derived| scope.metrics.push(named(derived.name)));
            return;
        }
        for Derived { name, node, expr, uses } in ready {
            let kind = scope.check_expr(reader, &expr, &uses, &node.span).flatten();
            scope.metrics.push(MetricSpec { kind, expr: Some(expr), ..named(name) });
        }
        waiting = rest;
    }
}

fn annotate(
    reader: &mut SpecReader,
    fields: &Fields,
    mut metric: MetricSpec,
    scope: &Scope,
) -> MetricSpec {
    for (key, text) in [("unit", &mut metric.unit), ("help", &mut metric.help)] {
        if let Some(given) = fields.get(key).and_then(|node| reader.string(node)) {
            *text = given;
        }
    }
    if let Some(node) = fields.get("cap") {
        metric.cap = reader.text(node).and_then(|text| match read_number(text) {
            Some(cap) if cap.is_finite() => Some(Cap::Fixed(cap)),
            _ if scope.is_knob(text) => Some(Cap::Knob(text.to_owned())),
            _ => reader.mismatch(node, "a number or a knob"),
        });
    }
    if let Some(node) = fields.get("censored_when") {
        metric.censored_when = scope.read_condition(reader, node);
    }
    if let Some(node) = fields.get("range") {
        metric.range = read_range(reader, node);
    }
    for item in fields.get("labels").map(|node| reader.items(node)).unwrap_or_default() {
        metric.labels.extend(reader.string(item));
    }
    if let Some(node) = fields.get("driven_by") {
        metric.driven_by = reader.string(node);
        if let Some(name) =
            metric.driven_by.as_ref().filter(|n| !scope.open && scope.metric(n).is_none())
        {
            reader
                .error(&node.span, format!("unknown metric `{name}`"))
                .help(scope.advice(name, false));
        }
    }
    for item in fields.get("missing").map(|node| reader.items(node)).unwrap_or_default() {
        let value = reader.text(item).map(|text| infer_value(text).unwrap_or(text.into()));
        metric.missing.extend(value);
    }
    if let Some(text) = fields.get("absent").and_then(|node| reader.text(node)) {
        metric.absent = Some(infer_value(text).unwrap_or(text.into()));
    }
    let ignore = fields.get("ignore").and_then(|node| reader.boolean(node));
    metric.ignore = ignore.unwrap_or(metric.ignore);
    metric
}

fn read_range(reader: &mut SpecReader, node: &Node) -> Option<[f64; 2]> {
    let [low, high] = reader.items(node) else {
        return reader.mismatch(node, "a lowest and a highest value, such as `[0, 500]`");
    };
    let mut end = |node: &Node| {
        // YAML spells infinity `.inf`.
        let text = reader.text(node)?.to_lowercase().replace(".inf", "inf");
        let number = read_number(&text).or(text.parse().ok()).filter(|number| !number.is_nan());
        number.or_else(|| reader.mismatch(node, "a number or `inf`"))
    };
    let (low, high) = (end(low), end(high));
    let range = [low?, high?];
    if range[0] >= range[1] {
        reader.error(&node.span, "this range is empty").help("put the lowest value first");
    }
    Some(range)
}
