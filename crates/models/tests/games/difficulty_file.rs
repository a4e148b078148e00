//! Difficulty.txt as modders save it, and as they get it wrong.

use proptest::prelude::*;
use proptest::sample::select;
use sweepgate_models::encounters::Encounters;

use crate::support::{assert_complete, digest, prepare, seeded};

const EXAMPLE: &str = include_str!("../../src/encounters/Difficulty.txt");
const BATTLES: [&str; 5] = ["scavenge", "encounter", "defense", "random_event", "rescue"];
const OTHER_LINES: [&str; 9] = [
    "",
    "# config.enemydifficulty.totalcount.0=9",
    "config.difficulty.easy.name=Easy, really = yes",
    "config.enemydifficulty.multipliers.scavengeboss.0=9",
    "config.enemydifficulty.loot.0=plenty",
    "config.rescuedifficulty.reward=",
    "items.entity.scraps.parents=items.base.tier1",
    "objects.entity.trappedsurvivor2.combatactions.rescue.maxspawns.0=9",
    "\u{1a}",
];

fn example_lines() -> Vec<&'static str> {
    EXAMPLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect()
}

/// A hash of battles that between them use every line of the example.
fn battles(file: &[u8]) -> u64 {
    let places = [
        "day=1 distance=0 survivors=0",
        "day=7 distance=50",
        "day=30 survivors=6",
        "difficulty=400",
    ];
    let settings =
        places.iter().flat_map(|at| BATTLES.map(|kind| format!("file=f battle={kind} {at}")));
    digest(settings.map(|setting| prepare(Encounters, &setting, file).unwrap().play(0..5)))
}

fn error(setting: &str, text: &str) -> String {
    let setting = format!("file=Difficulty.txt {setting}");
    prepare(Encounters, &setting, text.as_bytes()).err().expect("an error").to_string()
}

/// One way to type a `key=value` line, followed by a line that must be ignored.
fn retyped(line: &'static str) -> impl Strategy<Value = String> {
    let space = || select(&["", " ", "\t", "\u{a0}", "\u{feff}"]);
    let (dash, comment) = (select(&["-", " - ", "\u{2013}"]), select(&["", " # was=2", "#"]));
    (space(), space(), any::<bool>(), dash, comment, select(&OTHER_LINES)).prop_map(
        move |(edge, gap, capitals, dash, comment, other)| {
            let (key, value) = line.split_once('=').unwrap();
            let key = if capitals { key.to_uppercase() } else { key.to_owned() };
            format!("{edge}{key}{gap}={gap}{}{edge}{comment}\n{other}", value.replace('-', dash))
        },
    )
}

/// A line for one of our keys, with a value at or beyond the edge of sense.
fn odd_line() -> impl Strategy<Value = String> {
    let milestone = select(&["0", "1", "40", "4294967295"]);
    let value = prop_oneof![
        9 => select(&["0", "0.001", "1", "1.5", "1e6", "0-1000000", "1e-320"]).prop_map(str::to_owned),
        1 => "[-0-9.eNaInf]{0,6}|\\PC{0,4}",
    ];
    (select(example_lines()), milestone, value).prop_map(|(line, milestone, value)| {
        let key = line.split_once('=').unwrap().0.rsplit_once('.').unwrap().0;
        format!("{key}.{milestone}={value}")
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn typing_order_and_encoding_change_no_battle(
        lines in example_lines().into_iter().map(retyped).collect::<Vec<_>>().prop_shuffle(),
        newline in select(&["\n", "\r\n", "\r"]),
        encoding in 0..4,
    ) {
        let text = lines.join("\n").replace('\n', newline);
        let marked = format!("\u{feff}{text}");
        let bytes = match encoding {
            0 => text.into_bytes(),
            1 => marked.into_bytes(),
            2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        };
        prop_assert_eq!(battles(&bytes), battles(EXAMPLE.as_bytes()));
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_file_plays_or_says_why_not(
        lines in prop::collection::vec(prop_oneof![20 => odd_line(), 1 => "\\PC{1,20}=1"], 1..5),
        battle in select(&BATTLES),
    ) {
        let setting = format!("mod_file=f battle={battle} tier_mix=0.5");
        match prepare(Encounters, &setting, lines.join("\n").as_bytes()) {
            Err(error) => prop_assert!(error.to_string().starts_with("f has "), "{}", error),
            Ok(prepared) => {
                let table = prepared.play([1]);
                match table.failures().get(&1) {
                    Some(failure) => prop_assert!(failure.cause.contains("10000 groups")),
                    None => assert_complete(&table),
                }
            }
        }
    }
}

#[test]
fn every_bad_line_is_listed_with_its_number_and_cause() {
    let text = "Tier 0
        config.enemydifficulty.totalcount.0=1
        config.enemydifficulty.totalcount.0=2
        config.enemydifficulty.totalcount.5=many
        config.enemydifficulty.totalcount.6=7-4
        config.enemydifficulty.totalcount.7=0,5
        config.enemydifficulty.totalcount.8=-1
        config.enemydifficulty.totalcount.9=
        config.enemydifficulty.totalcount.ten=1
        config.enemydifficulty.totalcount=1
        config.enemydifficulty.totalcount20=1
        config.enemydificulty.tiers.0=0
        config.enemydifficulty.tiers.0=0-1
        config.enemydifficulty.tiers.1=0.5
        config.defensedifficulty.divisors.0=0
        config.enemydifficulty.amountpergroup.0=0
        config.enemydifficulty.singlevalue.0=1e9
        =3";
    let expected = "Difficulty.txt has 17 bad lines:
  line 1: `Tier 0` has no `=`; write `key=value`, or start with `#`
  line 3: `config.enemydifficulty.totalcount.0` has another value on line 2; keep one
  line 4: `many` is not a number, or a range such as `2-3`
  line 5: `7-4` runs backwards; put the lower end first
  line 6: `0,5` has a comma; write numbers like `0.5` and `1000`
  line 7: `-1` is negative
  line 8: there is no value after the `=`
  line 9: milestone `ten` is not a whole number from 0 to 4294967295
  line 10: `config.enemydifficulty.totalcount` needs a milestone, as in `config.enemydifficulty.totalcount.0`
  line 11: unknown key `config.enemydifficulty.totalcount20`; did you mean `config.enemydifficulty.totalcount.MILESTONE`?
  line 12: unknown key `config.enemydificulty.tiers.0`; did you mean `config.enemydifficulty.tiers.MILESTONE`?
  line 13: `config.enemydifficulty.tiers` must be one number, not a range
  line 14: `config.enemydifficulty.tiers` must be a whole number
  line 15: `config.defensedifficulty.divisors` must be at least 0.001
  line 16: `config.enemydifficulty.amountpergroup` must be at least 1
  line 17: `1e9` is over the limit of a million
  line 18: `=3` has no key before its `=`";
    assert_eq!(error("", text), expected);
}

#[test]
fn a_file_of_another_kind_gets_a_short_error() {
    assert!(error("", &"a line of prose\n".repeat(1000)).ends_with("\n  and 950 more"));
    assert!(error("", "items.entity.bow.value=2").contains("has no enemy generation keys"));
}

#[test]
fn a_missing_key_stops_only_the_battles_that_need_it() {
    let lines: Vec<_> = EXAMPLE.lines().filter(|line| !line.starts_with("objects.")).collect();
    let text = lines.join("\n");
    assert!(prepare(Encounters, "file=f battle=defense", text.as_bytes()).is_ok());
    assert!(error("battle=rescue", &text).contains("rescue.enemyspawn.MILESTONE=VALUE` line"));
}

#[test]
fn the_shipped_example_is_the_embedded_one() {
    let shipped = concat!(env!("CARGO_MANIFEST_DIR"), "/../../experiments/data/Difficulty.txt");
    assert_eq!(std::fs::read_to_string(shipped).unwrap(), EXAMPLE);
}
