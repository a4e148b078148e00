//! A bot that can be made to wait, and ways to watch a sweep from outside.

use std::collections::BTreeMap;
use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use sweepgate_sweep::Results;

use crate::common::{Ran, Sandbox};

pub const OUT: &str = "results/spec";

/// A model's sweep with a grid, a baseline, and a block that one cell does not reach.
pub const COIN: &str = "
model: coin
seeds:
  A: {from: 1, count: 200}
  B: {from: 1000, count: 101, step: 3, run: finalists}
arms:
  fair: {}
  loaded: {grid: {p: [0.2, 0.8]}}
baseline: fair
gates: [{check: rate(win) > 40%, arms: [loaded]}]
accept: any
";

/// Notes each call, waits while a file `hold-SEED` exists, and crashes if `crash-SEED` does.
const BOT: &str = r#"
echo "$1" >> calls
while [ -e "hold-$1" ]; do sleep 0.05; done
if [ -e "crash-$1" ]; then exit 3; fi
echo "{\"score\": $(( $1 * 7 % 11 + ${LUCK:-0} )), \"only_$(( $1 % 2 ))\": true}"
"#;

/// Eight seeds of the bot. `command` and `rest` are further lines of the spec.
pub fn bot_spec(command: &str, rest: &str) -> String {
    // The files by which a test steers the bot are no part of the game.
    let inputs = "inputs: ['!calls', '!hold-*', '!crash-*']\n  ";
    let command = format!("{}{command}", if command.contains("inputs") { "" } else { inputs });
    format!(
        "command:\n  run: [sh, bot.sh, '{{seed}}', '{{knobs}}']\n  {command}\n\
         seeds: {{A: {{from: 1, count: 8}}}}\nshow: [median(score)]\n{rest}\n"
    )
}

pub fn with_bot(command: &str, rest: &str) -> Sandbox {
    let sandbox = Sandbox::with_spec(&bot_spec(command, rest));
    sandbox.write("bot.sh", BOT).write("rules.txt", "first").write("calls", "");
    sandbox
}

pub fn remove(sandbox: &Sandbox, path: &str) {
    fs::remove_file(sandbox.path(path)).unwrap();
}

/// The seeds that the bot was started on since this was last asked, sorted.
pub fn take_calls(sandbox: &Sandbox) -> Vec<u64> {
    let mut seeds: Vec<u64> = sandbox.read("calls").lines().map(|l| l.parse().unwrap()).collect();
    seeds.sort_unstable();
    sandbox.write("calls", "");
    seeds
}

pub fn was_called(sandbox: &Sandbox, seed: u64) -> bool {
    sandbox.read("calls").lines().any(|line| line == seed.to_string())
}

/// How many runs a folder's store holds for its last sweep.
pub fn stored(sandbox: &Sandbox, dir: &str) -> usize {
    let Ok(results) = Results::open(&sandbox.path(dir)) else { return 0 };
    results.last_sweep().cells.iter().map(|cell| results.counted_runs(cell).unwrap().len()).sum()
}

/// The deadline only keeps a broken build from hanging.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(180), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

/// A sweep in the background. It is killed if the test ends first.
pub struct Running(Option<Child>);

impl Running {
    pub fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        Self(sandbox.command(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().ok())
    }

    /// A sweep of the bot that has stored seeds 1 to 3, and waits in seed 4.
    pub fn held_after_three_runs(sandbox: &Sandbox) -> Self {
        sandbox.write("hold-4", "");
        let running = Self::start(sandbox, &["run", "spec.yaml", "--jobs", "1"]);
        running.until("3 runs are stored", || stored(sandbox, OUT) == 3 && was_called(sandbox, 4))
    }

    /// Fails at once, with what the sweep said, if it ends before `condition` holds.
    #[track_caller]
    pub fn until(mut self, what: &str, mut condition: impl FnMut() -> bool) -> Self {
        let child = self.0.as_mut().unwrap();
        wait_until(what, || condition() || child.try_wait().unwrap().is_some());
        assert!(condition(), "the sweep ended before {what}: {:?}", self.wait());
        self
    }

    pub fn signal(self, name: &str) -> Ran {
        let kill = format!("kill -{name} {}", self.0.as_ref().unwrap().id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self.wait()
    }

    pub fn wait(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

/// Every report, table and chart must be the same, to the byte, but for the `--out` of commands.
#[track_caller]
pub fn assert_same_reports(sandbox: &Sandbox, one: &str, other: &str) {
    let files = |dir: &str| -> BTreeMap<String, Vec<u8>> {
        let manifest = sandbox.json(&format!("{dir}/manifest.json"));
        let read = |name: &String| {
            let bytes = match String::from_utf8(fs::read(sandbox.path(dir).join(name)).unwrap()) {
                Ok(text) => text.replace(&format!(" --out {dir} "), " ").into_bytes(),
                Err(binary) => binary.into_bytes(),
            };
            (name.clone(), bytes)
        };
        manifest["files"].as_object().unwrap().keys().map(read).collect()
    };
    let (one, other) = (files(one), files(other));
    assert!(one.contains_key("report.json") && one.contains_key("runs.parquet"));
    assert_eq!(one.keys().collect::<Vec<_>>(), other.keys().collect::<Vec<_>>());
    for (name, bytes) in &one {
        assert!(*bytes == other[name], "{name} differs");
    }
}

pub fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout == b"0\n")
}
