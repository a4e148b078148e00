//! `run --slurm`, on a real two-node cluster that lives as long as the test.

use std::io::Write;
use std::process::Command;

use crate::common::{Ran, Sandbox, repo};
use crate::support::*;

const ON_SLURM: &[&str] = &["run", "spec.yaml", "--slurm"];

#[test]
fn sweeps_on_a_real_cluster() {
    if std::env::var_os("WITH_SLURM_INSIDE").is_some() {
        a_task_cancelled_mid_run_is_submitted_again_and_resumes();
        ctrl_c_cancels_the_tasks_and_keeps_their_runs();
        a_killed_sweeps_tasks_are_taken_over();
        a_task_that_cannot_repeat_the_stored_runs_stops_the_sweep();
        a_shard_that_is_lost_too_often_is_given_up();
        a_model_gives_the_local_reports_and_is_not_submitted_twice();
        knobs_in_files_give_the_local_reports();
        a_served_game_starts_once_a_task();
        inherited_defaults_do_no_harm_and_a_throttle_holds();
        return what_the_cluster_refuses_is_a_bad_spec();
    }
    let needs = "command -v slurmctld && command -v slurmd && command -v sbatch && command -v munged && command -v ip && unshare --net true";
    if !is_root() || !Command::new("sh").args(["-c", needs]).output().unwrap().status.success() {
        let why = "the Slurm test needs root, network namespaces and Slurm's packages";
        assert!(std::env::var_os("CI").is_none(), "{why}");
        // Written directly, since the harness hides what a passing test prints.
        return writeln!(std::io::stderr(), "skipped: {why}").unwrap();
    }
    let mut inside = Command::new(repo("scripts/with-slurm.sh"));
    inside
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", "slurm::sweeps_on_a_real_cluster"]);
    Ran::from(inside.output().unwrap()).exits(0).says("1 passed");
}

#[test]
fn without_slurm_the_error_says_so() {
    let sandbox = Sandbox::with_spec(COIN);
    let ran = Ran::from(sandbox.command(ON_SLURM).env("PATH", sandbox.path("")).output().unwrap());
    ran.exits(2).says("is not on the PATH; --slurm works on a node of a Slurm cluster");
}

fn queue() -> Vec<String> {
    let output = Command::new("squeue").args(["--noheader", "--array", "--format=%i"]).output();
    Ran::from(output.unwrap()).exits(0).stdout.lines().map(str::to_owned).collect()
}

/// Starts two shards of the bot, and returns once the first has stored seeds 1 and 2 and waits in 3.
fn held_in_the_first_shard(sandbox: &Sandbox, args: &[&str], out: &str) -> Running {
    let running = Running::start(sandbox.write("hold-3", ""), args);
    let first_shard = format!("{out}/slurm/1/1/1");
    running.until("the first shard waits", || {
        stored(sandbox, &first_shard) == 2 && was_called(sandbox, 3)
    })
}

/// Slurm signals a task's children before the task, which may just have time to start seed 4.
fn calls_but_the_fourth(sandbox: &Sandbox) -> Vec<u64> {
    take_calls(sandbox).into_iter().filter(|&seed| seed != 4).collect()
}

fn cancel_the_first_shard() {
    let task = queue().into_iter().find(|task| task.ends_with("_1")).unwrap();
    assert!(Command::new("scancel").arg(&task).status().unwrap().success());
    wait_until("the task has ended", || !queue().contains(&task));
}

fn a_task_cancelled_mid_run_is_submitted_again_and_resumes() {
    let sandbox = with_bot("", "slurm: {shards: 2, partition: main, time: '10', cpus: 1}");
    let out = "it's 100%a $(touch hacked)";
    let set = "map=a b'; touch hacked; \"$HOME\"\n#SBATCH --partition=none";
    let args = [ON_SLURM, &["--out", out, "--set", set]].concat();
    let running = held_in_the_first_shard(&sandbox, &args, out);
    cancel_the_first_shard();
    remove(&sandbox, "hold-3");
    running
        .wait()
        .exits(0)
        .says("shard 1/2 was lost, and is submitted again")
        .says("Played 8 runs");
    // The second task verifies the two runs that it starts from.
    assert_eq!(calls_but_the_fourth(&sandbox), [1, 1, 2, 2, 3, 3, 5, 6, 7, 8]);
    assert!(sandbox.path(out).join("slurm/1/2/1.log").exists());
    assert!(!sandbox.path("hacked").exists());
    // Into a folder of the same name, which the page's commands spell.
    std::fs::rename(sandbox.path(out), sandbox.path("from-slurm")).unwrap();
    sandbox.run(&["run", "spec.yaml", "--set", set, "--out", out]).exits(0);
    assert_same_reports(&sandbox, "from-slurm", out);
}

fn ctrl_c_cancels_the_tasks_and_keeps_their_runs() {
    let sandbox = with_bot("", "slurm: {shards: 2}");
    held_in_the_first_shard(&sandbox, ON_SLURM, OUT).signal("INT").exits(130);
    wait_until("no task is left", || queue().is_empty());
    remove(&sandbox, "hold-3");
    let kept = stored(&sandbox, OUT) as u64;
    assert!(kept >= 2);
    sandbox.run(&["run", "spec.yaml"]).exits(0);
    assert_eq!(sandbox.played(), 8 - kept);
}

fn a_killed_sweeps_tasks_are_taken_over() {
    let sandbox = with_bot("", "slurm: {shards: 2}");
    let killed = held_in_the_first_shard(&sandbox, ON_SLURM, OUT);
    wait_until("the second shard has ended", || queue().len() == 1);
    killed.signal("KILL");
    take_calls(&sandbox);
    let running = Running::start(&sandbox, ON_SLURM);
    wait_until("the first shard plays again", || was_called(&sandbox, 3));
    remove(&sandbox, "hold-3");
    running.wait().exits(0).says("cancelling 1 task left by an earlier sweep");
    assert_eq!(calls_but_the_fourth(&sandbox), [1, 2, 3]);
}

fn a_task_that_cannot_repeat_the_stored_runs_stops_the_sweep() {
    let (sandbox, library) = (with_bot("", "slurm: {shards: 1}"), Sandbox::new());
    let path = library.write("luck", "0").path("luck");
    sandbox.write("bot.sh", format!("LUCK=$(cat {}){}", path.display(), sandbox.read("bot.sh")));
    sandbox.run(ON_SLURM).exits(0);
    library.write("luck", "5");
    sandbox.write("spec.yaml", sandbox.read("spec.yaml").replace("count: 8", "count: 12"));
    sandbox.run(ON_SLURM).exits(4).says("changed outside its files; run again with --fresh");
    assert_eq!(stored(&sandbox, OUT), 8);
}

fn a_shard_that_is_lost_too_often_is_given_up() {
    let sandbox = with_bot("", "slurm: {shards: 2, retries: 0}");
    let running = held_in_the_first_shard(&sandbox, ON_SLURM, OUT);
    cancel_the_first_shard();
    running.wait().exits(4).says("shard 1/2 was lost 1 time, and is given up").says("CANCELLED");
    let runs = &sandbox.json("results/spec/report.json")["cells"][0]["pooled"];
    assert_eq!(runs["failed"], 0);
    assert!(runs["runs"] == 6 || runs["runs"] == 7, "{runs}");
}

fn a_model_gives_the_local_reports_and_is_not_submitted_twice() {
    let sandbox = Sandbox::with_spec(&format!("{COIN}slurm: {{shards: 3}}"));
    sandbox.run(ON_SLURM).exits(0).says("submitted 3 shards");
    sandbox.run(&["run", "spec.yaml", "--out", "local"]).exits(0);
    assert_same_reports(&sandbox, "local", OUT);
    assert!(!sandbox.run(ON_SLURM).exits(0).stderr.contains("submitted"));
}

fn knobs_in_files_give_the_local_reports() {
    let sandbox = Sandbox::with_spec(
        "command: {run: [sh, bot.sh], output: {from: out.json}, \
         seed: {file: bot.sh, pattern: 'SEED=(0)'}, knobs: {hp: {file: bot.sh, pattern: 'HP=(5)'}}}\n\
         seeds: {A: {from: 1, count: 4}}\ngrid: {hp: [10, 20]}\nslurm: {shards: 2}",
    );
    sandbox.write("bot.sh", r#"SEED=0; HP=5; echo "{\"x\": $((SEED + HP))}" > out.json"#);
    sandbox.run(ON_SLURM).exits(0).says("submitted 2 shards");
    sandbox.run(&["run", "spec.yaml", "--out", "local"]).exits(0);
    assert_same_reports(&sandbox, "local", OUT);
    sandbox.run(&["apply", "spec.yaml", "hp=20"]).exits(0).says("+SEED=0; HP=20;");
}

fn a_served_game_starts_once_a_task() {
    let sandbox = Sandbox::with_spec(
        "command: {run: [sh, bot.sh], serve: true}\nseeds: {A: {from: 1, count: 8}}\nslurm: {shards: 2}",
    );
    let script = r#"echo >> starts.log; while read -r _ s _; do echo "{\"seed\": $s \"x\": 1$s \"y\": 0}"; done"#;
    sandbox.write("bot.sh", script).run(ON_SLURM).exits(0).says("Played 8 runs");
    assert_eq!(sandbox.read("starts.log").lines().count(), 2);
    sandbox.run(&["run", "spec.yaml", "--out", "local"]).exits(0);
    assert_same_reports(&sandbox, "local", OUT);
}

fn inherited_defaults_do_no_harm_and_a_throttle_holds() {
    let sandbox = Sandbox::with_spec(
        "command: {run: [sh, bot.sh, '{seed}', '{env.TOKEN}'], timeout: 60s}\n\
         seeds: {A: {from: 1, count: 4}}\nslurm: {shards: 2, retries: 0, args: [--array=1-99%1]}",
    );
    // A run fails if another is playing, and waits until the sweep is known to be watching.
    let script = r#"mkdir playing && [ "$2" = sesame-42 ] && [ -z "$SLURM_CPUS_PER_TASK" ] || exit 1
        until grep -q submitted said; do sleep 0.1; done; sleep 1; rmdir playing; echo "{\"x\": $1}""#;
    let mut sweep = sandbox.write("bot.sh", script).command(ON_SLURM);
    sweep.envs([("TOKEN", "sesame-42"), ("SBATCH_WAIT", "1"), ("SBATCH_EXPORT", "NONE")]);
    sweep.envs([("SBATCH_ERROR", "elsewhere"), ("SLURM_CPUS_PER_TASK", "8")]);
    let ran = sweep.stderr(std::fs::File::create(sandbox.path("said")).unwrap()).output().unwrap();
    assert!(ran.status.success(), "{}", sandbox.read("said"));
    assert!(!sandbox.path("elsewhere").exists());
    assert!(!sandbox.read("results/spec/slurm/1/1/task.sh").contains("sesame"));
}

fn what_the_cluster_refuses_is_a_bad_spec() {
    for (section, message) in
        [("shards: 1001", "at most 1000"), ("partition: none", "invalid partition")]
    {
        Sandbox::with_spec(&format!("{COIN}slurm: {{{section}}}"))
            .run(ON_SLURM)
            .exits(2)
            .says(message);
    }
}

#[test]
fn shards_that_would_get_in_each_other_s_way_are_refused() {
    for (command, message) in [
        ("max_jobs: 3", "2 shards would play 4 runs at once"),
        ("output: {from: result.json}", "every shard would write the file"),
    ] {
        let sandbox = with_bot(command, "slurm: {shards: 2, cpus: 2}");
        let mut run = sandbox.command(ON_SLURM);
        // Only the bot's shell is to be found, so that no cluster is ever asked.
        std::os::unix::fs::symlink("/bin/sh", sandbox.path("sh")).unwrap();
        Ran::from(run.env("PATH", sandbox.path("")).output().unwrap()).exits(2).says(message);
    }
}

/// Stand-ins for a cluster called `far`, which loses the first job and refuses the second.
#[test]
fn a_refused_resubmission_is_tried_again_and_a_named_cluster_is_the_one_asked() {
    let sandbox = with_bot("", "slurm: {shards: 1}");
    let sbatch = r#"for script; do :; done; echo >> tries
        case $(wc -l < tries | tr -d ' ') in
          2) echo 'Socket timed out' >&2; exit 1;;
          3) SLURM_ARRAY_TASK_ID=1 sh "$script" >&2;;
        esac; echo '7;far'"#;
    for (name, script) in
        [("sbatch", sbatch), ("squeue", "echo $1 > asked"), ("scancel", ""), ("scontrol", "")]
    {
        // Written by a shell: a file that this process held open could not be executed beside a fork.
        let write = r#"mkdir -p bin; printf '#!/bin/sh\n%s\n' "$1" > bin/$0; chmod +x bin/$0"#;
        let mut shell = Command::new("sh");
        assert!(
            shell
                .args(["-c", write, name, script])
                .current_dir(sandbox.path(""))
                .status()
                .unwrap()
                .success()
        );
    }
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let ran = Ran::from(sandbox.command(ON_SLURM).env("PATH", path).output().unwrap());
    ran.exits(0).says("Socket timed out; trying again").says("Played 8 runs");
    assert_eq!(sandbox.read("asked").trim(), "--clusters=far");
}
