use serde_json::{Value, json};

use crate::common::Sandbox;

/// `sword` wins games. `crown` is only taken by runs that will win anyway, and `dud` by none.
const GAME: &str = r#"
import json, random, sys
for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
    rng = random.Random(seed)
    luck, wants_sword, is_vain = rng.random(), rng.random() < 0.5, rng.random() < 0.8
    offered = [card for card in ["sword", "crown", "dud"] if card not in sys.argv[3:]]
    wanted = {"sword": wants_sword, "crown": is_vain and luck < 0.3, "dud": False}
    picked = [card for card in offered if wanted[card]]
    won = luck < (0.8 if "sword" in picked else 0.3)
    print(json.dumps({"seed": seed, "offered": [offered], "picked": picked, "won": won}))
"#;

fn game(banned: &str) -> Sandbox {
    let sandbox = Sandbox::with_spec(&format!(
        "command: {{run: [python3, game.py, '{{seed}}', '{{last_seed}}', '{banned}'], batch: 200, knobs: {{banned: {{default: none}}}}}}
seeds: {{A: {{from: 0, count: 200}}}}
items: {{cards: {{taken: picked, offered: offered, outcome: won, ban: banned}}}}"
    ));
    sandbox.write("game.py", GAME);
    sandbox
}

fn findings(report: &Value) -> Value {
    let items = report["items"].as_array().unwrap().iter();
    items.map(|item| json!([item["item"], item["flags"], item["confirmed"]])).collect()
}

#[test]
fn only_a_ban_tells_a_cause_from_a_sign_of_winning() {
    let sandbox = game("{knob.banned}");
    let expected = json!([
        ["sword", ["dominant"], true],
        ["crown", ["dominant"], false],
        ["dud", ["never_taken"], null]
    ]);
    assert_eq!(findings(&sandbox.sweep(0)), expected);
    assert_eq!(sandbox.played(), 4 * 200);
    std::fs::remove_file(sandbox.path("results/spec/report.json")).unwrap();
    assert_eq!(
        findings(&sandbox.run(&["report", "spec.yaml", "--json"]).exits(0).json()),
        expected
    );
    sandbox.write("spec.yaml", sandbox.read("spec.yaml") + "\nfail_on: dominant").sweep(1);
}

#[test]
fn a_ban_that_does_not_reach_the_game_confirms_and_refutes_nothing() {
    game("x").run(&["run", "spec.yaml"]).exits(2).says("never given `banned`");
    let sandbox = game("--banned={knob.banned}");
    sandbox.run(&["run", "spec.yaml"]).exits(0).says("check that the game reads that knob");
    assert!(
        sandbox.sweep(0)["items"]
            .as_array()
            .unwrap()
            .iter()
            .all(|item| item["confirmed"].is_null())
    );
}
