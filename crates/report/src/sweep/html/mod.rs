//! `report.html`: one file that needs nothing else.

mod cells;
mod theme;

use minijinja::{Environment, Value, context};
use sweepgate_analysis::report::Report;

use super::Context;
use super::charts::{Figure, Gallery, Placed};
use super::parts::{Part, Section};
use super::sections::{Room, Sections};
use crate::{Error, format};

/// The table of cells is the page's own, and has them all.
const ROOM: Room = Room { cells: 0, rows: 60, examples: 4 };

pub(super) fn html(
    report: &Report,
    figures: &[Figure],
    context: &Context,
) -> Result<String, Error> {
    let sections = Sections { report, room: ROOM };
    let cells = Section { heading: "Cells", parts: sections.cell_charts().into() };
    let mut gallery = Gallery::new(figures);
    let mut filled = Vec::new();
    for section in [
        sections.failed_runs(Some(context)),
        sections.gates(),
        cells,
        sections.flags(),
        sections.baseline(),
        sections.knobs(),
        sections.distributions(),
    ] {
        let parts = parts(&section, &mut gallery)?;
        let id = section.heading.to_lowercase().replace(' ', "-");
        if !parts.is_empty() || id == "cells" {
            filled.push(context! { id, heading => section.heading, parts });
        }
    }

    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment
        .add_filter("spans", |sentence: &str| Value::from_serialize(format::spans(sentence)));
    environment.add_template("page.html", include_str!("page.html"))?;
    Ok(environment.get_template("page.html")?.render(context! {
        name => format::harmless(&report.name),
        outcome => report.outcome.as_str(),
        reason => report.reason,
        findings => report.findings,
        advice => report.advice,
        about => format!("{}. {}", sections.size(), sections.blocks()),
        sections => filled,
        style => Value::from_safe_string(include_str!("page.css").to_owned() + &theme::dark_charts()),
        script => Value::from_safe_string(include_str!("page.js").to_owned()),
        cells => Value::from_safe_string(cells::json(report, context)),
    })?)
}

fn parts(section: &Section, gallery: &mut Gallery) -> Result<Vec<Value>, Error> {
    let mut parts = Vec::new();
    for part in &section.parts {
        let Part::Charts(topic) = part else {
            parts.push(Value::from_serialize(part));
            continue;
        };
        for Placed { figure, is_repeat } in gallery.place(topic) {
            let svg = if is_repeat { String::new() } else { figure.chart.svg()? };
            let title = format::harmless(&figure.chart.title);
            parts.push(context! { part => "chart", id => figure.stem, title, svg => Value::from_safe_string(svg) });
        }
    }
    Ok(parts)
}
