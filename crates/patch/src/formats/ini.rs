//! INI files, and Godot's resources, scenes and settings, which have Godot's literals as values.

use std::sync::LazyLock;

use regex::Regex;

use crate::code;
use crate::label::Quoting;
use crate::outline::{Literal, MOST_DEPTH, NameRole, Outline, Parent, SyntaxError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IniDialect {
    Plain,
    Godot,
    /// A `.cfg` file: a value is Godot's if it starts like a string, a list or a constructor.
    Either,
}

pub(super) fn read(text: &str, dialect: IniDialect) -> Result<Outline, SyntaxError> {
    static GODOT_VALUE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^([&^]?"|[\[{]|[A-Z]\w*[(\[])"#).expect("a valid pattern"));
    let mut outline = Outline::default();
    let (mut section, mut next) = (None, 0);
    while next < text.len() {
        let start = text.len() - text[next..].trim_start().len();
        next = text[start..].find(['\n', '\r']).map_or(text.len(), |length| start + length);
        let line = &text[start..next];
        if line.starts_with([';', '#']) || line.starts_with("//") {
            continue;
        }
        if let Some((header, _)) = line.strip_prefix('[').and_then(|rest| rest.rsplit_once(']')) {
            section = match dialect {
                IniDialect::Godot => godot_section(&mut outline, header, start),
                _ => Some(outline.add(None, header.trim(), NameRole::Scope, start)),
            };
            continue;
        }
        let separators: &[char] = if dialect == IniDialect::Godot { &['='] } else { &['=', ':'] };
        let Some((key, value)) = line.split_once(separators) else { continue };
        let id = outline.add(section, key.trim().trim_matches('"'), NameRole::Key, start);
        let value = value.trim_start();
        let start = next - value.len();
        if dialect == IniDialect::Godot
            || (dialect == IniDialect::Either && GODOT_VALUE.is_match(value))
        {
            next = code::read_godot_value(text, start, &mut outline, id)?.max(next);
        } else {
            let (length, literal) = plain_value(value);
            outline.set(id, start..start + length, literal);
        }
    }
    Ok(outline)
}

/// The value that `rest` of a line starts with, and its length.
fn plain_value(rest: &str) -> (usize, Literal) {
    if let Some((label, _)) = rest.strip_prefix('"').and_then(|rest| rest.split_once('"')) {
        return (
            label.len() + 2,
            Literal::Label(label.to_owned(), Quoting::Ini { is_quoted: true }),
        );
    }
    let starts_comment = |&(at, _): &(usize, &str)| {
        rest[..at].ends_with(char::is_whitespace) || Literal::number(&rest[..at]).is_some()
    };
    let comment = rest.match_indices([';', '#']).take(8).find(starts_comment);
    let value = rest[..comment.map_or(rest.len(), |(at, _)| at)].trim_end();
    (value.len(), Literal::unquoted(value, Quoting::Ini { is_quoted: false }))
}

/// A node is named by its path in the scene, and a sub-resource by its id.
fn godot_section(outline: &mut Outline, header: &str, at: usize) -> Parent {
    let attribute = |name: &str| {
        let (_, rest) = header.split_once(&format!(" {name}="))?;
        match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => rest.split(' ').next(),
        }
    };
    let own = attribute("name").or(attribute("id")).unwrap_or(header.trim());
    let parents = attribute("parent").filter(|path| *path != ".").into_iter();
    let path = parents.flat_map(|path| path.split('/')).take(MOST_DEPTH).chain([own]);
    path.fold(None, |parent, name| Some(outline.add(parent, name, NameRole::Scope, at)))
}
