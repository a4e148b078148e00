//! Results folders of every released format open whole. Their files are never made again.

use serde_json::Value;

use crate::common::Sandbox;
use crate::copy;

/// Each folder's spec, and the exit code that it had.
const FORMAT_1: [(&str, i32); 2] = [("model", 0), ("command", 4)];

fn format_1() -> Sandbox {
    let sandbox = Sandbox::new();
    copy(&sandbox, "crates/sweepgate/tests/shipped/format-1", ".");
    sandbox
}

/// Later releases may add fields, reword sentences and correct intervals.
#[track_caller]
fn expect_kept(old: &Value, new: &Value, key: &str) {
    match old {
        Value::Object(fields) => {
            for (key, old) in fields {
                expect_kept(old, new.get(key).unwrap_or_else(|| panic!("`{key}` is gone")), key);
            }
        }
        _ if ["reason", "findings", "advice", "detail", "ci", "ratio_ci", "p_adjusted"]
            .contains(&key) => {}
        Value::Array(items) => {
            assert_eq!(Some(items.len()), new.as_array().map(Vec::len), "{key}");
            items.iter().enumerate().for_each(|(index, old)| expect_kept(old, &new[index], key));
        }
        _ => assert_eq!(old, new, "{key}"),
    }
}

#[test]
fn format_1_gives_the_report_that_it_gave() {
    let sandbox = format_1();
    for (name, code) in FORMAT_1 {
        let released = sandbox.json(&format!("{name}/report.json"));
        let report = sandbox
            .run(&["report", &format!("{name}.yaml"), "--out", name, "--json"])
            .exits(code)
            .json();
        expect_kept(&released, &report, "");
    }
}

#[test]
fn format_1_holds_the_runs_that_it_exported() {
    let sandbox = format_1();
    sandbox.run(&["diff", "model", "model/runs.parquet"]).exits(0);
    // A failed run is never identical.
    let diff = sandbox.run(&["diff", "command", "command/runs.parquet", "--json"]).exits(3).json();
    for cell in diff["cells"].as_array().unwrap() {
        assert_eq!(
            (&cell["compared"], &cell["differing_seeds"]),
            (&9.into(), &Value::Array(vec![]))
        );
    }
}

#[test]
fn format_1_can_be_played_into() {
    let sandbox = format_1();
    sandbox.run(&["run", "model.yaml", "--out", "model"]).exits(0);
    sandbox.run(&["diff", "model", format_1().path("model").to_str().unwrap()]).exits(0);
}
