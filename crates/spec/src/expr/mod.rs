//! Expressions over metrics and knobs.

mod error;
mod lexer;
mod parser;

use std::fmt;

use sweepgate_core::{KnobValues, Value};

use crate::scalar::{read_switch, tidy};
pub(crate) use error::ParseError;
pub(crate) use lexer::{Token, tokens};
pub(crate) use parser::{NameUse, Parser};

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Constant(Value),
    /// A metric, or else a knob.
    Name(String),
    /// `knob.NAME`.
    Knob(String),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    /// `item in list`.
    In(Box<Expr>, Box<Expr>),
    OfList(ListFunction, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListFunction {
    Size,
    Total,
    Last,
}

impl ListFunction {
    const ALL: [Self; 3] = [Self::Size, Self::Total, Self::Last];

    fn name(self) -> &'static str {
        ["size", "total", "last"][self as usize]
    }

    /// `None` if `list` is none, or lacks what is asked of it.
    pub fn apply(self, list: &Value) -> Option<Value> {
        let items = list.as_list()?;
        match self {
            Self::Size => Some((items.len() as f64).into()),
            Self::Total => {
                items_in(list).map(Value::as_number).sum::<Option<f64>>().map(Value::from)
            }
            Self::Last => items.last().filter(|last| !last.is_missing()).cloned(),
        }
    }
}

/// The items of a list and of the lists inside it. Any other value is a list of one.
pub fn items_in(value: &Value) -> impl Iterator<Item = &Value> {
    let (mut current, mut outer) = (std::slice::from_ref(value).iter(), Vec::new());
    std::iter::from_fn(move || {
        loop {
            match current.next() {
                Some(Value::List(inner)) if current.len() == 0 => current = inner.iter(),
                Some(Value::List(inner)) => {
                    outer.push(std::mem::replace(&mut current, inner.iter()))
                }
                Some(item) if item.is_missing() => {}
                Some(item) => return Some(item),
                None => current = outer.pop()?,
            }
        }
    })
}

/// Whether `list` holds `item`, at any depth.
pub fn is_in(item: &Value, list: &Value) -> bool {
    items_in(list).any(|other| Comparison::Equal.of_values(item, other) == Some(true))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Least,
    Greatest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    NotEqual,
}

impl Arithmetic {
    /// NaN, a missing value, spreads to the result.
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Least => a.min(b),
            Self::Greatest => a.max(b),
        }
    }

    fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Least => "least",
            Self::Greatest => "greatest",
        }
    }
}

impl Comparison {
    pub fn holds(self, a: f64, b: f64) -> bool {
        match self {
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::Greater => a > b,
            Self::AtLeast => a >= b,
            Self::Equal => a == b,
            Self::NotEqual => a != b,
        }
    }

    /// Compares any two values. A label equals a value that prints as it does, and has no order.
    /// A game's `yes` was read as true, so that label equals true as well.
    pub fn of_values(self, a: &Value, b: &Value) -> Option<bool> {
        if let (Some(a), Some(b)) = (a.as_number(), b.as_number()) {
            return Some(self.holds(a, b));
        }
        let equal = match (a, b) {
            (Value::Text(a), Value::Text(b)) => a == b,
            (Value::Bool(flag), Value::Text(label)) | (Value::Text(label), Value::Bool(flag)) => {
                read_switch(label) == Some(*flag)
            }
            _ => a.to_string() == b.to_string(),
        };
        self.is_equality().then_some(equal == (self == Self::Equal))
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
        }
    }
}

impl Expr {
    /// Parses an expression whose place in a spec does not matter.
    pub fn parse(text: &str) -> Result<Self, String> {
        Parser::whole(text, Parser::expression).map(|(expr, _)| expr).map_err(|e| e.to_string())
    }

    /// Calls `visit` on this expression and on every one inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Constant(_) | Self::Name(_) | Self::Knob(_) => {}
            Self::Negate(inner) | Self::Not(inner) | Self::OfList(_, inner) => inner.walk(visit),
            Self::Arithmetic(_, a, b)
            | Self::Compare(_, a, b)
            | Self::In(a, b)
            | Self::And(a, b)
            | Self::Or(a, b) => {
                a.walk(visit);
                b.walk(visit);
            }
        }
    }

    /// The bare names used, which are metrics or knobs.
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        self.walk(&mut |expr| {
            if let Self::Name(name) = expr {
                names.push(name.as_str());
            }
        });
        names
    }

    /// Whether the operator alone makes the value true or false.
    pub fn is_logical(&self) -> bool {
        use Expr::{And, Compare, In, Not, Or};
        matches!(self, Not(_) | Compare(..) | And(..) | Or(..) | In(..))
    }

    /// Whether `name` is used, bare or as `knob.NAME`.
    pub(crate) fn mentions(&self, name: &str) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= matches!(part, Self::Name(n) | Self::Knob(n) if n == name));
        found
    }

    /// The value of an expression over knobs alone.
    pub fn evaluate(&self, knobs: &KnobValues) -> Result<Value, String> {
        let number = |expr: &Self| {
            let value = expr.evaluate(knobs)?;
            value.as_number().ok_or_else(|| format!("`{expr}` is `{value}`, not a number"))
        };
        // Grids are decimal-exact, so `1 - p <= 0.3` must hold at 0.7.
        let side = |expr: &Self| match expr {
            Self::Arithmetic(..) => number(expr).map(|number| tidy(number).into()),
            _ => expr.evaluate(knobs),
        };
        Ok(match self {
            Self::Constant(value) => value.clone(),
            Self::Name(name) | Self::Knob(name) => {
                knobs.get(name).ok_or_else(|| format!("knob `{name}` has no value"))?.clone()
            }
            Self::Negate(inner) => (-number(inner)?).into(),
            Self::Not(inner) => (number(inner)? == 0.0).into(),
            Self::Arithmetic(op, a, b) => op.apply(number(a)?, number(b)?).into(),
            Self::Compare(op, a, b) => (op.of_values(&side(a)?, &side(b)?))
                .ok_or_else(|| format!("`{self}` puts labels in order"))?
                .into(),
            Self::And(a, b) => (number(a)? != 0.0 && number(b)? != 0.0).into(),
            Self::Or(a, b) => (number(a)? != 0.0 || number(b)? != 0.0).into(),
            Self::In(item, list) => is_in(&item.evaluate(knobs)?, &list.evaluate(knobs)?).into(),
            Self::OfList(function, list) => function
                .apply(&list.evaluate(knobs)?)
                .ok_or_else(|| format!("`{self}` has no value"))?,
        })
    }

    fn precedence(&self) -> u8 {
        match self {
            Self::Or(..) => 1,
            Self::And(..) => 2,
            Self::Not(_) => 3,
            Self::Compare(..) | Self::In(..) => 4,
            Self::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, ..) => 5,
            Self::Arithmetic(Arithmetic::Multiply | Arithmetic::Divide, ..) => 6,
            Self::Negate(_) => 7,
            _ => 8,
        }
    }

    /// The text of an operand, in brackets if it binds less tightly than `precedence`.
    fn operand(&self, precedence: u8) -> String {
        if self.precedence() < precedence { format!("({self})") } else { self.to_string() }
    }
}

/// The canonical spelling, which reads back as the same expression.
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = self.precedence();
        let mut infix = |a: &Self, symbol: &str, b: &Self| {
            let left = own + u8::from(matches!(self, Self::Compare(..) | Self::In(..)));
            write!(f, "{} {symbol} {}", a.operand(left), b.operand(own + 1))
        };
        match self {
            Self::Arithmetic(op @ (Arithmetic::Least | Arithmetic::Greatest), a, b) => {
                write!(f, "{}({a}, {b})", op.symbol())
            }
            Self::Arithmetic(op, a, b) => infix(a, op.symbol(), b),
            Self::Compare(op, a, b) => infix(a, op.symbol(), b),
            Self::In(a, b) => infix(a, "in", b),
            Self::OfList(function, list) => write!(f, "{}({list})", function.name()),
            Self::And(a, b) => infix(a, "and", b),
            Self::Or(a, b) => infix(a, "or", b),
            Self::Constant(Value::Text(text)) if text.contains('"') => write!(f, "'{text}'"),
            Self::Constant(Value::Text(text)) => write!(f, "\"{text}\""),
            Self::Constant(value) => write!(f, "{value}"),
            Self::Name(name) => f.write_str(&spell_name(name)),
            Self::Knob(name) => write!(f, "knob.{}", spell_name(name)),
            Self::Negate(inner) => write!(f, "-{}", inner.operand(own)),
            Self::Not(inner) => write!(f, "not {}", inner.operand(own)),
        }
    }
}

/// A name as an expression spells it: in backticks if it is odd.
pub fn spell_name(name: &str) -> String {
    let reserved = parser::KEYWORDS.contains(&name) || name.starts_with("knob.");
    if lexer::is_word(name) && !reserved { name.to_owned() } else { format!("`{name}`") }
}
