use crate::common::Sandbox;
use crate::search;

/// Scores `10 * armour`, and 500 more from 13 up. It crashes above 100.
const GAME: &str = r#"[ "$2" -le 100 ] || exit 1
echo "{\"score\": $((10 * $2 + 500 * ($2 >= 13) + $1 % 3))}"
"#;

fn game(registry: &str) -> Sandbox {
    let sandbox = Sandbox::with_spec(&format!(
        "command:\n  run: [sh, game.sh, '{{seed}}', '{{knob.armour}}']\n{registry}\n\
         set: {{armour: 1}}\nseeds: {{A: {{from: 0, count: 6}}}}"
    ));
    sandbox.write("game.sh", GAME);
    sandbox
}

const WHOLE: &str = "  knobs: {armour: {integer: true}}";

#[test]
fn a_commands_whole_knob_is_searched() {
    let (sandbox, along) = (game(WHOLE), "spec.yaml --json --knob armour --between 0 30");
    let cliff = search(&sandbox, &format!("cliff {along} --stat"), "median(score)").exits(0).json();
    assert_eq!(cliff["between"], serde_json::json!([12.0, 13.0]));
    let solved = search(&sandbox, &format!("solve {along} --target"), "mean(score) = 71");
    assert_eq!(solved.exits(0).json()["value"], 7);
}

#[test]
fn failed_runs_end_a_search() {
    let words = "cliff spec.yaml --knob armour --between 0 104 --stat";
    search(&game(WHOLE), words, "mean(score)")
        .exits(4)
        .says("20 of 20 runs failed at `armour` 104");
}

#[test]
fn misspelt_names_are_caught() {
    let words = "cliff spec.yaml --knob armour --between 0 8 --stat";
    search(&game(WHOLE), words, "mean(scroe)").exits(2).says("did you mean `score`?");
    let words = words.replace("armour", "armor");
    search(&game(""), &words, "mean(score)").exits(2).says("never given `armor`");
}

#[test]
fn a_command_that_takes_no_seed_is_searched() {
    let sandbox = game(&format!("{WHOLE}\n  seeded: false\n  max_jobs: 1"));
    sandbox.write("spec.yaml", sandbox.read("spec.yaml").replace("'{seed}'", "unused"));
    // The count of calls stands in for luck that no two runs share.
    sandbox.write("game.sh", format!("echo >> calls\nset -- $(wc -l < calls) $2\n{GAME}"));
    let along = "spec.yaml --json --knob armour --between 0 30";
    let cliff = search(&sandbox, &format!("cliff {along} --stat"), "mean(score)").exits(0).json();
    assert_eq!(cliff["between"], serde_json::json!([12.0, 13.0]));
    let solved = search(&sandbox, &format!("solve {along} --target"), "mean(score) = 71");
    assert_eq!(solved.exits(0).json()["value"], 7);
}
