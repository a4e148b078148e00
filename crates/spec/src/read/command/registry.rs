//! `command.knobs`: what a program's knobs are called, and which values they take.

use std::collections::BTreeMap;

use sweepgate_core::{KnobInfo, KnobKind, Value};

use super::files::PatchReader;
use super::keys::KNOB;
use crate::KnobSpace;
use crate::command::CommandKnob;
use crate::read::reader::{Fields, SpecReader};
use crate::read::settings;
use crate::yaml::{Content, Entry, Node};

pub(super) fn read(
    reader: &mut SpecReader,
    node: Option<&Node>,
    files: &mut PatchReader,
) -> (BTreeMap<String, CommandKnob>, KnobSpace) {
    let mut space = KnobSpace { open: node.is_none(), ..KnobSpace::default() };
    let mut knobs = BTreeMap::new();
    let mut taken = BTreeMap::new();
    for entry in node.and_then(|node| reader.entries(node)).unwrap_or_default() {
        let (info, knob) = read_knob(reader, entry, files);
        let name = knob.name.clone().unwrap_or_else(|| info.name.clone());
        if let Some(other) = taken.insert(name.clone(), &entry.key) {
            let message =
                format!("`{other}` and `{}` both reach the program as `{name}`", entry.key);
            reader.error(&entry.key_span, message);
        }
        knobs.insert(info.name.clone(), knob);
        space.declared.push(info);
    }
    (knobs, space)
}

/// A knob is a mapping, or only its default.
fn read_knob(
    reader: &mut SpecReader,
    entry: &Entry,
    files: &mut PatchReader,
) -> (KnobInfo, CommandKnob) {
    let mut info = KnobInfo::new(&entry.key, KnobKind::Any);
    let mut knob = CommandKnob::default();
    let mut default = Some(&entry.value);
    if !matches!(entry.value.content, Content::Scalar { .. }) {
        let Some(fields) = reader.object(&entry.value, KNOB) else { return (info, knob) };
        let mut text = |key| fields.get(key).and_then(|node| reader.string(node));
        (knob.name, knob.flag) = (text("name"), text("flag"));
        (info.unit, info.help) =
            (text("unit").unwrap_or_default(), text("help").unwrap_or_default());
        read_type(reader, &fields, &mut info);
        files.knob(reader, &fields, &mut info);
        knob.allows_fractions = fields.get("integer").is_some() && info.kind != KnobKind::Integer;
        default = fields.get("default");
    }
    if let Some(node) = default {
        info.default = settings::value(reader, node, &info);
    }
    if knob.flag.is_some() {
        info.default.get_or_insert(false.into());
    }
    match (&info.kind, &info.default) {
        (KnobKind::Any, Some(Value::Number(_))) => info.kind = KnobKind::Number,
        (KnobKind::Any, Some(Value::Bool(_))) => info.kind = KnobKind::Bool,
        _ => {}
    }
    knob.default = info.default.clone();
    (info, knob)
}

fn read_type(reader: &mut SpecReader, fields: &Fields, info: &mut KnobInfo) {
    info.min = fields.get("min").and_then(|node| reader.number(node));
    info.max = fields.get("max").and_then(|node| reader.number(node));
    if let (Some(min), Some(max)) = (info.min, info.max)
        && min > max
    {
        reader.error(&fields.span, format!("`min` is {min}, above `max` of {max}"));
    }
    let is_integer = fields.get("integer").and_then(|node| reader.boolean(node)) == Some(true);
    let is_number = is_integer || info.min.is_some() || info.max.is_some();
    info.kind = match (fields.get("flag"), fields.get("choices"), is_number) {
        (None, None, false) => KnobKind::Any,
        (None, None, true) if is_integer => KnobKind::Integer,
        (None, None, true) => KnobKind::Number,
        (Some(_), None, false) => KnobKind::Bool,
        (None, Some(choices), false) => {
            let items = reader.items(choices);
            KnobKind::Choice(items.iter().filter_map(|item| reader.string(item)).collect())
        }
        _ => {
            (reader.error(&fields.span, format!("`{}` is given two types", info.name)))
                .help("a knob has a `flag`, or `choices`, or bounds");
            KnobKind::Any
        }
    };
}
