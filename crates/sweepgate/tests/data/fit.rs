use serde_json::{Value, json};

use crate::common::{Ran, Sandbox, repo};

fn fit(table: &str, more: &[&str]) -> Ran {
    Sandbox::new()
        .write("table.csv", table)
        .run(&[&["fit", "table.csv", "--x", "level"], more].concat())
}

#[track_caller]
fn assert_line(line: &Value, slope: f64, intercept: f64, tolerance: f64) {
    let is_near =
        |key: &str, expected: f64| (line[key].as_f64().unwrap() - expected).abs() < tolerance;
    assert!(is_near("slope", slope) && is_near("intercept", intercept), "{line}");
}

#[test]
fn the_zombie_table_gives_the_published_lines_and_two_spikes_of_health() {
    let (sandbox, table) = (Sandbox::new(), repo("experiments/data/zombie-levels.csv"));
    let args = ["fit", table.to_str().unwrap(), "--x", "level", "--out", "out", "--json"];
    let fits = sandbox.run(&args).exits(0).json()["fits"].take();
    let published =
        [(1.43246, 1.06339), (1.23961, 8.27646), (1.93288, 13.9884), (1.43290, 33.1753)];
    for (fit, (slope, intercept)) in fits.as_array().unwrap().iter().zip(published) {
        assert_line(fit, slope, intercept, 1e-4);
        assert_line(&fit["trend"], slope, intercept, 1e-4);
        assert_eq!(fit["outliers"], json!([]));
    }
    assert_eq!((&fits[4]["column"], &fits[4]["outliers"]), (&json!("health"), &json!([52, 62])));
    assert_line(&fits[4], 7.460, -22.876, 1e-3);
    assert_line(&fits[4]["trend"], 4.324, 27.19, 1e-2);
    assert!(sandbox.read("out/charts/fit-health.svg").contains("4.324 × level + 27.19"));
    assert!(
        std::fs::read(sandbox.path("out/charts/fit-health.png")).unwrap().starts_with(b"\x89PNG")
    );
}

#[test]
fn what_is_left_out_of_a_fit_is_named() {
    let table = "Enemies\nName;Level;HP\nrat;3;7,5\nbat;1;3,5\nboss;;900\nimp;2;5,5\nelf;4;TBD\nTotal;;916,5\n";
    let ran =
        fit(table, &["--json"]).exits(0).says("skipped column `Name`").says("left out line 5");
    assert_line(&ran.says("`TBD` on line 7").json()["fits"][0], 2.0, 1.5, 1e-9);
}

#[test]
fn a_doubtful_decimal_mark_takes_a_flag() {
    let table = "level;hp\n1;1.000\n2;2.000\n";
    fit(table, &[]).exits(2).says("`1.000` on line 2").says("--decimal comma");
    assert_line(
        &fit(table, &["--json", "--decimal", "comma"]).exits(0).json()["fits"][0],
        1000.0,
        0.0,
        1e-9,
    );
}

#[test]
fn a_constant_column_has_a_level_line_and_no_r2() {
    let fits = fit("level,a/<b>\n1,5\n2,5\n3,5\n4,5\n", &["--json"]).exits(0).json()["fits"].take();
    assert_line(&fits[0], 0.0, 5.0, 1e-12);
    assert_eq!(fits[0]["r2"], Value::Null);
}

#[test]
fn tables_without_a_line_are_refused() {
    fit("levle,hp\n1,2\n2,3\n", &[]).exits(2).says("did you mean `levle`?");
    fit("level,hp\n1-8,2\n9-14,3\n", &[]).exits(2).says("holds no numbers");
    fit("level,hp\n1,2\n1,3\n", &[]).exits(2).says("two different numbers");
    fit("level,name\n1,rat\n2,bat\n", &[]).exits(2).says("no other column");
}
