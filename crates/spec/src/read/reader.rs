//! Typed access to the YAML tree. A getter that fails notes why and returns `None`, so that
//! reading goes on and every mistake is reported at once.

use sweepgate_core::text::{closest, did_you_mean, list};
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::{Diagnostic, Span};
use crate::expr::{NameUse, ParseError, Parser};
use crate::keys::Key;
use crate::scalar::{read_number, read_switch};
use crate::yaml::{Content, Entry, Node, quoted};

pub(crate) struct SpecReader<'a> {
    /// The spec's text.
    pub source: &'a str,
    pub problems: Vec<Diagnostic>,
}

/// A mapping whose keys have been checked.
pub(crate) struct Fields<'n> {
    entries: &'n [Entry],
    pub span: Span,
    /// Known keys that an unknown one was a slip for. They are not also reported as missing.
    misspelt: Vec<&'static str>,
}

impl<'n> Fields<'n> {
    pub fn get(&self, name: &str) -> Option<&'n Node> {
        self.entry(name).map(|entry| &entry.value)
    }

    pub fn entry(&self, name: &str) -> Option<&'n Entry> {
        self.entries.iter().find(|entry| entry.key.eq_ignore_ascii_case(name))
    }

    pub fn is_misspelt(&self, name: &str) -> bool {
        self.misspelt.contains(&name)
    }
}

impl SpecReader<'_> {
    pub fn error(&mut self, span: &Span, message: impl Into<String>) -> &mut Diagnostic {
        self.report(Diagnostic::at(span.clone(), message))
    }

    pub fn warning(&mut self, span: &Span, message: impl Into<String>) -> &mut Diagnostic {
        self.report(Diagnostic { is_error: false, ..Diagnostic::at(span.clone(), message) })
    }

    pub fn report(&mut self, problem: Diagnostic) -> &mut Diagnostic {
        self.problems.push_mut(problem)
    }

    /// The present point, for [`is_sound_since`](Self::is_sound_since).
    pub fn mark(&self) -> usize {
        self.problems.len()
    }

    /// Whether nothing worse than a warning was found after `mark`.
    pub fn is_sound_since(&self, mark: usize) -> bool {
        !self.problems[mark..].iter().any(|problem| problem.is_error)
    }

    /// A mapping with known keys, in any letter case. Nothing at all counts as an empty one.
    pub fn object<'n>(&mut self, node: &'n Node, keys: &[Key]) -> Option<Fields<'n>> {
        let entries = self.entries(node)?;
        let names = keys.iter().map(|key| key.name);
        let mut misspelt = Vec::new();
        let mut seen = Vec::new();
        for entry in entries {
            if let Some(name) = names.clone().find(|name| name.eq_ignore_ascii_case(&entry.key)) {
                if seen.contains(&name) {
                    self.error(&entry.key_span, format!("`{name}` is written twice"));
                }
                seen.push(name);
                continue;
            }
            let meant = closest(&entry.key, names.clone());
            misspelt.extend(meant);
            let help = match meant {
                _ if entry.value.is_null() && entry.key.contains(':') => {
                    "YAML needs a space after the colon".to_owned()
                }
                Some(name) => format!("did you mean `{name}`?"),
                None => format!("the keys here are {}", list(names.clone())),
            };
            self.error(&entry.key_span, format!("unknown key `{}`", entry.key)).help(help);
        }
        Some(Fields { entries, span: node.span.clone(), misspelt })
    }

    pub fn required<'n>(&mut self, fields: &Fields<'n>, name: &str) -> Option<&'n Node> {
        let node = fields.get(name);
        if node.is_none() && !fields.is_misspelt(name) {
            self.error(&fields.span, format!("`{name}` is missing here"));
        }
        node
    }

    /// A mapping from names of the user's choosing.
    pub fn entries<'n>(&mut self, node: &'n Node) -> Option<&'n [Entry]> {
        match &node.content {
            Content::Map(entries) => Some(entries),
            Content::Null => Some(&[]),
            _ => self.mismatch(node, "a mapping, such as `{key: value}`"),
        }
    }

    /// A list's items. Any other value counts as a list of one.
    pub fn items<'n>(&mut self, node: &'n Node) -> &'n [Node] {
        match &node.content {
            Content::List(items) => items,
            Content::Null => &[],
            _ => std::slice::from_ref(node),
        }
    }

    /// Any scalar, as it was written.
    pub fn text<'n>(&mut self, node: &'n Node) -> Option<&'n str> {
        match &node.content {
            Content::Scalar { text, .. } => Some(text),
            Content::Map(entries)
                if node.flow && entries.len() == 1 && entries[0].value.is_null() =>
            {
                let written = format!("{{{}}}", entries[0].key);
                self.error(&node.span, format!("YAML reads `{written}` as a mapping"))
                    .help(format!("quote it: {}", quoted(&written)));
                None
            }
            _ => self.mismatch(node, "a single value"),
        }
    }

    pub fn string(&mut self, node: &Node) -> Option<String> {
        self.text(node).map(str::to_owned)
    }

    pub fn number(&mut self, node: &Node) -> Option<f64> {
        let number = read_number(self.text(node)?).filter(|number| number.is_finite());
        number.or_else(|| self.mismatch(node, "a finite number"))
    }

    /// A whole number of at least `least`.
    pub fn whole(&mut self, node: &Node, least: u64) -> Option<u64> {
        let text = self.text(node)?;
        let exact =
            |n: &f64| n.fract() == 0.0 && (0.0..sweepgate_core::MAX_EXACT_INTEGER).contains(n);
        let number = read_number(text);
        let whole = number.and(text.parse().ok()).or(number.filter(exact).map(|n| n as u64));
        (whole.filter(|&whole| whole >= least))
            .or_else(|| self.mismatch(node, &format!("a whole number of at least {least}")))
    }

    pub fn boolean(&mut self, node: &Node) -> Option<bool> {
        read_switch(self.text(node)?).or_else(|| self.mismatch(node, "`true` or `false`"))
    }

    /// The position of the value among `choices`.
    pub fn choice(&mut self, node: &Node, choices: &[&str]) -> Option<usize> {
        let text = self.text(node)?;
        let position = choices.iter().position(|choice| is_keyword(text, choice));
        if position.is_none() {
            let message = format!("expected one of {}, found `{text}`", list(choices));
            self.error(&node.span, message).help = did_you_mean(text, choices);
        }
        position
    }

    /// Parses a scalar with a rule of the expression grammar. Spans come back as places in the spec.
    pub fn parse<'n, T>(
        &mut self,
        node: &'n Node,
        rule: impl FnOnce(&mut Parser<'n>) -> Result<T, ParseError>,
    ) -> Option<(T, Vec<NameUse>)> {
        let text = self.text(node)?;
        match Parser::whole(text, rule) {
            Ok((parsed, mut uses)) => {
                uses.iter_mut().for_each(|used| used.span = self.place(node, text, &used.span));
                Some((parsed, uses))
            }
            Err(error) => {
                self.error(&self.place(node, text, &error.span), error.message).help = error.help;
                None
            }
        }
    }

    /// Where `span` of a scalar's `text` stands in the spec. If escapes or folded lines make the
    /// text differ from the source, that is all of the scalar.
    pub fn place(&self, node: &Node, text: &str, span: &Span) -> Span {
        let offset = self.source.get(node.span.clone()).and_then(|written| written.find(text));
        match offset.map(|offset| node.span.start + offset) {
            Some(start) => start + span.start..start + span.end,
            None => node.span.clone(),
        }
    }

    pub fn mismatch<T>(&mut self, node: &Node, expected: &str) -> Option<T> {
        let found = match &node.content {
            Content::Null => "nothing".to_owned(),
            Content::Scalar { text, .. } => format!("`{text}`"),
            Content::List(_) => "a list".to_owned(),
            Content::Map(_) => "a mapping".to_owned(),
        };
        self.error(&node.span, format!("expected {expected}, found {found}"));
        None
    }
}

/// Whether `text` is `keyword`, in any letter case or width, and with or without a full stop.
pub(super) fn is_keyword(text: &str, keyword: &str) -> bool {
    text.nfkc().collect::<String>().trim_end_matches('.').eq_ignore_ascii_case(keyword)
}
