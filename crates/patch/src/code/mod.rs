//! Literals in source code.
//!
//! Only assignments and the literals in them matter, so one tolerant reader serves every language:
//! `lexer` sets comments and strings aside and pairs brackets, `statements` finds the assignments
//! and their scopes, and `values` reads what is assigned. What it does not understand is an
//! expression, and is never patched.

mod lexer;
mod statements;
mod strings;
mod values;

use std::ops::Range;

use crate::number::DeclaredType;
use crate::outline::{Literal, Outline, SyntaxError};
use lexer::{CodeToken, CodeTokenKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    GdScript,
    /// The values in `.tres`, `.tscn` and `.cfg` files.
    GodotResource,
    CSharp,
    Python,
    /// And TypeScript.
    JavaScript,
    Lua,
}

/// Positions among the tokens.
type Tokens = Range<usize>;

struct CodeReader<'a> {
    text: &'a str,
    language: Language,
    tokens: Vec<CodeToken>,
    outline: &'a mut Outline,
    depth: usize,
}

pub(crate) fn read(text: &str, language: Language) -> Outline {
    let mut outline = Outline::default();
    let tokens = lexer::tokens(text, 0, language);
    let all = 0..tokens.len();
    CodeReader { text, language, tokens, outline: &mut outline, depth: 0 }
        .statements(all, None, false);
    outline
}

/// Reads the value at byte `start` into the name `id`, and returns where it ends.
pub(crate) fn read_godot_value(
    text: &str,
    start: usize,
    outline: &mut Outline,
    id: usize,
) -> Result<usize, SyntaxError> {
    let language = Language::GodotResource;
    let tokens = lexer::tokens(text, start, language);
    let is_unclosed = |token: &&CodeToken| {
        token.closer.is_none() && matches!(&text[token.span.clone()], "(" | "[" | "{" | "\"")
    };
    if let Some(token) = tokens.iter().find(is_unclosed) {
        return Err((
            token.span.start,
            format!("this `{}` is never closed", &text[token.span.clone()]),
        ));
    }
    let (all, end) = (0..tokens.len(), tokens.last().map_or(start, |token| token.span.end));
    CodeReader { text, language, tokens, outline, depth: 0 }.value(all, id);
    // Godot writes a whole float as `10.0`, and would truncate a fraction for an `int` property.
    if let Literal::Number(_, style) = &mut outline.names[id].content {
        style.declared = DeclaredType::Integer;
    }
    Ok(end)
}

impl<'a> CodeReader<'a> {
    /// The token's text, or nothing past either end.
    fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| &self.text[token.span.clone()])
    }

    fn word_before(&self, at: usize) -> &'a str {
        self.word(at.wrapping_sub(1))
    }

    fn is(&self, at: usize, kind: CodeTokenKind) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == kind)
    }

    fn offset(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(self.text.len(), |token| token.span.start)
    }

    /// What lies between the bracket at `at` and the one that closes it.
    fn inside(&self, at: usize) -> Option<Tokens> {
        Some(at + 1..self.tokens.get(at)?.closer?)
    }

    /// The next token that is not inside this one's brackets or type arguments.
    fn step(&self, at: usize) -> usize {
        let closer = self.inside(at).map(|inside| inside.end).or_else(|| self.generics_end(at));
        closer.unwrap_or(at) + 1
    }

    /// The tokens of `range` that lie in none of its brackets.
    fn outermost(&self, range: Tokens) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&at| Some(self.step(at)))
            .take_while(move |&at| at < range.end)
    }

    /// The `>` that ends `<string, int>`, where `at` starts it and is no comparison.
    fn generics_end(&self, at: usize) -> Option<usize> {
        const LONGEST: usize = 40;
        let has_generics = matches!(self.language, Language::CSharp | Language::JavaScript);
        if !has_generics
            || self.word(at) != "<"
            || !self.is(at.wrapping_sub(1), CodeTokenKind::Name)
        {
            return None;
        }
        let (mut open, mut next) = (0, at);
        for _ in 0..LONGEST {
            match self.word(next) {
                "<" => open += 1,
                ">" if open == 1 => return Some(next),
                ">" => open -= 1,
                "," | "." | "|" | "?" => {}
                _ if self.inside(next).is_some() || self.is(next, CodeTokenKind::Name) => {}
                _ if self.is(next, CodeTokenKind::Text) => {}
                _ => return None,
            }
            next = self.inside(next).map_or(next, |inside| inside.end) + 1;
        }
        None
    }

    /// Splits `range` at its outermost commas. A trailing comma adds no item.
    fn items(&self, range: Tokens) -> Vec<Tokens> {
        let commas = self.outermost(range.clone()).filter(|&at| matches!(self.word(at), "," | ";"));
        let mut start = range.start;
        let mut items: Vec<_> =
            commas.map(|at| std::mem::replace(&mut start, at + 1)..at).collect();
        items.extend((start < range.end).then_some(start..range.end));
        items
    }
}
