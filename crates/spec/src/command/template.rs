//! Text with placeholders, such as `--seed={seed}`.

use sweepgate_core::text::{closest, list};

use crate::expr::ParseError;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Template(Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    Seed,
    LastSeed,
    Count,
    Knob(String),
    Knobs,
    KnobsFile,
    Out,
    Tmp,
    Slot,
    Env(String),
    /// A knob's name, in `knob_format`.
    Name,
    /// A knob's value, in `knob_format`.
    Value,
}

/// The placeholders that some part of the section may use. `NAME` stands for any name.
pub(crate) type Vocabulary = &'static [&'static str];

impl Template {
    pub(crate) const COMMAND: Vocabulary = &[
        "seed",
        "last_seed",
        "count",
        "knob.NAME",
        "knobs",
        "knobs_file",
        "out",
        "tmp",
        "slot",
        "env.NAME",
    ];
    pub(crate) const KNOB_FORMAT: Vocabulary = &["name", "value"];

    pub fn pieces(&self) -> &[Piece] {
        &self.0
    }

    pub fn has(&self, piece: &Piece) -> bool {
        self.0.contains(piece)
    }

    pub fn literal(text: &str) -> Self {
        Self(vec![Piece::Text(text.to_owned())])
    }

    pub(crate) fn default_knob_format() -> Self {
        Self(vec![Piece::Text("--".into()), Piece::Name, Piece::Text("=".into()), Piece::Value])
    }

    pub(crate) fn parse(text: &str, vocabulary: Vocabulary) -> Result<Self, ParseError> {
        let (mut pieces, mut plain, mut at) = (Vec::new(), String::new(), 0);
        while let Some(offset) = text[at..].find(['{', '}']) {
            plain.push_str(&text[at..at + offset]);
            at += offset;
            let rest = &text[at..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                plain.push_str(&rest[..1]);
                at += 2;
                continue;
            }
            let Some(end) = rest.find('}').filter(|&end| end > 0) else {
                let brace = &rest[..1];
                return Err(ParseError::new(at..at + 1, format!("this `{brace}` has no partner"))
                    .help(format!("write `{brace}{brace}` for a brace")));
            };
            let name = &rest[1..end];
            let piece = placeholder(name, vocabulary).ok_or_else(|| {
                ParseError::new(at..at + end + 1, format!("unknown placeholder `{{{name}}}`"))
                    .help(advice(name, plain.ends_with('$'), vocabulary))
            })?;
            pieces.extend([Piece::Text(std::mem::take(&mut plain)), piece]);
            at += end + 1;
        }
        pieces.push(Piece::Text(plain + &text[at..]));
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        Ok(Self(pieces))
    }
}

fn placeholder(name: &str, vocabulary: Vocabulary) -> Option<Piece> {
    let (word, piece) = match (name, name.split_once('.')) {
        (_, Some((_, ""))) => return None,
        (_, Some(("knob", knob))) => ("knob.NAME", Piece::Knob(knob.to_owned())),
        (_, Some(("env", variable))) => ("env.NAME", Piece::Env(variable.to_owned())),
        ("seed", _) => (name, Piece::Seed),
        ("last_seed", _) => (name, Piece::LastSeed),
        ("count", _) => (name, Piece::Count),
        ("knobs", _) => (name, Piece::Knobs),
        ("knobs_file", _) => (name, Piece::KnobsFile),
        ("out", _) => (name, Piece::Out),
        ("tmp", _) => (name, Piece::Tmp),
        ("slot", _) => (name, Piece::Slot),
        ("name", _) => (name, Piece::Name),
        ("value", _) => (name, Piece::Value),
        _ => return None,
    };
    vocabulary.contains(&word).then_some(piece)
}

fn advice(name: &str, after_dollar: bool, vocabulary: Vocabulary) -> String {
    let is_word = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    match closest(name, vocabulary) {
        _ if after_dollar && is_word => {
            format!("no shell reads this; an environment variable is `{{env.{name}}}`")
        }
        Some(meant) if is_word => format!("did you mean `{{{meant}}}`?"),
        _ if is_word => format!(
            "the placeholders here are {}",
            list(vocabulary.iter().map(|word| format!("{{{word}}}")))
        ),
        _ => "write `{{` and `}}` for braces".to_owned(),
    }
}
