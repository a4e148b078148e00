//! The grammar of stats, targets and checks.

use sweepgate_core::text::{did_you_mean, list};

use super::{Bound, Check, Reference, Side, Stat, Summary, Target, spell_number};
use crate::expr::{Comparison, ParseError, Parser, Token, spell_name};
use crate::scalar::tidy;

type Parsed<T> = Result<T, ParseError>;

const SUMMARIES: [&str; 9] =
    ["median", "p25", "mean", "rate", "ratio", "min", "max", "share", "dropoff"];

/// What a target may name.
pub(crate) struct TargetNames<'a> {
    pub arms: Vec<&'a str>,
    pub targets: Vec<&'a str>,
    /// The spec has `versus`, which makes the mean of `score` a share.
    pub has_versus: bool,
}

impl TargetNames<'_> {
    /// Whether a percentage beside `stat` is in points, rather than a part of the target.
    fn is_share(&self, stat: &Stat) -> bool {
        stat.is_rate() || (self.has_versus && crate::versus::is_mean_score(stat))
    }
}

/// A target, and its canonical text.
struct Written(Target, String);

/// A number as it was written.
#[derive(Clone, Copy)]
struct Amount {
    value: f64,
    percent: bool,
}

impl Amount {
    fn text(self) -> String {
        spell_number(self.value, self.percent)
    }
}

impl Parser<'_> {
    pub(crate) fn stat(&mut self) -> Parsed<Stat> {
        let Token::Word(word) = self.token else {
            return Err(self.expected("a stat such as `median(x)` or `rate(condition)`"));
        };
        let percent = word.strip_prefix('p').and_then(|digits| digits.parse::<f64>().ok());
        let summary = match (word, percent.filter(|percent| percent.is_finite())) {
            ("median", _) => Summary::Median,
            ("mean" | "ratio", _) => Summary::Mean,
            ("rate", _) => Summary::Rate,
            ("share" | "dropoff", _) => Summary::Share,
            ("min", _) => Summary::Min,
            ("max", _) => Summary::Max,
            (_, Some(percent)) if percent > 0.0 && percent < 100.0 => Summary::Percentile(percent),
            (_, percent) => return Err(self.unknown_stat(word, percent.is_some())),
        };
        self.advance()?;
        self.expect("(")?;
        let mut stat = Stat { summary, of: self.expression()?, filter: None };
        if matches!(word, "ratio" | "dropoff") {
            self.expect(",")?;
            let second = self.expression()?;
            stat.summary =
                if word == "ratio" { Summary::Ratio(second) } else { Summary::Dropoff(second) };
        }
        if self.take("where")? {
            stat.filter = Some(self.expression()?);
        }
        self.expect(")")?;
        Ok(stat)
    }

    pub(crate) fn check(&mut self, names: &TargetNames) -> Parsed<Check> {
        if self.take("identical")? {
            self.expect("to")?;
            return Ok(Check::Identical(self.arm(&names.arms)?));
        }
        let stat = self.stat()?;
        let span = self.span.clone();
        let (bounds, text) = if self.take("between")? {
            self.between(&stat, names)?
        } else if self.take("within")? {
            self.within(&stat, names)?
        } else if matches!(self.token, Token::Word("rises" | "falls" | "never")) {
            self.trend(names.is_share(&stat))?
        } else {
            let op = self.comparison_operator()?;
            let op = op.ok_or_else(|| {
                self.expected("`>=`, `>`, `<`, `<=`, `between`, `within`, `rises` or `falls`")
            })?;
            let (side, strict) = match op {
                Comparison::Greater => (Side::Above, true),
                Comparison::AtLeast => (Side::Above, false),
                Comparison::Less => (Side::Below, true),
                Comparison::AtMost => (Side::Below, false),
                Comparison::Equal | Comparison::NotEqual => {
                    return Err(ParseError::new(span, "sampling cannot show exact equality")
                        .help(format!("give a tolerance: `{stat} within 10% of ...`")));
                }
            };
            let Written(target, text) = self.target(&stat, names)?;
            let bound = Bound { side, strict, target, relative_slack: 0.0 };
            (vec![bound], format!("{} {text}", op.symbol()))
        };
        Ok(Check::Bounds { stat, bounds, text })
    }

    /// `STAT = TARGET`.
    pub(crate) fn equation(&mut self, names: &TargetNames) -> Parsed<(Stat, Target)> {
        let stat = self.stat()?;
        if !self.take("==")? {
            self.expect("=")?;
        }
        let Written(target, _) = self.target(&stat, names)?;
        Ok((stat, target))
    }

    fn unknown_stat(&self, word: &str, is_percentile: bool) -> ParseError {
        let help = match word {
            _ if is_percentile => {
                "percentiles lie between p0 and p100; the ends are `min` and `max`".into()
            }
            "avg" | "average" => "did you mean `mean`?".to_owned(),
            _ => did_you_mean(word, SUMMARIES).unwrap_or_else(|| {
                format!("summarise a metric, as in `median({word})`; stats are {}", list(SUMMARIES))
            }),
        };
        ParseError::new(self.span.clone(), format!("unknown stat `{word}`")).help(help)
    }

    fn between(&mut self, stat: &Stat, names: &TargetNames) -> Parsed<(Vec<Bound>, String)> {
        let start = self.span.start;
        let Written(low, low_text) = self.target(stat, names)?;
        self.expect("and")?;
        let Written(high, high_text) = self.target(stat, names)?;
        if low.of == high.of && low.scale == high.scale && low.shift > high.shift {
            return Err(ParseError::new(start..self.span.start, "this band is empty")
                .help(format!("put the lower end first: `between {high_text} and {low_text}`")));
        }
        Ok((band(low, high, 0.0), format!("between {low_text} and {high_text}")))
    }

    fn within(&mut self, stat: &Stat, names: &TargetNames) -> Parsed<(Vec<Bound>, String)> {
        let span = self.span.clone();
        let tolerance = self.amount()?.ok_or_else(|| self.expected("a tolerance"))?;
        if tolerance.value < 0.0 {
            return Err(ParseError::new(span, "a tolerance cannot be negative"));
        }
        check_share(names.is_share(stat), tolerance, span)?;
        self.expect("of")?;
        let Written(target, text) = self.target(stat, names)?;
        let relative = tolerance.percent && !names.is_share(stat);
        let (width, slack) = match relative {
            true if !target.is_number() => (0.0, tolerance.value),
            true => (tolerance.value * target.shift.abs(), 0.0),
            false => (tolerance.value, 0.0),
        };
        let moved = |by: f64| Target { shift: tidy(target.shift + by), ..target.clone() };
        Ok((
            band(moved(-width), moved(width), slack),
            format!("within {} of {text}", tolerance.text()),
        ))
    }

    /// `rises`, `falls`, `never rises by 10%` or `never falls by 3`.
    fn trend(&mut self, is_share: bool) -> Parsed<(Vec<Bound>, String)> {
        let never = self.take("never")?;
        let rises = self.take("rises")?;
        if !rises && !self.take("falls")? {
            return Err(self.expected("`rises` or `falls`"));
        }
        let side = if rises == never { Side::Below } else { Side::Above };
        let target = Target { of: Reference::Previous, scale: 1.0, shift: 0.0 };
        let mut bound = Bound { side, strict: true, target, relative_slack: 0.0 };
        let mut text = if rises { "rises" } else { "falls" }.to_owned();
        if never {
            let help = format!("noise hides a small step, so give a size: `never {text} by 10%`");
            self.expect("by").map_err(|error| error.help(help))?;
            let span = self.span.clone();
            let size = self.amount()?.ok_or_else(|| self.expected("a size"))?;
            check_share(is_share, size, span.clone())?;
            let is_relative = size.percent && !is_share;
            if size.value <= 0.0 || (is_relative && !rises && size.value >= 1.0) {
                let most = if is_relative && !rises { " and under 100%" } else { "" };
                return Err(ParseError::new(span, format!("this size must be above 0{most}")));
            }
            match is_relative {
                true => bound.relative_slack = size.value,
                false => bound.target.shift = -side.sign() * size.value,
            }
            text = format!("never {text} by {}", size.text());
        }
        Ok((vec![bound], text))
    }

    /// `150`, `50%`, `hard`, `3 * hard`, `hard / 2`, `easy - 10%`.
    fn target(&mut self, stat: &Stat, names: &TargetNames) -> Parsed<Written> {
        let span = self.span.clone();
        let (mut scale, mut text) = (1.0, String::new());
        if let Some(amount) = self.amount()? {
            if !self.take("*")? && !self.take("of")? {
                check_share(names.is_share(stat), amount, span)?;
                return Ok(Written(Target::number(amount.value), amount.text()));
            }
            (scale, text) = (amount.value, format!("{} * ", amount.text()));
        }
        let arm = self.arm(&[&names.targets[..], &names.arms].concat())?;
        text += &spell_name(&arm);
        if let Some((symbol, amount)) = self.operation(["*", "/"])? {
            scale *= if symbol == "*" { amount.value } else { amount.value.recip() };
            text += &format!(" {symbol} {}", amount.text());
        }
        let mut shift = 0.0;
        if let Some((symbol, amount)) = self.operation(["+", "-"])? {
            let signed = if symbol == "+" { amount.value } else { -amount.value };
            check_share(
                names.is_share(stat),
                Amount { value: signed.abs(), ..amount },
                span.start..self.span.start,
            )?;
            match amount.percent && !names.is_share(stat) {
                true => scale = tidy(scale * (1.0 + signed)),
                false => shift = signed,
            }
            text += &format!(" {symbol} {}", amount.text());
        }
        if !(scale > 0.0 && scale.is_finite()) {
            let message = "an arm can only be scaled by a positive number";
            return Err(ParseError::new(span.start..self.span.start, message));
        }
        let named = names.targets.iter().position(|target| *target == arm);
        let of = named.map_or(Reference::Arm(arm), Reference::Named);
        Ok(Written(Target { of, scale, shift }, text))
    }

    fn operation(&mut self, symbols: [&'static str; 2]) -> Parsed<Option<(&'static str, Amount)>> {
        let Some(symbol) = symbols.into_iter().find(|&s| self.token == Token::Symbol(s)) else {
            return Ok(None);
        };
        self.advance()?;
        Ok(Some((symbol, self.amount()?.ok_or_else(|| self.expected("a number"))?)))
    }

    fn amount(&mut self) -> Parsed<Option<Amount>> {
        let sign = if self.take("-")? { -1.0 } else { 1.0 };
        let amount = match self.token {
            Token::Number(value) => Amount { value: sign * value, percent: false },
            Token::Percent(value) => Amount { value: sign * value, percent: true },
            _ if sign < 0.0 => return Err(self.expected("a number")),
            _ => return Ok(None),
        };
        self.advance()?;
        Ok(Some(amount))
    }

    fn arm(&mut self, arms: &[&str]) -> Parsed<String> {
        if let Some(arm) = self.take_one_of(arms)? {
            return Ok(arm.to_owned());
        }
        let (Token::Word(name) | Token::Name(name) | Token::Label(name)) = self.token else {
            return Err(self.expected("a number or an arm"));
        };
        if !arms.contains(&name) {
            let help = did_you_mean(name, arms).unwrap_or_else(|| match arms {
                [] => "this spec has no arms; compare with a number".to_owned(),
                _ => format!("a target is a number or one of {}", list(arms)),
            });
            return Err(
                ParseError::new(self.span.clone(), format!("unknown arm `{name}`")).help(help)
            );
        }
        self.advance()?;
        Ok(name.to_owned())
    }
}

fn band(low: Target, high: Target, relative_slack: f64) -> Vec<Bound> {
    [(Side::Above, low), (Side::Below, high)]
        .map(|(side, target)| Bound { side, strict: false, target, relative_slack })
        .into()
}

/// Catches `rate(won) > 50`, which could never pass, and `rate(won) < 50`, which could never fail.
fn check_share(is_share: bool, amount: Amount, span: crate::diagnostic::Span) -> Parsed<()> {
    if !is_share || (0.0..=1.0).contains(&amount.value) {
        return Ok(());
    }
    let error =
        ParseError::new(span, format!("a rate lies from 0 to 1, and {} does not", amount.text()));
    match !amount.percent && (1.0..=100.0).contains(&amount.value) {
        true => Err(error.help(format!("did you mean `{}%`?", amount.value))),
        false => Err(error),
    }
}
