use super::{BALANCE, project, run};

const KNOBS: &str = "knobs: {hp: {file: balance.ini, at: boss}, old: {file: old.ini, at: boss}}";

fn knob_findings(checked: &serde_json::Value) -> Vec<String> {
    let findings = checked["findings"].as_array().unwrap().iter();
    let knobs = findings.filter(|finding| finding["kind"] == "knob");
    let text = |field: &serde_json::Value| field.as_str().unwrap().to_owned();
    knobs.map(|it| format!("{}: {}", text(&it["status"]), text(&it["detail"]))).collect()
}

#[test]
fn each_knob_is_tried_though_no_cell_varies_it() {
    let sandbox = project(KNOBS, "");
    sandbox.write("game/old.ini", BALANCE);

    let findings = knob_findings(&run(&sandbox, "check spec.yaml --json").exits(0).json());

    assert_eq!(
        findings[0],
        "ok: `hp` (balance.ini:2) reaches the game: 100 to 200 changes `boss`."
    );
    let expected =
        "warning: `old` (old.ini:2) showed no effect: 100 to 200 or 50 or 1000 changed nothing";
    assert!(findings[1].starts_with(expected), "{findings:?}");
}

#[test]
fn a_sweep_warns_of_a_knob_that_changed_no_run() {
    let sandbox = project(KNOBS, "grid: {hp: [1, 2], old: [1, 2]}");
    sandbox.write("game/old.ini", BALANCE);
    let ran = run(&sandbox, "run spec.yaml").exits(0).says("`old` (old.ini:2) changed no run");
    assert!(!ran.stderr.contains("`hp`"), "{}", ran.stderr);
}

#[test]
fn an_unseeded_game_shows_an_effect_that_is_beyond_its_noise() {
    let sandbox = project("", "");
    let command = format!("command: {{run: [sh, bot.sh], dir: game, seeded: false, {KNOBS}}}");
    sandbox.write("spec.yaml", command + "\nseeds: {A: {from: 1, count: 4}}");
    sandbox.write("game/old.ini", BALANCE);

    let findings = knob_findings(&run(&sandbox, "check spec.yaml --json").exits(0).json());

    assert!(findings[0].starts_with("ok: `hp`") && findings[1].starts_with("warning: `old`"));
}

#[test]
fn a_seed_that_the_game_does_not_read_is_a_problem() {
    let sandbox = project("run: [sh, built.sh]", "");
    sandbox.write("game/built.sh", super::BOT);
    run(&sandbox, "check spec.yaml")
        .exits(1)
        .says("that the game reads bot.sh and not a build of it");
}
