//! The text of `at`, and the names in an outline that it stands for.

use crate::outline::{MOST_DEPTH, NameRole, Outline, Parent};

#[derive(Debug)]
pub(crate) struct Address(Vec<AddressPart>);

#[derive(Debug, PartialEq)]
enum AddressPart {
    Name(String),
    /// `*`
    Any,
}

/// How well an address fits a name, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    Exact,
    WithoutScopes,
    /// By an item's `id`, or by a key that has dots in it and is not quoted.
    Loose,
}

impl Address {
    /// Reads `a.b`, `a.0`, `a[0]`, `a.*`, `a."b.c"` and `a["b.c"]`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let malformed = || {
            format!("`{text}` is not a path such as `enemies.boss.hp`, `waves.0` or `\"a.b\".hp`")
        };
        let mut parts = Vec::new();
        let mut rest = text.trim();
        loop {
            let is_bracketed = rest.starts_with('[');
            let (part, after) =
                read_part(&rest[usize::from(is_bracketed)..]).ok_or_else(malformed)?;
            parts.push(part);
            rest =
                if is_bracketed { after.strip_prefix(']').ok_or_else(malformed)? } else { after };
            match rest.chars().next() {
                None => return Ok(Self(parts)),
                Some('.') if parts.len() < 2 * MOST_DEPTH => rest = &rest[1..],
                Some('[') if parts.len() < 2 * MOST_DEPTH => {}
                Some(_) => return Err(malformed()),
            }
        }
    }

    pub fn has_wildcard(&self) -> bool {
        self.0.contains(&AddressPart::Any)
    }

    pub fn ends_with_wildcard(&self) -> bool {
        self.0.last() == Some(&AddressPart::Any)
    }

    /// The names that fit best or, with a `*`, all that fit.
    pub fn find(&self, outline: &Outline) -> Vec<usize> {
        let values = (0..outline.names.len()).filter(|&id| !outline.names[id].role.is_scope());
        let found: Vec<_> =
            values.filter_map(|id| Some((closeness(outline, Some(id), &self.0)?, id))).collect();
        let best = found.iter().map(|(closeness, _)| *closeness).min();
        let kept = found.into_iter().filter(|(own, _)| self.has_wildcard() || Some(*own) == best);
        kept.map(|(_, id)| id).collect()
    }
}

/// One name as an address must spell it.
pub(crate) fn spelt(name: &str) -> String {
    let is_plain = !name.is_empty()
        && name != "*"
        && name.trim() == name
        && !name.starts_with(['"', '\''])
        && !name.contains(['.', '[', ']']);
    match is_plain {
        true => name.to_owned(),
        false => format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"")),
    }
}

fn read_part(text: &str) -> Option<(AddressPart, &str)> {
    let Some(quote) = text.chars().next().filter(|c| matches!(c, '"' | '\'')) else {
        let (name, rest) = text.split_at(text.find(['.', '[', ']']).unwrap_or(text.len()));
        let part = if name == "*" { AddressPart::Any } else { AddressPart::Name(name.to_owned()) };
        return (!name.is_empty()).then_some((part, rest));
    };
    let (mut name, mut chars) = (String::new(), text[1..].chars());
    loop {
        match chars.next()? {
            '\\' => name.push(chars.next()?),
            c if c == quote => return Some((AddressPart::Name(name), chars.as_str())),
            c => name.push(c),
        }
    }
}

/// Compares from the last part backwards.
fn closeness(outline: &Outline, id: Parent, parts: &[AddressPart]) -> Option<Closeness> {
    let Some((last, before)) = parts.split_last() else {
        let is_all_scopes = outline.ancestry(id).all(|name| name.role.is_scope());
        let closeness = if id.is_none() { Closeness::Exact } else { Closeness::WithoutScopes };
        return is_all_scopes.then_some(closeness);
    };
    let name = &outline.names[id?];
    let above = |parts| closeness(outline, name.parent, parts);
    match last {
        AddressPart::Any if name.role == NameRole::Function => None,
        AddressPart::Any => above(before),
        AddressPart::Name(text) if *text == name.text => above(before),
        AddressPart::Name(text) if Some(text) == name.alias.as_ref() => {
            above(before).map(|_| Closeness::Loose)
        }
        AddressPart::Name(_) => {
            let start = parts.len().checked_sub(name.text.split('.').count())?;
            let mut pairs = parts[start..].iter().zip(name.text.split('.'));
            pairs
                .all(|(part, piece)| matches!(part, AddressPart::Name(text) if text == piece))
                .then(|| above(&parts[..start]).map(|_| Closeness::Loose))?
        }
    }
}
