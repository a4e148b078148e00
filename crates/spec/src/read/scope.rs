//! What the names in an expression may be, and whether its types fit.

use std::collections::BTreeSet;

use sweepgate_core::text::{did_you_mean, list};
use sweepgate_core::{KnobKind, KnobValues, MetricKind, Value};

use super::known_metrics::KnownMetrics;
use super::player::GameSection;
use super::reader::SpecReader;
use crate::diagnostic::Span;
use crate::expr::{NameUse, Parser, spell_name};
use crate::metric_name::{is_pattern, key_in, supplies};
use crate::versus::{self, Versus};
use crate::yaml::Node;
use crate::{
    Cell, Expr, ITEM, KnobSpace, ListFunction, MetricSpec, Plan, RunSource, Stat, Summary,
};

pub(super) struct Scope<'a> {
    pub knobs: &'a KnobSpace,
    /// Knobs that cells set although no registry declares them.
    pub undeclared: BTreeSet<String>,
    pub metrics: KnownMetrics,
    /// Whether a name that nothing declares may still turn out to exist.
    pub open: bool,
    pub is_data: bool,
    pub is_command: bool,
    /// Set once `metrics` is read, since only stats can use its names.
    pub versus: Option<Versus>,
    binary: &'a [String],
    knobs_only: bool,
}

/// A `where`.
pub(super) struct Condition {
    expr: Expr,
    pub span: Span,
}

impl Condition {
    pub fn reads(&self, knob: &str) -> bool {
        self.expr.mentions(knob)
    }

    pub fn holds(&self, reader: &mut SpecReader, knobs: &KnobValues) -> Option<bool> {
        let value = self.expr.evaluate(knobs).map_err(|why| reader.error(&self.span, why)).ok()?;
        Some(value.as_number().is_some_and(|number| number != 0.0))
    }
}

/// `None` is a type that only the runs will tell.
type Type = Option<MetricKind>;

impl<'a> Scope<'a> {
    pub fn of_knobs(knobs: &'a KnobSpace) -> Self {
        let (undeclared, metrics) = Default::default();
        Self {
            knobs,
            undeclared,
            metrics,
            open: knobs.open,
            is_data: false,
            is_command: false,
            versus: None,
            binary: &[],
            knobs_only: true,
        }
    }

    pub fn new(game: &'a GameSection, cells: &[Cell]) -> Self {
        Self {
            metrics: KnownMetrics::new(game.metrics.iter().flatten().cloned(), game.rare.clone()),
            open: game.metrics.is_none(),
            is_data: game.is_data,
            is_command: matches!(game.player, Some(RunSource::Command(_))),
            binary: &game.binary,
            ..Self::with_cells(&game.knobs, cells)
        }
    }

    pub fn of_plan(plan: &'a Plan) -> Self {
        let open = matches!(plan.player, RunSource::Command(_));
        let metrics = KnownMetrics::new(plan.metrics.clone(), BTreeSet::new());
        let versus = plan.versus.clone();
        Self { metrics, open, versus, ..Self::with_cells(&plan.knobs, &plan.cells) }
    }

    fn with_cells(knobs: &'a KnobSpace, cells: &[Cell]) -> Self {
        let driven = knobs.links.iter().flat_map(|link| &link.drives).map(|(name, _)| name);
        let set: BTreeSet<&String> =
            cells.iter().flat_map(|cell| cell.set.keys()).chain(driven).collect();
        let undeclared =
            set.into_iter().filter(|name| knobs.get(name).is_none()).cloned().collect();
        Self { undeclared, knobs_only: false, ..Self::of_knobs(knobs) }
    }

    /// The same knobs without the metrics, for a gate's `where`.
    pub fn without_metrics(&self) -> Self {
        let open = self.open && self.knobs.open && self.undeclared.is_empty();
        Self { undeclared: self.undeclared.clone(), open, ..Self::of_knobs(self.knobs) }
    }

    pub fn metric(&self, name: &str) -> Option<&MetricSpec> {
        self.metrics.named(name)
    }

    /// Whether `name` is a metric, an item or key of one, or a pattern that matches some.
    pub fn is_metric(&self, name: &str) -> bool {
        let gives = |m: &MetricSpec| match m.kind {
            _ if m.name == name => !is_pattern(name) || m.kind.is_some(),
            _ if is_pattern(&m.name) => false,
            None | Some(MetricKind::List) => supplies(&m.name, name),
            Some(_) => supplies(&m.name, name) && !name.starts_with(&m.name),
        };
        self.metrics.related_to(name).any(gives)
    }

    fn is_of_versus(&self, name: &str) -> bool {
        self.versus.is_some() && versus::NAMES.contains(&name)
    }

    pub fn is_knob(&self, name: &str) -> bool {
        self.knobs.get(name).is_some() || self.undeclared.contains(name)
    }

    pub fn condition(&self, reader: &mut SpecReader, node: &Node) -> Option<Condition> {
        Some(Condition { expr: self.read_condition(reader, node)?, span: node.span.clone() })
    }

    pub fn read_condition(&self, reader: &mut SpecReader, node: &Node) -> Option<Expr> {
        let (expr, uses) = reader.parse(node, Parser::expression)?;
        self.check_names(reader, &uses)?;
        self.expect_condition(&expr).map_err(|why| reader.error(&node.span, why)).ok()?;
        Some(expr)
    }

    pub fn check_expr(
        &self,
        reader: &mut SpecReader,
        expr: &Expr,
        uses: &[NameUse],
        span: &Span,
    ) -> Option<Type> {
        self.check_names(reader, uses)?;
        if let Some(used) = uses.iter().find(|used| is_pattern(&used.name)) {
            let whole = used.name.split(".*").next().unwrap_or_default();
            (reader.error(&used.span, "`.*` stands for several values, so only a stat can use it"))
                .help(format!("name one key, or add them up with `total({whole})`"));
            return None;
        }
        self.type_of(expr).map_err(|why| reader.error(span, why)).ok()
    }

    /// `has_item` says that `by` gives the stat an `item`.
    pub fn check_stat(
        &self,
        reader: &mut SpecReader,
        stat: &Stat,
        uses: &[NameUse],
        span: &Span,
        has_item: bool,
    ) -> Option<()> {
        let others = uses.iter().filter(|used| !(has_item && used.name == ITEM));
        self.check_names(reader, &others.cloned().collect::<Vec<_>>())?;
        let fits = match &stat.summary {
            Summary::Share | Summary::Dropoff(_) if stat.patterns().next().is_some() => {
                Err("this stat has groups of its own, so it cannot use `.*`".to_owned())
            }
            Summary::Share => self.type_of(&stat.of).map(drop),
            Summary::Dropoff(ended) => {
                self.expect_number(&stat.of).and(self.expect_condition(ended))
            }
            Summary::Rate => self.expect_condition(&stat.of),
            _ => stat.arguments().try_for_each(|argument| self.expect_number(argument)),
        };
        let fits =
            fits.and(stat.filter.iter().try_for_each(|filter| self.expect_condition(filter)));
        fits.map_err(|why| reader.error(span, why)).ok()
    }

    /// Reads the name of a metric or a knob, written as it is or in backticks.
    pub fn read_name(&self, reader: &mut SpecReader, node: &Node) -> Option<String> {
        let name = reader.text(node)?.trim().trim_matches('`').to_owned();
        let uses = [NameUse { name: name.clone(), is_knob: false, span: node.span.clone() }];
        self.check_expr(reader, &Expr::Name(name.clone()), &uses, &node.span).map(|_| name)
    }

    /// Reads an expression that gives each run a number or a condition.
    pub fn read_number(&self, reader: &mut SpecReader, node: &Node) -> Option<Expr> {
        let (expr, uses) = reader.parse(node, Parser::expression)?;
        self.check_expr(reader, &expr, &uses, &node.span)?;
        self.expect_number(&expr).map_err(|why| reader.error(&node.span, why)).ok()?;
        Some(expr)
    }

    pub fn is_condition(&self, expr: &Expr) -> bool {
        self.type_of(expr) == Ok(Some(MetricKind::Bool))
    }

    /// Advice for somebody who wrote a name that does not exist.
    pub fn advice(&self, name: &str, knobs_only: bool) -> String {
        let knobs = self.knobs.declared.iter().map(|knob| &knob.name).chain(&self.undeclared);
        let metrics = self.metrics.iter().map(|metric| &metric.name).filter(|_| !knobs_only);
        let spelt = metrics.clone().chain(knobs.clone()).map(|name| spell_name(name));
        match did_you_mean(name, spelt) {
            None if versus::NAMES.contains(&name) && !knobs_only => {
                format!("`{name}` comes from a `versus` section; the metrics are {}", list(metrics))
            }
            Some(hint) => hint.replace("``", "`"),
            _ if name == ITEM && !knobs_only => {
                "`item` is an item of the list under `by`".to_owned()
            }
            None if knobs_only => format!(
                "only knobs can be used here: {}; to choose runs, write `STAT(x where CONDITION)`",
                list(knobs)
            ),
            None => format!("the metrics are {}; a label needs quotes", list(metrics)),
        }
    }

    fn check_names(&self, reader: &mut SpecReader, uses: &[NameUse]) -> Option<()> {
        let mut sound = true;
        for NameUse { name, is_knob, span } in uses {
            // A table of runs keeps its knobs in columns.
            let column = |name: &str| (!is_knob || self.is_data) && self.is_metric(name);
            let is_given =
                !is_knob && !self.knobs_only && (name == "seed" || self.is_of_versus(name));
            let exported = self.is_data && column(&format!("knob.{name}"));
            let may_exist =
                self.open && (!is_knob || self.undeclared.is_empty() && self.knobs.open);
            if !(self.is_knob(name) || column(name) || exported || may_exist || is_given) {
                let knobs_only = *is_knob || self.knobs_only;
                let noun = if knobs_only { "knob" } else { "metric" };
                reader
                    .error(span, format!("unknown {noun} `{name}`"))
                    .help(self.advice(name, knobs_only));
                sound = false;
            }
        }
        sound.then_some(())
    }

    fn type_of(&self, expr: &Expr) -> Result<Type, String> {
        match expr {
            Expr::Constant(value) => return Ok(Some(MetricKind::of(value))),
            Expr::Name(name) => return Ok(self.type_of_name(name)),
            Expr::Knob(name) => return Ok(self.knob_type(name)),
            Expr::Negate(inner) => self.expect_number(inner)?,
            Expr::Not(inner) => self.expect_condition(inner)?,
            Expr::Compare(op, a, b) if op.is_equality() => {
                self.expect_alike(a, b).and(self.expect_alike(b, a))?
            }
            Expr::Arithmetic(_, a, b) | Expr::Compare(_, a, b) => {
                self.expect_number(a).and(self.expect_number(b))?
            }
            Expr::In(item, list) => self.type_of(item).and(self.expect_list(list))?,
            Expr::OfList(function, list) => {
                self.expect_list(list)?;
                return Ok((*function != ListFunction::Last).then_some(MetricKind::Number));
            }
            Expr::And(a, b) | Expr::Or(a, b) => {
                self.expect_condition(a).and(self.expect_condition(b))?
            }
        }
        let is_number = matches!(expr, Expr::Negate(_) | Expr::Arithmetic(..));
        Ok(Some(if is_number { MetricKind::Number } else { MetricKind::Bool }))
    }

    fn type_of_name(&self, name: &str) -> Type {
        let is_key = |m: &&MetricSpec| key_in(&format!("{name}.*"), &m.name).is_some();
        match self.metric(name) {
            _ if self.is_of_versus(name) => (name == versus::FIRST).then_some(MetricKind::Bool),
            Some(metric) => metric.kind,
            None if self.is_knob(name) => self.knob_type(name),
            None => self.metrics.related_to(name).find(is_key).map(|_| MetricKind::List),
        }
    }

    fn expect_list(&self, expr: &Expr) -> Result<(), String> {
        match self.type_of(expr)? {
            None | Some(MetricKind::List) => Ok(()),
            Some(kind) => Err(format!(
                "`{expr}` is a {}, not a list; have the game give a JSON array",
                kind.as_str()
            )),
        }
    }

    fn knob_type(&self, name: &str) -> Type {
        match self.knobs.get(name)?.kind {
            KnobKind::Number | KnobKind::Integer => Some(MetricKind::Number),
            KnobKind::Bool => Some(MetricKind::Bool),
            KnobKind::Choice(_) | KnobKind::Text => Some(MetricKind::Label),
            KnobKind::Any => None,
        }
    }

    fn expect_number(&self, expr: &Expr) -> Result<(), String> {
        match self.type_of(expr)? {
            Some(MetricKind::Label) => Err(format!(
                "`{expr}` is a label, not a number; count one with `rate({expr} == \"...\")`"
            )),
            Some(MetricKind::List) => Err(format!(
                "`{expr}` is a list, not a number; use `{expr}.*` for each item, or `size({expr})`, \
                 `total({expr})` or `last({expr})`"
            )),
            _ => Ok(()),
        }
    }

    fn expect_condition(&self, expr: &Expr) -> Result<(), String> {
        let is_binary = matches!(expr, Expr::Name(name) if self.binary.contains(name));
        match self.type_of(expr)? {
            Some(MetricKind::Number) if !is_binary => Err(format!(
                "`{expr}` is a number, not a condition; compare it, as in `{expr} > 0`"
            )),
            Some(MetricKind::Label) => Err(format!(
                "`{expr}` is a label, not a condition; compare it, as in `{expr} == \"...\"`"
            )),
            Some(MetricKind::List) => Err(format!(
                "`{expr}` is a list, not a condition; look in it, as in `\"...\" in {expr}`"
            )),
            _ => Ok(()),
        }
    }

    /// Catches a comparison that could never hold, such as a knob with a label that it cannot take.
    fn expect_alike(&self, a: &Expr, b: &Expr) -> Result<(), String> {
        let (Expr::Name(name) | Expr::Knob(name), Expr::Constant(label @ Value::Text(_))) = (a, b)
        else {
            // Each side is checked once, from the call that has it first.
            return self.type_of(a).map(drop);
        };
        if self.type_of(a)? == Some(MetricKind::List) {
            return Err(format!("`{a}` is a list; to look in it, write `{b} in {a}`"));
        }
        let is_metric =
            matches!(a, Expr::Name(_)) && (self.metric(name).is_some() || self.is_of_versus(name));
        match self.knobs.get(name).filter(|_| !is_metric) {
            Some(knob) => knob.check(label),
            None => Ok(()),
        }
    }
}
