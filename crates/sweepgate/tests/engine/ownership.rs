//! Commands touch only the files that they wrote, and leave no outdated verdict.

use crate::common::Sandbox;
use crate::support::*;

const TUNED: &str = "model: coin
seeds: {A: {from: 1, count: 40}, B: {from: 41, count: 40}}
set: {p: 0.9}
gates: [{check: rate(win) > 50%}]
tune: {budget: 600, knobs: {p: {from: 0.1, to: 0.95}}}
";
const VERDICTS: [&str; 4] = ["report.md", "report.json", "report.html", "junit.xml"];
const CLIFF: &str = "cliff spec.yaml --knob p --between 0.1 0.9 --stat rate(win)";

fn run(sandbox: &Sandbox, line: &str) -> crate::common::Ran {
    sandbox.run(&line.split(' ').collect::<Vec<_>>())
}

fn existing<'a>(sandbox: &Sandbox, names: &[&'a str]) -> Vec<&'a str> {
    names.iter().copied().filter(|name| sandbox.path(OUT).join(name).exists()).collect()
}

#[test]
fn a_users_file_is_never_replaced() {
    for (line, file) in [
        ("run spec.yaml", "report.md"),
        ("run spec.yaml", "summary.csv"),
        ("run spec.yaml", "manifest.json"),
        ("run spec.yaml --shard 1/2", "shard.json"),
        ("merge spec.yaml results/spec", "junit.xml"),
        ("tune spec.yaml", "tuned.json"),
        (CLIFF, "charts/cliff.png"),
        ("fit table.csv --x x", "charts/fit-y.svg"),
    ] {
        let sandbox = Sandbox::with_spec(TUNED);
        if line.starts_with("merge") {
            sandbox.sweep(0);
        }
        let file = format!("docs/{file}");
        sandbox.write("table.csv", "x,y\n1,2\n2,4\n3,7\n4,8\n").write(&file, "{\"mine\": 1}");
        run(&sandbox, &format!("{line} --out docs")).exits(2).says(&file);
        assert_eq!(sandbox.read(&file), "{\"mine\": 1}");
    }
}

#[test]
fn godot_skips_a_results_folder_unless_it_holds_the_users_files_too() {
    let sandbox = Sandbox::with_spec(TUNED);
    sandbox.write("art/charts/mine.png", "mine").sweep(0);
    run(&sandbox, "run spec.yaml --out art").exits(0);
    run(&sandbox, "run spec.yaml --shard 1/2 --out shard").exits(0);
    assert_eq!(sandbox.read("art/charts/mine.png"), "mine");
    let is_ignored = [OUT, "shard", "art"].map(|dir| sandbox.path(dir).join(".gdignore").exists());
    assert_eq!(is_ignored, [true, true, false]);
}

#[test]
fn a_report_that_was_edited_is_kept_under_another_name() {
    let sandbox = Sandbox::with_spec(TUNED);
    sandbox.sweep(0);
    sandbox.write("results/spec/report.md", "my notes").sweep(0);
    assert_eq!(sandbox.read("results/spec/report.md.edited-1"), "my notes");
}

#[test]
fn our_files_are_known_without_a_manifest() {
    let sandbox = Sandbox::with_spec(TUNED);
    let lines = ["run spec.yaml", "tune spec.yaml", CLIFF];
    let codes = lines.map(|line| run(&sandbox, line).code);
    ["manifest.json", "runs.sqlite"].iter().for_each(|f| remove(&sandbox, &format!("{OUT}/{f}")));
    assert_eq!(lines.map(|line| run(&sandbox, line).code), codes);
    assert_eq!(codes[..2], [Some(0); 2]);
}

#[test]
fn a_sweep_that_fails_or_is_killed_leaves_no_earlier_verdict() {
    let sandbox = with_bot("", "gates: [median(score) > -1]");
    let good = sandbox.read("spec.yaml");
    for bad in [
        good.replace("seeds", "seds"),
        good.replace("[sh,", "[./absent,"),
        good.replace("score", "scor"),
    ] {
        sandbox.write("spec.yaml", &good).sweep(0);
        assert_eq!(existing(&sandbox, &VERDICTS), VERDICTS);
        run(sandbox.write("spec.yaml", bad), "run spec.yaml").exits(2);
        assert_eq!(existing(&sandbox, &VERDICTS), [""; 0]);
    }
    sandbox.write("spec.yaml", &good).sweep(0);
    take_calls(&sandbox);
    Running::held_after_three_runs(sandbox.write("rules.txt", "second")).signal("KILL");
    assert_eq!(existing(&sandbox, &VERDICTS), [""; 0]);
}

#[test]
fn a_tune_that_fails_leaves_no_earlier_values_and_spares_the_report() {
    let sandbox = Sandbox::with_spec(TUNED);
    let names = ["tuned.json", "tuned.yaml", "tune.json", "report.md"];
    sandbox.sweep(0);
    run(&sandbox, "tune spec.yaml").exits(0);
    assert_eq!(existing(&sandbox, &names), names);
    run(sandbox.write("spec.yaml", TUNED.replace("budget", "budgte")), "tune spec.yaml").exits(2);
    assert_eq!(existing(&sandbox, &names), ["report.md"]);
}
