//! Documents, their sections, and the elements of a section.

use rayon::prelude::*;
use serde::Serialize;

use super::table::Table;
use super::text::{Text, Tone};
use crate::chart::Chart;
use crate::{Error, File};

#[derive(Clone, Debug)]
pub struct Document {
    pub(super) answer: Text,
    pub(super) subject: Text,
    /// What stands under the title, before the first heading.
    pub lead: Section,
    /// A section without elements is left out.
    pub sections: Vec<Section>,
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    pub(super) heading: Text,
    /// Markdown hides such a section until its heading is clicked.
    pub is_folded: bool,
    pub(super) elements: Vec<Element>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", content = "of", rename_all = "snake_case")]
pub(super) enum Element {
    Paragraph(Text),
    Bullets(Vec<Text>),
    Labelled { label: Text, sentences: Vec<Text> },
    Table(Table),
    Command(Text),
    Chart(#[serde(skip)] Chart),
    ChartLink(#[serde(skip)] Chart),
    CellBrowser(String),
}

impl Document {
    /// The title is the `answer` in a word or two, and what it is about.
    pub fn new(answer: Text, subject: impl AsRef<str>) -> Self {
        Self { answer, subject: subject.into(), lead: Section::default(), sections: Vec::new() }
    }

    pub fn section(&mut self, heading: impl AsRef<str>) -> &mut Section {
        self.sections.push_mut(Section::new(heading))
    }

    /// An SVG and a PNG of each chart, under the paths that Markdown links to.
    pub fn chart_files(&self) -> Result<Vec<File>, Error> {
        let sections = self.sections.iter().chain([&self.lead]);
        let elements: Vec<_> = sections.flat_map(|section| &section.elements).collect();
        let files = elements.into_par_iter().map(|element| match element {
            Element::Chart(chart) => chart.files(),
            _ => Ok(Vec::new()),
        });
        Ok(files.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

/// Whatever is empty adds nothing.
impl Section {
    pub fn new(heading: impl AsRef<str>) -> Self {
        Self { heading: Text::new(heading, Tone::Strong), ..Self::default() }
    }

    pub fn folded(heading: impl AsRef<str>) -> Self {
        Self { is_folded: true, ..Self::new(heading) }
    }

    pub fn heading(&self) -> &str {
        &self.heading.words
    }

    pub fn paragraph(&mut self, text: impl Into<Text>) -> &mut Self {
        let text = text.into();
        self.add_unless(text.words.is_empty(), Element::Paragraph(text))
    }

    /// A line that says what the next table is about.
    pub fn title(&mut self, words: impl AsRef<str>) -> &mut Self {
        self.paragraph(Text::new(words, Tone::Strong))
    }

    /// A quiet paragraph, such as how to read a table.
    pub fn note(&mut self, sentence: impl AsRef<str>) -> &mut Self {
        self.paragraph(Text::new(sentence, Tone::Quiet))
    }

    pub fn bullets<T: Into<Text>>(&mut self, sentences: impl IntoIterator<Item = T>) -> &mut Self {
        let sentences: Vec<_> = sentences.into_iter().map(Into::into).collect();
        self.add_unless(sentences.is_empty(), Element::Bullets(sentences))
    }

    pub fn labelled<T: Into<Text>>(
        &mut self,
        label: impl Into<Text>,
        sentences: impl IntoIterator<Item = T>,
    ) -> &mut Self {
        let sentences = sentences.into_iter().map(Into::into).collect();
        self.add(Element::Labelled { label: label.into(), sentences })
    }

    /// A column that is empty in every row is left out.
    pub fn table(&mut self, table: Table) -> &mut Self {
        self.add_unless(table.rows.is_empty(), Element::Table(table.without_empty_columns()))
    }

    /// A shell command to paste.
    pub fn command(&mut self, command: impl AsRef<str>) -> &mut Self {
        self.add(Element::Command(Text::new(command, Tone::Command)))
    }

    /// A terminal leaves charts out.
    pub fn chart(&mut self, chart: Chart) -> &mut Self {
        self.add(Element::Chart(chart))
    }

    /// A link to a chart that another section shows.
    pub fn chart_link(&mut self, chart: Chart) -> &mut Self {
        self.add(Element::ChartLink(chart))
    }

    /// The page's searchable table of cells, which only HTML shows.
    pub(crate) fn cell_browser(&mut self, cells: &impl Serialize) -> &mut Self {
        self.add(Element::CellBrowser(serde_json::to_string(cells).expect("cells have no maps")))
    }

    fn add(&mut self, element: Element) -> &mut Self {
        self.add_unless(false, element)
    }

    fn add_unless(&mut self, is_empty: bool, element: Element) -> &mut Self {
        self.elements.extend((!is_empty).then_some(element));
        self
    }
}
