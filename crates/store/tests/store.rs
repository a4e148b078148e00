//! The store on a real disk.

use std::fs;
use std::path::Path;

use sweepgate_core::{Failure, FailureKind, KnobValues, RunTable, Value};
use sweepgate_store::{Error, FILE_NAME, Reader, SeedRange, SeriesId, Writer, knobs_key};
use tempfile::TempDir;

fn new_series(dir: &Path) -> (Writer, SeriesId) {
    let mut store = Writer::open(dir).unwrap();
    let attempt = store.start_attempt("work").unwrap();
    let series = store.start_series(attempt, [("game", "{}")]).unwrap()[0];
    (store, series)
}

fn scores(seeds: impl IntoIterator<Item = u64>, score: f64) -> RunTable {
    let mut runs = RunTable::default();
    seeds.into_iter().for_each(|seed| runs.push(seed, [("score", score.into())]));
    runs
}

#[test]
fn the_run_of_a_seed_that_was_saved_last_stands() {
    let dir = TempDir::new().unwrap();
    let (mut store, series) = new_series(dir.path());
    let mut failed = RunTable::default();
    [2, 3, u64::MAX]
        .into_iter()
        .for_each(|seed| failed.push_failure(seed, Failure::new("crashed")));
    for runs in [scores(1..=4, 1.0), failed, scores([3], 2.0)] {
        store.save([(series, &runs)]).unwrap();
    }
    let runs = store.reader().runs(series).unwrap();
    assert_eq!(runs.failures().keys().collect::<Vec<_>>(), [&2, &u64::MAX]);
    assert_eq!(format!("{:?}", runs.numbers("score").unwrap()), "[1.0, NaN, 2.0, 1.0, NaN]");
    let succeeded = store.reader().successful_seeds(series).unwrap();
    assert_eq!(
        succeeded,
        [SeedRange { from: 1, count: 2, step: 2 }, SeedRange { from: 4, count: 1, step: 1 }]
    );
}

#[test]
fn a_store_killed_in_the_middle_of_a_save_reads_as_before_it_and_is_not_touched() {
    let (live, killed) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let (mut store, series) = new_series(live.path());
    store.save([(series, &scores(0..5000, 1.0))]).unwrap();
    // With so small a cache, the change reaches the file before it is committed.
    let saving = rusqlite::Connection::open(live.path().join(FILE_NAME)).unwrap();
    saving
        .execute_batch(
            "PRAGMA cache_size = 1; BEGIN; UPDATE chunks SET metrics = randomblob(900000)",
        )
        .unwrap();
    let names = [FILE_NAME, "runs.sqlite-journal"];
    let content = |dir: &TempDir| names.map(|name| fs::read(dir.path().join(name)).unwrap());
    let left = content(&live);
    assert!(left[0].len() > 500_000);
    names
        .iter()
        .zip(&left)
        .for_each(|(name, bytes)| fs::write(killed.path().join(name), bytes).unwrap());

    assert_eq!(Reader::open(killed.path()).unwrap().runs(series).unwrap().len(), 5000);
    assert!(content(&killed) == left);
    assert_eq!(Writer::open(killed.path()).unwrap().reader().runs(series).unwrap().len(), 5000);
}

#[test]
fn an_empty_file_is_a_store_that_was_never_begun() {
    let dir = TempDir::new().unwrap();
    fs::write(dir.path().join(FILE_NAME), "").unwrap();
    assert!(matches!(Reader::open(dir.path()), Err(Error::Absent(_))));
    assert_eq!(new_series(dir.path()).1, 1);
}

#[test]
fn a_setting_has_one_spelling_for_ever() {
    let knobs = [
        ("zero", Value::from(-0.0)),
        ("a\"b", "1".into()),
        ("small", 1e-7.into()),
        ("on", true.into()),
    ];
    let knobs: KnobValues = knobs.map(|(name, value)| (name.to_owned(), value)).into();
    assert_eq!(knobs_key(&knobs), r#"{"a\"b":"1","on":true,"small":0.0000001,"zero":0}"#);
}

/// The fixture was written by the first release: a command's sweep, and then a model's. It must
/// never be made again.
#[test]
fn format_1_is_still_read() {
    let reader =
        Reader::open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1")).unwrap();
    let runs = reader.runs(reader.series_with(r#"{"map":"cave"}"#).unwrap()[0].id).unwrap();
    assert_eq!(runs.seeds(), [1, 2, 3, 4]);
    assert_eq!(runs.failures()[&2].kind, FailureKind::Timeout);
    for (name, value) in [("score", Value::from(4.5)), ("won", true.into()), ("end", "boss".into())]
    {
        assert_eq!(runs.column(name).unwrap().get(3), Some(value));
    }

    let sweep = reader.last_sweep().unwrap().unwrap();
    assert_eq!(reader.sweeps().unwrap().len(), 1);
    assert_eq!(reader.sweep_record(1).unwrap().as_ref(), Some(&sweep));
    assert_eq!(sweep.model.unwrap().name, "survival");
    assert_eq!(sweep.blocks[0].seeds, SeedRange { from: 10, count: 3, step: 5 });
    assert_eq!(sweep.cells[0].knobs["difficulty"], "hard".into());
    assert_eq!(reader.runs(sweep.cells[0].series).unwrap().seeds(), [10, 15, 20]);
}
