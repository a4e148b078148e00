use super::*;

fn unstyled(page: &mut Page) -> String {
    let text = page.finish();
    let mut pieces = text.split('\u{1b}');
    let first = pieces.next().unwrap_or_default();
    [first].into_iter().chain(pieces.map(|piece| piece.split_once('m').unwrap().1)).collect()
}

#[test]
fn tables_fit_and_lose_nothing_whatever_their_cells() {
    for (columns, length) in [(1, 300), (3, 5), (3, 70), (12, 20), (30, 150)] {
        let mut table = Table::new((0..columns).map(|_| "h".repeat(length))).right_aligned(1..);
        table.caption("c".repeat(length).into());
        table.row(
            (0..columns).map(|column| if column == 0 { "n" } else { "敵" }.repeat(length).into()),
        );
        let text = unstyled(Page::new().heading("Title").table(&table));
        assert!(text.lines().all(|line| line.width() <= WIDTH), "{text}");
        assert_eq!(text.matches('敵').count(), (columns - 1) * length);
    }
}

#[test]
fn captions_stand_between_their_rows() {
    let mut table = Table::new(["cell", "runs", "unused"]).right_aligned(1..);
    table.caption("first".into()).row(["a".into(), "5".into()]);
    table.caption("second".into()).row(["b".into(), "120".into()]);
    let expected = "  cell  runs\nfirst\n  a        5\nsecond\n  b      120\n";
    assert_eq!(unstyled(Page::new().table(&table)), expected);
}

#[test]
fn control_characters_are_spelled_out() {
    let text = Page::new().paragraph("a\u{1b}[2J\r\n\u{202e}b").finish();
    assert_eq!(text, "a\\u{1b}[2J\\r\\n\\u{202e}b\n");
}

#[cfg(unix)]
#[test]
fn a_continued_command_still_runs() {
    use sweepgate_core::text::shell_quote;

    for lead in 78..92 {
        let word = "x".repeat(lead) + &"it's $HOME ".repeat(12);
        let text = unstyled(Page::new().command(&format!("printf %s {}", shell_quote(&word))));
        assert!(text.lines().count() > 1 && text.lines().all(|line| line.width() <= WIDTH));
        let output = std::process::Command::new("sh").args(["-c", &text]).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), word);
    }
}
