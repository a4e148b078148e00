use unicode_width::UnicodeWidthStr;

use super::*;
use crate::chart::XyPlot;

const WIDTH: usize = 100;

fn document(heading: &str, fill: impl FnOnce(&mut Section)) -> Document {
    let mut document = Document::new("answer".into(), "subject");
    fill(document.section(heading));
    document
}

/// The terminal's text for one section, without styles or heading.
fn unstyled(fill: impl FnOnce(&mut Section)) -> String {
    let text = terminal(&document("Title", fill));
    let text = text.splitn(4, '\n').last().unwrap();
    let mut pieces = text.split('\u{1b}');
    let first = pieces.next().unwrap_or_default();
    [first].into_iter().chain(pieces.map(|piece| piece.split_once('m').unwrap().1)).collect()
}

#[test]
fn tables_fit_and_lose_nothing_whatever_their_cells() {
    for (columns, length) in [(1, 300), (3, 5), (3, 70), (12, 20), (30, 150)] {
        let mut table = Table::new((0..columns).map(|_| "h".repeat(length))).right_aligned(1..);
        table.caption("c".repeat(length));
        table.row((0..columns).map(|column| if column == 0 { "n" } else { "敵" }.repeat(length)));
        let text = unstyled(|section| _ = section.table(table));
        assert!(text.lines().all(|line| line.width() <= WIDTH), "{text}");
        assert_eq!(text.matches('敵').count(), (columns - 1) * length);
    }
}

#[test]
fn captions_stand_between_their_rows() {
    let mut table = Table::new(["cell", "runs", "unused"]).right_aligned(1..);
    for (caption, row) in [("first", ["a", "5"]), ("second", ["b", "120"])] {
        table.caption(caption);
        table.row(row);
    }
    let expected = "    cell  runs\n  first\n    a        5\n  second\n    b      120\n";
    assert_eq!(unstyled(|section| _ = section.table(table)), expected);
}

#[test]
fn control_characters_are_spelled_out() {
    let text = unstyled(|section| _ = section.paragraph("a\u{1b}[2J\r\n\u{202e}b"));
    assert_eq!(text, "  a\\u{1b}[2J\\r\\n\\u{202e}b\n");
}

#[test]
fn a_sentence_a_matrix_and_a_chart_reach_every_writer() {
    let heroes = ["mage", "rogue"];
    let document = document("Matchups", |section| {
        let entry = |row, column| if row == column { "" } else { ["70%", "30%"][row] }.into();
        let matrix = Table::matrix(&heroes.map(Text::name), &heroes, entry).right_aligned(1..);
        let chart = XyPlot { title: "Wins".into(), ..XyPlot::default() }.draw();
        section.paragraph("`mage` leads.").table(matrix).chart(chart.named("wins"));
    });
    assert!(terminal(&document).ends_with("\n  mage           70%\n  rogue   30%\n"));
    let expected = "# subject: answer\n\n## Matchups\n\n`mage` leads.\n\n|  | mage | rogue |\n\
                    | --- | --: | --: |\n| `mage` |  | 70% |\n| `rogue` | 30% |  |\n\n\
                    ![Wins](charts/wins.png)\n";
    assert_eq!(markdown(&document), expected);
    let page = html(&document).unwrap();
    for part in ["<code>mage</code> leads.", r#"right">70%</td>"#, r#"aria-label="Wins"><svg"#] {
        assert!(page.contains(part), "{part}");
    }
    let paths: Vec<_> = document.chart_files().unwrap().into_iter().map(|file| file.path).collect();
    assert_eq!(paths, ["charts/wins.svg", "charts/wins.png"]);
}

#[test]
fn markup_stays_text_wherever_it_enters_a_document() {
    const MARKUP: &str = "\"><i>|`\u{7}\n# x";
    let mut table = Table::new([MARKUP; 2]);
    table.caption(MARKUP);
    table.row([Text::name(MARKUP).with_aside(MARKUP), Text::new(MARKUP, Tone::Bad)]);
    table.remark(MARKUP);
    let chart = XyPlot { title: MARKUP.into(), ..XyPlot::default() }.draw();
    let mut section = Section::new(MARKUP);
    section.paragraph(MARKUP).bullets([MARKUP]).labelled(MARKUP, [MARKUP]).table(table);
    section.chart(chart.clone()).chart_link(chart).cell_browser(&MARKUP);
    let mut document = Document::new(MARKUP.into(), MARKUP);
    document.sections = vec![section, Section::folded(MARKUP)];
    document.sections[1].note(MARKUP);

    let markdown = markdown(&document);
    document.lead.command(MARKUP);
    let page = html(&document).unwrap();
    assert!(!page.contains("<i>") && !markdown.contains("<i>"), "{markdown}");
    for text in [terminal(&document), markdown, page] {
        assert!(text.contains("u{7}") && !text.contains('\u{7}') && !text.contains("\n# x"));
    }
}

#[cfg(unix)]
#[test]
fn a_continued_command_still_runs() {
    use sweepgate_core::text::shell_quote;

    for lead in 78..92 {
        let word = "x".repeat(lead) + &"it's $HOME ".repeat(12);
        let text =
            unstyled(|section| _ = section.command(format!("printf %s {}", shell_quote(&word))));
        assert!(text.lines().count() > 1 && text.lines().all(|line| line.width() <= WIDTH));
        let output = std::process::Command::new("sh").args(["-c", &text]).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), word);
    }
}
