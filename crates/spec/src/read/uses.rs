//! The names that a spec uses, which the reader of a data file needs before they can be checked.

use std::collections::{BTreeMap, BTreeSet};

use super::reader::Fields;
use crate::expr::{Token, tokens};
use crate::yaml::{Content, Node};

type Uses = BTreeMap<String, BTreeSet<String>>;

/// The keys whose values may name a metric.
const EXPRESSIONS: &str =
    "check expr censored_when driven_by stat by sides score taken offered outcome";

/// See [`DataSpec::uses`](crate::DataSpec::uses). Mistakes are left to each section's own reader.
pub(super) fn read(top: &Fields) -> Uses {
    let mut uses = Uses::new();
    if let Some(Content::Map(metrics)) = top.get("metrics").map(|node| &node.content) {
        for metric in metrics.iter() {
            uses.entry(metric.key.to_string()).or_default();
            add(&mut uses, &metric.value);
        }
    }
    if let Some(Content::Map(lists)) = top.get("items").map(|node| &node.content) {
        lists.iter().for_each(|list| add(&mut uses, &list.value));
    }
    ["show", "gates", "versus"]
        .into_iter()
        .filter_map(|key| top.get(key))
        .for_each(|n| add(&mut uses, n));
    uses
}

fn add(uses: &mut Uses, node: &Node) {
    match &node.content {
        Content::Null => {}
        Content::Scalar { text, .. } => add_expression(uses, &tokens(text)),
        Content::List(items) => items.iter().for_each(|item| add(uses, item)),
        Content::Map(entries) => (entries.iter())
            .filter(|entry| EXPRESSIONS.split(' ').any(|key| key.eq_ignore_ascii_case(&entry.key)))
            .for_each(|entry| add(uses, &entry.value)),
    }
}

fn add_expression(uses: &mut Uses, tokens: &[Token]) {
    for (at, token) in tokens.iter().enumerate() {
        let (Token::Word(name) | Token::Name(name)) = token else { continue };
        let label = match (&tokens[..at], &tokens[at + 1..]) {
            (_, [Token::Symbol("("), ..]) => continue,
            ([_, ..], [_, ..]) if ["where", "in"].contains(name) => continue,
            (_, [Token::Symbol("==" | "!="), Token::Label(label), ..])
            | ([.., Token::Label(label), Token::Symbol("==" | "!=")], _) => Some(*label),
            _ => None,
        };
        uses.entry((*name).to_owned()).or_default().extend(label.map(str::to_owned));
    }
}
