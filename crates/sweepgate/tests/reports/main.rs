//! The terminal report, `report.md`, `junit.xml` and the charts. `tests/browser` tests the page.

#[path = "../common/mod.rs"]
mod common;
mod fonts;
mod junit;
mod margin;
mod seeds;
mod size;
mod snapshots;
mod users_text;

use common::Sandbox;

/// Runs `spec`, expects `code`, and returns the folder and what the terminal showed.
#[track_caller]
fn run(spec: &str, code: i32) -> (Sandbox, String) {
    let sandbox = Sandbox::with_spec(spec);
    let shown = sandbox.run(&["run", "spec.yaml"]).exits(code).stdout;
    (sandbox, shown)
}

/// The names in `charts/`, sorted.
fn charts(sandbox: &Sandbox) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path("results/spec/charts")).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
fn assert_fits_the_terminal(shown: &str) {
    let wide: Vec<_> = shown.lines().filter(|line| line.chars().count() > 100).collect();
    assert!(wide.is_empty(), "{wide:#?}");
}
