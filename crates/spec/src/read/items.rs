//! `items:`.

use sweepgate_core::KnobKind;

use super::reader::SpecReader;
use super::scope::Scope;
use crate::yaml::{Entry, Node};
use crate::{Expr, ItemList, keys};

pub(super) fn read(reader: &mut SpecReader, node: Option<&Node>, scope: &Scope) -> Vec<ItemList> {
    let entries = node.and_then(|node| reader.entries(node)).unwrap_or_default();
    entries.iter().filter_map(|entry| read_list(reader, entry, scope)).collect()
}

fn read_list(reader: &mut SpecReader, entry: &Entry, scope: &Scope) -> Option<ItemList> {
    let fields = reader.object(&entry.value, keys::ITEMS)?;
    let taken = reader.required(&fields, "taken");
    let [taken, offered] =
        [taken, fields.get("offered")].map(|node| scope.read_name(reader, node?).map(Expr::Name));
    let outcome =
        reader.required(&fields, "outcome").and_then(|node| scope.read_number(reader, node));
    let ban = fields.get("ban").and_then(|node| read_ban(reader, node, scope));
    Some(ItemList { name: entry.key.to_string(), taken: taken?, offered, outcome: outcome?, ban })
}

fn read_ban(reader: &mut SpecReader, node: &Node, scope: &Scope) -> Option<String> {
    let name = reader.string(node)?;
    match scope.knobs.find(&name) {
        _ if scope.is_data => {
            (reader.error(&node.span, "`ban` plays new runs, so it cannot stand beside `data`"))
                .help("remove it; the lifts are still reported");
        }
        Err(help) => _ = reader.error(&node.span, format!("unknown knob `{name}`")).help(help),
        Ok(knob) if knob.kind == KnobKind::Bool => {
            reader
                .error(&node.span, format!("`{name}` is true or false, so it cannot name an item"));
        }
        Ok(_) => {}
    }
    Some(name)
}
