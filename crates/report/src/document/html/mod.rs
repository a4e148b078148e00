//! The HTML writer: one page that needs no other file.

mod theme;

use minijinja::{Environment, Value, context};

use super::model::{Document, Element, Section};
use crate::chart::Chart;
use crate::{Error, format};

/// Each uses what those before it define.
const SCRIPTS: [&str; 3] =
    [include_str!("prose.js"), include_str!("cells.js"), include_str!("links.js")];

/// The template escapes every value but our own style, script, drawings and JSON.
pub fn html(document: &Document) -> Result<String, Error> {
    let sections = document.sections.iter().filter(|section| !section.elements.is_empty());
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment
        .add_filter("spans", |sentence: &str| Value::from_serialize(format::spans(sentence)));
    environment.add_template("page.html", include_str!("page.html"))?;
    Ok(environment.get_template("page.html")?.render(context! {
        answer => document.answer,
        subject => document.subject.words,
        lead => section(&document.lead)?,
        sections => sections.map(section).collect::<Result<Vec<_>, _>>()?,
        style => Value::from_safe_string(include_str!("page.css").to_owned() + &theme::dark_charts()),
        script => Value::from_safe_string(SCRIPTS.concat()),
    })?)
}

fn section(section: &Section) -> Result<Value, Error> {
    let (heading, elements) = (section.heading(), section.elements.iter().map(element));
    let id = heading.to_lowercase().replace(' ', "-");
    Ok(context! { id, heading, elements => elements.collect::<Result<Vec<_>, _>>()? })
}

fn element(element: &Element) -> Result<Value, Error> {
    let link =
        |chart: &Chart| context! { id => chart.stem, title => format::harmless(&chart.title) };
    Ok(match element {
        Element::Chart(chart) => {
            context! { svg => Value::from_safe_string(chart.svg()?), ..link(chart) }
        }
        Element::ChartLink(chart) => link(chart),
        // Inside a script element, only `<` can end the element or open a comment.
        Element::CellBrowser(json) => {
            context! { kind => "cell_browser", of => Value::from_safe_string(json.replace('<', "\\u003c")) }
        }
        _ => Value::from_serialize(element),
    })
}
