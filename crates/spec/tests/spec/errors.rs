use crate::{HEAD, errors, read};

#[test]
fn every_mistake_is_reported_at_once_with_its_place() {
    insta::assert_snapshot!(errors(
        "model: game
seeds:
  A: {from: 0, count: 40}
  B: {from: 39, cuont: 40}
set: {sped: 2, waves: 1.5}
arms:
  easy: {health: 3}
  hard: {extends: esay}
baseline: hrad
show: [median(survivl_s), ratio(gold, survival_s)]
gates:
  - check: rate(won) > 50
  - {check: median(survival_s) >= 400, except: [hard]}
acept: all
"
    ));
}

#[test]
fn each_fault_names_its_cause() {
    let deep = format!("set: {}{}", "[".repeat(70), "]".repeat(70));
    let nested = format!("show: mean({}gold{})", "(".repeat(70), ")".repeat(70));
    let long = format!("show: mean({}1)", "1 + ".repeat(5000));
    let bomb: String = (1..12)
        .map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)))
        .collect();
    let bomb = format!("a0: &a0 [x]\n{bomb}");
    for (rest, expected) in [
        ("grid: {speed: {from: 0, to: 1, step: 0}}", "the step cannot be 0"),
        ("grid: {speed: {from: 0, to: 1, step: -1}}", "write `step: 1`"),
        ("grid: {speed: {from: 0, to: 1, count: 3, scale: log}}", "ends above 0"),
        ("grid: {speed: {from: 0, to: 1000, step: 0.001}}", "100,000 cells"),
        (
            "grid: {speed: {from: 1, to: 400, step: 1}, health: {from: 1, to: 400, step: 1}}",
            "160,000 cells",
        ),
        ("grid: {speed: [1, 1.0]}", "in this list twice"),
        ("grid: {speed: []}", "at least one value"),
        ("grid: {speed: [1]}\nwhere: speed > 1", "keeps no grid point"),
        ("grid: {speed: [1]}\nwhere: mode == 'ofg'", "did you mean `off`?"),
        ("where: speed > 1", "needs a `grid`"),
        ("arms: {a: {extends: b}, b: {extends: a}}", "cycle: b -> a -> b"),
        ("arms:\n  a: {}\n  a: {}", "`a` is written twice"),
        (
            "arms: {a: {}, b: {set: {speed: 2}}}\ngates: [identical to a]\n\
             metrics: {gold: &no {ignore: true}, won: *no, cause: *no, survival_s: *no, picked: *no}",
            "every metric is ignored",
        ),
        (
            "gates: [rate(won) > 50%, {check: rate(won) < 90%, where: speed >= 1}]\n\
             tune: {knobs: {speed: {from: 0, to: 2}}}",
            "`tune` moves `speed`, which decides whether this gate applies",
        ),
        (
            "linked: {a: {speed: a}, b: {speed: b}}\nset: {a: 1, b: 2}",
            "`a` and `b` both drive `speed`",
        ),
        ("gates: [mean(won) < 50]", "its mean lies from 0 to 1"),
        (&format!("set: {}{}", "[".repeat(300), "]".repeat(300)), "more than 64 levels"),
        ("set: {speed: -1}", "at least 0, not -1"),
        ("set: {speed: .inf}", "must be finite"),
        ("set: {speed: 010}", "takes a number"),
        ("set: {speed: [1, 2]}", "under `grid`"),
        ("set: {map: {seed}}", "quote it: \"{seed}\""),
        ("linked: {h: {speed: -h}}\nset: {h: 1}", "at h=1, `speed` must be at least 0"),
        ("linked: {h: {speed: h}}\ngrid: {h: [1], speed: [2]}", "both set and driven"),
        ("metrics: {a: {expr: b}, b: {expr: a + 1}}", "cycle"),
        ("metrics: {gold: {expr: 1}}", "already"),
        ("metrics: {glod: {unit: g}}", "did you mean `gold`?"),
        ("metrics: {late: {expr: survival_s > 400}}\ngates: [rate(late) > 0]", "above the cap"),
        (
            "gates: [{check: ratio(gold, survival_s) > 1}]",
            "quote it: \"ratio(gold, survival_s) > 1\"",
        ),
        ("gates: [rate(gold) > 0]", "not a condition"),
        ("gates: [mean(cause) > 0]", "is a label"),
        ("gates: [mean(gold) == 1]", "give a tolerance"),
        ("gates: [mean(gold) between 2 and 1]", "band is empty"),
        ("gates: [gold > 1]", "as in `median(gold)`"),
        ("gates: [p100(gold) > 1]", "`min` and `max`"),
        ("gates: [rate(1 < gold < 2) > 0]", "do not chain"),
        ("gates: [mean(gold) > 150s]", "without units"),
        ("arms: {a: }\ngates: [{check: mean(gold) > 1, except: a}]", "applies to no cell"),
        ("arms: {a: , b: }\ngates: [{check: mean(gold) > 1, arms: a}]\naccept: [b]", "has no gate"),
        ("gates: [mean(gold) > 1]\naccept: []", "no gated cell decides"),
        (
            "arms: {a: , b: {grid: {speed: [1, 2]}}}\ngates: [mean(gold) > b]",
            "no cell at the grid point of `a`",
        ),
        ("fail_on: [constnat]", "did you mean `constant`?"),
        ("max_failed: 2", "such as `2%`"),
        ("data: {file: x.csv}", "cannot stand beside `model`"),
        ("---\nname: two", "one YAML document"),
        ("arms:\n\ta: {}", "not tabs"),
        (&deep, "64 levels"),
        (&nested, "64 levels"),
        (&long, "too long"),
        (&bomb, "aliases expand"),
    ] {
        let shown = errors(&format!("{HEAD}{rest}"));
        assert!(
            shown.contains(expected) && shown.contains("test.yaml:"),
            "{rest:.200}\ngave\n{shown}"
        );
        assert_eq!(shown.matches("error: ").count(), 1, "{shown}");
    }
}

#[test]
fn faults_in_seeds_and_the_model_are_located() {
    for (spec, expected) in [
        (
            "model: game\nseeds: {A: {from: 0, count: 9, step: 10}, B: {from: 5, count: 9, step: 15}}",
            "overlap at seed 20",
        ),
        ("model: game\nseeds: {A: {from: 0, count: 20000001}}", "the limit is 20 million"),
        ("model: game\nseeds: {A: {from: 18446744073709551615, count: 2}}", "runs past seed"),
        ("model: game\nseeds: {A: {from: 0, count: 0}}", "at least 1"),
        ("model: game\nseeds: {A: {from: 0, count: 1, run: finalists}}", "first block"),
        ("model: game\nseeds: {from: 0, count: 9}", "named blocks"),
        ("model: game", "no `seeds`"),
        (
            "model: gmae\nseeds: {A: {from: 0, count: 1}}\nset: {x: 1}\nshow: [mean(y)]",
            "did you mean `game`?",
        ),
        ("# nothing\n", "empty"),
    ] {
        let shown = errors(spec);
        assert!(shown.contains(expected) && shown.contains("test.yaml:"), "{spec}\ngave\n{shown}");
        assert_eq!(shown.matches("error: ").count(), 1, "{shown}");
    }
}

#[test]
fn what_pasting_from_a_page_leaves_behind_is_passed_over() {
    let pasted = format!("```yaml\nname:\u{a0}mine\n{HEAD}```\n");
    assert_eq!(read(pasted.as_bytes(), &Default::default()).unwrap().name, "mine");
    assert!(errors(&pasted.replace("mine", "[mine]")).contains("test.yaml:2:7"));
}
