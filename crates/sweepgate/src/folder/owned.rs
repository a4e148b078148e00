//! Writes and removes sweepgate's own files in a folder that may also hold the user's.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use sweepgate_core::interruption::ExitDelay;
use sweepgate_report::File;
use sweepgate_sweep::{Error, write_atomically};

use super::digest;
use super::manifest::{self, Manifest};
use super::product::{Product, fixed_paths, looks_like_ours};
use crate::exit::Problem;
use crate::terminal;

/// What a results folder holds besides the files that its manifest lists.
const OTHER_ENTRIES: &str =
    ".lock .lock-lease runs.sqlite runs.sqlite-journal manifest.json shard.json shards slurm";

pub(crate) struct ResultsFolder {
    dir: PathBuf,
    pub manifest: Manifest,
    /// Files that are neither removed nor replaced, since a spec may read them. Canonical.
    inputs: Vec<PathBuf>,
}

impl ResultsFolder {
    /// Changes nothing. Fails if the folder has somebody else's `manifest.json`.
    pub fn open(dir: &Path, inputs: impl IntoIterator<Item = PathBuf>) -> Result<Self, Problem> {
        if Manifest::is_foreign(dir) {
            return Err(Error::not_ours(&dir.join(manifest::FILE_NAME)).into());
        }
        let inputs = inputs.into_iter().filter_map(|file| file.canonicalize().ok()).collect();
        let mut folder = Self { dir: dir.to_owned(), manifest: Manifest::read(dir), inputs };
        fixed_paths().for_each(|path| folder.adopt(path));
        Ok(folder)
    }

    /// Fails if a file of the user's stands where `product` is known to write one.
    pub fn check_room_for(&self, product: Product) -> Result<(), Problem> {
        fixed_paths().filter(|path| Product::of(path) == product).try_for_each(|p| self.check(p))
    }

    /// Makes `files` the folder's `product`. Nothing changes if one would replace a user's file.
    pub fn replace(&mut self, product: Product, files: &[File]) -> Result<(), Problem> {
        let files: Vec<&File> = files.iter().filter(|file| !self.is_input(&file.path)).collect();
        files.iter().for_each(|file| self.adopt(&file.path));
        files.iter().try_for_each(|file| self.check(&file.path))?;
        let is_outdated = |path: &&String| match product {
            // The charts of several tables may share a folder.
            Product::Fit => files.iter().any(|file| file.path == **path),
            _ => Product::of(path) == product,
        };
        let _all_or_none = ExitDelay::start();
        let outdated: Vec<String> =
            self.listed(product).keys().filter(is_outdated).cloned().collect();
        outdated.iter().try_for_each(|path| self.remove(path))?;
        // Listed first, so that no file of ours is ever unlisted.
        let digests = files.iter().map(|file| (file.path.clone(), digest::of_file(&file.bytes)));
        self.listed(product).extend(digests);
        self.save()?;
        Ok(files
            .iter()
            .try_for_each(|file| write_atomically(&self.dir.join(&file.path), &file.bytes))?)
    }

    /// Removes the files of `product`, so that they cannot pass for a later command's.
    pub fn withdraw(&mut self, product: Product) -> Result<(), Problem> {
        if !self.has(product) {
            return Ok(());
        }
        self.manifest.printout.take_if(|_| product == Product::Report);
        self.replace(product, &[])
    }

    pub fn has(&mut self, product: Product) -> bool {
        self.listed(product).keys().any(|path| Product::of(path) == product)
    }

    /// Writes the manifest. Also keeps the Godot editor from importing the folder, unless that would
    /// hide files of the user's.
    pub fn save(&self) -> Result<(), Problem> {
        self.manifest.write(&self.dir)?;
        let marker = self.dir.join(".gdignore");
        if !marker.exists() && self.holds_only_ours("") {
            write_atomically(&marker, b"")?;
        }
        Ok(())
    }

    fn holds_only_ours(&self, subfolder: &str) -> bool {
        fs::read_dir(self.dir.join(subfolder)).into_iter().flatten().flatten().all(|entry| {
            let path = format!("{subfolder}{}", entry.file_name().to_string_lossy());
            match path.as_str() {
                "charts" | "logs" => self.holds_only_ours(&format!("{path}/")),
                _ => {
                    OTHER_ENTRIES.split(' ').any(|name| name == path)
                        || self.is_listed(&path)
                        || (!subfolder.is_empty() && looks_like_ours(&self.dir, &path))
                }
            }
        })
    }

    fn listed(&mut self, product: Product) -> &mut BTreeMap<String, String> {
        let Manifest { files, other_files, .. } = &mut self.manifest;
        if product == Product::Report { files } else { other_files }
    }

    fn is_listed(&self, path: &str) -> bool {
        self.manifest.files.contains_key(path) || self.manifest.other_files.contains_key(path)
    }

    fn is_input(&self, path: &str) -> bool {
        !self.inputs.is_empty()
            && self.dir.join(path).canonicalize().is_ok_and(|file| self.inputs.contains(&file))
    }

    fn adopt(&mut self, path: &str) {
        let file = self.dir.join(path);
        if !self.is_listed(path) && file.is_file() && looks_like_ours(&self.dir, path) {
            let digest =
                fs::read(file).ok().map(|bytes| (path.to_owned(), digest::of_file(&bytes)));
            self.listed(Product::of(path)).extend(digest);
        }
    }

    fn check(&self, path: &str) -> Result<(), Problem> {
        let file = self.dir.join(path);
        match self.is_listed(path) || self.is_input(path) || file.symlink_metadata().is_err() {
            true => Ok(()),
            false => Err(Error::not_ours(&file).into()),
        }
    }

    /// A file that has been edited since we wrote it is renamed instead.
    fn remove(&mut self, path: &str) -> Result<(), Problem> {
        if self.is_input(path) {
            return Ok(());
        }
        let digest = self.listed(Product::of(path)).remove(path).unwrap_or_default();
        let is_inside =
            Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let file = self.dir.join(path);
        let removal = if !is_inside || !file.is_file() {
            Ok(())
        } else if digest::matches(&file, &digest) {
            fs::remove_file(&file)
        } else {
            let mut names =
                (1..).map(|number| file.with_added_extension(format!("edited-{number}")));
            let kept = names.find(|name| !name.exists()).unwrap_or_default();
            terminal::note(&format!(
                "{} was edited, and is kept as {}",
                file.display(),
                kept.display()
            ));
            fs::rename(&file, kept)
        };
        removal
            .map_err(|why| Problem::incomplete(format!("cannot replace {}: {why}", file.display())))
    }
}
