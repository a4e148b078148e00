//! YAML, and Unity's assets, which are nearly that.

use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use crate::label::Quoting;
use crate::outline::{Literal, MOST_DEPTH, NameRole, Outline, Parent, SyntaxError};

pub(super) fn read(text: &str) -> Result<Outline, SyntaxError> {
    read_documents(text, &[])
}

/// Unity's headers, such as `--- !u!114 &11400000 stripped`, are not valid YAML, and are blanked.
/// An object's number and its class are scopes.
pub(super) fn read_unity(text: &str) -> Result<Outline, SyntaxError> {
    let mut numbers = Vec::new();
    let mut plain = String::new();
    for line in text.split_inclusive('\n') {
        if line.starts_with("--- !u!") {
            let header = line.trim_end();
            numbers.push(header.split(' ').find_map(|word| word.strip_prefix('&')).unwrap_or(""));
            plain += &format!("---{}{}", " ".repeat(header.len() - 3), &line[header.len()..]);
        } else {
            plain += line;
        }
    }
    read_documents(&plain, &numbers)
}

/// A list or a mapping whose end has not come yet.
struct OpenGroup {
    id: Parent,
    is_mapping: bool,
    /// Keys and values so far.
    length: usize,
    key: String,
}

fn read_documents(text: &str, unity_numbers: &[&str]) -> Result<Outline, SyntaxError> {
    let mut outline = Outline::default();
    let mut open: Vec<OpenGroup> = Vec::new();
    let (mut documents, mut done) = (0, 0);
    let has_several = text.lines().filter(|line| line.starts_with("---")).count() > 1;
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            let at = error.marker().byte_offset().unwrap_or(done);
            (at, format!("it is not YAML: {}", error.info()))
        })?;
        let span = span.byte_range().unwrap_or(done..done);
        done = span.end;
        let (literal, key) = match &event {
            Event::Scalar { value, style, tag, .. } => {
                let is_tagged = tag.is_some();
                let literal = (!is_tagged).then(|| scalar(text, &span, value, style)).flatten();
                (literal.unwrap_or(Literal::Expression), value.as_ref())
            }
            Event::Alias { .. } => (Literal::Expression, ""),
            Event::MappingStart { .. } | Event::SequenceStart { .. } => (Literal::Group, ""),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                open.pop();
                continue;
            }
            _ => continue,
        };
        let is_group = literal == Literal::Group;
        let is_class = open.len() == 1 && !unity_numbers.is_empty();
        let id = match open.last_mut() {
            None => {
                let number = unity_numbers.get(documents).map(|number| (*number).to_owned());
                let name = number.unwrap_or(documents.to_string());
                documents += 1;
                has_several.then(|| outline.add(None, name, NameRole::Scope, span.start))
            }
            Some(group) => {
                group.length += 1;
                let (name, role) = match group.is_mapping {
                    true if group.length % 2 == 1 => {
                        group.key = key.to_owned();
                        if !is_group {
                            continue;
                        }
                        ("?".to_owned(), NameRole::Key)
                    }
                    true if is_class => (group.key.clone(), NameRole::Scope),
                    true => (group.key.clone(), NameRole::Key),
                    false => ((group.length - 1).to_string(), NameRole::Index),
                };
                let id = outline.add(group.id, name, role, span.start);
                outline.set(id, span.clone(), literal);
                Some(id)
            }
        };
        if is_group && open.len() == MOST_DEPTH {
            return Err((span.start, format!("it is nested more than {MOST_DEPTH} deep")));
        }
        let is_mapping = matches!(event, Event::MappingStart { .. });
        open.extend(is_group.then(|| OpenGroup { id, is_mapping, length: 0, key: String::new() }));
    }
    Ok(outline)
}

/// `None` for a block of lines, whose bytes are not simply its value.
fn scalar(text: &str, span: &Range<usize>, value: &str, style: &ScalarStyle) -> Option<Literal> {
    let written = text.get(span.clone())?;
    let quoted = |quote: char, quoting| {
        let is_whole = written.starts_with(quote) && written.ends_with(quote);
        is_whole.then(|| Literal::Label(value.to_owned(), quoting))
    };
    match style {
        ScalarStyle::Plain { .. } if matches!(value, "" | "~" | "null" | "Null" | "NULL") => {
            Some(Literal::Empty)
        }
        ScalarStyle::Plain { .. } => {
            (written == value).then(|| Literal::unquoted(value, Quoting::YamlPlain))
        }
        ScalarStyle::SingleQuoted { .. } => quoted('\'', Quoting::YamlSingle),
        ScalarStyle::DoubleQuoted { .. } => quoted('"', Quoting::Backslash('"')),
        _ => None,
    }
}
