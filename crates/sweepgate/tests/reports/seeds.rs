//! The runs that the page offers to replay.

use crate::run;

#[test]
fn the_worst_run_is_the_worst_for_the_cell_s_gate() {
    let spec = "model: coin\nseeds: {A: {from: 0, count: 80}}\nshow: [mean(value)]";
    let (sandbox, _) = run(&format!("{spec}\ngates: [rate(win) < 90%]"), 0);
    let page = sandbox.read("results/spec/report.html");
    assert!(page.contains("Worst: win 1") && page.contains("Best: win 0"));
}
