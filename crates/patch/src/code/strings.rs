//! Where a string literal ends, and what it holds.

use super::Language::{self, CSharp, GdScript, GodotResource, JavaScript, Lua, Python};
use crate::label::{Quoting, unescaped};
use crate::outline::{Literal, MOST_DEPTH};

/// A string literal at the start of some text.
pub(super) struct StringLiteral<'a> {
    /// Such as `r`, `@` or `&`.
    prefix: &'a str,
    quote: &'a str,
    inner: &'a str,
    pub length: usize,
}

impl<'a> StringLiteral<'a> {
    /// `None` if no string starts here, or if it never ends, as after an apostrophe in JSX.
    pub fn at(text: &'a str, language: Language) -> Option<Self> {
        Self::nested(text, language, 0)
    }

    /// The value, and how many bytes at the start must stay when it is replaced.
    pub fn literal(&self, language: Language) -> (usize, Literal) {
        let is_char = language == CSharp && self.quote == "'";
        let is_bytes = self.prefix.contains(['b', 'B']);
        let opener = placeholder_opener(self.prefix, self.quote);
        if is_char || is_bytes || opener.is_some_and(|opener| self.inner.contains(opener)) {
            return (0, Literal::Expression);
        }
        let label = match self.quote {
            _ if self.prefix.contains('@') => self.inner.replace("\"\"", "\""),
            _ if self.prefix.contains(['r', 'R']) || self.quote.starts_with('[') => {
                self.inner.into()
            }
            _ => unescaped(self.inner),
        };
        let quote = self.quote.chars().next().filter(|&quote| quote != '[').unwrap_or('"');
        let quoting = if language == Lua { Quoting::Lua(quote) } else { Quoting::Backslash(quote) };
        // Godot's `&` and `^` give the type. Other prefixes only change how the text is read.
        (usize::from(matches!(self.prefix, "&" | "^")), Literal::Label(label, quoting))
    }

    fn nested(text: &'a str, language: Language, depth: usize) -> Option<Self> {
        if language == Lua && text.starts_with('[') {
            return Self::long_bracket(text);
        }
        let (prefixes, quotes) = match language {
            Python => ("rRbBuUfFt", "\"'"),
            GdScript => ("r&^", "\"'"),
            GodotResource => ("&^", "\""),
            CSharp => ("@$", "\"'"),
            JavaScript => ("", "\"'`"),
            Lua => ("", "\"'"),
        };
        let prefix = &text[..text.chars().take(2).take_while(|&c| prefixes.contains(c)).count()];
        let rest = &text[prefix.len()..];
        let mark = rest.chars().next().filter(|&c| quotes.contains(c))?;
        let marks = rest.chars().take(MOST_DEPTH).take_while(|&c| c == mark).count();
        let is_verbatim = prefix.contains('@');
        let quote = &rest[..match language {
            Python | GdScript if marks >= 3 => 3,
            CSharp if marks >= 3 && !is_verbatim => marks,
            _ => 1,
        }];
        let has_escapes = !(is_verbatim || (language == CSharp && quote.len() > 1));
        let spans_lines = is_verbatim
            || quote.len() > 1
            || quote == "`"
            || matches!(language, GdScript | GodotResource);
        let opener = placeholder_opener(prefix, quote).filter(|_| language != Python);
        let body = &rest[quote.len()..];
        let (mut at, mut open_braces) = (0, 0);
        loop {
            let rest = &body[at..];
            let mut chars = rest.chars();
            let first = chars.next()?;
            at += match first {
                '{' | '}' if open_braces > 0 => {
                    open_braces += if first == '{' { 1 } else { -1 };
                    1
                }
                '"' | '\'' | '`' if open_braces > 0 && depth < MOST_DEPTH => {
                    Self::nested(rest, language, depth + 1)?.length
                }
                _ if open_braces > 0 => first.len_utf8(),
                '\\' if has_escapes && rest.starts_with("\\\r\n") => 3,
                '\\' if has_escapes => 1 + chars.next()?.len_utf8(),
                '"' if is_verbatim && rest.starts_with("\"\"") => 2,
                '{' if rest.starts_with("{{") => 2,
                '\n' | '\r' if !spans_lines => return None,
                _ if rest.starts_with(quote) => {
                    let length = prefix.len() + at + 2 * quote.len();
                    return Some(Self { prefix, quote, inner: &body[..at], length });
                }
                _ if let Some(opener) = opener.filter(|opener| rest.starts_with(opener)) => {
                    open_braces = 1;
                    opener.len()
                }
                _ => first.len_utf8(),
            };
        }
    }

    /// Lua's `[[text]]` and `[==[text]==]`. One that is not closed takes the rest of the file.
    fn long_bracket(text: &'a str) -> Option<Self> {
        let level = text[1..].bytes().take_while(|&byte| byte == b'=').count();
        let quote = text.get(..level + 2).filter(|quote| quote.ends_with('['))?;
        let body = &text[quote.len()..];
        let inner = &body[..body.find(&quote.replace('[', "]")).unwrap_or(body.len())];
        let length = text.len().min(inner.len() + 2 * quote.len());
        Some(Self { prefix: "", quote, inner, length })
    }
}

/// What starts an interpolated expression in such a string.
fn placeholder_opener(prefix: &str, quote: &str) -> Option<&'static str> {
    if quote == "`" { Some("${") } else { prefix.contains(['f', 'F', 't', '$']).then_some("{") }
}
