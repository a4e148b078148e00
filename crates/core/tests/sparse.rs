//! A wide table means the same whichever of its columns are sparse.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sweepgate_core::{RunTable, TableBuilder, Value, Values};

type Row = Vec<(String, Value)>;

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let value = prop_oneof![
        (0..4_u8).prop_map(|n| Value::Number(n.into())),
        any::<bool>().prop_map(Value::Bool),
        Just("label".into()),
        Just(f64::NAN.into()),
    ];
    let name = prop_oneof![0..3_u32, 0..400_u32].prop_map(|key: u32| format!("id.{key}"));
    vec(vec((name, value), 0..5), 1..150)
}

fn built(rows: impl Iterator<Item = (u64, Row)>) -> RunTable {
    let mut table = TableBuilder::default();
    rows.for_each(|(seed, row)| table.push(seed, row));
    table.finish()
}

fn content(table: &RunTable) -> Vec<(u64, BTreeMap<&str, Value>)> {
    table.seeds().iter().enumerate().map(|(row, &seed)| (seed, table.row(row).collect())).collect()
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 48,
        ..Config::default()
    })]

    #[test]
    fn building_merging_and_selecting_agree_with_dense_rows(rows in rows(), parts in 1..5_u64) {
        let seeded = || (0..).zip(rows.iter().cloned());
        let mut dense = RunTable::default();
        seeded().for_each(|(seed, row)| dense.push(seed, row));
        let part = |part| built(seeded().filter(|(seed, _)| seed % parts == part));
        let mut merged = RunTable::merge((0..parts).map(part));
        prop_assert_eq!(content(&merged), content(&dense));
        for column in dense.columns() {
            let values = merged.column(&column.name).unwrap();
            prop_assert_eq!(values.kind(), column.values.kind());
            prop_assert!(values.dense().present().eq(column.values.present()));
        }
        for table in [&mut merged, &mut dense] {
 table.clear("id.7", &[true.into(), 1.0.into()]);
}
        let some: Vec<usize> = (0..rows.len()).step_by(3).collect();
        let [merged, dense] = [merged, dense].map(|table| table.select(&some));
        prop_assert_eq!(content(&merged), content(&dense));
    }
}

#[test]
fn a_key_for_each_run_takes_one_entry() {
    let run = |seed: u64| {
        let row = vec![("won".to_owned(), true.into()), (format!("id.{seed}"), 1.0.into())];
        built([(seed, row)].into_iter())
    };
    let table = RunTable::merge((0..500).map(run));
    assert!(matches!(table.column("won"), Some(Values::Bools(_))));
    let has_one = |values: &Values| matches!(values, Values::Sparse(it) if it.entries().len() == 1);
    assert_eq!(table.columns_under("id").filter(|column| has_one(&column.values)).count(), 500);
}
