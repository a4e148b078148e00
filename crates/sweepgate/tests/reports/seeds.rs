//! The runs that the page offers to replay.

use crate::run;

#[test]
fn the_worst_run_is_the_worst_for_the_cell_s_gate() {
    let spec = "model: coin\nseeds: {A: {from: 0, count: 80}}\nshow: [mean(value)]";
    let (sandbox, _) = run(&format!("{spec}\ngates: [rate(win) < 90%]"), 0);
    let page = sandbox.read("results/spec/report.html");
    assert!(page.contains("Worst: win 1") && page.contains("Best: win 0"));
}

#[test]
fn no_run_is_called_worst_unless_the_gates_say_which_way_is_better() {
    let spec = "model: coin\nseeds: {A: {from: 0, count: 200}}\nshow: [mean(value)]";
    for gates in ["", "gates: [rate(win) < 90%, rate(win) > 10%]"] {
        let page = run(&format!("{spec}\n{gates}"), 0).0.read("results/spec/report.html");
        assert!(page.contains("Lowest: ") && page.contains("Highest: "), "{gates}");
        assert!(!page.contains("Worst: ") && !page.contains("Best: "), "{gates}");
    }
}
