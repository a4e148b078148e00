//! `report.md`, to paste into a pull request: the answer and the gates, with the rest folded.

use sweepgate_analysis::report::Report;

use super::charts::{Figure, Gallery, Placed};
use super::parts::{Field, Part, Section, Sheet, SheetRow, Tone};
use super::sections::{Room, Sections};
use crate::format;

const ROOM: Room = Room { cells: 40, rows: 40, examples: 3 };
/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 60_000;
const LONGEST_SENTENCE: usize = 1_000;

pub(super) fn markdown(report: &Report, figures: &[Figure]) -> String {
    let sections = Sections { report, room: ROOM };
    let mut writer = Writer { text: String::new(), gallery: Gallery::new(figures) };
    writer.block(&format!(
        "# {}: {}",
        escaped(&format::shortened(&report.name, 200)),
        report.outcome.as_str()
    ));
    writer.block(&prose(&report.reason));
    writer.block(&bullets(&report.findings));
    writer.block(&prose(&format!("{}. {}", sections.size(), sections.blocks())));
    for section in [sections.advice(), sections.gates(), sections.failed_runs(None)] {
        writer.section(&section, false);
    }
    writer.section(&sections.cells(), !report.gates.is_empty());
    for section in
        [sections.flags(), sections.baseline(), sections.knobs(), sections.distributions()]
    {
        writer.section(&section, true);
    }
    writer.text.trim_end().to_owned() + "\n"
}

struct Writer<'a> {
    text: String,
    gallery: Gallery<'a>,
}

impl Writer<'_> {
    fn block(&mut self, block: &str) {
        if self.text.len() + block.len() > MOST_BYTES {
            self.text += "*Too long for this page; see report.html.*\n\n";
        } else if !block.is_empty() {
            self.text += &format!("{block}\n\n");
        }
    }

    fn section(&mut self, section: &Section, folded: bool) {
        let mut blocks: Vec<_> = section.parts.iter().map(|part| self.part(part)).collect();
        blocks.retain(|block| !block.is_empty());
        if blocks.is_empty() {
            return;
        }
        let (opening, closing) = match folded {
            true => (
                format!("<details>\n<summary><b>{}</b></summary>\n\n", section.heading),
                "</details>\n\n",
            ),
            false => (format!("## {}\n\n", section.heading), ""),
        };
        self.text += &opening;
        blocks.iter().for_each(|block| self.block(block));
        self.text += closing;
    }

    fn part(&mut self, part: &Part) -> String {
        match part {
            Part::Note(note) => prose(note),
            Part::Bullets(sentences) => bullets(sentences),
            Part::Sheet(sheet) => table(sheet),
            Part::Flag { kind, sentences } => {
                format!("**`{}`**\n\n{}", kind.as_str(), bullets(sentences))
            }
            Part::Command(command) => code(command),
            Part::Charts(topic) => {
                let link = |Placed { figure, is_repeat }: Placed| {
                    let mark = if is_repeat { "Chart: " } else { "!" };
                    let title = escaped(&format::shortened(&figure.chart.title, 200));
                    let title = title
                        .replace("\\]", "]")
                        .replace("\\[", "[")
                        .replace('[', "(")
                        .replace(']', ")");
                    format!("{mark}[{title}](charts/{}.png)", figure.stem)
                };
                self.gallery.place(topic).into_iter().map(link).collect::<Vec<_>>().join("\n\n")
            }
        }
    }
}

fn bullets(sentences: &[String]) -> String {
    sentences.iter().map(|sentence| format!("- {}", prose(sentence))).collect::<Vec<_>>().join("\n")
}

/// Markdown's cells cannot span columns, so a caption starts a table of its own.
fn table(sheet: &Sheet) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let header = line(sheet.header.iter().map(|name| escaped(name)).collect())
        + &line(vec!["---".to_owned(); sheet.header.len()]);
    let mut text = String::new();
    for group in sheet.rows.chunk_by(|_, next| !matches!(next, SheetRow::Caption(_))) {
        let (mut caption, mut rows, mut remarks) = (String::new(), String::new(), String::new());
        let mut last_name = String::new();
        for row in group {
            match row {
                SheetRow::Caption(words) => caption = format!("{}\n\n", prose(words)),
                SheetRow::Remark(words) => {
                    remarks += &format!("\n> {last_name}: {}\n", prose(words))
                }
                SheetRow::Fields(fields) => {
                    last_name = field(&fields[0]);
                    rows += &line(fields.iter().map(field).collect());
                }
            }
        }
        text += &format!("{caption}{header}{rows}{remarks}\n");
    }
    text.trim_end().to_owned()
}

fn field(field: &Field) -> String {
    match field.tone {
        Tone::Name => format!("{} {}", code(&field.text), field.aside).trim_end().to_owned(),
        Tone::Bad => format!("**{}**", escaped(&field.with_aside())),
        _ => escaped(&field.with_aside()),
    }
}

fn prose(sentence: &str) -> String {
    let spans = format::spans(&format::shortened(sentence.trim_start(), LONGEST_SENTENCE));
    let piece =
        |(text, is_code): &(String, bool)| if *is_code { code(text) } else { escaped(text) };
    // Two code spans with nothing between them would read as one with a longer fence.
    let text = spans.iter().map(piece).collect::<String>().replace("``", "` `");
    // At the start of a line, these open a list or underline a heading.
    let digits = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let openers: &[&str] = if digits == 0 { &["-", "+", "="] } else { &[". ", ") "] };
    let opens = openers.iter().any(|opener| text[digits..].starts_with(opener));
    if opens { format!("{}\\{}", &text[..digits], &text[digits..]) } else { text }
}

/// Renderers disagree about a bar in a code span in a table, so such a name is escaped instead.
fn code(name: &str) -> String {
    let is_awkward = name.contains(['`', '|']) || name.trim().is_empty();
    if is_awkward { escaped(name) } else { format!("`{name}`") }
}

/// Escapes what could become markup, and leaves `survival_s` and `[1, 2]` easy to read as they are.
fn escaped(text: &str) -> String {
    let chars: Vec<char> = format::harmless(text).chars().collect();
    let mut safe = String::with_capacity(text.len());
    for (at, &c) in chars.iter().enumerate() {
        let (before, after) = (chars.get(at.wrapping_sub(1)), chars.get(at + 1));
        let is_markup = match c {
            '\\' | '`' | '*' | '<' | '>' | '|' | '&' | '~' | '$' | '#' | '@' => true,
            '_' => ![before, after].iter().all(|c| c.is_some_and(|c| c.is_alphanumeric())),
            '(' | '[' => before == Some(&']'),
            ':' => before == Some(&']') || after == Some(&'/'),
            _ => false,
        };
        safe.extend(is_markup.then_some('\\').into_iter().chain([c]));
    }
    safe
}
