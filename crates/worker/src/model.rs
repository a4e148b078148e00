//! Readies a model, and fingerprints it by the executable and the files that it reads.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use sweepgate_core::{FileReader, Game, KnobValues, Prepared};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// Reading the executable is much of a sweep that has nothing to play, so threads share it in pieces.
const PIECE_BYTES: u64 = 2 << 20;

/// A digest of the running executable's content.
pub fn executable_fingerprint() -> io::Result<String> {
    static FINGERPRINT: OnceLock<String> = OnceLock::new();
    if let Some(known) = FINGERPRINT.get() {
        return Ok(known.clone());
    }
    let pieces = open_executable()?.metadata()?.len().div_ceil(PIECE_BYTES);
    let digests: Vec<_> =
        (0..pieces).into_par_iter().map(digest_piece).collect::<Result<_, _>>()?;
    Ok(FINGERPRINT.get_or_init(|| format!("{:032x}", xxh3_128(digests.as_flattened()))).clone())
}

fn digest_piece(piece: u64) -> io::Result<[u8; 16]> {
    let mut file = open_executable()?;
    file.seek(SeekFrom::Start(piece * PIECE_BYTES))?;
    let mut piece = file.take(PIECE_BYTES);
    let (mut hasher, mut buffer) = (Xxh3::new(), vec![0; 1 << 16]);
    loop {
        match piece.read(&mut buffer)? {
            0 => return Ok(hasher.digest128().to_le_bytes()),
            read => hasher.update(&buffer[..read]),
        }
    }
}

fn open_executable() -> io::Result<File> {
    // Linux keeps this link true even while a build replaces the file.
    File::open("/proc/self/exe").or_else(|_| File::open(std::env::current_exe()?))
}

pub(crate) struct ModelPlayer {
    pub game: Game,
    pub executable: String,
    files: Arc<Files>,
}

impl ModelPlayer {
    /// `dir` is what the model's paths are relative to.
    pub fn new(game: Game, dir: &Path) -> Result<Self, String> {
        let executable = executable_fingerprint()
            .map_err(|why| format!("cannot read this executable to fingerprint it: {why}"))?;
        let files = Arc::new(Files { dir: dir.to_owned(), read: Mutex::default() });
        Ok(Self { game, executable, files })
    }

    /// The model with its knobs set, and its fingerprint.
    pub fn prepare(&self, knobs: &KnobValues) -> Result<(Prepared, String), String> {
        let digests = Arc::new(Mutex::new(BTreeMap::new()));
        let (files, seen) = (Arc::clone(&self.files), Arc::clone(&digests));
        let reader: FileReader = Arc::new(move |path| {
            let content = files.read(path);
            // A model may do without a file, and is another game once the file appears.
            let digest = content.as_ref().map_or(0, |content| content.digest);
            seen.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned(), digest);
            content.map(|content| content.bytes.clone())
        });
        let prepared = self.game.prepare(knobs, reader).map_err(|why| why.to_string())?;
        let mut parts = format!("{}\0{}", self.executable, self.game.info().name);
        for (path, digest) in &*digests.lock().unwrap_or_else(PoisonError::into_inner) {
            parts += &format!("\0{path}\0{digest:x}");
        }
        Ok((prepared, format!("{:032x}", xxh3_128(parts.as_bytes()))))
    }
}

/// Reads each file once, so that every cell sees the same content even if the file is edited.
struct Files {
    dir: PathBuf,
    read: Mutex<HashMap<String, Arc<Content>>>,
}

struct Content {
    bytes: Vec<u8>,
    digest: u128,
}

impl Files {
    fn read(&self, path: &str) -> io::Result<Arc<Content>> {
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        if !read.contains_key(path) {
            let bytes = fs::read(self.dir.join(path))?;
            read.insert(path.to_owned(), Arc::new(Content { digest: xxh3_128(&bytes), bytes }));
        }
        Ok(Arc::clone(&read[path]))
    }
}
