use crate::coin;
use crate::common::{Sandbox, cell};

#[test]
fn plan_counts_runs_and_how_many_are_stored() {
    let sandbox = coin("grid: {p: [0.2, 0.4]}");
    let plan = || {
        let plan = sandbox.run(&["plan", "spec.yaml", "--json"]).exits(0).json();
        ["cells", "runs", "stored"].map(|key| plan[key].as_u64().unwrap())
    };
    assert_eq!(plan(), [2, 160, 0]);
    assert!(!sandbox.path("results").exists());
    sandbox.run(&["run", "spec.yaml", "--arm", "p=0.4"]).exits(0);
    assert_eq!(plan(), [2, 160, 80]);
}

#[test]
fn plan_takes_ten_million_runs_in_its_stride() {
    let spec = "model: coin\nseeds: {A: {from: 0, count: 10000}}\ngrid: {p: {from: 0.001, to: 1, step: 0.001}}";
    Sandbox::with_spec(spec)
        .run(&["plan", "spec.yaml"])
        .exits(0)
        .says("1,000 cells")
        .says("10,000,000 runs");
}

#[test]
fn plan_and_run_warn_of_a_gate_that_cannot_pass() {
    let sandbox = coin("gates: [rate(win) between 45% and 55%]");
    sandbox.run(&["plan", "spec.yaml"]).exits(0).says("cannot pass on 80 seeds");
    sandbox.run(&["run", "spec.yaml"]).exits(3).says("cannot pass on 80 seeds");
}

#[test]
fn report_judges_stored_runs_under_the_present_gates() {
    let sandbox = coin("gates: [rate(win) > 20%]");
    sandbox.run(&["report", "spec.yaml"]).exits(4).says("`run` the spec first");
    sandbox.sweep(0);

    sandbox.write("spec.yaml", sandbox.read("spec.yaml").replace("20%", "80%"));
    sandbox.run(&["report", "spec.yaml"]).exits(1);
    assert_eq!(
        (sandbox.played(), &sandbox.json("results/spec/report.json")["outcome"]),
        (0, &"rejected".into())
    );

    sandbox.run(&["report", "spec.yaml", "--set", "p=0.9"]).exits(4).says("80 runs are missing");
}

#[test]
fn replay_compares_a_run_with_the_stored_one() {
    let sandbox = coin("");
    let replay =
        |seed| sandbox.run(&["replay", "spec.yaml", "default", seed, "--json"]).exits(0).json();
    assert!(replay("7")["identical"].is_null());
    sandbox.sweep(0);

    let (stored, outside) = (replay("7"), replay("700"));
    assert_eq!(
        (&stored["identical"], &stored["metrics"]),
        (&true.into(), &stored["stored"]["metrics"])
    );
    assert!(outside["identical"].is_null() && outside["metrics"] != stored["metrics"]);
}

#[test]
fn set_changes_the_shared_value() {
    let report =
        coin("set: {p: 0}").run(&["run", "spec.yaml", "--set", "p=1", "--json"]).exits(0).json();
    assert_eq!(cell(&report, "default")["pooled"]["stats"]["rate(win)"]["value"], 1.0);
}

#[test]
fn models_lists_games_and_their_knobs_within_100_columns() {
    let sandbox = Sandbox::new();
    let listed = sandbox.run(&["models", "--json"]).exits(0).json();
    for model in listed["models"].as_array().unwrap() {
        let ran = sandbox
            .run(&["models", model["name"].as_str().unwrap()])
            .exits(0)
            .says(model["knobs"][0]["name"].as_str().unwrap());
        assert!(ran.stdout.lines().all(|line| line.chars().count() <= 100), "{}", ran.stdout);
    }
    assert_eq!(listed["models"].as_array().unwrap().len(), 7);
}

#[test]
fn every_help_has_an_example_and_every_shell_completes() {
    let sandbox = Sandbox::new();
    let help = sandbox.run(&["--help"]).exits(0).says("Example").stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|c| !["", "help"].contains(c))
        .collect();
    assert!(commands.len() >= 15, "{commands:?}");
    for command in commands {
        sandbox
            .run(&[command, "--help"])
            .exits(0)
            .says("Example")
            .says(&format!("sweepgate {command} "));
    }
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        sandbox.run(&["completions", shell]).exits(0).says("replay");
    }
}

#[test]
fn colour_follows_the_terminal() {
    let sandbox = coin("");
    let has_colour = |force: bool| {
        let mut command = sandbox.command(&["run", "spec.yaml"]);
        command
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE")
            .envs(force.then_some(("CLICOLOR_FORCE", "1")));
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert_eq!([false, true].map(has_colour), [false, true]);
}
