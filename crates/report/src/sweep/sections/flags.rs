//! Flags, grouped so that twenty alike take no more room than one.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use sweepgate_analysis::report::{Flag, FlagKind};
use sweepgate_core::text::count;

use super::builder::Sections;
use crate::document::{Section, Text, Tone};

/// Room for the names of further flagged cells, in characters.
const NAMES: usize = 60;

/// A flag, with the cell or the knob's arm that raised it.
struct RaisedFlag<'a> {
    flag: &'a Flag,
    owner: Option<&'a str>,
    knob: Option<&'a str>,
}

impl Sections<'_> {
    pub fn flags(&self) -> Section {
        let shared = &self.report.shared_flags;
        let shared_kinds: IndexSet<FlagKind> = shared.iter().map(|flag| flag.kind).collect();
        let on_cells = self.ranked().flat_map(|cell| {
            let own = cell.flags.iter().filter(|flag| !shared_kinds.contains(&flag.kind));
            own.map(|flag| RaisedFlag { flag, owner: Some(&cell.name), knob: None })
        });
        let on_knobs = self.report.knobs.iter().flat_map(|knob| {
            knob.flags.iter().map(|flag| RaisedFlag {
                flag,
                owner: knob.arm.as_deref(),
                knob: Some(&knob.name),
            })
        });
        let mut by_kind: BTreeMap<FlagKind, Vec<RaisedFlag>> = BTreeMap::new();
        for raised in on_cells.chain(on_knobs) {
            by_kind.entry(raised.flag.kind).or_default().push(raised);
        }
        let mut section = Section::folded("Flags");
        by_kind.iter().for_each(|(kind, all)| self.add_flags(&mut section, *kind, all));
        for &kind in &shared_kinds {
            let is_new = |flag: &&Flag| {
                flag.kind == kind && !self.report.findings.iter().any(|f| f.ends_with(&flag.detail))
            };
            let mut details = shared.iter().filter(is_new).map(|flag| flag.detail.clone());
            let mut sentences: Vec<String> =
                details.by_ref().take(self.most_examples() + 1).collect();
            sentences.extend(
                Some(details.count())
                    .filter(|&more| more > 0)
                    .map(|more| format!("And {more} more in report.json.")),
            );
            if !sentences.is_empty() {
                section
                    .labelled(Text::new(format!("{:15}", kind.as_str()), Tone::Unsure), sentences);
            }
        }
        section
    }

    /// One example for each chart that shows the flag, before a second for any.
    fn add_flags(&self, section: &mut Section, kind: FlagKind, all: &[RaisedFlag]) {
        let mut by_topic: IndexMap<Vec<&str>, Vec<&RaisedFlag>> = IndexMap::new();
        all.iter().for_each(|raised| {
            by_topic.entry(raised.topic().unwrap_or_default()).or_default().push(raised)
        });
        by_topic.sort_by_key(|_, alike| self.report.position_of(alike[0].flag.stat.as_ref()?));
        let shown = by_topic.len().min(self.most_examples());
        for (index, (topic, alike)) in by_topic.iter().take(shown).enumerate() {
            let (examples, rest) = alike.split_at(alike.len().min(self.most_examples() / shown));
            let mut sentences: Vec<_> = examples.iter().map(|raised| raised.sentence()).collect();
            let mut also: Vec<_> =
                owners(rest).map(|owners| format!("in {owners}")).into_iter().collect();
            if index + 1 == shown && by_topic.len() > shown {
                let others = by_topic.values().skip(shown).filter_map(|alike| alike[0].subject());
                also.extend(names(others, "other stat").map(|others| format!("on {others}")));
            }
            sentences.extend((!also.is_empty()).then(|| format!("Also {}.", also.join("; "))));
            section.labelled(Text::new(format!("{:15}", kind.as_str()), Tone::Unsure), sentences);
            self.cite_chart(section, topic);
        }
    }
}

impl RaisedFlag<'_> {
    fn sentence(&self) -> String {
        let owner = self.owner.map(|owner| format!("`{owner}`: ")).unwrap_or_default();
        owner + &self.flag.detail
    }

    fn subject(&self) -> Option<String> {
        let along = self.knob.map(|knob| format!(" along `{knob}`")).unwrap_or_default();
        Some(format!("`{}`{along}", self.flag.stat.as_ref().or(self.flag.metric.as_ref())?))
    }

    /// The topic of the chart in which the flag can be seen.
    fn topic(&self) -> Option<Vec<&str>> {
        let (metric, stat) = (self.flag.metric.as_deref(), self.flag.stat.as_deref());
        Some(match self.flag.kind {
            FlagKind::Bimodal | FlagKind::SplitOutcome => vec!["distribution", metric?],
            FlagKind::Censored => vec!["survival", metric?],
            FlagKind::NoiseLevel => vec!["differences", stat?],
            FlagKind::MayBeLuck | FlagKind::BlocksDisagree => vec!["estimates", stat?],
            FlagKind::SteepStep | FlagKind::NonMonotone => vec!["response", self.knob?, stat?],
            _ => return None,
        })
    }
}

fn owners(rest: &[&RaisedFlag]) -> Option<String> {
    let noun = if rest.first()?.knob.is_some() { "other arm" } else { "other cell" };
    names(rest.iter().filter_map(|raised| Some(format!("`{}`", raised.owner?))), noun)
}

/// As many names as there is room for, and a count of the rest.
fn names(all: impl Iterator<Item = String>, noun: &str) -> Option<String> {
    let all: IndexSet<String> = all.collect();
    let mut used = 0;
    let fitting = all.iter().take_while(|name| {
        used += name.chars().count() + 2;
        used <= NAMES
    });
    let listed: Vec<_> = fitting.cloned().collect();
    match all.len() - listed.len() {
        0 => (!listed.is_empty()).then(|| listed.join(", ")),
        more if listed.is_empty() => Some(count(more, noun)),
        more => Some(format!("{} and {}", listed.join(", "), count(more, noun))),
    }
}
