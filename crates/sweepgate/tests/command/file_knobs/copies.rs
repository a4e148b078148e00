use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use super::{BALANCE, BOT, command, files_in, project, run};
use crate::common::{BINARY, Ran};
use crate::engines::is_installed;
use crate::{stat, wait_until};

const GRID: &str = "grid: {hp: [10, 20, 30]}";

#[track_caller]
fn expect_own_values(ran: Ran) {
    let report = ran.exits(0).json();
    let bosses = [10, 20, 30].map(|hp| stat(&report, &format!("hp={hp}"), "mean(boss)"));
    assert_eq!(bosses, [10.0, 20.0, 30.0]);
    assert_eq!(stat(&report, "hp=30", "mean(roll)"), 2.5);
}

#[test]
fn a_copy_lacks_history_and_results_and_is_made_once_a_job() {
    let sandbox = project("", GRID);
    let bot = format!("{BOT}pwd >> \"$TOP/dirs\"; test ! -e .git -a ! -e out -a -d empty");
    sandbox.write("game/bot.sh", bot).write("game/.git/HEAD", "");
    std::fs::create_dir(sandbox.path("game/empty")).unwrap();

    expect_own_values(run(&sandbox, "run spec.yaml -j2 --out game/out --json"));

    let mut dirs = crate::sorted_lines(&sandbox, "dirs");
    dirs.dedup();
    assert!(dirs.len() <= 2 && dirs.iter().all(|dir| dir.ends_with("/game")), "{dirs:?}");
}

#[test]
fn no_link_argument_or_variable_leads_back_to_the_users_files() {
    let section = "run: [sh, -c, 'cd $1 && sh bot.sh && echo > link/x && echo > $GAME_PATH/y', \
                   sh, '{env.GAME}']";
    let sandbox = project(section, GRID);
    let game = sandbox.path("game");
    symlink(&game, sandbox.path("alias")).unwrap();
    sandbox.write("game/data/real.ini", BALANCE);
    std::fs::remove_file(game.join("balance.ini")).unwrap();
    symlink(game.join("data/real.ini"), game.join("balance.ini")).unwrap();
    symlink(game.join("data"), game.join("link")).unwrap();
    let before = files_in(&sandbox, "game");

    let mut sweep = command(&sandbox, "run spec.yaml --json");
    sweep.env("GAME", sandbox.path("alias")).env("GAME_PATH", &game);

    expect_own_values(sweep.output().unwrap().into());
    assert_eq!(files_in(&sandbox, "game"), before);
}

#[test]
fn a_game_that_saves_over_a_knobs_file_gets_it_back() {
    let sandbox = project("", GRID);
    sandbox.write("game/bot.sh", format!("{BOT}echo 'boss = 0' > balance.ini"));
    expect_own_values(run(&sandbox, "run spec.yaml -j1 --json"));
}

#[test]
fn jobs_write_one_results_path_side_by_side_and_run_a_patched_script() {
    let sandbox = project("run: [./bot.sh], output: {from: out.json}", GRID);
    sandbox.write("game/bot.sh", format!("#!/bin/sh\nexec > out.json\n{BOT}"));
    std::fs::set_permissions(sandbox.path("game/bot.sh"), PermissionsExt::from_mode(0o555))
        .unwrap();

    let ran = run(&sandbox, "run spec.yaml -j4 --json");

    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    expect_own_values(ran);
    assert_eq!(sandbox.json("results/spec/manifest.json")["jobs"], 4);
}

#[test]
fn prepare_runs_once_a_setting_and_a_build_by_time_sees_each_change() {
    let sandbox = project("prepare: [sh, build.sh]", GRID);
    let build = "echo >> \"$TOP/builds\"; if [ balance.ini -nt built.ini ]; then cp balance.ini built.ini; fi";
    sandbox.write("game/build.sh", build).write("game/built.ini", BALANCE);
    sandbox.write("game/bot.sh", BOT.replace("balance.ini", "built.ini"));

    expect_own_values(run(&sandbox, "run spec.yaml -j1 --json"));

    assert_eq!(sandbox.read("builds").lines().count(), 3);
}

#[test]
fn prepare_may_build_the_program_and_its_seed() {
    let sandbox =
        project("run: [./built], prepare: [sh, -c, 'cp bot.sh built; chmod +x built']", GRID);
    sandbox.write("game/bot.sh", format!("#!/bin/sh\n{BOT}"));
    expect_own_values(run(&sandbox, "run spec.yaml -j2 --json"));
}

#[test]
fn a_failed_prepare_stops_the_sweep_and_fails_no_run() {
    let sandbox = project("prepare: [sh, -c, 'echo no compiler >&2; test -e \"$TOP/ok\"']", GRID);
    run(&sandbox, "run spec.yaml -j1")
        .exits(4)
        .says("`command.prepare` failed with exit code 1 at hp=10")
        .says("no compiler");

    sandbox.write("ok", "");

    expect_own_values(run(&sandbox, "run spec.yaml --json"));
}

#[test]
fn pythons_bytecode_hides_no_value() {
    if !is_installed("python3") {
        return;
    }
    let section = "run: [sh, bot.sh], knobs: {hp: {file: rules.py, at: HP}}";
    let sandbox = project(section, GRID);
    let play = "import json, rules, sys; print(json.dumps(dict(boss=rules.HP, bat=0, roll=int(sys.argv[1]))))";
    sandbox.write("game/rules.py", "HP = 99\n");
    sandbox.write(
        "game/bot.sh",
        format!("SEED=0\nPYTHONDONTWRITEBYTECODE= python3 -c '{play}' $SEED"),
    );
    let mut compile = Command::new("python3");
    compile.args(["-m", "compileall", "-q", "--invalidation-mode=unchecked-hash"]);
    assert!(compile.arg(sandbox.path("game")).status().unwrap().success());

    expect_own_values(run(&sandbox, "run spec.yaml -j1 --json"));
}

#[test]
fn an_edit_during_the_sweep_reaches_new_copies() {
    let sandbox = project("", GRID);
    let edit = "grep -q 9 \"$TOP/game/bat.txt\" || echo 9 > \"$TOP/game/bat.txt\"";
    let bot = BOT.replace("$(number bat)", "$(cat bat.txt)") + edit;
    sandbox.write("game/bot.sh", bot).write("game/bat.txt", "7");

    let report = run(&sandbox, "run spec.yaml -j1 --json").exits(0).says("starting again").json();

    assert_eq!(stat(&report, "hp=10", "mean(bat)"), 9.0);
}

#[test]
fn copies_are_removed_after_a_kill() {
    let sandbox = project("", GRID);
    sandbox.write("game/bot.sh", format!("{BOT}touch \"$TOP/started\"; sleep 600"));
    let before = files_in(&sandbox, "game");
    let mut sweep = command(&sandbox, "run spec.yaml").stderr(Stdio::null()).spawn().unwrap();
    wait_until("a run starts", || sandbox.path("started").exists());
    assert!(!files_in(&sandbox, "tmp").is_empty());

    sweep.kill().unwrap();
    sweep.wait().unwrap();

    wait_until("the copies are gone", || files_in(&sandbox, "tmp").is_empty());
    assert_eq!(files_in(&sandbox, "game"), before);
}

#[test]
fn the_next_sweep_removes_copies_that_nobody_holds() {
    let sandbox = project("", GRID);
    sandbox.write("game/bot.sh", format!("{BOT}cp ../../owner \"$TOP/owner\""));
    run(&sandbox, "replay spec.yaml hp=10 1").exits(0);
    for name in ["left", "held"] {
        sandbox.write(&format!("tmp/sweepgate-copies-{name}/owner"), sandbox.read("owner"));
    }
    let held = std::fs::File::open(sandbox.path("tmp/sweepgate-copies-held/owner")).unwrap();
    held.lock().unwrap();

    run(&sandbox, "replay spec.yaml hp=10 1").exits(0);

    let exists = |name| sandbox.path(&format!("tmp/sweepgate-copies-{name}")).exists();
    assert_eq!(["left", "held"].map(exists), [false, true]);
}

#[test]
fn a_copy_that_cannot_be_written_stops_the_sweep_and_fails_no_run() {
    let sandbox = project("", GRID);
    sandbox.write("game/art.bin", vec![1; 4 << 20]);
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -f 2000; exec \"$0\" run spec.yaml", BINARY]);
    limited.current_dir(sandbox.path("")).env("TMPDIR", sandbox.path("tmp"));

    Ran::from(limited.output().unwrap())
        .exits(4)
        .says("cannot make a private copy of")
        .says("art.bin");

    assert!(files_in(&sandbox, "tmp").is_empty());
    expect_own_values(run(&sandbox, "run spec.yaml --json"));
}
