//! The new content of the user's files: as a diff, and written all or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use similar::TextDiff;
use sweepgate_core::KnobValues;
use sweepgate_core::interruption::ExitDelay;
use sweepgate_core::text::{decode, with_slashes};
use sweepgate_spec::command::CommandSpec;
use tempfile::NamedTempFile;

use crate::exit::Problem;
use crate::out_dir::from_here;

pub(super) struct FileRewrite<'a> {
    path: PathBuf,
    /// The path from here if the file lies below here, and otherwise from `command.dir`.
    pub shown: String,
    old: &'a [u8],
    new: Vec<u8>,
}

impl<'a> FileRewrite<'a> {
    /// The files that `knobs` change. The seed stays as it is.
    pub fn all(command: &'a CommandSpec, knobs: &KnobValues) -> Result<Vec<Self>, String> {
        let rendered = command.patches.files().iter().zip(command.patches.render(knobs, None)?);
        let changed = rendered.filter(|(file, new)| file.bytes() != new).map(|(file, new)| {
            let path = from_here(&command.dir.join(file.name()));
            let shown = match path.is_relative() {
                true => with_slashes(&path.to_string_lossy()),
                false => file.name().to_owned(),
            };
            Self { path, shown, old: file.bytes(), new }
        });
        Ok(changed.collect())
    }

    /// A unified diff in the file's own bytes, as `git apply` and `patch -p1` take it. They cannot
    /// patch UTF-16, so that is shown as UTF-8.
    pub fn diff(&self) -> Vec<u8> {
        // A character for each byte, so that any encoding passes through unchanged.
        let widened = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect::<String>();
        let text = |bytes: &[u8]| match bytes {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
                widened(decode(bytes).unwrap_or_default().as_bytes())
            }
            _ => widened(bytes),
        };
        let (old, new) = (text(self.old), text(&self.new));
        // A tab tells `patch` where a name with spaces ends.
        let name =
            widened(self.shown.as_bytes()) + if self.shown.contains(' ') { "\t" } else { "" };
        let diff = TextDiff::from_lines(&old, &new);
        let diff =
            diff.unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string();
        diff.chars().map(|c| c as u8).collect()
    }

    /// `bytes` in a hidden file beside the real one, with its permissions.
    fn stage(&self, bytes: &[u8]) -> io::Result<NamedTempFile> {
        let old = fs::metadata(&self.path)?;
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let folder = Path::new(".").join(self.path.parent().unwrap_or(Path::new("")));
        let mut staged =
            tempfile::Builder::new().prefix(".").suffix(".part").tempfile_in(folder)?;
        staged.write_all(bytes)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away. Others become its owner, as with most editors.
            let _ = fchown(staged.as_file(), Some(old.uid()), Some(old.gid()));
        }
        staged.as_file().set_permissions(old.permissions())?;
        staged.as_file().sync_all()?;
        Ok(staged)
    }

    fn cannot_write(&self, why: &io::Error) -> Problem {
        Problem::incomplete(format!("cannot write {}: {why}; no file was changed", self.shown))
    }
}

/// Everything is written beside the files before the first is replaced, and so is their old content,
/// so that a full disk can neither leave some of them changed nor keep them from being put back.
pub(super) fn write_all(rewrites: &[FileRewrite]) -> Result<(), Problem> {
    let _all_or_none = ExitDelay::start();
    let stage = |rewrite: &FileRewrite| {
        let both = || Ok((rewrite.stage(&rewrite.new)?, rewrite.stage(rewrite.old)?));
        both().map_err(|why| rewrite.cannot_write(&why))
    };
    let staged = rewrites.iter().map(stage).collect::<Result<Vec<_>, _>>()?;
    let is_edited = |it: &&FileRewrite| !fs::read(&it.path).is_ok_and(|now| now == it.old);
    if let Some(edited) = rewrites.iter().find(is_edited) {
        return Err(Problem::bad_input(format!("{} changed just now; try again", edited.shown)));
    }
    let mut replaced: Vec<(&FileRewrite, NamedTempFile)> = Vec::new();
    for (rewrite, (new, old)) in rewrites.iter().zip(staged) {
        if let Err(failure) = new.persist(&rewrite.path) {
            for (earlier, old) in replaced {
                old.persist(&earlier.path).map_err(|why| {
                    let (failed, changed) = (&rewrite.shown, &earlier.shown);
                    Problem::incomplete(format!(
                        "cannot write {failed}, nor restore {changed}: {why}"
                    ))
                })?;
            }
            return Err(rewrite.cannot_write(&failure.error));
        }
        replaced.push((rewrite, old));
    }
    Ok(())
}
