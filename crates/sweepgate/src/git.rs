//! Asks git about the repository that a spec lies in. Nothing here changes it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sweepgate_core::interruption::{ExitDelay, TemporaryPath};
use sweepgate_core::text::with_slashes;
use tempfile::TempDir;
use walkdir::WalkDir;

/// Where packages are installed. Git does not track them, and a revision's game needs them too.
const PACKAGE_FOLDERS: [&str; 3] = ["node_modules", ".venv", "venv"];

pub(crate) struct Head {
    pub commit: String,
    /// Tracked files differ from the commit.
    pub is_modified: bool,
}

/// `None` outside a repository, before its first commit, or without git.
pub(crate) fn head(dir: &Path) -> Option<Head> {
    // On macOS, starting git where it is not installed opens a dialog.
    dir.canonicalize().ok()?.ancestors().find(|folder| folder.join(".git").exists())?;
    let options = ["--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no"];
    let status = output(git(dir).arg("status").args(options)).ok()?;
    let commit = status.lines().find_map(|line| line.strip_prefix("# branch.oid "));
    let commit = commit.filter(|commit| *commit != "(initial)")?.to_owned();
    Some(Head { commit, is_modified: status.lines().any(|line| !line.starts_with('#')) })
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

/// A commit of the repository that a spec lies in.
pub(crate) struct Revision {
    pub commit: String,
    /// The top of the user's checkout.
    pub root: PathBuf,
    /// The spec's folder, from there.
    prefix: PathBuf,
}

/// A revision's files in a temporary folder, which is removed when this is dropped.
pub(crate) struct RevisionCopy {
    pub root: PathBuf,
    pub spec_dir: PathBuf,
    _folder: (TempDir, TemporaryPath),
}

impl Revision {
    pub fn find(spec_dir: &Path, name: &str) -> Result<Self, String> {
        let root = output(git(spec_dir).args(["rev-parse", "--show-toplevel"]))?.into();
        let prefix = output(git(spec_dir).args(["rev-parse", "--show-prefix"]))?.into();
        let verify = ["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")];
        let commit = output(git(spec_dir).args(verify))
            .map_err(|_| "git knows no such commit; a shallow clone may have to fetch it")?;
        Ok(Self { commit, root, prefix })
    }

    /// Whether tracked Rust code in the checkout differs from the revision's.
    pub fn rust_differs(&self) -> Result<bool, String> {
        let diff = ["diff-index", "--patch", &self.commit, "--", "*.rs", "*Cargo.lock"];
        Ok(!output(git(&self.root).args(diff))?.is_empty())
    }

    pub fn copy(&self) -> Result<RevisionCopy, String> {
        let failed = |why| format!("cannot make a temporary copy: {why}");
        // Git must have stopped writing before the folder can be removed.
        let _delay = ExitDelay::start();
        let mut builder = tempfile::Builder::new();
        // The user's folder may be private, and the temporary one is shared.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("sweepgate-revision-").tempdir().map_err(failed)?;
        let top = std::path::absolute(folder.path()).map_err(failed)?;
        // Under its own name, which a path such as `../game` may spell.
        let root = top.join("files").join(self.root.file_name().unwrap_or_default());
        export(&self.root, &self.commit, &root, &top.join("index"))?;
        let spec_dir = root.join(&self.prefix);
        std::fs::create_dir_all(&spec_dir).map_err(failed)?;
        Ok(RevisionCopy { root, spec_dir, _folder: (folder, TemporaryPath::new(&top)) })
    }
}

/// Writes the files of `commit` and of its submodules into `to`, through an index of its own.
fn export(checkout: &Path, commit: &str, to: &Path, index: &Path) -> Result<(), String> {
    let with_index = || {
        let mut command = git(checkout);
        command.env("GIT_INDEX_FILE", index).args(["-c", "core.splitIndex=false"]);
        command.args(["-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false"]);
        command
    };
    output(with_index().args(["read-tree", "--no-recurse-submodules", commit]))?;
    let prefix = format!("--prefix={}/", with_slashes(&to.to_string_lossy()));
    output(with_index().args(["checkout-index", "--all", &prefix]))?;
    let mut folders = BTreeSet::new();
    for entry in output(with_index().args(["ls-files", "--stage", "-z"]))?.split('\0') {
        let Some((about, path)) = entry.split_once('\t') else { continue };
        folders.extend(Path::new(path).ancestors().skip(1).map(Path::to_owned));
        let submodule = about.strip_prefix("160000 ").and_then(|rest| rest.split(' ').next());
        if let Some(commit) = submodule.filter(|_| checkout.join(path).join(".git").exists()) {
            export(&checkout.join(path), commit, &to.join(path), index)?;
        }
    }
    for packages in folders.iter().flat_map(|folder| PACKAGE_FOLDERS.map(|name| folder.join(name)))
    {
        share_packages(checkout, &packages, to)
            .map_err(|why| format!("cannot link {}: {why}", packages.display()))?;
    }
    Ok(())
}

/// Links the copy to a folder of installed packages, unless some of those are the checkout's own code.
fn share_packages(checkout: &Path, packages: &Path, copy: &Path) -> std::io::Result<()> {
    let (installed, link) = (checkout.join(packages), copy.join(packages));
    if !installed.is_dir() || link.symlink_metadata().is_ok() {
        return Ok(());
    }
    let (real_checkout, real) = (checkout.canonicalize()?, installed.canonicalize()?);
    let is_own_code = |entry: walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_pointer = name.ends_with(".pth") || name.starts_with("__editable__");
        let names_checkout = |text: String| text.contains(&*checkout.to_string_lossy());
        let is_source = |to: PathBuf| to.starts_with(&real_checkout) && !to.starts_with(&real);
        (entry.path_is_symlink() && entry.path().canonicalize().is_ok_and(is_source))
            || (is_pointer && std::fs::read_to_string(entry.path()).is_ok_and(names_checkout))
    };
    // Deep enough for `lib/python3/site-packages/NAME.pth` and for `@scope/NAME`.
    if WalkDir::new(&real).max_depth(4).into_iter().flatten().any(is_own_code) {
        return Ok(());
    }
    #[cfg(unix)]
    return std::os::unix::fs::symlink(installed, link);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_dir(installed, link);
}
