//! Reports stay short however large the sweep.

use crate::{assert_fits_the_terminal, charts, run};

const GATED: &str = "
model: coin
seeds: {A: {from: 0, count: 20}, B: {from: 20, count: 20}}
gates: [{check: rate(win) > 50%}]
accept: any
";

#[test]
fn a_large_grid_prints_its_best_cells_and_counts_the_rest() {
    let (sandbox, shown) =
        run(&format!("{GATED}grid: {{p: {{from: 0, to: 0.999, step: 0.001}}}}"), 0);
    assert!(shown.lines().count() < 80, "{shown}");
    assert!(shown.contains("p=0.99") && !shown.contains("p=0.2"), "{shown}");
    assert!(shown.contains("988 cells"), "{shown}");
    assert!(sandbox.read("results/spec/report.md").len() < 20_000);
    for name in charts(&sandbox) {
        let size = sandbox.path("results/spec/charts").join(&name).metadata().unwrap().len();
        assert!(size < 120_000, "{name} has {size} bytes");
    }
}

#[test]
fn many_long_names_fit_the_terminal_and_a_pull_request() {
    let name = |arm: usize| format!("{}{arm}", "a_very_long_name_".repeat(1 + arm % 7));
    let arm = |arm| format!("  {}: {{set: {{p: {}}}}}\n", name(arm), arm as f64 / 200.0);
    let stats: String = (1..10).map(|tenth| format!("  - p{tenth}0(value + win)\n")).collect();
    let arms: String = (0..200).map(arm).collect();
    let (sandbox, shown) =
        run(&format!("{GATED}baseline: {}\nshow:\n{stats}arms:\n{arms}", name(6)), 0);
    assert_fits_the_terminal(&shown);
    assert!(sandbox.read("results/spec/report.md").len() < 65_536);
    assert!(charts(&sandbox).len() <= 2 * 15);
}
