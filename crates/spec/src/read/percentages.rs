//! Bare numbers beside a metric whose name says that it holds percentages.
//!
//! 45 under `Accuracy (%)` is read as 0.45, so `mean(accuracy) < 80` would hold whatever the runs.

use super::reader::{Fields, SpecReader};
use crate::expr::{Token, tokens};
use crate::scalar::read_number;
use crate::yaml::{Content, Node};

pub(super) fn check(reader: &mut SpecReader, top: &Fields, is_percent: &dyn Fn(&str) -> bool) {
    let mut refuse = |node: &Node, name: &str, help: String| {
        let message = format!("`{name}` holds percentages, and is read as a share: 45 is 0.45");
        reader.error(&node.span, message).help(help);
    };
    for section in ["metrics", "show", "gates"].into_iter().filter_map(|key| top.get(key)) {
        each_scalar(section, &mut |node, text| {
            if let Some((name, number)) = bare_operand(&tokens(text), is_percent) {
                let help =
                    format!("write `{number}%` in place of `{number}`, and do not divide by 100");
                refuse(node, name, help);
            }
        });
    }
    let Some(Content::Map(metrics)) = top.get("metrics").map(|node| &node.content) else { return };
    for metric in metrics.iter().filter(|metric| is_percent(&metric.key)) {
        let Content::Map(entries) = &metric.value.content else { continue };
        for entry in entries.iter() {
            each_scalar(&entry.value, &mut |node, text| {
                let Some(number) = read_number(text).filter(|n| n.is_finite()) else { return };
                let is_unscaled = match &*entry.key {
                    "cap" | "range" => number.abs() >= 10.0,
                    "missing" => number.fract() == 0.0 && number != 0.0 && number != 1.0,
                    _ => false,
                };
                if is_unscaled {
                    refuse(node, &metric.key, format!("write `{}` here", number / 100.0));
                }
            });
        }
    }
}

fn each_scalar(node: &Node, take: &mut dyn FnMut(&Node, &str)) {
    match &node.content {
        Content::Null => {}
        Content::Scalar { text, .. } => take(node, text),
        Content::List(items) => items.iter().for_each(|item| each_scalar(item, take)),
        Content::Map(entries) => entries.iter().for_each(|entry| each_scalar(&entry.value, take)),
    }
}

/// Such a metric and a number over 1 that it, or a stat of it, is compared with or divided by.
fn bare_operand<'a>(
    tokens: &[Token<'a>],
    is_percent: &dyn Fn(&str) -> bool,
) -> Option<(&'a str, f64)> {
    use Token::{Name, Number, Percent, Symbol, Word};
    let is_comparison = |symbol: &str| symbol.contains(['<', '>', '=']);
    let bare = |rest: &[Token]| match rest {
        [Symbol("/"), Number(100.0), ..] => Some(100.0),
        [Symbol(symbol), Number(number), ..] if is_comparison(symbol) => Some(*number),
        [Word("between"), Number(low), _, Number(high), ..] => Some(low.max(*high)),
        [Word("within"), Number(_) | Percent(_), _, Number(number), ..]
        | [Word("between" | "within"), Number(number), ..] => Some(*number),
        _ => None,
    };
    tokens.iter().enumerate().find_map(|(at, token)| {
        let (Word(name) | Name(name)) = token else { return None };
        let rest = &tokens[at + 1..];
        is_percent(name).then_some(())?;
        let number = match (&tokens[..at], rest) {
            ([.., Number(number), Symbol(symbol)], _) if is_comparison(symbol) => Some(*number),
            ([.., Symbol("(")], [Symbol(")" | ",") | Word("where"), ..]) => bare(after_call(rest)),
            _ => bare(rest),
        };
        Some((*name, number.filter(|&number| number > 1.0)?))
    })
}

/// What follows the bracket that closes the one which is open.
fn after_call<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let mut depth = 1;
    let close = tokens.iter().position(|token| {
        depth += i32::from(*token == Token::Symbol("(")) - i32::from(*token == Token::Symbol(")"));
        depth == 0
    });
    close.map_or(&[], |at| &tokens[at + 1..])
}
