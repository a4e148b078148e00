//! What every format is read into: a tree of names, with the place of each value in the text.

use std::ops::Range;

use sweepgate_core::Value;

use crate::label::Quoting;
use crate::number::NumberStyle;

/// Values that lie deeper than this are not read.
pub(crate) const MOST_DEPTH: usize = 100;

/// A position in [`Outline::names`], or `None` for the top of the file.
pub(crate) type Parent = Option<usize>;

#[derive(Debug, Default)]
pub(crate) struct Outline {
    /// A parent comes before its children.
    pub names: Vec<OutlineName>,
}

#[derive(Debug)]
pub(crate) struct OutlineName {
    pub parent: Parent,
    pub text: String,
    /// Another name for an item of a list, such as its `id`.
    pub alias: Option<String>,
    pub role: NameRole,
    pub span: Range<usize>,
    pub content: Literal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NameRole {
    Key,
    /// A position in a list.
    Index,
    /// A class or a section, which an address may leave out.
    Scope,
    /// A scope that `*` does not stand for.
    Function,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Literal {
    Number(f64, NumberStyle),
    /// With the words for false and true.
    Bool(bool, [&'static str; 2]),
    Label(String, Quoting),
    /// `null`, or nothing at all.
    Empty,
    /// A list or a table.
    Group,
    Expression,
}

/// A syntax error and its byte offset.
pub(crate) type SyntaxError = (usize, String);

impl NameRole {
    pub fn is_scope(self) -> bool {
        matches!(self, Self::Scope | Self::Function)
    }
}

impl Literal {
    pub fn boolean(text: &str) -> Option<Self> {
        let spellings = [["false", "true"], ["False", "True"], ["FALSE", "TRUE"]];
        let words = spellings.into_iter().find(|words| words.contains(&text))?;
        Some(Self::Bool(text == words[1], words))
    }

    pub fn number(text: &str) -> Option<Self> {
        NumberStyle::read(text).map(|(value, style)| Self::Number(value, style))
    }

    /// Text without quotes, in a format where whatever is no number or boolean is a label.
    pub fn unquoted(text: &str, quoting: Quoting) -> Self {
        let number = NumberStyle::read(text).filter(|(_, style)| !style.has_type_suffix());
        (number.map(|(value, style)| Self::Number(value, style)))
            .or_else(|| Self::boolean(text))
            .unwrap_or_else(|| match text {
                "" => Self::Empty,
                _ => Self::Label(text.to_owned(), quoting),
            })
    }

    pub fn value(&self) -> Option<Value> {
        match self {
            Self::Number(number, _) => Some((*number).into()),
            Self::Bool(flag, _) => Some((*flag).into()),
            Self::Label(text, _) => Some(text.as_str().into()),
            Self::Empty | Self::Group | Self::Expression => None,
        }
    }
}

impl Outline {
    /// Adds a name that holds others, until [`set`](Self::set) gives it a value.
    pub fn add(&mut self, parent: Parent, text: impl ToString, role: NameRole, at: usize) -> usize {
        let (text, content) = (text.to_string(), Literal::Group);
        self.names.push(OutlineName { parent, text, alias: None, role, span: at..at, content });
        self.names.len() - 1
    }

    pub fn set(&mut self, id: usize, span: Range<usize>, content: Literal) {
        let OutlineName { parent, text, .. } = &self.names[id];
        let item = parent.filter(|&parent| self.names[parent].role == NameRole::Index);
        if let (Some(item), Literal::Label(label, _)) = (item, &content) {
            let is_id = text.eq_ignore_ascii_case("id");
            let is_name = text.eq_ignore_ascii_case("name") && self.names[item].alias.is_none();
            if is_id || is_name {
                self.names[item].alias = Some(label.clone());
            }
        }
        (self.names[id].span, self.names[id].content) = (span, content);
    }

    /// The name `id`, its parent and so on.
    pub fn ancestry(&self, id: Parent) -> impl Iterator<Item = &OutlineName> {
        std::iter::successors(id, |&id| self.names[id].parent).map(|id| &self.names[id])
    }
}
