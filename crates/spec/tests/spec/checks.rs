use sweepgate_spec::Check;

use crate::plan;

fn check(text: &str) -> Check {
    let rest =
        format!("arms: {{a: , hard: , no-armour: , 1: }}\ngates:\n  - arms: a\n    check: {text}");
    plan(&rest).gates.remove(0).check
}

/// Each bound's limit when the other arm's stat is `arm`.
fn limits(text: &str, arm: f64) -> Vec<f64> {
    let targets =
        check(text).bounds().iter().map(|bound| bound.target_given(arm)).collect::<Vec<_>>();
    targets.iter().map(|target| ((target.scale * arm + target.shift) * 1e9).round() / 1e9).collect()
}

#[test]
fn checks_are_spelt_one_way() {
    for (written, canonical) in [
        ("ratio( gold,survival_s )>=3*hard", "ratio(gold, survival_s) >= 3 * hard"),
        (
            "rate(not(won)and(gold>1 or cause='x'))>57 %",
            "rate(not won and (gold > 1 or cause == \"x\")) > 57%",
        ),
        ("p97.5((gold-1)-(2-knob.speed))<1e2", "p97.5(gold - 1 - (2 - knob.speed)) < 100"),
        (
            "mean(least(`survival_s`,360)) within 10% of no-armour",
            "mean(least(survival_s, 360)) within 10% of `no-armour`",
        ),
        ("identical  to 1", "identical to `1`"),
    ] {
        assert_eq!(check(written).to_string(), canonical);
        assert_eq!(check(canonical), check(written));
    }
}

#[test]
fn percentages_are_points_for_rates_and_relative_otherwise() {
    assert_eq!(limits("rate(won) >= hard - 10%", 0.5), [0.4]);
    assert_eq!(limits("rate(won) within 10% of 50%", 0.0), [0.4, 0.6]);
    assert_eq!(limits("mean(gold) >= hard - 10%", 50.0), [45.0]);
    assert_eq!(limits("mean(gold) within 10% of 50", 0.0), [45.0, 55.0]);
    assert_eq!(limits("mean(gold) within 10% of hard", 50.0), [45.0, 55.0]);
    assert_eq!(limits("mean(gold) within 10% of hard", -50.0), [-55.0, -45.0]);
}

#[test]
fn targets_may_be_scaled_and_shifted() {
    assert_eq!(limits("median(gold) within 15 of 59.1", 0.0), [44.1, 74.1]);
    assert_eq!(limits("median(gold) between 50% of hard and 2 * hard + 1", 10.0), [5.0, 21.0]);
    assert_eq!(limits("median(gold) > no-armour / 4 - 1", 10.0), [1.5]);
    assert_eq!(limits("min(gold) > -5", 0.0), [-5.0]);
}
