use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sweepgate_core::text::{closest, count, decode, file_stem, number, percent, shell_quote};
use sweepgate_core::{
    Description, Error, Failure, Game, Knob, Knobs, Metric, Model, Rng, Run, RunTable, Value,
};

struct Moody;

impl Model for Moody {
    type Setup = ();

    fn describe(&self) -> Description {
        Description::new("moody")
            .knob(Knob::integer("n", 1).bounds(0.0, 5.0))
            .metric(Metric::number("score"))
            .metric(Metric::list("picked"))
    }

    fn prepare(&self, knobs: &Knobs) -> Result<(), Error> {
        knobs.integer("n").map(drop)
    }

    fn play(&self, (): &(), run: &mut Run) -> Result<(), Error> {
        match run.seed() {
            1 => panic!("bad seed"),
            2 => return Err("x".parse::<u8>().unwrap_err().into()),
            3 => run.record("scroe", 1),
            4 => run.record("score", true),
            5 => run.record("picked", vec![["a", "b"]]),
            seed => run.record("score", seed),
        }
        Ok(())
    }
}

#[test]
fn a_panic_an_error_or_a_wrong_record_fails_that_run_only() {
    let table = Game::new(Moody).play(&[], 0..7).unwrap();

    let causes: Vec<_> =
        table.failures().iter().map(|(seed, f)| (*seed, f.cause.as_str())).collect();
    assert_eq!(
        causes,
        [
            (1, "the model panicked: bad seed"),
            (2, "invalid digit found in string"),
            (3, "the model records `scroe` but does not declare it; did you mean `score`?"),
            (4, "the model declares `score` as a number but records a boolean"),
        ]
    );
    let score = table.column("score").unwrap();
    assert_eq!([0, 5, 6].map(|row| score.get(row)), [Some(0.0.into()), None, Some(6.0.into())]);
    assert_eq!(table.column("picked").unwrap().get(5).unwrap().to_string(), "[a,b]");
}

#[test]
fn knobs_are_held_to_their_type_and_bounds() {
    let refusal =
        |value: Value| Game::new(Moody).play(&[("n", value)], 0..1).unwrap_err().to_string();
    assert_eq!(refusal(6.0.into()), "`n` must be at most 5, not 6");
    assert_eq!(refusal(1.5.into()), "`n` takes a whole number, not `1.5`");
}

#[test]
fn random_streams_never_change() {
    let mut rng = Rng::new(7, "loot");
    let draws = (
        rng.next_u64(),
        rng.uniform(),
        rng.below(1000),
        rng.between(2.0, 3.0),
        rng.normal(0.0, 1.0),
    );
    assert_eq!(
        format!("{draws:?}"),
        "(12685272590034723940, 0.8578641227498998, 81, 2.5005375378635595, -0.7038135768982977)"
    );
}

#[test]
fn neighbouring_seeds_and_streams_are_unrelated() {
    let first = |seed, stream| Rng::new(seed, stream).uniform() - 0.5;
    let n = 100_000;
    let correlation = |other: &dyn Fn(u64) -> f64| {
        12.0 * (0..n).map(|s| first(s, "a") * other(s)).sum::<f64>() / n as f64
    };
    assert!(correlation(&|seed| first(seed + 1, "a")).abs() < 0.012);
    assert!(correlation(&|seed| first(seed, "b")).abs() < 0.012);
    assert!((correlation(&|seed| first(seed, "a")) - 1.0).abs() < 0.012);
}

#[test]
fn text_decodes_however_it_was_saved() {
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(unit).collect::<Vec<_>>()
    };
    for bytes in [
        "\u{feff}a: é\r\nb\r\n".into(),
        utf16("\u{feff}a: é\r\nb\n", u16::to_le_bytes),
        utf16("\u{feff}a: é\rb\r", u16::to_be_bytes),
    ] {
        assert_eq!(decode(&bytes).unwrap(), "a: é\nb\n");
    }
    assert_eq!(sweepgate_core::text::decode_as(b"\xe9\x80", Some("latin1")).unwrap(), "é€");
    assert!(decode(b"a\nb\xe9\n").unwrap_err().starts_with("line 2 "));
}

#[test]
fn numbers_read_well() {
    assert_eq!(
        [282.04, 0.123456, 12345.6, -0.0, 2e-7].map(number),
        ["282", "0.1235", "12346", "0", "2.00e-7"]
    );
    assert_eq!([0.825, 1.0, 0.9999, 0.0001].map(percent), ["82.5%", "100%", "99.99%", "0.01%"]);
    assert_eq!([count(1, "run"), count(1_234_567, "run")], ["1 run", "1,234,567 runs"]);
    assert_eq!(shell_quote("it's $(x)"), r"'it'\''s $(x)'");
    assert_eq!(closest("biomas_ramp", ["xp", "biomass_ramp_s"]), Some("biomass_ramp_s"));
    assert_eq!(closest("gold", ["xp", "level"]), None);
}

fn metric() -> impl Strategy<Value = (String, Value)> {
    let value = prop_oneof![
        (0..9_u8).prop_map(|n| Value::Number(n.into())),
        any::<bool>().prop_map(Value::Bool),
        "[xy]".prop_map(|t| t.as_str().into())
    ];
    ("[abc]", value)
}

type Row = Option<BTreeMap<String, Value>>;

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn merging_keeps_the_last_run_of_each_seed_unchanged(
        runs in prop::collection::vec((0..12_u64, prop::option::of(prop::collection::vec(metric(), 0..4))), 0..20),
    ) {
        let table = |(seed, metrics): &(u64, Option<Vec<(String, Value)>>)| {
            let mut table = RunTable::default();
            match metrics {
                Some(metrics) => table.push(*seed, metrics.clone()),
                None => table.push_failure(*seed, Failure::new("x")),
            }
            table
        };
        let merged = RunTable::merge(runs.iter().map(table));

        let expected: BTreeMap<u64, Row> = runs.into_iter().map(|(seed, m)| (seed, m.map(BTreeMap::from_iter))).collect();
        let row = |(row, seed): (usize, &u64)| {
            let metrics = merged.row(row).map(|(name, value)| (name.to_owned(), value)).collect();
            (*seed, (!merged.failures().contains_key(seed)).then_some(metrics))
        };
        prop_assert_eq!(merged.seeds().iter().enumerate().map(row).collect::<Vec<_>>(), Vec::from_iter(expected));
    }

    #[test]
    fn file_stems_are_safe_and_distinct(a in ".{0,80}", b in "[aA./ ]{0,3}") {
        let stem = file_stem(&a);
        prop_assert!(stem.len() <= 60 && stem.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)));
        prop_assert_eq!(a == b, stem.eq_ignore_ascii_case(&file_stem(&b)));
    }
}

#[test]
fn a_later_table_replaces_every_row_of_a_seed() {
    let table = |rows: &[(u64, f64)]| {
        let mut table = RunTable::default();
        rows.iter().for_each(|&(seed, x)| table.push(seed, [("x", x.into())]));
        table
    };
    let merged = RunTable::merge([
        table(&[(1, 1.0), (1, 2.0), (3, 3.0), (3, 4.0), (3, 5.0)]),
        table(&[(3, 7.0), (3, 6.0), (4, 8.0)]),
    ]);

    assert_eq!(*merged.numbers("x").unwrap(), [1.0, 2.0, 7.0, 6.0, 8.0]);
    assert_eq!(merged.runs().collect::<Vec<_>>(), [(1, 0..2), (3, 2..4), (4, 4..5)]);
    assert_eq!((merged.rows_of(3), merged.row_of(3), merged.row_of(2)), (2..4, Some(2), None));
    assert!(merged.has_repeated_seeds() && merged.run_count() == 3);
}

#[test]
fn lists_with_a_missing_item_are_equal_and_share_their_labels() {
    let list = || Value::from_iter(["bash".into(), f64::NAN.into()]);
    let (a, b) = (list(), list());
    let address = |list: &Value| list.as_list().unwrap()[0].as_text().unwrap().as_ptr();

    assert_eq!((&a, address(&a)), (&b, address(&b)));
    assert_eq!(a.to_string(), "bash,null");
}
