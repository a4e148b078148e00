//! The terminal writer: ANSI-styled text that fits 100 columns, whatever it is given.

mod lines;
mod table;

use std::mem::discriminant;

use super::model::{Document, Element, Section};
use super::text::{Text, Tone};
use lines::{INDENT, WIDTH, columns, hanging, styled, width_of};

/// The caller strips the styles where they are not wanted.
pub fn terminal(document: &Document) -> String {
    let Document { answer, subject, lead, sections } = document;
    let answer = styled(&answer.words.to_uppercase(), answer.tone.ansi().bold());
    let mut lines = hanging(&format!("{answer}  "), subject, WIDTH);
    lines.extend(body(lead, ""));
    for section in sections {
        let body = body(section, INDENT);
        if !body.is_empty() {
            lines.push(String::new());
            lines.extend(hanging("", &section.heading, WIDTH).into_iter().chain(body));
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned() + "\n").collect()
}

fn body(section: &Section, indent: &str) -> Vec<String> {
    let label_widths = section.elements.iter().map(|element| match element {
        Element::Labelled { label, .. } => width_of(&label.words),
        _ => 0,
    });
    let label_width = label_widths.max().unwrap_or(0).min(WIDTH / 3);
    let (mut lines, mut previous, mut is_under_a_title) = (Vec::new(), None, false);
    for element in &section.elements {
        // Without a heading above them, lists and tables are set apart by a blank line.
        let needs_gap = match element {
            Element::Table(_) => !is_under_a_title && (indent.is_empty() || !lines.is_empty()),
            Element::Paragraph(text) => text.tone == Tone::Strong && !lines.is_empty(),
            Element::Bullets(_) | Element::Labelled { .. } => {
                indent.is_empty() && previous != Some(discriminant(element))
            }
            _ => false,
        };
        lines.extend(needs_gap.then(String::new));
        previous = Some(discriminant(element));
        is_under_a_title = matches!(element, Element::Paragraph(text) if text.tone == Tone::Strong);
        match element {
            Element::Paragraph(text) if is_under_a_title => {
                lines.extend(hanging(indent, &text.unquoted(), WIDTH));
            }
            Element::Paragraph(text) => lines.extend(hanging(indent, text, WIDTH)),
            Element::Bullets(sentences) => {
                let bullet = format!("{indent}• ");
                lines.extend(sentences.iter().flat_map(|text| hanging(&bullet, text, WIDTH)));
            }
            Element::Labelled { label, sentences } => {
                let words: Vec<_> = sentences.iter().map(Text::words).collect();
                let start = match label_width.checked_sub(width_of(&label.words)) {
                    Some(spare) => styled(&label.words, label.tone.ansi()) + &" ".repeat(spare + 1),
                    None => {
                        lines.extend(hanging(indent, label, WIDTH));
                        INDENT.to_owned()
                    }
                };
                lines.extend(hanging(&format!("{indent}{start}"), &words.join(" ").into(), WIDTH));
            }
            Element::Table(table) => {
                let rows = table::lines(table, WIDTH - indent.len());
                lines.extend(rows.iter().map(|row| format!("{indent}{row}")));
            }
            Element::Command(command) => lines.extend(command_lines(indent, &command.words)),
            Element::Chart(_) | Element::ChartLink(_) | Element::CellBrowser(_) => {}
        }
    }
    lines
}

/// A long command is continued with backslashes, so it still runs, but not on Windows, whose
/// shells each continue lines in their own way.
fn command_lines(indent: &str, command: &str) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), format!("{indent}{INDENT}"));
    let mut used = line.len();
    let (mut quoted, mut escaped) = (false, false);
    for c in command.chars() {
        if used + columns(c) > WIDTH - 4 && !escaped && !cfg!(windows) {
            // A backslash continues a line only outside quotes, and an indent would split a word.
            let quote = if quoted { "'" } else { "" };
            lines.push(format!("{line}{quote}\\"));
            (line, used) = (quote.to_owned(), quote.len());
        }
        quoted ^= c == '\'' && !escaped;
        escaped = c == '\\' && !quoted && !escaped;
        line.push(c);
        used += columns(c);
    }
    lines.iter().chain([&line]).map(|line| styled(line, Tone::Command.ansi())).collect()
}
