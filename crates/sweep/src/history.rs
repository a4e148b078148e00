//! Keeps what is known of a command's files in the store.

use std::path::Path;

use sweepgate_core::Game;
use sweepgate_spec::{Plan, RunSource};
use sweepgate_store::{self as store, Reader, Writer};
use sweepgate_worker::Worker;
use sweepgate_worker::command::{FileHistory, WrittenFiles};

use crate::Error;

const SNAPSHOTS: &str = "snapshots";
const WRITTEN: &str = "written";
const HASHES: &str = "hashes";

/// The plan's game, fingerprinted with the help of what the results folder `dir` knows of it.
/// `fresh` forgets which files the game writes.
pub(crate) fn worker_for(
    dir: &Path,
    plan: &Plan,
    game: Option<Game>,
    spec: &Path,
    fresh: bool,
) -> Result<Worker, Error> {
    let mut history = match matches!(plan.player, RunSource::Command(_)).then(|| Reader::open(dir))
    {
        None | Some(Err(store::Error::Absent(_))) => FileHistory::default(),
        Some(reader) => load(&reader?)?,
    };
    if fresh {
        history.written = WrittenFiles::default();
    }
    Worker::fingerprinted(plan, game, spec, history).map_err(Error::BadInput)
}

/// The digest of the watched files that another process played into `other`, if they are those of
/// `worker` but for what the game writes.
pub(crate) fn equivalent_snapshot(
    worker: &Worker,
    other: &Reader,
) -> Result<Option<String>, Error> {
    let Some(files) = worker.files() else { return Ok(Some(String::new())) };
    let FileHistory { snapshots, written, .. } = load(other)?;
    files.add_written(written);
    let theirs = snapshots.into_iter().next().unwrap_or_default();
    Ok(files.is_same_build(&theirs).then_some(theirs.digest))
}

pub(crate) fn load(reader: &Reader) -> Result<FileHistory, Error> {
    Ok(FileHistory {
        snapshots: reader.game_files(SNAPSHOTS)?,
        written: reader.game_files(WRITTEN)?,
        hashes: reader.game_files(HASHES)?,
    })
}

pub(crate) fn save(store: &mut Writer, history: &FileHistory) -> Result<(), Error> {
    store.set_game_files(SNAPSHOTS, &history.snapshots)?;
    store.set_game_files(HASHES, &history.hashes)?;
    save_written(store, &history.written)
}

pub(crate) fn save_written(store: &mut Writer, written: &WrittenFiles) -> Result<(), Error> {
    Ok(store.set_game_files(WRITTEN, written)?)
}
