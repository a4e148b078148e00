//! The Markdown writer, for pasting into a pull request.

use super::model::{Document, Element, Section};
use super::table::{Table, TableRow};
use super::text::{Text, Tone};
use crate::chart::Chart;
use crate::format;

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 60_000;
const LONGEST_SENTENCE: usize = 1_000;
const LONGEST_TITLE: usize = 200;

pub fn markdown(document: &Document) -> String {
    let subject = prose(&format::shortened(&document.subject.words, LONGEST_TITLE));
    let mut text = format!("# {subject}: {}\n\n", escaped(&document.answer.words));
    append(&mut text, blocks(&document.lead));
    for section in &document.sections {
        let (heading, blocks) = (section.heading(), blocks(section));
        if blocks.is_empty() {
            continue;
        }
        if section.is_folded {
            // Markdown's escapes do not apply inside an HTML block.
            let heading = minijinja::HtmlEscape(heading);
            text += &format!("<details>\n<summary><b>{heading}</b></summary>\n\n");
            append(&mut text, blocks);
            text += "</details>\n\n";
        } else {
            text += &format!("## {}\n\n", escaped(heading));
            append(&mut text, blocks);
        }
    }
    text.trim_end().to_owned() + "\n"
}

fn append(text: &mut String, blocks: Vec<String>) {
    for block in blocks {
        let fits = text.len() + block.len() <= MOST_BYTES;
        *text += if fits { &block } else { "*Too long for this page; see report.html.*" };
        *text += "\n\n";
    }
}

fn blocks(section: &Section) -> Vec<String> {
    let block = |element: &Element| match element {
        Element::Paragraph(text) => Some(prose(&text.words)),
        Element::Bullets(sentences) => Some(bullets(sentences)),
        Element::Labelled { label, sentences } => {
            Some(format!("**{}**\n\n{}", code(label.words.trim()), bullets(sentences)))
        }
        Element::Table(rows) => Some(table(rows)),
        // Only a line that starts with the fence can close it.
        Element::Command(command) => Some(format!("```console\n$ {}\n```", command.words)),
        Element::Chart(chart) => Some(format!("!{}", link(chart))),
        Element::ChartLink(chart) => Some(format!("Chart: {}", link(chart))),
        Element::CellBrowser(_) => None,
    };
    section.elements.iter().filter_map(block).collect()
}

fn link(chart: &Chart) -> String {
    let title = format::shortened(&chart.title, LONGEST_TITLE);
    let title = escaped(&title.replace('[', "(").replace(']', ")"));
    // An SVG is drawn in its reader's fonts, which have the reader's language.
    let extension = if chart.has_plain_letters() { "png" } else { "svg" };
    format!("[{title}](charts/{}.{extension})", chart.stem)
}

fn bullets(sentences: &[Text]) -> String {
    let items = sentences.iter().map(|sentence| format!("- {}", prose(&sentence.words)));
    items.collect::<Vec<_>>().join("\n")
}

/// Markdown's cells cannot span columns, so a caption starts a table of its own.
fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = |&right: &bool| if right { "--:" } else { "---" }.to_owned();
    let header = line(table.header.iter().map(entry).collect())
        + &line(table.right.iter().map(rule).collect());
    let mut text = String::new();
    for group in table.rows.chunk_by(|_, next| !matches!(next, TableRow::Caption(_))) {
        let [mut caption, mut rows, mut remarks, mut last_name] = [const { String::new() }; 4];
        for row in group {
            match row {
                TableRow::Caption(text) => caption = format!("{}\n\n", prose(&text.words)),
                TableRow::Remark(text) => {
                    remarks += &format!("\n> {last_name}: {}\n", prose(&text.words))
                }
                TableRow::Entries(entries) => {
                    last_name = entry(&entries[0]);
                    rows += &line(entries.iter().map(entry).collect());
                }
            }
        }
        text += &format!("{caption}{header}{rows}{remarks}\n");
    }
    text.trim_end().to_owned()
}

fn entry(text: &Text) -> String {
    match text.tone {
        Tone::Name => {
            format!("{} {}", code(&text.words), escaped(&text.aside)).trim_end().to_owned()
        }
        Tone::Bad | Tone::Strong if !text.words.is_empty() => {
            format!("**{}**", escaped(&text.words_and_aside()))
        }
        _ => escaped(&text.words_and_aside()),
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
