use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sweepgate_core::{Failure, RunTable, TableBuilder, Value};

use super::bytes::Encoder;
use super::{Chunk, MOST_RUNS, decode, encode};

type Row = (u64, Vec<(String, Value)>);

fn rows(table: &RunTable) -> Vec<Row> {
    let row = |row| table.row(row).map(|(name, value)| (name.to_owned(), value)).collect();
    table.seeds().iter().enumerate().map(|(at, seed)| (*seed, row(at))).collect()
}

fn read_back(chunks: &[Chunk]) -> RunTable {
    RunTable::merge(chunks.iter().map(|chunk| decode(&chunk.seeds, &chunk.metrics).unwrap()))
}

fn tables() -> impl Strategy<Value = RunTable> {
    let number = || any::<u64>().prop_map(|bits| Value::Number(f64::from_bits(bits)));
    let flag = || any::<bool>().prop_map(Value::Bool);
    let label = || "[aé\0]{0,2}".prop_map(|text| Value::from(text.as_str()));
    let list = prop_oneof![number(), flag(), label(), Just(f64::NAN.into())].prop_recursive(
        3,
        12,
        4,
        |item| vec(item, 0..4).prop_map(Value::from_iter),
    );
    let metric = prop_oneof![
        (Just("list"), list),
        (Just("number"), number()),
        (Just("flag"), flag()),
        (Just("läbel"), label()),
        (Just(""), prop_oneof![number(), flag(), label(), Just(f64::INFINITY.into())]),
    ];
    let seed = prop_oneof![0..40_u64, any::<u64>(), Just(u64::MAX)];
    let run = vec(vec(metric, 0..5), 1..4);
    (btree_map(seed, run, 1..30), 1..4_usize).prop_map(|(runs, most_rows)| {
        let mut table = RunTable::default();
        for (seed, rows) in runs {
            rows.into_iter().take(most_rows).for_each(|metrics| table.push(seed, metrics));
        }
        table
    })
}

/// A blob whose checksum is right, whatever its body.
fn sealed(body: &[u8]) -> Vec<u8> {
    let mut encoder = Encoder::new();
    encoder.bytes(body.iter().copied());
    encoder.seal()
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_table_reads_back_the_same(table in tables()) {
        prop_assert_eq!(rows(&read_back(&encode(&table))), rows(&table));
    }

    #[test]
    fn a_flipped_bit_or_a_lost_end_is_noticed(table in tables(), at: usize, bit in 0..8_u8) {
        let Chunk { seeds, metrics } = encode(&table).remove(0);
        let spoiled = |blob: &[u8]| {
            let mut flipped = blob.to_vec();
            flipped[at % blob.len()] ^= 1_u8 << bit;
            [flipped, blob[..at % blob.len()].to_vec()]
        };
        prop_assert!(spoiled(&seeds).iter().all(|seeds| decode(seeds, &metrics).is_err()));
        prop_assert!(spoiled(&metrics).iter().all(|metrics| decode(&seeds, metrics).is_err()));
    }

    #[test]
    fn nonsense_under_a_right_checksum_gives_an_error_or_a_whole_table(
        table in tables(),
        edits in vec((any::<usize>(), prop_oneof![0..7_u8, Just(0xff), any::<u8>()]), 1..12),
        in_seeds: bool,
    ) {
        let mut chunk = encode(&table).remove(0);
        let blob = if in_seeds { &mut chunk.seeds } else { &mut chunk.metrics };
        let mut body = blob[1..blob.len() - 8].to_vec();
        for (at, byte) in edits {
            let at = at % body.len();
            body[at] = byte;
        }
        *blob = sealed(&body);
        if let Ok(read) = decode(&chunk.seeds, &chunk.metrics) {
            prop_assert_eq!(read.run_count(), table.run_count());
        }
    }
}

#[test]
fn a_long_table_is_split_and_failed_runs_are_left_out() {
    let mut table = RunTable::default();
    table.push_failure(0, Failure::new("crashed"));
    (1..=MOST_RUNS as u64 + 1).for_each(|seed| table.push(seed, [("won", true.into())]));
    let chunks = encode(&table);
    assert_eq!(chunks.len(), 2);
    assert_eq!(read_back(&chunks).seeds(), &table.seeds()[1..]);
}

#[test]
fn the_rows_of_a_seed_stay_in_one_chunk() {
    let mut table = RunTable::default();
    (0..MOST_RUNS as u64 + 5).for_each(|row| table.push(row / 3, [("won", true.into())]));
    let chunks = encode(&table);
    assert_eq!((chunks.len(), read_back(&chunks).seeds()), (2, table.seeds()));
}

#[test]
fn a_claim_of_billions_of_runs_is_refused_before_memory_is_taken() {
    let billions = [0xff, 0xff, 0xff, 0xff, 0x7f];
    let seeds = sealed(&[&[0], &billions[..], &[1]].concat());
    assert!(decode(&seeds, &sealed(&billions)).is_err());
    let one_seed = sealed(&[0, 1, 1]);
    for start in [&[0, 1][..], &[1, 0, 2, 6]] {
        assert!(decode(&one_seed, &sealed(&[start, &billions].concat())).is_err());
    }
}

#[test]
fn a_key_for_each_run_takes_a_few_bytes_and_reads_back() {
    let mut table = TableBuilder::default();
    for seed in 0..1_000_u32 {
        let value =
            [f64::from(seed).into(), true.into(), "a".into(), Value::from_iter([1.0.into()])];
        table.push(seed.into(), [(format!("id.{seed}"), value[seed as usize % 4].clone())]);
    }
    let table = table.finish();
    let chunks = encode(&table);
    assert!(chunks[0].metrics.len() < 30 * 1_000);
    assert_eq!(rows(&read_back(&chunks)), rows(&table));
}
