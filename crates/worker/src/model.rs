//! Readies a model, and fingerprints it by the executable and the files that it reads.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use sweepgate_core::{FileReader, Game, KnobValues, Prepared};
use xxhash_rust::xxh3::xxh3_128;

use crate::Executable;

pub(crate) struct ModelPlayer {
    pub game: Game,
    pub executable: String,
    files: Arc<FileCache>,
}

impl ModelPlayer {
    /// `dir` is what the model's paths are relative to.
    pub fn new(game: Game, dir: &Path) -> Result<Self, String> {
        let executable = Executable::running()
            .map_err(|why| format!("cannot read this executable to fingerprint it: {why}"))?
            .fingerprint;
        let files = Arc::new(FileCache { dir: dir.to_owned(), read: Mutex::default() });
        Ok(Self { game, executable, files })
    }

    /// The model with its knobs set, and its fingerprint.
    pub fn prepare(&self, knobs: &KnobValues) -> Result<(Prepared, String), String> {
        let digests = Arc::new(Mutex::new(BTreeMap::new()));
        let (files, seen) = (Arc::clone(&self.files), Arc::clone(&digests));
        let reader: FileReader = Arc::new(move |path| {
            let content = files.read(path);
            // A model may do without a file, and is another game once the file appears.
            // Any other error, such as too many open files, must not pass for a missing file.
            let digest = match &content {
                Ok(content) => Ok(content.digest),
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(0),
                Err(error) => Err(format!("cannot read {path}: {error}")),
            };
            seen.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned(), digest);
            content.map(|content| content.bytes.clone())
        });
        let prepared = self.game.prepare(knobs, reader).map_err(|why| why.to_string())?;
        let mut parts = format!("{}\0{}", self.executable, self.game.info().name);
        for (path, digest) in &*digests.lock().unwrap_or_else(PoisonError::into_inner) {
            parts += &format!("\0{path}\0{:x}", digest.clone()?);
        }
        Ok((prepared, format!("{:032x}", xxh3_128(parts.as_bytes()))))
    }
}

/// Reads each file once, so that every cell sees the same content even if the file is edited.
struct FileCache {
    dir: PathBuf,
    read: Mutex<HashMap<String, Arc<HashedFile>>>,
}

struct HashedFile {
    bytes: Vec<u8>,
    digest: u128,
}

impl FileCache {
    fn read(&self, path: &str) -> io::Result<Arc<HashedFile>> {
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        if !read.contains_key(path) {
            let bytes = fs::read(self.dir.join(path))?;
            read.insert(path.to_owned(), Arc::new(HashedFile { digest: xxh3_128(&bytes), bytes }));
        }
        Ok(Arc::clone(&read[path]))
    }
}
