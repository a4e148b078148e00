//! One setting of a game's knobs.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::text::{decode, hint};
use crate::{Error, Value};

/// Knob values by name. Sorted, so that equal settings have one spelling.
pub type KnobValues = BTreeMap<String, Value>;

/// Fetches a file for a model, so that the caller decides what paths mean and sees what was read.
pub type FileReader = Arc<dyn Fn(&str) -> std::io::Result<Vec<u8>> + Send + Sync>;

/// The value of every knob in one cell, already checked against its type and bounds.
///
/// Each getter fails if the game did not declare a knob of that name and type.
pub struct Knobs {
    pub(crate) values: KnobValues,
    pub(crate) files: FileReader,
}

impl Knobs {
    /// The value of a number knob.
    pub fn number(&self, name: &str) -> Result<f64, Error> {
        match self.get(name)? {
            Value::Number(number) => Ok(*number),
            _ => Err(wrong_type(name, "a number")),
        }
    }

    /// The value of a whole-number knob.
    pub fn integer(&self, name: &str) -> Result<i64, Error> {
        match self.get(name)? {
            Value::Number(number) if number.fract() == 0.0 => Ok(*number as i64),
            _ => Err(wrong_type(name, "a whole number")),
        }
    }

    /// The value of a boolean knob.
    pub fn boolean(&self, name: &str) -> Result<bool, Error> {
        match self.get(name)? {
            Value::Bool(flag) => Ok(*flag),
            _ => Err(wrong_type(name, "a boolean")),
        }
    }

    /// The value of a choice or text knob.
    pub fn text(&self, name: &str) -> Result<&str, Error> {
        self.get(name)?.as_text().ok_or_else(|| wrong_type(name, "text"))
    }

    /// Reads a text file, at a path relative to the spec, and makes it part of the game's
    /// fingerprint. The file may be UTF-8 or UTF-16; lines come back ending in `\n`.
    pub fn read_file(&self, path: &str) -> Result<String, Error> {
        let bytes =
            (self.files)(path).map_err(|why| Error::new(format!("cannot read {path}: {why}")))?;
        decode(&bytes).map_err(|why| Error::new(format!("{path}: {why}")))
    }

    fn get(&self, name: &str) -> Result<&Value, Error> {
        self.values.get(name).ok_or_else(|| {
            let hint = hint(name, self.values.keys());
            Error::new(format!("the model reads knob `{name}` but does not declare it{hint}"))
        })
    }
}

impl std::fmt::Debug for Knobs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(&self.values).finish()
    }
}

fn wrong_type(name: &str, wanted: &str) -> Error {
    Error::new(format!("the model reads knob `{name}` as {wanted}, which it is not"))
}
