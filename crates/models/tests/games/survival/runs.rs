//! What holds for every run of `survival`.

use proptest::prelude::*;
use sweepgate_core::{Game, KnobInfo, KnobKind, Value};
use sweepgate_models::career::Career;
use sweepgate_models::survival::Survival;

use crate::support::{assert_complete, assert_near, digest, mean, play, prepare, seeded, seen};

/// A value for every number knob of Normal, from the ends or the inside of its bounds.
fn normal_knobs() -> impl Strategy<Value = String> {
    let is_normal = |knob: &&KnobInfo| knob.help.starts_with("Normal:");
    let value = |knob: &KnobInfo| {
        let (name, min, max) = (knob.name.clone(), knob.min.unwrap(), knob.max.unwrap());
        let whole = knob.kind == KnobKind::Integer;
        prop_oneof![Just(min), Just(max), min..max]
            .prop_map(move |value| format!("{name}={}", if whole { value.round() } else { value }))
    };
    let values: Vec<_> =
        Game::new(Survival).info().knobs.iter().filter(is_normal).map(value).collect();
    assert_eq!(values.len(), 12);
    values.prop_map(|pairs| pairs.join(" "))
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn no_knob_of_normal_reaches_hard(knobs in normal_knobs()) {
        let moved = play(Survival, &format!("difficulty=hard {knobs}"), 4);
        prop_assert_eq!(digest([moved]), digest([play(Survival, "difficulty=hard", 4)]));
    }

    #[test]
    fn every_setting_plays_the_same_traced_or_not(knobs in normal_knobs(), seed: u64) {
        let game = prepare(Survival, &format!("cap_s=3600 {knobs}"), b"").unwrap();
        let (traced, _) = game.trace(seed);
        assert_complete(&traced);
        prop_assert_eq!(digest([traced]), digest([game.play([seed])]));
    }
}

#[test]
fn both_descriptions_are_valid() {
    assert_eq!(Game::new(Survival).info().validate(), Ok(()));
    assert_eq!(Game::new(Career).info().validate(), Ok(()));
}

#[test]
fn every_knob_of_normal_reaches_normal() {
    let shipped = digest([play(Survival, "", 8)]);
    for knob in Game::new(Survival).info().knobs.iter().filter(|k| k.help.starts_with("Normal:")) {
        let doubled = 2.0 * knob.default.as_ref().and_then(Value::as_number).unwrap();
        let moved = play(Survival, &format!("{}={doubled}", knob.name), 8);
        assert_ne!(digest([moved]), shipped, "{}", knob.name);
    }
}

#[test]
fn a_gold_knob_scales_gold_in_its_own_mode_and_nothing_else() {
    for (mode, factor) in [("difficulty=normal", 2.0), ("difficulty=hard", 3.0)] {
        let plain = play(Survival, mode, 4);
        let rich = play(Survival, &format!("{mode} gold_mult_normal=2 gold_mult_hard=3"), 4);
        assert_near(mean(&rich, "gold"), factor * mean(&plain, "gold"), 2.0);
        assert_eq!(rich.numbers("survival_s"), plain.numbers("survival_s"));
    }
}

#[test]
fn a_run_stops_exactly_at_the_cap() {
    let runs = play(Survival, "cap_s=20.004", 10);
    assert_eq!(seen(&runs, "survival_s"), ["20.004"]);
    assert_eq!(seen(&runs, "death_cause"), ["none"]);
    assert_eq!(seen(&runs, "boss_seen"), ["false"]);
}

#[test]
fn the_story_follows_the_cycle() {
    let (_, story) = prepare(Survival, "profile=strong", b"").unwrap().trace(1);
    let events: Vec<_> = story.iter().filter(|line| !line.contains("level")).collect();
    let expected = [
        "wave 1 begins",
        "wave 1 winds down",
        "the arena is clear",
        "boss 1 enters",
        "wave 2 begins",
    ];
    for (index, ending) in expected.iter().enumerate() {
        assert!(events[index].ends_with(ending), "{events:#?}");
    }
}

/// Stored runs must replay to the bit, on any machine. Change these only with the game's rules.
#[test]
fn runs_are_pinned() {
    let describe = |setting| {
        let table = play(Survival, setting, 1);
        table.row(0).map(|(_, value)| value.to_string()).collect::<Vec<_>>().join(" ")
    };
    let settings = ["", "difficulty=hard", "profile=weak", "profile=strong cap_s=1200"];
    let expected = [
        "280.8 true 12 swarmer 159 156",
        "63.083333333333336 false 6 charger 72 59",
        "125.51666666666667 false 7 charger 55 48",
        "286.21666666666664 true 13 charger 162 156",
    ];
    assert_eq!(settings.map(describe), expected);
    assert_eq!(digest(settings.map(|setting| play(Survival, setting, 20))), 8661167612865941125);
}
