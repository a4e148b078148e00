use crate::common::Sandbox;
use crate::search;

const COIN: &str = "model: coin\nseeds: {A: {from: 0, count: 200}}\ngrid: {p: [0.2, 0.8]}";
const SOLVE: &str = "solve spec.yaml --knob p --between 0 1";

#[test]
fn a_search_resumes_and_ignores_jobs() {
    for (words, last) in [
        (format!("{SOLVE} --json --target"), "rate(win) = 30%"),
        ("cliff spec.yaml --knob p --between 0 1 --json --stat".to_owned(), "rate(win)"),
    ] {
        let sandbox = Sandbox::with_spec(COIN);
        let with = |flags: &str| search(&sandbox, &words.replace("--json", flags), last).exits(0);
        let first = with("--json --jobs 1");
        assert_eq!(first.json()["runs"], sandbox.played());
        assert_eq!((with("--json").stdout, sandbox.played()), (first.stdout.clone(), 0));
        assert_eq!(with("--json --jobs 4 --fresh").stdout, first.stdout);
        assert_eq!(first.json()["runs"], sandbox.played());
        assert_ne!(with("--json --search-seed 1").stdout, first.stdout);
    }
}

#[test]
fn a_search_writes_its_own_files_and_leaves_the_sweeps() {
    let sandbox = Sandbox::with_spec(COIN);
    sandbox.sweep(0);
    let reports =
        || ["json", "md", "html"].map(|kind| sandbox.read(&format!("results/spec/report.{kind}")));
    let before = reports();
    search(&sandbox, &format!("{SOLVE} --target"), "rate(win) = 30%").exits(0).says("SOLVED");
    assert_eq!(reports(), before);

    sandbox.sweep(0);
    let value = sandbox.json("results/spec/solve.json")["value"].as_f64().unwrap();
    assert!((value - 0.3).abs() < 0.1, "{value}");
    assert!(sandbox.read("results/spec/charts/solve.svg").contains("target"));
    assert!(sandbox.path("results/spec/charts/solve.png").exists());
}

#[test]
fn findings_set_the_exit_code() {
    let sandbox = Sandbox::with_spec(COIN);
    let solve = |target| search(&sandbox, &format!("{SOLVE} --target"), target);
    solve("mean(value) = 2").exits(1).says("OUT OF REACH");
    solve("mean(value - value) = 0").exits(3).says("UNRESOLVED");
    let cliff = search(&sandbox, "cliff spec.yaml --knob p --between 0 1 --stat", "mean(value)");
    cliff.exits(0).says("No change was detected");
}

#[test]
fn a_bad_question_leaves_no_folder() {
    let sandbox = Sandbox::with_spec(COIN);
    search(&sandbox, &format!("{SOLVE} --target"), "rate(wim) = 30%").exits(2).says("`win`");
    let words = "cliff spec.yaml --knob p --between -1 1 --stat";
    search(&sandbox, words, "rate(win)").exits(2).says("at least 0");
    assert!(!sandbox.path("results").exists());
}
