//! JSON, with comments and trailing commas.

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use crate::label::Quoting;
use crate::outline::{Literal, MOST_DEPTH, NameRole, Outline, Parent, SyntaxError};

pub(super) fn read(text: &str) -> Result<Outline, SyntaxError> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default())
        .map_err(|error| (error.range().start, format!("it is not JSON: {}", error.kind())))?;
    let mut outline = Outline::default();
    parsed.value.iter().for_each(|root| add_members(&mut outline, None, root, 0));
    Ok(outline)
}

fn add_members(outline: &mut Outline, parent: Parent, value: &Value, depth: usize) {
    let mut add = |name: &str, role, member: &Value| {
        let id = outline.add(parent, name, role, member.start());
        outline.set(id, member.start()..member.end(), literal(member));
        add_members(outline, Some(id), member, depth + 1);
    };
    match value {
        _ if depth == MOST_DEPTH => {}
        Value::Object(object) => {
            for member in &object.properties {
                add(member.name.as_str(), NameRole::Key, &member.value);
            }
        }
        Value::Array(array) => {
            for (index, item) in array.elements.iter().enumerate() {
                add(&index.to_string(), NameRole::Index, item);
            }
        }
        _ => {}
    }
}

fn literal(value: &Value) -> Literal {
    match value {
        Value::NumberLit(number) => Literal::number(number.value).unwrap_or(Literal::Expression),
        Value::StringLit(text) => Literal::Label(text.value.to_string(), Quoting::Backslash('"')),
        Value::BooleanLit(flag) => Literal::Bool(flag.value, ["false", "true"]),
        Value::NullKeyword(_) => Literal::Empty,
        Value::Object(_) | Value::Array(_) => Literal::Group,
    }
}
