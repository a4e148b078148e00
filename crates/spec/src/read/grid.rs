//! `grid:`: lists and ranges of knob values, and their product.

use std::collections::HashSet;

use sweepgate_core::{KnobInfo, KnobKind, Value};

use super::reader::{Fields, SpecReader};
use super::settings;
use crate::scalar::round_to_digits;
use crate::yaml::{Content, Node};
use crate::{KnobSpace, keys, limits};

#[derive(Default)]
pub(super) struct Grid {
    axes: Vec<(String, Vec<Value>)>,
}

impl Grid {
    /// Reads every axis, and returns the grid if all of them are sound.
    pub fn read(reader: &mut SpecReader, node: &Node, knobs: &KnobSpace) -> Option<Self> {
        let axes: Vec<_> = (reader.entries(node)?.iter())
            .map(|entry| {
                let knob = settings::knob(reader, entry, knobs)?;
                let values = axis(reader, &entry.value, &knob)?;
                Some((knob.name, values))
            })
            .collect();
        Some(Self { axes: axes.into_iter().collect::<Option<_>>()? })
    }

    pub fn size(&self) -> usize {
        self.axes.iter().fold(1, |size, (_, values)| size.saturating_mul(values.len()))
    }

    /// Every point, with the last knob changing fastest. An empty grid has one empty point.
    pub fn points(&self) -> impl Iterator<Item = Vec<(String, Value)>> {
        (0..self.size()).map(|mut index| {
            let mut point = Vec::with_capacity(self.axes.len());
            for (name, values) in self.axes.iter().rev() {
                point.push((name.clone(), values[index % values.len()].clone()));
                index /= values.len();
            }
            point.reverse();
            point
        })
    }
}

fn axis(reader: &mut SpecReader, node: &Node, knob: &KnobInfo) -> Option<Vec<Value>> {
    if let Content::Map(_) = node.content {
        let fields = reader.object(node, keys::RANGE)?;
        let values: Vec<Value> =
            range(reader, &fields, knob)?.into_iter().map(Value::Number).collect();
        let fits = values.iter().try_for_each(|value| knob.check(value));
        return fits.map(|()| values).map_err(|why| reader.error(&node.span, why)).ok();
    }
    let items = reader.items(node);
    if items.is_empty() {
        return reader.mismatch(node, "at least one value");
    }
    let mut seen = HashSet::new();
    let read = |item: &Node| {
        let value = settings::value(reader, item, knob)?;
        if !seen.insert(value.to_string()) {
            reader.error(&item.span, format!("`{value}` is in this list twice"));
            return None;
        }
        Some(value)
    };
    items.iter().map(read).collect::<Vec<_>>().into_iter().collect()
}

fn range(reader: &mut SpecReader, fields: &Fields, knob: &KnobInfo) -> Option<Vec<f64>> {
    let [from, to] =
        ["from", "to"].map(|key| reader.required(fields, key).and_then(|n| reader.number(n)));
    let scale =
        fields.get("scale").filter(|node| reader.choice(node, &["linear", "log"]) == Some(1));
    match (fields.get("step"), fields.get("count")) {
        (Some(step), None) if scale.is_none() => stepped(reader, step, from?, to?),
        (Some(_), None) => {
            reader.error(&scale?.span, "a log scale takes `count`, not `step`");
            None
        }
        (None, Some(node)) => {
            let (count, from, to) = (reader.whole(node, 2)?, from?, to?);
            let fault = match () {
                () if count > limits::CELLS as u64 => TOO_MANY,
                () if from == to => "`from` and `to` are equal",
                () if scale.is_some() && (from <= 0.0 || to <= 0.0) => {
                    "a log scale needs ends above 0"
                }
                () => return Some(counted(from, to, count as usize, scale.is_some(), knob)),
            };
            reader.error(&fields.span, fault);
            None
        }
        (None, None) if fields.is_misspelt("step") || fields.is_misspelt("count") => None,
        _ => {
            reader.error(&fields.span, "a range takes either `step` or `count`");
            None
        }
    }
}

const TOO_MANY: &str = "this range has more values than the limit of 100,000 cells";

/// Steps in whole units of the last decimal place, so that 0.1 + 0.2 is 0.3.
fn stepped(reader: &mut SpecReader, node: &Node, from: f64, to: f64) -> Option<Vec<f64>> {
    let step = reader.number(node)?;
    if step == 0.0 {
        reader.error(&node.span, "the step cannot be 0").help("for one value, use `set`");
        return None;
    }
    if (to - from) * step.signum() < 0.0 {
        (reader.error(&node.span, format!("a step of {step} never gets from {from} to {to}")))
            .help(format!("write `step: {}`", -step));
        return None;
    }
    let decimals = |number: f64| number.to_string().split_once('.').map_or(0, |(_, d)| d.len());
    let places = decimals(from).max(decimals(to)).max(decimals(step));
    let units = |number: f64| {
        let digits: i128 = number.to_string().replace('.', "").parse().ok()?;
        let scale = 10_i128.checked_pow((places - decimals(number)) as u32)?;
        digits.checked_mul(scale).filter(|units| units.unsigned_abs() < 1 << 120)
    };
    let (Some(first), Some(last), Some(stride)) = (units(from), units(to), units(step)) else {
        reader.error(&node.span, "this range needs too many digits").help("list its values");
        return None;
    };
    let steps = (last - first) / stride;
    if steps >= limits::CELLS as i128 {
        reader.error(&node.span, TOO_MANY);
        return None;
    }
    let value = |index| format!("{}e-{places}", first + index * stride).parse().ok();
    let values: Vec<f64> = (0..=steps).map(value).collect::<Option<_>>()?;
    if (last - first) % stride != 0 {
        let message = format!("steps of {step} stop at {}, short of {to}", values.last()?);
        reader.warning(&node.span, message).help("use `count` to land on both ends");
    }
    Some(values)
}

/// Inner values are rounded as far as their spacing allows, since they name cells.
fn counted(from: f64, to: f64, count: usize, log: bool, knob: &KnobInfo) -> Vec<f64> {
    let at = |index: usize| {
        let share = index as f64 / (count - 1) as f64;
        match log {
            true => libm::exp(libm::log(from) * (1.0 - share) + libm::log(to) * share),
            false => from * (1.0 - share) + to * share,
        }
    };
    let inner = |index: usize| {
        let (exact, gap) = (at(index), (at(index) - at(index - 1)).abs());
        let close = |rounded: &f64| (rounded - exact).abs() <= gap * 1e-4;
        let rounded = (6..=15).map(|digits| round_to_digits(exact, digits));
        let tidy = [0.0].into_iter().chain(rounded).find(close).unwrap_or(exact);
        if knob.kind == KnobKind::Integer { tidy.round() + 0.0 } else { tidy }
    };
    let mut values: Vec<f64> =
        [from].into_iter().chain((1..count - 1).map(inner)).chain([to]).collect();
    values.dedup();
    values
}
