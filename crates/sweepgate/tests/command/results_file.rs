//! Results files that hold more than the latest run, and rows that name another seed.

use crate::common::Sandbox;
use crate::{SEED, bot, failed_runs, stat};

fn from_file(script: &str, output: &str, seeds: u64) -> Sandbox {
    let section = format!("max_jobs: 1, output: {{from: rows, {output}}}");
    bot(script, SEED, &section, seeds, "show: mean(x)")
}

#[track_caller]
fn mean(sandbox: &Sandbox) -> f64 {
    stat(&sandbox.sweep(0), "default", "mean(x)")
}

#[test]
fn appended_rows_count_once_and_the_earlier_ones_stay() {
    let earlier = "{\"x\": 900}\n{\"x\": 800}\n";
    for output in ["", "per_seed: sum", "per_seed: mean", "stop_after_result: true"] {
        let sandbox = from_file(r#"echo "{\"x\": $1}" >> rows"#, output, 5);
        assert_eq!(mean(sandbox.write("rows", earlier)), 3.0, "{output}");
        let rows = sandbox.read("rows");
        assert!(rows.starts_with(earlier) && rows.ends_with("4}\n{\"x\": 5}\n"), "{rows}");
    }
}

#[test]
fn appended_csv_rows_get_the_files_header() {
    let script = "[ -e rows ] || echo seed,x > rows; echo $1,$1 >> rows";
    assert_eq!(mean(&from_file(script, "format: csv", 5)), 3.0);
    for earlier in ["seed,x\n", "seed,x\r\n1,900\r\n2,900\r\n"] {
        assert_eq!(mean(from_file(script, "format: csv", 5).write("rows", earlier)), 3.0);
    }
    let with_own_header = from_file("(echo x,y; echo $1,0) >> rows", "format: csv", 5);
    assert_eq!(mean(with_own_header.write("rows", "y,x\n0,900\n")), 3.0);
}

#[test]
fn a_document_that_is_written_again_with_one_more_row_gives_that_row() {
    let script = r#"old=$(tr -d ']' < rows); printf '%s, {"x": %s}]' "$old" $1 > rows"#;
    for output in ["", "per_seed: sum"] {
        assert_eq!(mean(from_file(script, output, 5).write("rows", r#"[{"x": 900}]"#)), 3.0);
    }
}

#[test]
fn a_new_file_that_starts_like_the_last_one_is_read_whole() {
    let rows = r#"for _ in $(seq $1); do echo '{"x": 1}'; done"#;
    for redirection in [">", ">>"] {
        assert_eq!(
            mean(&from_file(&format!("{rows} {redirection} rows"), "per_seed: sum", 5)),
            3.0
        );
    }
    assert_eq!(mean(&from_file("echo x=7 > rows", "format: key_value", 3)), 7.0);
    let longer_number = "printf x=%s $(seq $1) | sed 's/x=//2g' > rows";
    assert_eq!(mean(&from_file(longer_number, "format: key_value", 3)), (1. + 12. + 123.) / 3.);
}

#[test]
fn a_run_that_appends_no_row_does_not_get_the_last_ones() {
    for instead in ["echo failed >> rows", "touch rows", ":"] {
        let script =
            format!(r#"if [ $1 = 3 ]; then {instead}; else echo "{{\"x\": $1}}" >> rows; fi"#);
        let report = from_file(&script, "", 4).sweep(4);
        assert_eq!((failed_runs(&report), stat(&report, "default", "mean(x)")), (1, 7. / 3.));
    }
}

#[test]
fn a_file_that_is_not_written_keeps_its_date() {
    let sandbox = from_file("", "", 1);
    let date = |sandbox: &Sandbox| sandbox.path("rows").metadata().unwrap().modified().unwrap();
    let before = date(sandbox.write("rows", "{\"x\": 1}\n"));
    sandbox.sweep(4);
    assert_eq!(date(&sandbox), before);
}

#[test]
fn a_row_that_names_another_seed_is_not_the_runs() {
    let script = r#"echo "{\"seed\": 2, \"x\": $1}""#;
    let sandbox = bot(script, SEED, "", 3, "");
    let ran = sandbox.run(&["run", "spec.yaml", "--json"]).exits(4).says("rows for seed `2`");
    assert_eq!(failed_runs(&ran.json()), 2);
    let of_its_map = bot(script, SEED, "output: {seed_field: run_seed}", 3, "show: mean(x)");
    assert_eq!(mean(&of_its_map), 2.0);
}

#[test]
fn a_seed_is_recognised_as_a_float_and_among_rows_that_name_none() {
    let script = "echo seed=${1}e+00 x=100; echo x=$1";
    let section = "output: {format: key_value, per_seed: last}";
    assert_eq!(mean(&bot(script, SEED, section, 3, "show: mean(x)")), 2.0);
}

#[test]
fn two_sweeps_at_once_do_not_swap_the_results_in_one_file() {
    let script = r#"echo "{\"x\": $2}" > rows$3; sleep 0.05"#;
    for slot in ["", "{slot}"] {
        let section = format!("max_jobs: 1, output: {{from: 'rows{slot}'}}");
        let arguments = format!("{SEED}, '{{knob.hp}}', '{slot}'");
        let sandbox = bot(script, &arguments, &section, 10, "set: {hp: 0}\nshow: mean(x)");
        let sweep = |x: &str| {
            let words = ["run", "spec.yaml", "--json", "--set", &format!("hp={x}"), "--out", x];
            stat(&sandbox.run(&words).exits(0).json(), "default", "mean(x)")
        };
        let means = std::thread::scope(|scope| {
            let other = scope.spawn(|| sweep("2"));
            [sweep("1"), other.join().unwrap()]
        });
        assert_eq!(means, [1.0, 2.0]);
    }
}
