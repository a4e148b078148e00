//! The fingerprint of the running executable.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::OnceLock;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::file_version::{CLOCK_TICK, FileVersion, digest_of};

/// Threads share the reading in pieces of this size.
const PIECE_BYTES: u64 = 2 << 20;

static RUNNING: OnceLock<Executable> = OnceLock::new();

/// Hashing the executable takes half the time of a sweep with nothing to play, so the manifest keeps
/// this for the next command to [`recall`](Self::recall).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Executable {
    /// A digest of its content.
    pub fingerprint: String,
    /// Ties `fingerprint` to the version of the file that was read, where the system can name one.
    seal: Option<String>,
}

impl Executable {
    pub fn running() -> io::Result<Self> {
        if let Some(known) = RUNNING.get() {
            return Ok(known.clone());
        }
        let metadata = open()?.metadata()?;
        let version = FileVersion::of(&metadata).filter(|version| version.age() > CLOCK_TICK);
        let pieces = (0..metadata.len().div_ceil(PIECE_BYTES)).into_par_iter();
        let digests: Vec<_> = pieces.map(digest_piece).collect::<Result<_, _>>()?;
        let fingerprint = format!("{:032x}", xxh3_128(digests.as_flattened()));
        let seal = version.map(|version| seal(&version, &fingerprint));
        Ok(RUNNING.get_or_init(|| Self { fingerprint, seal }).clone())
    }

    /// Takes this for the running executable, if that is the very same file and untouched since.
    pub fn recall(self) {
        let metadata = open().and_then(|file| file.metadata()).ok();
        let Some(version) = metadata.as_ref().and_then(FileVersion::of) else { return };
        if self.seal == Some(seal(&version, &self.fingerprint)) {
            RUNNING.get_or_init(|| self);
        }
    }
}

fn seal(version: &FileVersion, fingerprint: &str) -> String {
    format!("{:032x}", digest_of((version, fingerprint)))
}

fn digest_piece(piece: u64) -> io::Result<[u8; 16]> {
    let mut file = open()?;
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

fn open() -> io::Result<File> {
    // Linux keeps this link true even while a build replaces the file.
    File::open("/proc/self/exe").or_else(|_| File::open(std::env::current_exe()?))
}
