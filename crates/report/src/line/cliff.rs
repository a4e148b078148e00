//! The report of `cliff`.

use sweepgate_search::line::{Cliff, CliffFinding, StatChange};

use super::trace::{add_values, confirmed, in_arm, more_seeds, plot};
use crate::chart::{Chart, Colour, MarkedRange};
use crate::document::{Document, Text, Tone};
use crate::format;

pub fn document(cliff: &Cliff) -> Document {
    let (word, tone) = match cliff.finding {
        CliffFinding::Cliff => ("cliff", Tone::Bad),
        CliffFinding::Gradual => ("gradual", Tone::Good),
        CliffFinding::Flat => ("flat", Tone::Plain),
        CliffFinding::Unresolved => ("unresolved", Tone::Unsure),
    };
    let mut document = Document::new(Text::new(word, tone), headline(cliff));
    document.lead.paragraph(evidence(cliff)).paragraph(advice(cliff));
    let marked = located(cliff).map(Vec::from).unwrap_or_default();
    add_values(&mut document, &cliff.trace, &marked, false, chart(cliff));
    document
}

fn chart(cliff: &Cliff) -> Chart {
    let mut plot = plot(&cliff.trace, headline(cliff), evidence(cliff));
    plot.ranges.extend(located(cliff).map(|[low, high]| match cliff.finding {
        CliffFinding::Cliff => MarkedRange::new(low, high, "cliff"),
        _ => MarkedRange { colour: Colour::Muted, ..MarkedRange::new(low, high, "unresolved") },
    }));
    plot.draw().named("cliff")
}

/// The stretch that is a cliff, or may be.
fn located(cliff: &Cliff) -> Option<[f64; 2]> {
    cliff.step.filter(|_| cliff.finding != CliffFinding::Gradual).map(|step| step.between)
}

fn headline(cliff: &Cliff) -> String {
    let claim = match cliff.finding {
        CliffFinding::Cliff => "jumps",
        CliffFinding::Gradual => "changes without a cliff",
        CliffFinding::Flat => "shows no change",
        CliffFinding::Unresolved => "may have a cliff",
    };
    let ([low, high], trace) = (cliff.between, &cliff.trace);
    format!("`{}` {claim} between `{}` {low} and {high}{}", trace.stat, trace.knob, in_arm(trace))
}

fn evidence(cliff: &Cliff) -> String {
    let describe = |StatChange { between: [low, high], difference, ci }: StatChange| {
        let (trace, is_rate) = (&cliff.trace, cliff.trace.is_rate);
        let size = ci.map_or(format::signed(difference, is_rate), |ci| {
            format::difference(difference, ci, is_rate)
        });
        let (from, to) = (confirmed(trace, low), confirmed(trace, high));
        format!("from {from} at {low} to {to} at {high}, a change of {size}")
    };
    let overall = describe(cliff.overall);
    match (cliff.finding, cliff.step.map(describe)) {
        (CliffFinding::Flat, _) => format!(
            "No change was detected. Where the scan differed most, fresh seeds go {overall}."
        ),
        (CliffFinding::Gradual, Some(step)) => {
            format!("On fresh seeds it goes {overall}. Its steepest stretch goes only {step}.")
        }
        (_, Some(step)) => format!("On fresh seeds it goes {step}."),
        (_, None) => format!("On fresh seeds it goes {overall}."),
    }
}

fn advice(cliff: &Cliff) -> String {
    let more = more_seeds(&cliff.trace);
    let is_capped = cliff.trace.search.levels.iter().all(|level| level.estimate.at_least);
    match (cliff.finding, cliff.step) {
        (CliffFinding::Cliff, _) => {
            "Ship a value well to one side of it, or look for the rounding or threshold behind it."
                .into()
        }
        (CliffFinding::Gradual, _) => {
            "No jump holds a fifth of that change; to look for a smaller one, narrow the range."
                .into()
        }
        (CliffFinding::Flat, _) if is_capped => {
            "Runs reached the cap at every value, and a change beyond it cannot be seen: raise \
             the cap."
                .into()
        }
        (CliffFinding::Flat, _) => {
            format!("A change within that interval is not ruled out; {more} would halve it.")
        }
        (CliffFinding::Unresolved, Some(_)) => {
            format!(
                "These seeds cannot tell that from part of a slope; try {more}, or a narrower \
                 range."
            )
        }
        (CliffFinding::Unresolved, None) => {
            format!("That is too near the noise to tell a step from a slope; try {more}.")
        }
    }
}
