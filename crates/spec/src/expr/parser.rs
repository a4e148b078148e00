//! Recursive descent over an expression's tokens.

use sweepgate_core::text::{did_you_mean, list};

use super::error::ParseError;
use super::lexer::{self, Token};
use super::{Arithmetic, Comparison, Expr, ListFunction};
use crate::diagnostic::Span;
use crate::limits;

pub(super) const KEYWORDS: [&str; 5] = ["and", "or", "not", "true", "false"];
const FUNCTIONS: [&str; 5] = ["least", "greatest", "size", "total", "last"];

/// Bounds the depth of a long chain such as `a + b + ...`, which nests without brackets.
const MOST_TOKENS: usize = 500;

/// Where a name stood, so that an unknown one can be pointed at.
#[derive(Clone, Debug)]
pub(crate) struct NameUse {
    pub name: String,
    pub is_knob: bool,
    pub span: Span,
}

pub(crate) struct Parser<'a> {
    text: &'a str,
    pub token: Token<'a>,
    pub span: Span,
    uses: Vec<NameUse>,
    depth: usize,
    taken: usize,
}

type Parsed<T> = Result<T, ParseError>;

impl<'a> Parser<'a> {
    /// Runs `rule`, which must use up all of `text`.
    pub fn whole<T>(
        text: &'a str,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<(T, Vec<NameUse>)> {
        let (token, span) = lexer::next(text, 0)?;
        let mut parser = Self { text, token, span, uses: Vec::new(), depth: 0, taken: 0 };
        let parsed = rule(&mut parser)?;
        match parser.token {
            Token::End => Ok((parsed, parser.uses)),
            _ => Err(parser.expected("nothing more")),
        }
    }

    pub fn advance(&mut self) -> Parsed<()> {
        self.taken += 1;
        if self.taken > MOST_TOKENS {
            return Err(ParseError::new(self.span.clone(), "this expression is too long")
                .help("name its parts as derived metrics"));
        }
        (self.token, self.span) = lexer::next(self.text, self.span.end)?;
        Ok(())
    }

    /// Takes the symbol or keyword `text`, if it comes next.
    pub fn take(&mut self, text: &str) -> Parsed<bool> {
        let found = matches!(self.token, Token::Symbol(next) | Token::Word(next) if next == text);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.take(text)? { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn expected(&self, what: &str) -> ParseError {
        let message = match self.token {
            Token::End => format!("expected {what}, but the text ends"),
            _ => format!("expected {what}, found `{}`", &self.text[self.span.clone()]),
        };
        ParseError::new(self.span.clone(), message)
    }

    /// Takes the longest of `names` that the text goes on with, so that an arm may be `no-armour`.
    pub fn take_one_of<'n>(&mut self, names: &[&'n str]) -> Parsed<Option<&'n str>> {
        let rest = &self.text[self.span.start..];
        let fits = |name: &&str| {
            let after = rest.strip_prefix(*name).filter(|_| !name.is_empty());
            after.is_some_and(|after| !after.starts_with(lexer::continues_word))
        };
        let name = names.iter().copied().filter(fits).max_by_key(|name| name.len());
        if let Some(name) = name {
            self.span.end = self.span.start + name.len();
            self.advance()?;
        }
        Ok(name)
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let mut left = parser.conjunction()?;
            while parser.take("or")? {
                left = Expr::Or(left.into(), parser.conjunction()?.into());
            }
            Ok(left)
        })
    }

    pub fn comparison_operator(&mut self) -> Parsed<Option<Comparison>> {
        let op = match self.token {
            Token::Symbol("<") => Comparison::Less,
            Token::Symbol("<=") => Comparison::AtMost,
            Token::Symbol(">") => Comparison::Greater,
            Token::Symbol(">=") => Comparison::AtLeast,
            Token::Symbol("==" | "=") => Comparison::Equal,
            Token::Symbol("!=") => Comparison::NotEqual,
            _ => return Ok(None),
        };
        self.advance()?;
        Ok(Some(op))
    }

    fn nested(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        if self.depth == limits::NESTING {
            let message = format!("this expression nests more than {} levels", limits::NESTING);
            return Err(ParseError::new(self.span.clone(), message));
        }
        self.depth += 1;
        let expr = rule(self);
        self.depth -= 1;
        expr
    }

    fn conjunction(&mut self) -> Parsed<Expr> {
        let mut left = self.negation()?;
        while self.take("and")? {
            left = Expr::And(left.into(), self.negation()?.into());
        }
        Ok(left)
    }

    fn negation(&mut self) -> Parsed<Expr> {
        if self.take("not")? {
            return Ok(Expr::Not(self.nested(Self::negation)?.into()));
        }
        let left = self.sum()?;
        let is_negated = self.take("not")?;
        if is_negated || self.token == Token::Word("in") {
            self.expect("in")?;
            let holds = Expr::In(left.into(), self.sum()?.into());
            return Ok(if is_negated { Expr::Not(holds.into()) } else { holds });
        }
        let Some(op) = self.comparison_operator()? else { return Ok(left) };
        let right = self.sum()?;
        let span = self.span.clone();
        match self.comparison_operator()? {
            Some(_) => {
                Err(ParseError::new(span, "comparisons do not chain")
                    .help("write `a < b and b < c`"))
            }
            None => Ok(Expr::Compare(op, left.into(), right.into())),
        }
    }

    fn sum(&mut self) -> Parsed<Expr> {
        self.chain([Arithmetic::Add, Arithmetic::Subtract], |parser| {
            parser.chain([Arithmetic::Multiply, Arithmetic::Divide], Self::unary)
        })
    }

    fn chain(
        &mut self,
        ops: [Arithmetic; 2],
        operand: fn(&mut Self) -> Parsed<Expr>,
    ) -> Parsed<Expr> {
        let mut left = operand(self)?;
        while let Some(op) = ops.into_iter().find(|op| self.token == Token::Symbol(op.symbol())) {
            self.advance()?;
            left = Expr::Arithmetic(op, left.into(), operand(self)?.into());
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        if self.take("-")? {
            return Ok(Expr::Negate(self.nested(Self::unary)?.into()));
        }
        if self.take("(")? {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        let constant = match self.token {
            Token::Number(number) | Token::Percent(number) => number.into(),
            Token::Label(label) => label.into(),
            Token::Word(word @ ("true" | "false")) => (word == "true").into(),
            Token::Word(word) if !KEYWORDS.contains(&word) => return self.word(word),
            Token::Name(name) => return self.name(name, false),
            _ => return Err(self.expected("a number, a name or `(`")),
        };
        self.advance()?;
        Ok(Expr::Constant(constant))
    }

    fn word(&mut self, word: &str) -> Parsed<Expr> {
        if self.text[self.span.end..].trim_start().starts_with('(') {
            return self.call(word);
        }
        match word.strip_prefix("knob.") {
            None => self.name(word, false),
            Some("") => {
                self.advance()?;
                let Token::Name(name) = self.token else { return Err(self.expected("a knob")) };
                self.name(name, true)
            }
            Some(name) => self.name(name, true),
        }
    }

    fn name(&mut self, name: &str, is_knob: bool) -> Parsed<Expr> {
        let name = name.to_owned();
        self.uses.push(NameUse { name: name.clone(), is_knob, span: self.span.clone() });
        self.advance()?;
        Ok(if is_knob { Expr::Knob(name) } else { Expr::Name(name) })
    }

    fn call(&mut self, function: &str) -> Parsed<Expr> {
        if let Some(function) = ListFunction::ALL.into_iter().find(|f| f.name() == function) {
            self.advance()?;
            self.expect("(")?;
            let list = self.expression()?;
            self.expect(")")?;
            return Ok(Expr::OfList(function, list.into()));
        }
        let op = match function {
            "least" => Arithmetic::Least,
            "greatest" => Arithmetic::Greatest,
            _ => {
                let help = match function {
                    "min" => Some("the smaller of two values is `least(a, b)`".to_owned()),
                    "max" => Some("the larger of two values is `greatest(a, b)`".to_owned()),
                    "len" | "length" | "count" => Some("a list's length is `size(x)`".to_owned()),
                    "sum" => Some("a list's sum is `total(x)`".to_owned()),
                    _ => did_you_mean(function, FUNCTIONS),
                };
                let help =
                    help.unwrap_or(format!("a run's expression can call {}", list(FUNCTIONS)));
                let message = format!("unknown function `{function}`");
                return Err(ParseError::new(self.span.clone(), message).help(help));
            }
        };
        self.advance()?;
        self.expect("(")?;
        let a = self.expression()?;
        self.expect(",")?;
        let b = self.expression()?;
        self.expect(")")?;
        Ok(Expr::Arithmetic(op, a.into(), b.into()))
    }
}
