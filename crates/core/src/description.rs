//! What a game says about itself.
//!
//! [`Description`], [`Knob`] and [`Metric`] are the opaque builders of the public API. The rest of
//! the workspace reads the plain `*Info` structs inside them.

use crate::Value;
use crate::text::{hint, list};

/// A game's name, knobs and metrics.
#[derive(Clone, Debug)]
#[must_use]
pub struct Description(pub(crate) GameInfo);

impl Description {
    /// Starts the description of the game that specs call `model: NAME`.
    pub fn new(name: &str) -> Self {
        Self(GameInfo { name: name.to_owned(), ..GameInfo::default() })
    }

    /// One line on what the game is.
    pub fn help(mut self, help: &str) -> Self {
        self.0.help = help.to_owned();
        self
    }

    /// Adds an input.
    pub fn knob(mut self, knob: Knob) -> Self {
        self.0.knobs.push(knob.0);
        self
    }

    /// Adds an output.
    pub fn metric(mut self, metric: Metric) -> Self {
        self.0.metrics.push(metric.0);
        self
    }
}

/// A named input of a game, with a type and a default.
#[derive(Clone, Debug)]
#[must_use]
pub struct Knob(KnobInfo);

impl Knob {
    /// A real number, read with [`Knobs::number`](crate::Knobs::number).
    pub fn number(name: &str, default: f64) -> Self {
        Self::of(name, KnobKind::Number, default.into())
    }

    /// A whole number, read with [`Knobs::integer`](crate::Knobs::integer).
    pub fn integer(name: &str, default: i64) -> Self {
        Self::of(name, KnobKind::Integer, Value::Number(default as f64))
    }

    /// A switch, read with [`Knobs::boolean`](crate::Knobs::boolean).
    pub fn boolean(name: &str, default: bool) -> Self {
        Self::of(name, KnobKind::Bool, default.into())
    }

    /// One of a few labels, read with [`Knobs::text`](crate::Knobs::text).
    pub fn choice(name: &str, default: &str, choices: &[&str]) -> Self {
        let choices = choices.iter().map(|&choice| choice.to_owned()).collect();
        Self::of(name, KnobKind::Choice(choices), default.into())
    }

    /// Any text, such as a path, read with [`Knobs::text`](crate::Knobs::text).
    pub fn text(name: &str, default: &str) -> Self {
        Self::of(name, KnobKind::Text, default.into())
    }

    /// The lowest and highest value that a spec may set. Either may be infinite.
    pub fn bounds(mut self, min: f64, max: f64) -> Self {
        self.0.min = Some(min).filter(|min| min.is_finite());
        self.0.max = Some(max).filter(|max| max.is_finite());
        self
    }

    /// The unit shown beside values and on axes, such as `s`.
    pub fn unit(mut self, unit: &str) -> Self {
        self.0.unit = unit.to_owned();
        self
    }

    /// One line on what the knob does.
    pub fn help(mut self, help: &str) -> Self {
        self.0.help = help.to_owned();
        self
    }

    fn of(name: &str, kind: KnobKind, default: Value) -> Self {
        Self(KnobInfo { default: Some(default), ..KnobInfo::new(name, kind) })
    }
}

/// A named output of a run.
#[derive(Clone, Debug)]
#[must_use]
pub struct Metric(MetricInfo);

impl Metric {
    /// A number.
    pub fn number(name: &str) -> Self {
        Self(MetricInfo::new(name, MetricKind::Number))
    }

    /// True or false.
    pub fn boolean(name: &str) -> Self {
        Self(MetricInfo::new(name, MetricKind::Bool))
    }

    /// A short text, such as a cause of death.
    pub fn label(name: &str) -> Self {
        Self(MetricInfo::new(name, MetricKind::Label))
    }

    /// Several values, such as the cards picked or the health after each floor. Record a slice, an
    /// array or a `Vec`.
    pub fn list(name: &str) -> Self {
        Self(MetricInfo::new(name, MetricKind::List))
    }

    /// The unit shown beside values and on axes, such as `s`.
    pub fn unit(mut self, unit: &str) -> Self {
        self.0.unit = unit.to_owned();
        self
    }

    /// One line on what the metric measures.
    pub fn help(mut self, help: &str) -> Self {
        self.0.help = help.to_owned();
        self
    }

    /// Runs are stopped at `cap`, so a value there means "at least this much".
    pub fn cap(mut self, cap: f64) -> Self {
        self.0.cap = Some(Cap::Fixed(cap));
        self
    }

    /// Like [`cap`](Self::cap), with the cap taken from a knob.
    pub fn cap_knob(mut self, knob: &str) -> Self {
        self.0.cap = Some(Cap::Knob(knob.to_owned()));
        self
    }

    /// The value means "at least this much" in runs where `condition` holds, such as `not died`.
    pub fn censored_when(mut self, condition: &str) -> Self {
        self.0.censored_when = Some(condition.to_owned());
        self
    }

    /// Names the number behind a boolean, to be checked for two groups when the rate is gated.
    pub fn driven_by(mut self, metric: &str) -> Self {
        self.0.driven_by = Some(metric.to_owned());
        self
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GameInfo {
    pub name: String,
    pub help: String,
    pub knobs: Vec<KnobInfo>,
    pub metrics: Vec<MetricInfo>,
}

impl GameInfo {
    /// Finds what the game's author got wrong in its description.
    pub fn validate(&self) -> Result<(), String> {
        for (index, knob) in self.knobs.iter().enumerate() {
            if self.knobs[..index].iter().any(|other| other.name == knob.name) {
                return Err(format!("knob `{}` is declared twice", knob.name));
            }
            if let Some(default) = &knob.default {
                knob.check(default).map_err(|why| format!("a default is not valid: {why}"))?;
            }
        }
        for (index, metric) in self.metrics.iter().enumerate() {
            let name = &metric.name;
            if self.metrics[..index].iter().any(|other| other.name == *name) {
                return Err(format!("metric `{name}` is declared twice"));
            }
            if let Some(Cap::Knob(cap)) = &metric.cap
                && !self.knobs.iter().any(|knob| knob.name == *cap)
            {
                return Err(format!("metric `{name}` is capped by `{cap}`, which is not a knob"));
            }
            if let Some(driver) = &metric.driven_by
                && !self.metrics.iter().any(|other| other.name == *driver)
            {
                return Err(format!("metric `{name}` is driven by `{driver}`, not a metric"));
            }
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct KnobInfo {
    pub name: String,
    pub kind: KnobKind,
    /// A command's knob may have none: the program then keeps its own.
    pub default: Option<Value>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub unit: String,
    pub help: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum KnobKind {
    Number,
    Integer,
    Bool,
    Choice(Vec<String>),
    Text,
    /// A command's knob whose type nobody declared.
    Any,
}

impl KnobInfo {
    pub fn new(name: &str, kind: KnobKind) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            default: None,
            min: None,
            max: None,
            unit: String::new(),
            help: String::new(),
        }
    }

    /// Says why `value` does not fit this knob's type or bounds.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        let name = &self.name;
        let expected = match (&self.kind, value) {
            (KnobKind::Integer, Value::Number(n)) if n.fract() != 0.0 => "a whole number",
            (KnobKind::Number | KnobKind::Integer | KnobKind::Any, Value::Number(number)) => {
                return self.check_bounds(*number);
            }
            (KnobKind::Choice(choices), Value::Text(text)) => {
                if choices.iter().any(|choice| **choice == **text) {
                    return Ok(());
                }
                let (choices, hint) = (list(choices), hint(text, choices));
                return Err(format!("`{name}` is one of {choices}, not `{text}`{hint}"));
            }
            (KnobKind::Bool, Value::Bool(_))
            | (KnobKind::Text, Value::Text(_))
            | (KnobKind::Any, _) => return Ok(()),
            (KnobKind::Number, _) => "a number",
            (KnobKind::Integer, _) => "a whole number",
            (KnobKind::Bool, _) => "`true` or `false`",
            (KnobKind::Choice(_) | KnobKind::Text, _) => "text",
        };
        Err(format!("`{name}` takes {expected}, not `{value}`"))
    }

    fn check_bounds(&self, number: f64) -> Result<(), String> {
        let name = &self.name;
        match (self.min, self.max) {
            _ if !number.is_finite() => Err(format!("`{name}` must be finite, not {number}")),
            (Some(min), _) if number < min => {
                Err(format!("`{name}` must be at least {min}, not {number}"))
            }
            (_, Some(max)) if number > max => {
                Err(format!("`{name}` must be at most {max}, not {number}"))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct MetricInfo {
    pub name: String,
    pub kind: MetricKind,
    pub unit: String,
    pub help: String,
    pub cap: Option<Cap>,
    /// An expression, in the spec's language.
    pub censored_when: Option<String>,
    pub driven_by: Option<String>,
}

impl MetricInfo {
    pub fn new(name: &str, kind: MetricKind) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            unit: String::new(),
            help: String::new(),
            cap: None,
            censored_when: None,
            driven_by: None,
        }
    }
}

/// Ordered so that the least of several kinds is the one that a mixed column counts as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MetricKind {
    List,
    Number,
    Bool,
    Label,
}

impl MetricKind {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Number(_) => Self::Number,
            Value::Bool(_) => Self::Bool,
            Value::Text(_) => Self::Label,
            Value::List(_) => Self::List,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Bool => "boolean",
            Self::Label => "label",
            Self::List => "list",
        }
    }
}

/// Where runs are stopped.
#[derive(Clone, Debug, PartialEq)]
pub enum Cap {
    Fixed(f64),
    Knob(String),
}
