//! Keeps the values of `{env.NAME}` out of everything that is shown or stored.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use regex::bytes::{NoExpand, Regex, RegexBuilder};
use sweepgate_core::Value;
use sweepgate_spec::command::{CommandSpec, Piece};

/// A shorter value, such as `1`, is all over any output, and masking it would only point it out.
const SHORTEST: usize = 4;
/// From this length on, a value does not turn up inside other words or among numbers by chance.
const DISTINCTIVE: usize = 8;
const SHORTEST_FRAGMENT: usize = 5;
/// A longer line is passed on in parts.
const LONGEST_HELD_LINE: usize = 1 << 20;
/// The most bytes that an escape makes of one.
const MOST_EXPANSION: usize = 16;

/// Longest first, since one value may contain another.
#[derive(Default)]
pub(super) struct Secrets(Vec<Secret>);

struct Secret {
    /// `{env.NAME}`.
    mask: String,
    value: String,
    in_output: Regex,
    /// `None` if the spec spells the value out. It is then no secret, and a gate may depend on it.
    in_results: Option<Regex>,
    /// The value, if it is a long number that the spec does not have.
    number: Option<f64>,
}

impl Secrets {
    /// Fails if a variable is not set.
    pub fn of(command: &CommandSpec) -> Result<Self, String> {
        let names = command.pieces().filter_map(|piece| match piece {
            Piece::Env(name) => Some(name),
            _ => None,
        });
        let mut secrets = Vec::new();
        for name in names.collect::<BTreeSet<_>>() {
            // The standard library's own message would quote the value.
            let unusable = |why: &str| format!("cannot fill `{{env.{name}}}`: {why}");
            let value = std::env::var_os(name).ok_or_else(|| unusable("it is not set"))?;
            let value = value.to_str().ok_or_else(|| unusable("it is not valid Unicode"))?;
            let secret = Secret::new(name, value.trim(), &command.spec_text);
            secrets.extend(secret.map_err(|_| unusable("it is too long"))?);
        }
        secrets.sort_by_key(|secret| Reverse(secret.value.len()));
        Ok(Self(secrets))
    }

    /// The placeholders that are masked in results too. Stored runs depend on which they are.
    pub fn masked_in_results(&self) -> String {
        self.0.iter().filter(|secret| secret.in_results.is_some()).map(|s| &*s.mask).collect()
    }

    /// Text for people.
    pub fn mask(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.mask_output(text.as_bytes())).into_owned()
    }

    /// Text that quotes an excerpt of the output, which may start or end inside a value.
    pub fn mask_fragments(&self, text: &str) -> String {
        let mut chars: Vec<char> = self.mask(text).chars().collect();
        let is_part = |window: &[char]| {
            let window = String::from_iter(window);
            self.0.iter().any(|secret| secret.value.contains(&window))
        };
        let parts: Vec<bool> = chars.windows(SHORTEST_FRAGMENT).map(is_part).collect();
        for (start, _) in parts.iter().enumerate().filter(|(_, is_part)| **is_part) {
            chars[start..start + SHORTEST_FRAGMENT].fill('*');
        }
        String::from_iter(chars)
    }

    /// A run's metrics. Equal labels stay equal, and only a long number that is the value itself changes.
    pub fn mask_results(&self, metrics: &mut [(String, Value)]) {
        for secret in &self.0 {
            for (name, value) in metrics.iter_mut() {
                (*name, *value) = (secret.mask_label(name), secret.mask_value(value));
            }
        }
    }

    pub fn stream(&self) -> MaskedStream<'_> {
        MaskedStream { secrets: self, held: Vec::new() }
    }

    fn mask_output(&self, bytes: &[u8]) -> Vec<u8> {
        self.0.iter().fold(bytes.to_vec(), |bytes, secret| {
            secret.in_output.replace_all(&bytes, NoExpand(secret.mask.as_bytes())).into_owned()
        })
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.0.iter().map(|secret| &secret.mask)).finish()
    }
}

/// Masks output that arrives in pieces, which may end in the middle of a value.
pub(super) struct MaskedStream<'a> {
    secrets: &'a Secrets,
    /// The last line, until it ends.
    held: Vec<u8>,
}

impl MaskedStream<'_> {
    pub fn push<'b>(&mut self, bytes: &'b [u8]) -> Cow<'b, [u8]> {
        let Some(longest) = self.secrets.0.first() else { return bytes.into() };
        if let Some(end) = bytes.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')) {
            self.held.extend_from_slice(&bytes[..=end]);
            let lines = std::mem::replace(&mut self.held, bytes[end + 1..].to_vec());
            return self.secrets.mask_output(&lines).into();
        }
        self.held.extend_from_slice(bytes);
        let margin = MOST_EXPANSION * longest.value.len();
        if self.held.len() < LONGEST_HELD_LINE + margin {
            return Cow::default();
        }
        let mut masked = self.finish();
        self.held = masked.split_off(masked.len().saturating_sub(margin));
        masked.into()
    }

    pub fn finish(&mut self) -> Vec<u8> {
        self.secrets.mask_output(&std::mem::take(&mut self.held))
    }
}

impl Secret {
    fn new(name: &str, value: &str, spec_text: &str) -> Result<Option<Self>, regex::Error> {
        if value.chars().count() < SHORTEST {
            return Ok(None);
        }
        // Output is masked a line at a time, so each line of a value counts by itself too.
        let lines = value.split(['\n', '\r']).map(str::trim);
        let lines = lines.filter(|line| line.len() >= SHORTEST && *line != value);
        let mut spellings: Vec<_> = [value].into_iter().chain(lines).map(escaped).collect();
        if value.len() >= DISTINCTIVE {
            spellings.extend(encoded(value.as_bytes()));
        }
        let anywhere = spellings.join("|");
        let build = |pattern: &str| RegexBuilder::new(pattern).size_limit(1 << 30).build();
        let in_output = build(&anywhere)?;
        let in_results = match value.len() {
            _ if spec_text.contains(value) => None,
            DISTINCTIVE.. => Some(in_output.clone()),
            _ => {
                Some(build(&format!(r"(?-u:\b{{start-half}})(?:{anywhere})(?-u:\b{{end-half}})"))?)
            }
        };
        let is_long_number = value.bytes().all(|byte| byte.is_ascii_digit())
            && value.trim_matches('0').len() >= DISTINCTIVE;
        let number = value.parse().ok().filter(|_| is_long_number && in_results.is_some());
        let mask = format!("{{env.{name}}}");
        Ok(Some(Self { mask, value: value.to_owned(), in_output, in_results, number }))
    }

    fn mask_label(&self, label: &str) -> String {
        let Some(pattern) = &self.in_results else { return label.to_owned() };
        let masked = pattern.replace_all(label.as_bytes(), NoExpand(self.mask.as_bytes()));
        String::from_utf8_lossy(&masked).into_owned()
    }

    fn mask_value(&self, value: &Value) -> Value {
        match value {
            Value::Number(number) if Some(*number) == self.number => self.mask.as_str().into(),
            Value::Number(_) | Value::Bool(_) => value.clone(),
            Value::Text(label) => self.mask_label(label).as_str().into(),
            Value::List(items) => Value::List(items.iter().map(|v| self.mask_value(v)).collect()),
        }
    }
}

/// A pattern for `text` as it stands, and as JSON, source code, a shell, a URL, HTML or CSV escape it.
fn escaped(text: &str) -> String {
    // The other half of a UTF-16 unit, or a change of colour.
    const BETWEEN: &str = r"(?:\x00|\x1b\[[0-9;]*m)?";
    let spellings = |c: char| {
        if c.is_ascii_alphanumeric() {
            return c.to_string();
        }
        let (plain, code) = (regex::escape(&c.to_string()), u32::from(c));
        let units: String =
            c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\+u{unit:04x}")).collect();
        let bytes: String = (c.to_string().bytes())
            .map(|byte| format!(r"(?:%{byte:02x}|\\+x{byte:02x}|\\+{byte:03o})"))
            .collect();
        let own = match c {
            '\n' => r"|\\+n",
            '\r' => r"|\\+r",
            '\t' => r"|\\+t",
            ' ' => r"|\+",
            '\'' => r"|'\\''|''|&apos;",
            '"' => r#"|""|&quot;"#,
            '&' => "|&amp;",
            '<' => "|&lt;",
            '>' => "|&gt;",
            _ => "",
        };
        format!(r"(?:(?i-u:{units}|{bytes}|&#0*{code};|&#x{code:x};){own}|\\*{plain})")
    };
    text.chars().map(spellings).collect::<Vec<_>>().join(BETWEEN)
}

/// Patterns for `value` in hexadecimal, and in Base64 at each offset within a group of three bytes.
fn encoded(value: &[u8]) -> impl Iterator<Item = String> {
    let hex: String = value.iter().map(|byte| format!("{byte:02x}")).collect();
    let base64 = (0..3).map(|offset: usize| {
        let text = STANDARD_NO_PAD.encode([&[0; 2][..offset], value].concat());
        // The digits at either end also depend on the neighbouring bytes.
        let own = &text[(4 * offset).div_ceil(3)..4 * (offset + value.len()) / 3];
        own.replace('+', "[-+]").replace('/', "[_/]")
    });
    base64.chain([format!("(?i-u:{hex})")])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn secrets(value: &str, spec_text: &str) -> Secrets {
        Secrets(Secret::new("X", value, spec_text).unwrap().into_iter().collect())
    }

    #[test]
    fn escapes_and_encodings_are_masked() {
        let secrets = secrets("pä's/\"w d&", "");
        for spelling in [
            r#"p\u00e4's\/\"w d\u0026"#,
            r#"p\\u00E4's/\\\"w d&"#,
            r#"pä'\''s/"w d&"#,
            "p%C3%A4%27s%2F%22w+d%26",
            "pä&#39;s/&quot;w d&amp;",
            r#"p\xc3\xa4\'s/"w d&"#,
            "p\x1b[31mä's/\"\"w d&",
            "70c3a427732f2277206426",
        ] {
            assert_eq!(secrets.mask(&format!("<{spelling}>")), "<{env.X}>", "{spelling}");
        }
        for before in ["", "a", "ab", "me:"] {
            let header = STANDARD_NO_PAD.encode(format!("{before}pä's/\"w d&"));
            assert!(secrets.mask(&header).contains("{env.X}"), "{header}");
        }
    }

    #[test]
    fn ordinary_values_leave_results_alone() {
        let masked = |value: &str, spec_text: &str, metric: Value| {
            let mut metrics = [("hard_wins".to_owned(), metric)];
            secrets(value, spec_text).mask_results(&mut metrics);
            assert_eq!(metrics[0].0, "hard_wins");
            metrics[0].1.to_string()
        };
        assert_eq!(masked("1", "", "floor 1".into()), "floor 1");
        assert_eq!(masked("10000000", "", 1e7.into()), "10000000");
        assert_eq!(masked("true", "", true.into()), "true");
        assert_eq!(masked("hard", "", "shard".into()), "shard");
        assert_eq!(masked("hard", "rate(mode == 'hard')", "hard".into()), "hard");
        assert_eq!(masked("hunter2", "", "as hunter2".into()), "as {env.X}");
        assert_eq!(masked("48392017465", "", 48392017465.0.into()), "{env.X}");
    }

    #[test]
    fn a_line_too_long_to_hold_is_masked_where_it_is_cut() {
        let secrets = secrets("correct-horse", "");
        let mut stream = secrets.stream();
        let mut output = stream.push(&[&vec![b'.'; 2 << 20][..], b"correct-"].concat()).to_vec();
        assert!(!output.is_empty());
        output.extend(&*stream.push(b"horse"));
        output.extend(stream.finish());
        assert!(output.ends_with(b".{env.X}"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn any_value_is_masked_however_the_output_is_cut(
            value in "Q[ -~é😀]{3,10}Z(\nQ[a-z]{4})?",
            size in 1..9_usize,
        ) {
            let secrets = secrets(&value, "");
            let text = format!("{value}, {}", serde_json::json!(value));
            let mut stream = secrets.stream();
            let mut output: Vec<u8> =
                text.as_bytes().chunks(size).flat_map(|piece| stream.push(piece).to_vec()).collect();
            output.extend(stream.finish());
            let output = String::from_utf8(output).unwrap().replace("\n{env.X}", "");
            prop_assert_eq!(output, "{env.X}, \"{env.X}\"");
        }
    }
}
