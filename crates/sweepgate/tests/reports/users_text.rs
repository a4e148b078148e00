//! Labels that look like markup stay text.

use crate::common::Sandbox;
use crate::{assert_fits_the_terminal, charts};

const LABELS: [&str; 6] = [
    "<script>alert(1)</script>",
    "a|b`<b>bold</b>",
    "`[link](page.html)`",
    "]]>&amp;\"'",
    "../../escape",
    "\u{1b}[2Jbell\u{7}\nline",
];

/// A table of runs, since its arms may have any name. One run of each arm failed.
fn sweep() -> (Sandbox, String) {
    let sandbox = Sandbox::with_spec(
        "data: {file: runs.jsonl}\ngates: [{name: '<i>gate</i> *x*', check: median(score) > 5}]",
    );
    let run = |(arm, label): (usize, &&str), seed: usize| {
        let status = if seed == 0 { "failed" } else { "ok" };
        let row =
            serde_json::json!({"arm": label, "seed": seed, "status": status, "score": arm + seed});
        format!("{row}\n")
    };
    let runs = LABELS.iter().enumerate().flat_map(|arm| (0..12).map(move |seed| run(arm, seed)));
    sandbox.write("runs.jsonl", runs.collect::<String>());
    let shown = sandbox.run(&["run", "spec.yaml"]).exits(4).stdout;
    (sandbox, shown)
}

#[test]
fn no_report_holds_a_control_character_or_a_users_tag() {
    let (sandbox, shown) = sweep();
    assert_fits_the_terminal(&shown);
    assert!(shown.contains(r"\u{1b}[2Jbell\u{7}\nline"), "{shown}");
    let is_control = |c: char| c.is_control() && c != '\n';
    assert!(!shown.contains(is_control));

    let drawings = charts(&sandbox).into_iter().filter(|name| name.ends_with(".svg"));
    let names = drawings.map(|name| format!("charts/{name}"));
    for name in names.chain(["junit.xml", "report.html"].map(str::to_owned)) {
        let text = sandbox.read(&format!("results/spec/{name}"));
        assert!(text.contains("&lt;script&gt;alert(1)"), "{name} lacks the label");
        assert!(!text.contains(is_control), "{name}");
        for markup in ["<script>alert", "<b>", "<i>"] {
            assert!(!text.contains(markup), "{name} holds {markup}");
        }
    }
}

#[test]
fn markdown_keeps_markup_in_code_spans_or_escapes_it() {
    let markdown = sweep().0.read("results/spec/report.md");
    assert!(markdown.contains("| `<script>alert(1)</script>` |"), "{markdown}");
    assert!(markdown.contains(r"| a\|b\`\<b\>bold\</b\> |"), "{markdown}");
    for line in markdown.lines().filter(|line| !line.starts_with("<summary>")) {
        let line = line.replace(r"\`", "").replace(r"\<", "");
        let outside_code: String = line.split('`').step_by(2).collect();
        for markup in ["<script", "<b", "<i", "](page", "*x*"] {
            assert!(!outside_code.contains(markup), "{line}");
        }
    }
}
