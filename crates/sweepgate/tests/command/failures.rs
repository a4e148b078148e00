//! Programs that crash, hang, flood their pipes or give nothing.

use crate::common::flags;
use crate::{RESULT, SEED, bot, failed_runs, sorted_lines, stat, wait_for_end_of};

#[test]
fn crashes_are_shown_at_once_with_their_stderr_and_a_replay_command() {
    let script = format!("case $1 in 2|4) echo \"no floor $1\" >&2; exit 7;; esac; {RESULT}");
    let sandbox = bot(&script, SEED, "", 6, "");
    let ran = sandbox.run(&["run", "spec.yaml"]).exits(4);
    ran.says("exit code 7: no floor 2").says("no floor 4").says("replay spec.yaml default 2");
    sandbox
        .run(&["replay", "spec.yaml", "default", "4"])
        .exits(4)
        .says("sh bot.sh 4")
        .says("no floor 4");
}

#[test]
fn every_replay_command_works_for_a_cell_named_like_an_option() {
    let sandbox = bot("exit 7", SEED, "", 1, "arms: {-hp: {}}");
    let ran = sandbox.run(&["run", "spec.yaml"]).exits(4);
    let log = std::fs::read_dir(sandbox.path("results/spec/logs")).unwrap().next().unwrap();
    let log = std::fs::read_to_string(log.unwrap().path()).unwrap();
    for (text, label) in [(&ran.stderr, "again: "), (&log, "replay: ")] {
        let command = text.lines().find_map(|line| line.trim().strip_prefix(label)).unwrap();
        let words = command.rsplit_once(" replay ").unwrap().1.split(' ');
        let words: Vec<&str> = ["replay"].into_iter().chain(words).collect();
        sandbox.run(&words).exits(4).says("exit code 7");
    }
}

#[test]
fn the_logged_command_can_be_pasted_though_its_temporary_files_are_gone() {
    let script = "cat \"$2\"; echo; touch \"$3/a\" || exit 1; exit 3";
    let sandbox = bot(script, "'{seed}', '{knobs_file}', '{tmp}'", "", 1, "set: {a.b: \"it's\"}");
    sandbox.sweep(4);
    let log = std::fs::read_dir(sandbox.path("results/spec/logs")).unwrap().next().unwrap();
    let log = std::fs::read_to_string(log.unwrap().path()).unwrap();
    let line = log.lines().find_map(|line| line.strip_prefix("$ cd ")).unwrap();
    let pasted =
        std::process::Command::new("sh").args(["-c", &format!("cd {line}")]).output().unwrap();
    std::fs::remove_dir_all(
        std::path::Path::new(line.rsplit(' ').next().unwrap()).parent().unwrap(),
    )
    .unwrap();
    assert_eq!(
        (pasted.status.code(), &pasted.stdout[..]),
        (Some(3), &b"{\"a\":{\"b\":\"it's\"}}\n"[..])
    );
}

#[test]
fn a_report_of_failures_is_the_same_in_any_folder_at_any_time() {
    let script = "echo \"$(date +%T) error: pid $$ cannot open $2 or $PWD/map\" >&2; exit 1";
    let report = || {
        let sandbox = bot(script, "'{seed}', '{out}'", "", 2, "");
        sandbox.sweep(4);
        sandbox.read("results/spec/report.json")
    };
    let first = report();
    assert!(first.contains("cannot open out.json or map"), "{first}");
    assert_eq!(first, report());
}

#[test]
fn a_sweep_whose_every_run_crashes_stops_after_the_first_few() {
    let sandbox = bot("echo $1 >> started; kill -SEGV $$", SEED, "", 500, "");
    sandbox.run(&["run", "spec.yaml", "-j2"]).exits(4).says("SIGSEGV");
    assert!(sorted_lines(&sandbox, "started").len() < 30);
}

#[test]
fn a_banner_with_no_result_is_a_failed_run() {
    bot("echo 'Engine v1.0'", SEED, "", 2, "")
        .run(&["run", "spec.yaml"])
        .exits(4)
        .says("no result");
}

#[test]
fn a_file_left_by_an_earlier_run_is_no_result() {
    let script = format!("[ $1 = 2 ] || {RESULT} > out.json");
    let sandbox = bot(&script, SEED, "max_jobs: 1, output: {from: out.json}", 3, "");
    let ran = sandbox.run(&["run", "spec.yaml", "--json"]).exits(4).says("did not write the file");
    assert_eq!(failed_runs(&ran.json()), 1);
}

#[test]
fn a_result_counts_only_with_an_allowed_exit_code() {
    let script = format!("{RESULT} >&2; exit $(($1 - 1))");
    let sweep = |codes: &str| {
        bot(&script, SEED, &format!("output: {{from: stderr}}, {codes}"), 3, "").sweep(4)
    };
    assert_eq!(failed_runs(&sweep("")), 2);
    assert_eq!(failed_runs(&sweep("ok_exit_codes: [0, 1]")), 1);
}

#[test]
fn a_hang_is_a_timeout_that_ends_the_whole_group() {
    let script =
        format!("if [ $1 = 2 ]; then sleep 600 & echo $! > grandchild; wait; fi; {RESULT}");
    let sandbox = bot(&script, SEED, "timeout: 2s", 3, "");
    let ran = sandbox.run(&["run", "spec.yaml", "--json"]).exits(4).says("timed out");
    assert_eq!(failed_runs(&ran.json()), 1);
    wait_for_end_of(&sandbox, "grandchild");
}

#[test]
fn a_child_left_behind_by_a_good_run_neither_blocks_nor_survives_it() {
    let sandbox = bot(&format!("sleep 600 & echo $! > grandchild; {RESULT}"), SEED, "", 1, "");
    sandbox.sweep(0);
    wait_for_end_of(&sandbox, "grandchild");
}

#[test]
fn a_program_that_never_quits_is_ended_once_its_file_is_written() {
    let section = "output: {from: '{out}', stop_after_result: true}";
    let sandbox = bot(&format!("{RESULT} > $2; sleep 600"), "'{seed}', '{out}'", section, 3, "");
    assert_eq!(stat(&sandbox.sweep(0), "default", "median(x)"), 2.0);
}

#[test]
#[cfg(target_os = "linux")]
fn half_a_gigabyte_of_noise_takes_bounded_memory_and_bounded_logs() {
    let script = r#"
        noise() { yes "$(printf 'noise %01000d' 0)" | head -c 250000000; echo; }
        noise >&2 & noise; wait
        echo "{\"x\": $(awk '/VmHWM/ {print $2}' /proc/$PPID/status)}" | tee peak.json
        echo 'the end' >&2; exit 1"#;
    let sandbox = bot(script, SEED, "", 1, "");
    sandbox.run(&["run", "spec.yaml"]).exits(4).says("exit code 1: the end");
    let kilobytes = sandbox.json("peak.json")["x"].as_u64().unwrap();
    assert!(kilobytes < 100_000, "{kilobytes} kB");
    let log = std::fs::read_dir(sandbox.path("results/spec/logs")).unwrap().next().unwrap();
    assert!(log.unwrap().metadata().unwrap().len() < 32_000);
}

#[test]
fn a_line_over_16_mb_is_refused_unless_its_pipe_is_not_read() {
    let line = "head -c 17000000 /dev/zero | tr '\\0' x";
    bot(&format!("{line}; echo; {RESULT}"), SEED, "", 1, "")
        .run(&["run", "spec.yaml"])
        .exits(4)
        .says("16 MB");
    bot(&format!("{line} >&2; {RESULT}"), SEED, "", 1, "").sweep(0);
}

#[test]
fn a_bot_that_ignores_its_seed_is_flagged_constant() {
    let report = bot(r#"echo "{\"seed\": $1, \"x\": 5}""#, SEED, "", 10, "").sweep(0);
    assert!(flags(&report["cells"][0]).contains(&"constant"));
}

#[test]
fn a_metric_that_the_first_runs_lack_is_named_while_the_sweep_goes_on() {
    // The sixth run waits for the warning, so a warning that came only at the end would never come.
    let script = format!(
        "[ $1 = 6 ] && until grep -q 'runs has the metric' said; do sleep 0.05; done; {RESULT}"
    );
    let rest = "set: {hp: 2}\nmetrics: {y: {expr: x * hp}}\nshow: [mean(y), mean(xx)]";
    let sandbox = bot(&script, "'{seed}', '{knobs}'", "timeout: 60s", 6, rest);
    let said = std::fs::File::create(sandbox.path("said")).unwrap();
    let ended =
        sandbox.command(&["run", "spec.yaml", "--jobs", "1"]).stderr(said).status().unwrap();
    let said = sandbox.read("said");
    assert_eq!((ended.code(), said.matches("warning").count()), (Some(2), 1), "{said}");
    assert!(said.contains("none of the first 5 runs has the metric `xx`"), "{said}");
}
