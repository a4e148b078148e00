//! The place in a file that a knob stands for.

use std::ops::Range;

use sweepgate_core::Value;

use crate::outline::Literal;

/// One value or, for a multiplier, several numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct KnobSite {
    /// At least one, in the file's order.
    pub(crate) values: Vec<SiteValue>,
    pub(crate) scales: bool,
    pub(crate) line: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SiteValue {
    pub span: Range<usize>,
    /// A number, a boolean or a label.
    pub literal: Literal,
}

impl KnobSite {
    /// The value that leaves the file as it is.
    pub fn default(&self) -> Value {
        let own = self.values[0].literal.value().filter(|_| !self.scales);
        own.unwrap_or(Value::Number(1.0))
    }

    /// Whether the file gives the value an integer type, so that a fraction would be lost.
    pub fn needs_whole(&self) -> bool {
        !self.scales
            && matches!(&self.values[0].literal, Literal::Number(_, style) if style.needs_whole())
    }

    /// Whether the value is written as an integer.
    pub fn is_whole(&self) -> bool {
        !self.scales
            && matches!(&self.values[0].literal, Literal::Number(_, style) if style.is_whole())
    }

    /// The line of the first value.
    pub fn line(&self) -> usize {
        self.line
    }
}

impl SiteValue {
    /// The text for `value` times `factor`, or `None` if the file has that already.
    pub fn text_for(&self, value: Option<&Value>, factor: f64) -> Result<Option<String>, String> {
        let text = match (&self.literal, value) {
            (Literal::Number(old, style), None | Some(Value::Number(_))) => {
                let number = value.and_then(Value::as_number).unwrap_or(*old);
                let product = match factor {
                    1.0 => number,
                    _ if style.is_whole() && number.fract() == 0.0 => tidy(number * factor).round(),
                    _ => tidy(number * factor),
                };
                (product != *old).then(|| style.write(product)).transpose()?
            }
            (_, None) => None,
            (Literal::Bool(old, words), Some(Value::Bool(flag))) => {
                (flag != old).then(|| words[usize::from(*flag)].to_owned())
            }
            (Literal::Label(old, quoting), Some(value)) => {
                let label = value.to_string();
                (label != *old).then(|| quoting.write(&label, old)).transpose()?
            }
            (Literal::Number(..), Some(other)) => {
                return Err(format!("it is a number, so it cannot be `{other}`"));
            }
            (_, Some(other)) => return Err(format!("it is true or false, not `{other}`")),
        };
        Ok(text)
    }

    pub fn text_for_seed(&self, seed: u64) -> Result<String, String> {
        match &self.literal {
            Literal::Number(_, style) => Ok(style.write_whole(seed)),
            Literal::Label(old, quoting) => quoting.write(&seed.to_string(), old),
            _ => Err("it is true or false, so it cannot hold a seed".to_owned()),
        }
    }
}

/// Rounds away the noise of binary arithmetic, so that `0.1 * 3` is `0.3`.
fn tidy(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}
