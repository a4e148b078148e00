//! Source code to tokens, without comments and with brackets paired.

use std::ops::Range;

use super::Language::{self, CSharp, GdScript, GodotResource, JavaScript, Lua, Python};
use super::strings::StringLiteral;

#[derive(Clone, Debug)]
pub(super) struct CodeToken {
    pub kind: CodeTokenKind,
    pub span: Range<usize>,
    /// The bytes before it on its line, if it is the first token there.
    pub indent: Option<usize>,
    /// The token that closes this bracket. Lua's blocks count as brackets.
    pub closer: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CodeTokenKind {
    Name,
    Number,
    Text,
    Regex,
    Symbol,
}

/// Those that end in `=` must not be taken for it. Longer ones come first.
const OPERATORS: [&str; 30] = [
    ">>>=", "===", "!==", "**=", "//=", "<<=", ">>=", "&&=", "||=", "??=", "...", "==", "!=", "~=",
    "<=", ">=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", ":=", "=>", "->", "++", "--", "..",
];

/// After this many quotes or slashes that start nothing, no more are tried, to keep time linear.
const MOST_FALSE_STARTS: usize = 1_000;

/// The tokens from byte `start` on. Of a Godot resource, only one value is read.
pub(super) fn tokens(text: &str, start: usize, language: Language) -> Vec<CodeToken> {
    let mut tokens: Vec<CodeToken> = Vec::new();
    let mut open: Vec<(usize, &str)> = Vec::new();
    let (mut at, mut line_start, mut false_starts) = (start, Some(start), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        if matches!(first, '\n' | '\r') {
            if language == GodotResource && open.is_empty() {
                break;
            }
            at += 1;
            line_start = Some(at);
            continue;
        }
        if let Some(length) = skipped_length(rest, first, language) {
            at += length;
            continue;
        }
        let previous = tokens.last().map(|token| (token.kind, &text[token.span.clone()]));
        let may_be_regex = first == '/' && language == JavaScript && expects_value(previous);
        let quoted = match false_starts < MOST_FALSE_STARTS {
            true if may_be_regex => regex_length(rest).map(|length| (CodeTokenKind::Regex, length)),
            true => StringLiteral::at(rest, language).map(|s| (CodeTokenKind::Text, s.length)),
            false => None,
        };
        false_starts += usize::from(quoted.is_none() && (may_be_regex || "\"'`".contains(first)));
        let (kind, length) = quoted.unwrap_or_else(|| unquoted_token(rest, first));
        let word = &rest[..length];
        if let Some(closer) = closer_of(word, language) {
            open.push((tokens.len(), closer));
        } else if matches!(word, ")" | "]" | "}" | "end" | "until") {
            // A bracket that was left open, as in JSX text, is given up.
            let near = open.iter().rev().take(3).position(|(_, closer)| *closer == word);
            if let Some(index) = near.map(|back| open.len() - 1 - back) {
                tokens[open[index].0].closer = Some(tokens.len());
                open.truncate(index);
            }
        }
        let indent = line_start.take().map(|start| at - start);
        tokens.push(CodeToken { kind, span: at..at + length, indent, closer: None });
        at += length;
    }
    tokens
}

/// The length of the space, comment or line continuation that `rest` starts with.
fn skipped_length(rest: &str, first: char, language: Language) -> Option<usize> {
    let line = || rest.find(['\n', '\r']).unwrap_or(rest.len());
    match (first, language) {
        _ if first.is_whitespace() => Some(first.len_utf8()),
        ('\\', _) => ["\\\r\n", "\\\n"].into_iter().find(|end| rest.starts_with(end)).map(str::len),
        ('#', Python | GdScript | CSharp) | (';', GodotResource) => Some(line()),
        ('#', _) if rest.starts_with("#!") => Some(line()),
        ('/', CSharp | JavaScript) if rest.starts_with("//") => Some(line()),
        ('/', CSharp | JavaScript) if rest.starts_with("/*") => {
            Some(rest[2..].find("*/").map_or(rest.len(), |length| length + 4))
        }
        ('-', Lua) if rest.starts_with("--") => {
            let block = rest.starts_with("--[").then(|| StringLiteral::at(&rest[2..], Lua));
            Some(block.flatten().map_or_else(line, |block| block.length + 2))
        }
        _ => None,
    }
}

fn unquoted_token(rest: &str, first: char) -> (CodeTokenKind, usize) {
    let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    if matches!(rest.as_bytes(), [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) {
        let is_hex = rest.starts_with("0x") || rest.starts_with("0X");
        let continues = |(at, c): (usize, char)| match c {
            '+' | '-' => !is_hex && rest[..at].ends_with(['e', 'E']),
            _ => c == '.' || is_name(c),
        };
        let end = rest.char_indices().find(|&next| !continues(next));
        (CodeTokenKind::Number, end.map_or(rest.len(), |(at, _)| at))
    } else if is_name(first) {
        (CodeTokenKind::Name, rest.find(|c| !is_name(c)).unwrap_or(rest.len()))
    } else {
        let operator = OPERATORS.iter().find(|operator| rest.starts_with(**operator));
        (CodeTokenKind::Symbol, operator.map_or(first.len_utf8(), |operator| operator.len()))
    }
}

fn closer_of(word: &str, language: Language) -> Option<&'static str> {
    match (word, language) {
        ("(", _) => Some(")"),
        ("[", _) => Some("]"),
        ("{", _) => Some("}"),
        ("function" | "if" | "do", Lua) => Some("end"),
        ("repeat", Lua) => Some("until"),
        _ => None,
    }
}

/// Whether a slash after this token starts a regular expression, and is no division or JSX tag.
fn expects_value(previous: Option<(CodeTokenKind, &str)>) -> bool {
    match previous {
        Some((CodeTokenKind::Symbol, word)) => !matches!(word, ")" | "]" | "}" | "<" | "++" | "--"),
        Some((_, word)) => matches!(word, "return" | "case" | "typeof"),
        None => true,
    }
}

fn regex_length(rest: &str) -> Option<usize> {
    let (mut chars, mut is_in_class) = (rest.char_indices().skip(1), false);
    loop {
        match chars.next()? {
            (_, '\n' | '\r') => return None,
            (_, '\\') => drop(chars.next()),
            (_, bracket @ ('[' | ']')) => is_in_class = bracket == '[',
            (at, '/') if !is_in_class => return Some(at + 1),
            _ => {}
        }
    }
}
