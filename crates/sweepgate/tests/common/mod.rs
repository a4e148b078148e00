//! Runs the real binary in a folder of its own.

// Each test target uses its own part of this.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_sweepgate");

/// A path in the checkout, such as `experiments/normal.yaml`.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

/// An empty working folder that is removed when dropped.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder that holds `spec.yaml`, whose results go to `results/spec`.
    pub fn with_spec(spec: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("spec.yaml", spec);
        sandbox
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    #[track_caller]
    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// The binary, ready to be started here.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(args).current_dir(self.0.path()).env("NO_COLOR", "1").stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.command(args).output().unwrap().into()
    }

    /// Runs `spec.yaml`, expects `code`, and returns the report.
    #[track_caller]
    pub fn sweep(&self, code: i32) -> Value {
        self.run(&["run", "spec.yaml", "--json"]).exits(code).json()
    }

    /// How many runs the last command in `results/spec` really played.
    #[track_caller]
    pub fn played(&self) -> u64 {
        self.json("results/spec/manifest.json")["played"].as_u64().unwrap()
    }
}

/// A finished command.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code,
            Some(code),
            "stdout:\n{:.6000}\nstderr:\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Expects `text` on either stream, however its lines were wrapped.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let flat = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let all = format!("{}\n{}", self.stdout, self.stderr);
        assert!(flat(&all).contains(&flat(text)), "expected `{text}` in:\n{all}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }
}

/// The cell of a report that is called `name`.
#[track_caller]
pub fn cell<'a>(report: &'a Value, name: &str) -> &'a Value {
    let mut cells = report["cells"].as_array().unwrap().iter();
    cells.find(|cell| cell["name"] == name).unwrap_or_else(|| panic!("no cell `{name}`"))
}

/// The kinds of a cell's or a knob's flags.
pub fn flags(of: &Value) -> Vec<&str> {
    of["flags"].as_array().unwrap().iter().map(|flag| flag["kind"].as_str().unwrap()).collect()
}
