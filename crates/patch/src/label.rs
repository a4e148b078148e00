//! Writes a label so that the file's language reads it as that text and nothing else.

/// How a label is written. Its span covers its quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    /// Between these quotes, with backslashes and `\uXXXX`.
    Backslash(char),
    /// The same, but Lua has decimal escapes.
    Lua(char),
    /// TOML's single quotes, which have no escapes.
    TomlLiteral,
    YamlPlain,
    YamlSingle,
    Csv {
        separator: char,
        is_quoted: bool,
    },
    /// Readers of INI files agree on no escapes.
    Ini {
        is_quoted: bool,
    },
    /// Text of unknown syntax, which a pattern matched.
    Unknown,
}

impl Quoting {
    /// `old` is the label that is replaced.
    pub fn write(self, label: &str, old: &str) -> Result<String, String> {
        let has_control = label.contains(needs_escape);
        let refuse = |why: &str| Err(format!("the label {label:?} cannot be written here: {why}"));
        Ok(match self {
            Self::Backslash(quote) => escaped(label, quote, |c| format!("\\u{:04x}", u32::from(c))),
            Self::Lua(quote) => escaped(label, quote, |c| {
                c.to_string().bytes().map(|byte| format!("\\{byte:03}")).collect()
            }),
            Self::TomlLiteral if !has_control && !label.contains('\'') => format!("'{label}'"),
            Self::YamlSingle if !has_control => format!("'{}'", label.replace('\'', "''")),
            Self::YamlPlain if is_plain_yaml(label, old) => label.to_owned(),
            Self::TomlLiteral | Self::YamlSingle | Self::YamlPlain => {
                return Self::Backslash('"').write(label, old);
            }
            Self::Csv { .. } if is_formula(label) => {
                return refuse("a spreadsheet would run it as a formula");
            }
            Self::Csv { separator, is_quoted } => {
                let is_plain = !label.contains([separator, '"']) && label.trim() == label;
                match is_plain && !is_quoted && !has_control && !label.is_empty() {
                    true => label.to_owned(),
                    false => format!("\"{}\"", label.replace('"', "\"\"")),
                }
            }
            Self::Ini { .. } if has_control || label.contains(['"', '\\']) => {
                return refuse("INI files have no escapes");
            }
            Self::Ini { is_quoted: true } => format!("\"{label}\""),
            Self::Ini { .. } if label.contains([';', '#', '%', '$']) || label.trim() != label => {
                return refuse("without quotes, part of it would be dropped or expanded");
            }
            Self::Unknown if !label.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) => {
                return refuse(
                    "the quoting at this place is unknown, so use only letters, digits and `_-.`",
                );
            }
            Self::Ini { .. } | Self::Unknown => label.to_owned(),
        })
    }
}

/// The text between a string's quotes, with the escapes that the languages share.
pub(crate) fn unescaped(inner: &str) -> String {
    let mut text = String::new();
    let mut rest = inner;
    while let Some((before, after)) = rest.split_once('\\') {
        text += before;
        let mut chars = after.chars();
        let letter = chars.next().unwrap_or('\\');
        rest = chars.as_str();
        let code = |digits: &str, radix| char::from_u32(u32::from_str_radix(digits, radix).ok()?);
        let (decoded, length) = match letter {
            'n' => (Some('\n'), 0),
            'r' => (Some('\r'), 0),
            't' => (Some('\t'), 0),
            'u' => (rest.get(..4).and_then(|digits| code(digits, 16)), 4),
            'x' => (rest.get(..2).and_then(|digits| code(digits, 16)), 2),
            '0'..='9' => (after.get(..3).and_then(|digits| code(digits, 10)), 2),
            _ => (None, 0),
        };
        text.push(decoded.unwrap_or(letter));
        rest = &rest[if decoded.is_some() { length } else { 0 }..];
    }
    text + rest
}

/// Control characters, and those that some languages take for the end of a line.
fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

fn escaped(label: &str, quote: char, by_code: impl Fn(char) -> String) -> String {
    let escape = |c: char| match c {
        '\n' => "\\n".to_owned(),
        '\r' => "\\r".to_owned(),
        '\t' => "\\t".to_owned(),
        _ if c == quote || c == '\\' || (c == '$' && quote == '`') => format!("\\{c}"),
        _ if needs_escape(c) => by_code(c),
        _ => c.to_string(),
    };
    format!("{quote}{}{quote}", label.chars().map(escape).collect::<String>())
}

/// YAML 1.1 reads `no` and `off` as booleans. Such a word stays plain only in place of another.
fn is_plain_yaml(label: &str, old: &str) -> bool {
    let is_switch = |word: &str| {
        ["yes", "no", "on", "off", "y", "n", "true", "false"]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(word))
    };
    label.starts_with(char::is_alphabetic)
        && label.chars().all(|c| c.is_alphanumeric() || "_-./ ".contains(c))
        && !label.ends_with(' ')
        && !label.eq_ignore_ascii_case("null")
        && (!is_switch(label) || is_switch(old))
}

/// `+1 Sword` is a name, and calls nothing.
fn is_formula(label: &str) -> bool {
    let label = label.trim_start();
    label.starts_with(['=', '@']) || (label.starts_with(['+', '-']) && label.contains(['(', '|']))
}
