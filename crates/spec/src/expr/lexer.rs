//! Cuts an expression into tokens.

use super::error::ParseError;
use crate::diagnostic::Span;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Number(f64),
    /// `50%` holds 0.5.
    Percent(f64),
    Word(&'a str),
    /// A name in backticks.
    Name(&'a str),
    Label(&'a str),
    Symbol(&'static str),
    End,
}

const SYMBOLS: [&str; 14] =
    ["<=", ">=", "==", "!=", "<", ">", "=", "+", "-", "*", "/", "(", ")", ","];

/// The token that starts at or after byte `from`.
pub(super) fn next(text: &str, from: usize) -> Result<(Token<'_>, Span), ParseError> {
    let rest = text[from..].trim_start();
    let start = text.len() - rest.len();
    let Some(first) = rest.chars().next() else { return Ok((Token::End, start..start)) };
    let (token, len) = if starts_number(rest) {
        number(rest, start)?
    } else if starts_word(first) {
        let len = word_length(rest);
        (Token::Word(&rest[..len]), len)
    } else if matches!(first, '`' | '"' | '\'') {
        let unclosed =
            || ParseError::new(start..text.len(), format!("this {first} is never closed"));
        let inside = rest[1..].split_once(first).ok_or_else(unclosed)?.0;
        (if first == '`' { Token::Name(inside) } else { Token::Label(inside) }, inside.len() + 2)
    } else if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
        (Token::Symbol(symbol), symbol.len())
    } else {
        let help = match first {
            '&' => "write `and`",
            '|' => "write `or`",
            '!' => "write `not`",
            '≥' => "write `>=`",
            '≤' => "write `<=`",
            '“' | '”' | '‘' | '’' => "use straight quotes",
            _ => "put backticks around a name that holds odd characters",
        };
        let span = start..start + first.len_utf8();
        return Err(ParseError::new(span, format!("unexpected `{first}`")).help(help));
    };
    Ok((token, start..start + len))
}

/// The tokens of `text`, as far as it has any.
pub(crate) fn tokens(text: &str) -> Vec<Token<'_>> {
    let after = |from| next(text, from).ok().filter(|(token, _)| *token != Token::End);
    std::iter::successors(after(0), |(_, span)| after(span.end)).map(|(token, _)| token).collect()
}

pub(super) fn is_word(text: &str) -> bool {
    text.starts_with(starts_word) && word_length(text) == text.len()
}

/// A `*` after a dot belongs to the name, as in `hp.*`.
fn word_length(text: &str) -> usize {
    let ends =
        |&(at, c): &(usize, char)| !(continues_word(c) || c == '*' && text[..at].ends_with('.'));
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

fn starts_word(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

/// Dots belong to names, because nested JSON gives metrics such as `rounds.0.kills`.
pub(super) fn continues_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

fn starts_number(text: &str) -> bool {
    text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit())
}

fn number(rest: &str, start: usize) -> Result<(Token<'_>, usize), ParseError> {
    let in_number = |&(at, c): &(usize, char)| {
        continues_word(c) || (matches!(c, '+' | '-') && rest[..at].ends_with(['e', 'E']))
    };
    let len = rest.char_indices().find(|item| !in_number(item)).map_or(rest.len(), |(at, _)| at);
    let digits = &rest[..len];
    let value = digits.parse::<f64>().ok().filter(|value| value.is_finite()).ok_or_else(|| {
        ParseError::new(start..start + len, format!("`{digits}` is not a finite number"))
            .help("write numbers without units; a name that starts with a digit needs backticks")
    })?;
    match rest[len..].trim_start().strip_prefix('%') {
        // Shifting the decimal point in the text keeps 57% equal to 0.57.
        Some(after) => {
            let share = format!("{value}e-2").parse().unwrap_or(value / 100.0);
            Ok((Token::Percent(share), rest.len() - after.len()))
        }
        None => Ok((Token::Number(value), len)),
    }
}
