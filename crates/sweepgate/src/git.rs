//! Asks git about the repository that a spec lies in. Nothing here changes it.

use std::path::Path;
use std::process::{Command, Stdio};

pub(crate) struct Head {
    pub commit: String,
    /// Tracked files differ from the commit.
    pub is_modified: bool,
}

/// `None` outside a repository, before its first commit, or without git.
pub(crate) fn head(dir: &Path) -> Option<Head> {
    // On macOS, starting git where it is not installed opens a dialog.
    dir.canonicalize().ok()?.ancestors().find(|folder| folder.join(".git").exists())?;
    let commit = output(git(dir).args(["rev-parse", "--verify", "HEAD"])).ok()?;
    let changes = output(git(dir).args(["status", "--porcelain", "--untracked-files=no"])).ok()?;
    Some(Head { commit, is_modified: !changes.is_empty() })
}

fn git(dir: &Path) -> Command {
    let mut command = Command::new("git");
    // Without the option, `status` rewrites the index.
    command.arg("--no-optional-locks").current_dir(dir).stdin(Stdio::null());
    // A hook inherits these, and they would hold only in the folder that it was started in.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    command
}

fn output(command: &mut Command) -> Result<String, String> {
    let ran = command.output().map_err(|why| format!("cannot start git: {why}"))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
    if ran.status.success() { Ok(text(&ran.stdout)) } else { Err(text(&ran.stderr)) }
}
