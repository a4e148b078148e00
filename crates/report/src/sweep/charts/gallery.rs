//! A sweep's charts by topic, so that each stands once, in the first section that needs it.

use std::cell::Cell;
use std::mem::discriminant;

use sweepgate_core::text::file_stem;

use crate::chart::Chart;
use crate::document::{Figure, Section};

pub struct TopicFigure {
    topic: Topic,
    pub(super) figure: Figure,
}

/// What a chart is about. In a request, `None` stands for any stat or metric.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Estimates(Option<String>),
    AllCells,
    Differences(Option<String>),
    Ratios,
    Distribution(Option<String>),
    Survival(Option<String>),
    Importance,
    /// A knob and a stat.
    Response(Option<(String, String)>),
    HeatMap,
}

pub struct Gallery<'a> {
    /// Each with whether a section has it already.
    figures: Vec<(&'a TopicFigure, Cell<bool>)>,
}

impl TopicFigure {
    /// Named after its kind and the words of `about`, such as `estimates-median-survival_s`.
    pub(super) fn new(topic: Topic, kind: &str, about: &[&str], chart: Chart) -> Self {
        let about = about.join(" ").to_lowercase();
        let words = about
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty());
        let stem = file_stem(&[kind].into_iter().chain(words).collect::<Vec<_>>().join("-"));
        Self { topic, figure: Figure::new(stem, chart) }
    }
}

impl<'a> Gallery<'a> {
    pub fn new(figures: &'a [TopicFigure]) -> Self {
        Self { figures: figures.iter().map(|figure| (figure, Cell::new(false))).collect() }
    }

    /// A request for one chart gets it, or a link to it; a request for any gets those not yet placed.
    pub fn place(&self, section: &mut Section, topics: impl IntoIterator<Item = Topic>) {
        use Topic::{Differences, Distribution, Estimates, Response, Survival};
        for wanted in topics {
            let is_any = matches!(
                wanted,
                Estimates(None)
                    | Differences(None)
                    | Distribution(None)
                    | Survival(None)
                    | Response(None)
            );
            for (TopicFigure { topic, figure }, is_placed) in &self.figures {
                let is_of_kind = is_any && discriminant(topic) == discriminant(&wanted);
                if (*topic == wanted || is_of_kind) && !is_placed.replace(true) {
                    section.chart(figure.clone());
                } else if *topic == wanted {
                    section.chart_link(figure.clone());
                }
            }
        }
    }
}
