use crate::common::{Sandbox, cell};

const SEEDS: &str = "seeds: {A: {from: 0, count: 150}, B: {from: 150, count: 150}}";

/// A sandbox whose folder `main` holds the cells `fair` and `lucky`.
fn after_main(arms: &str, check: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "main.yaml",
        format!("model: coin\n{SEEDS}\narms: {{fair: {{}}, lucky: {{set: {{p: 0.9}}}}}}"),
    );
    sandbox.run(&["run", "main.yaml", "--out", "main"]).exits(0);
    let gates = format!("gates: [{{check: {check}, arms: [now]}}]");
    sandbox
        .write("spec.yaml", format!("model: coin\n{SEEDS}\narms: {{now: {{}}, {arms}}}\n{gates}"));
    sandbox
}

#[test]
fn a_build_is_held_against_an_earlier_one_without_playing_it() {
    let sandbox = after_main("main: {results: main, cell: fair}", "rate(win) within 10% of main");
    let stored = std::fs::read(sandbox.path("main/runs.sqlite")).unwrap();
    assert_eq!(cell(&sandbox.sweep(0), "main")["pooled"]["runs"], 300);
    assert_eq!(sandbox.played(), 300);
    sandbox.run(&["run", "spec.yaml", "--set", "p=0.8"]).exits(1);
    assert!(stored == std::fs::read(sandbox.path("main/runs.sqlite")).unwrap());
}

#[test]
fn identical_holds_against_the_cell_named_like_the_arm() {
    let sandbox = after_main("lucky: {results: main}", "identical to lucky");
    sandbox.run(&["run", "spec.yaml", "--set", "p=0.9"]).exits(0);
    sandbox.sweep(1);
}

#[test]
fn seeds_that_the_earlier_build_lacks_make_the_sweep_incomplete() {
    let sandbox = after_main("fair: {results: main}", "identical to fair");
    sandbox.write("spec.yaml", sandbox.read("spec.yaml").replace("from: 150", "from: 160"));
    let report = sandbox.sweep(4);
    assert_eq!(cell(&report, "fair")["missing"], 10);
    let advice = report["advice"].to_string();
    assert!(advice.contains("sweep that build again") && !advice.contains("Run the sweep again"));
}

#[test]
fn an_unknown_cell_or_folder_is_a_spec_error() {
    let sandbox = after_main("main: {results: main, cell: fiar}", "identical to main");
    sandbox.run(&["run", "spec.yaml"]).exits(2).says("did you mean `fair`?");
    sandbox.write("spec.yaml", sandbox.read("spec.yaml").replace("results: main", "results: gone"));
    sandbox.run(&["run", "spec.yaml"]).exits(2).says("gone");
}

#[test]
fn a_folder_made_from_a_table_is_refused_with_what_to_do_instead() {
    let sandbox = after_main("old: {results: table}", "rate(win) > old");
    sandbox.write("runs.csv", "win\nyes\nno\n").write("table.yaml", "data: {file: runs.csv}");
    sandbox.run(&["run", "table.yaml", "--out", "table"]).exits(0);
    sandbox.run(&["run", "spec.yaml"]).exits(2).says("no stored runs of a model or a command");
}

#[test]
fn a_grid_is_held_against_the_earlier_grid_point_by_point() {
    for arms in ["", "arms: {old: {}}"] {
        let sandbox = Sandbox::new();
        let spec =
            |grid: &str, rest: &str| format!("model: coin\n{SEEDS}\ngrid: {{p: {grid}}}\n{rest}");
        sandbox.write("main.yaml", spec("[0.2, 0.5, 0.8]", arms));
        sandbox.run(&["run", "main.yaml", "--out", "main"]).exits(0);
        let guard =
            "arms: {main: {results: main}, now: {}}\nbaseline: main\ngates: [identical to main]";
        let report = sandbox.write("spec.yaml", spec("[0.8, 0.2]", guard)).sweep(0);
        assert_eq!(sandbox.played(), 600);
        assert_eq!(cell(&report, "main[p=0.5]")["pooled"]["runs"], 300);
        assert_eq!(report["comparisons"][0]["baseline"], "main[p=0.8]");
        sandbox.write("spec.yaml", spec("[0.2, 0.3]", guard));
        sandbox
            .run(&["run", "spec.yaml"])
            .exits(2)
            .says("no cell at the grid point of `now[p=0.3]`");
    }
}

#[test]
fn a_sweep_may_not_replace_the_runs_that_it_is_held_against() {
    let sandbox = after_main("fair: {results: main}", "identical to fair");
    sandbox.run(&["run", "spec.yaml", "--out", "./main"]).exits(2).says("would replace");
}

#[cfg(unix)]
#[test]
fn a_comma_in_a_grid_s_value_does_not_confuse_its_points() {
    let spec = "command: {run: [sh, -c, 'echo x=$0${{#1}}', '{seed}', '{knob.w}'], \
                output: {format: key_value}}\n\
                seeds: {A: {from: 0, count: 2}}\ngrid: {w: ['bow,axe', 'a,b=1', sword]}\n";
    let sandbox = Sandbox::with_spec(spec);
    sandbox.run(&["run", "spec.yaml", "--out", "main"]).exits(0);
    let guard = "arms: {main: {results: main}, now: {}}\ngates: [identical to main]";
    sandbox.write("spec.yaml", format!("{spec}{guard}")).sweep(0);
}
