//! Finds the value that `at` or `pattern` names, or says what is there instead.

use std::ops::Range;

use regex::RegexBuilder;
use sweepgate_core::text::count;

use crate::address::Address;
use crate::label::Quoting;
use crate::listing::{addresses, shortest_addresses};
use crate::outline::{Literal, Outline};
use crate::site::SiteValue;
use crate::{KnobSite, PatchFile};

#[derive(Clone, Copy, Debug)]
pub enum Locator<'a> {
    /// A path of names, such as `enemies.*.hp`.
    At(&'a str),
    /// A regular expression whose one group, or whose group `value`, is the value.
    Pattern(&'a str),
}

const NAMES_SHOWN: usize = 5;
/// Edit distance is quadratic in the length of a name.
const LONGEST_COMPARED: usize = 120;

impl PatchFile {
    /// A site that `scales` may have several values, all numbers. Any other has one.
    pub fn locate(&self, locator: Locator, scales: bool) -> Result<KnobSite, String> {
        let mut values = match locator {
            Locator::At(at) => self.values_at(at, scales)?,
            Locator::Pattern(pattern) => self.values_matching(pattern, scales)?,
        };
        values.sort_by_key(|value| value.span.start);
        let is_number = |value: &&SiteValue| matches!(value.literal, Literal::Number(..));
        if let Some(other) = values.iter().find(|value| scales && !is_number(value)) {
            let why =
                format!("`scale` multiplies numbers, and `{}` is none", self.excerpt(&other.span));
            return Err(self.error_at(other.span.start, &why));
        }
        Ok(KnobSite { line: self.line(values[0].span.start), values, scales })
    }

    fn values_at(&self, at: &str, scales: bool) -> Result<Vec<SiteValue>, String> {
        let address = Address::parse(at).map_err(|why| format!("{}: {why}", self.name()))?;
        let outline = self.outline()?;
        let mut found = address.find(&outline);
        // An expression or text such as `1,200` stays, to be refused: to pass over it would scale only
        // some of the values.
        found.retain(|&id| match outline.names[id].content {
            Literal::Number(..) | Literal::Expression => true,
            Literal::Label(ref text, _) if text.starts_with(|c: char| c.is_ascii_digit()) => true,
            Literal::Empty => !address.has_wildcard(),
            _ => !(scales && address.ends_with_wildcard()),
        });
        if found.is_empty() {
            let names = self.describe(&outline, &nearest(&outline, at));
            let hint = match names.is_empty() {
                true => "it has no value that `at` can name, so try `pattern`".to_owned(),
                false => format!("the nearest are {names}"),
            };
            return Err(format!("{}: nothing is at `{at}`; {hint}", self.name()));
        }
        if found.len() > 1 && !(scales && address.has_wildcard()) {
            let advice = match address.has_wildcard() {
                true => "name one, or multiply them all with `scale: true`",
                false => "name one by a longer path, or by `pattern`",
            };
            let (values, names) = (count(found.len(), "value"), self.describe(&outline, &found));
            return Err(format!("{}: `{at}` fits {values}: {names}; {advice}", self.name()));
        }
        found.into_iter().map(|id| self.value_of(&outline, id)).collect()
    }

    fn value_of(&self, outline: &Outline, id: usize) -> Result<SiteValue, String> {
        let name = &outline.names[id];
        if name.content.value().is_some() {
            return Ok(SiteValue { span: name.span.clone(), literal: name.content.clone() });
        }
        let is_inside = |&other: &usize| {
            outline.names[other].content.value().is_some()
                && outline.ancestry(Some(other)).any(|above| above.parent == Some(id))
        };
        let inside: Vec<_> = (id..outline.names.len()).filter(is_inside).collect();
        let what = match name.content {
            Literal::Group => "a list or a table, not one value".to_owned(),
            Literal::Empty => "empty, so its type is unknown".to_owned(),
            _ => format!("the expression `{}`, not a literal", self.excerpt(&name.span)),
        };
        let advice = match inside.is_empty() {
            true => "name a plain value, or pick out a number with `pattern`".to_owned(),
            false => format!("it holds {}", self.describe(outline, &inside)),
        };
        let at = addresses(outline, id).into_iter().next().unwrap_or_default();
        Err(self.error_at(name.span.start, &format!("`{at}` is {what}; {advice}")))
    }

    /// The first few names, each with its line.
    fn describe(&self, outline: &Outline, ids: &[usize]) -> String {
        let shortest = shortest_addresses(outline);
        let one = |&id: &usize| {
            let at = shortest[id].clone().or_else(|| addresses(outline, id).pop());
            format!(
                "`{}` (line {})",
                at.unwrap_or_default(),
                self.line(outline.names[id].span.start)
            )
        };
        first_few(ids.iter().map(one), ids.len())
    }

    fn values_matching(&self, pattern: &str, scales: bool) -> Result<Vec<SiteValue>, String> {
        let fail = |why: String| Err(format!("{}: the pattern `{pattern}` {why}", self.name()));
        let regex = match RegexBuilder::new(pattern).multi_line(true).crlf(true).build() {
            Ok(regex) => regex,
            Err(error) => {
                let error = error.to_string();
                let why = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
                return fail(format!("is not a regular expression: {why}"));
            }
        };
        let named = regex.capture_names().position(|name| name == Some("value"));
        let Some(group) = named.or((regex.captures_len() == 2).then_some(1)) else {
            return fail("needs one group around the value, as in `crit = ([0-9.]+)`".to_owned());
        };
        let spans = regex.captures_iter(&self.text).filter_map(|found| found.get(group));
        let spans: Vec<_> = spans.filter(|found| !found.is_empty()).map(|f| f.range()).collect();
        if spans.is_empty() {
            return fail("matches nothing".to_owned());
        }
        if spans.len() > 1 && !scales {
            let lines = spans.iter().map(|span| format!("line {}", self.line(span.start)));
            let lines = first_few(lines, spans.len());
            return fail(format!("matches {} times: {lines}; make it match once", spans.len()));
        }
        // A pattern works in any text. Where the format is known, the value's type and quoting are too.
        let mut known = self.outline().map(|outline| outline.names).unwrap_or_default();
        known.retain(|name| name.content.value().is_some());
        known.sort_by_key(|name| name.span.start);
        let value = |span: Range<usize>| {
            let before = known.partition_point(|name| name.span.start <= span.start);
            let around = known[..before].last().filter(|name| match &name.content {
                Literal::Label(label, _) if *label == self.text[span.clone()] => {
                    span.end <= name.span.end
                }
                _ => name.span == span,
            });
            match around {
                Some(name) => {
                    Ok(SiteValue { span: name.span.clone(), literal: name.content.clone() })
                }
                None => self.value_in_text(span),
            }
        };
        spans.into_iter().map(value).collect()
    }

    fn value_in_text(&self, span: Range<usize>) -> Result<SiteValue, String> {
        let text = &self.text[span.clone()];
        let literal =
            Literal::number(text).unwrap_or_else(|| Literal::unquoted(text, Quoting::Unknown));
        let (before, after) = self.text.as_bytes().split_at(span.start);
        let is_cut = matches!(before, [.., b'0'..=b'9'] | [.., b'0'..=b'9', b'.'])
            || matches!(after[span.len()..], [b'0'..=b'9', ..] | [b'.' | b'_', b'0'..=b'9', ..]);
        if is_cut && matches!(literal, Literal::Number(..)) {
            let why = format!("the pattern's group holds `{text}`, which is only part of a number");
            return Err(self.error_at(span.start, &why));
        }
        Ok(SiteValue { span, literal })
    }

    fn excerpt(&self, span: &Range<usize>) -> String {
        let text = &self.text[span.clone()];
        let shown: String = text.chars().take_while(|c| !c.is_control()).take(60).collect();
        if shown.len() < text.len() { shown + "…" } else { shown }
    }
}

/// The values whose addresses are most like `at`, by their last names and as a whole.
fn nearest(outline: &Outline, at: &str) -> Vec<usize> {
    let tail = |text: &str| -> String {
        let skipped = text.chars().count().saturating_sub(LONGEST_COMPARED);
        text.chars().skip(skipped).flat_map(char::to_lowercase).collect()
    };
    let at = tail(at);
    let last = |text: &str| text.rsplit('.').next().unwrap_or_default().to_owned();
    let distance = |id: usize| {
        let own = tail(addresses(outline, id).first()?);
        Some((strsim::osa_distance(&last(&at), &last(&own)) + strsim::osa_distance(&at, &own), id))
    };
    let values = (0..outline.names.len()).filter(|&id| outline.names[id].content.value().is_some());
    let mut ranked: Vec<_> = values.filter_map(distance).collect();
    ranked.sort_unstable();
    ranked.into_iter().take(NAMES_SHOWN).map(|(_, id)| id).collect()
}

fn first_few(items: impl Iterator<Item = String>, total: usize) -> String {
    let shown = items.take(NAMES_SHOWN).collect::<Vec<_>>().join(", ");
    if total > NAMES_SHOWN { format!("{shown} and {} more", total - NAMES_SHOWN) } else { shown }
}
