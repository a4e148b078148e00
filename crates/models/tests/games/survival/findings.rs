//! The study's findings, on seeds that the constants were not fitted to.

use sweepgate_core::RunTable;
use sweepgate_models::survival::Survival;

use crate::support::{self, assert_near, mean};

const N1: &str = "biomass_start_frac=0.5 biomass_ramp_s=120 shot_dmg_mult=0.7 \
                  charger_dmg_mult=0.75 charger_telegraph_mult=1.33 hit_grace_mult=1.5";
const THIN: &str = "biomass_start_frac=0.15 biomass_ramp_s=600";
const STURDY: &str = "max_hp_mult=1.5 hit_grace_mult=2";

/// Later parts of a setting override earlier ones.
fn play(parts: &[&str]) -> RunTable {
    let table = support::prepare(Survival, &parts.join(" "), b"").unwrap().play(200_000..200_200);
    support::assert_complete(&table);
    table
}

fn median_s(table: &RunTable) -> f64 {
    let mut seconds = table.numbers("survival_s").unwrap().into_owned();
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}

#[test]
fn hard_and_the_starting_values_miss_the_gates_and_the_shipped_values_meet_them() {
    let (hard, starting, shipped) = (play(&["difficulty=hard"]), play(&[N1]), play(&[]));
    assert_near(median_s(&hard), 59.0, 6.0);
    assert_near(median_s(&starting), 105.0, 25.0);
    assert_near(median_s(&shipped), 285.0, 45.0);
    assert!(mean(&hard, "boss_seen") <= 0.05);
    assert!(mean(&starting, "boss_seen") < 0.25);
    assert!(mean(&shipped, "boss_seen") > 0.78);
}

#[test]
fn skill_pays_in_both_modes() {
    for mode in ["difficulty=hard", "difficulty=normal"] {
        let [weak, median, strong] = ["profile=weak", "profile=median", "profile=strong"]
            .map(|profile| median_s(&play(&[mode, profile])));
        assert!(weak < median && median < strong, "{mode}: {weak}, {median}, {strong}");
    }
}

#[test]
fn a_thin_field_outweighs_health_and_makes_it_pay() {
    let (crowded, thin) = (play(&[N1]), play(&[N1, THIN]));
    let (sturdy_crowded, sturdy_thin) = (play(&[N1, STURDY]), play(&[N1, THIN, STURDY]));
    let gain = |before, after, metric| mean(after, metric) - mean(before, metric);
    let from_health = gain(&crowded, &sturdy_crowded, "survival_s");
    assert!(gain(&crowded, &thin, "survival_s") > 4.0 * from_health);
    assert!(gain(&thin, &sturdy_thin, "survival_s") > from_health);
    assert!(gain(&crowded, &sturdy_crowded, "boss_seen") < 0.05);
    assert!(gain(&thin, &sturdy_thin, "boss_seen") > 0.05);
}

#[test]
fn more_xp_gives_levels_but_not_time() {
    let (plain, boosted) = (play(&[N1]), play(&[N1, "xp_mult=2 xp_boost_levels=12"]));
    assert!(mean(&boosted, "level") > mean(&plain, "level") + 2.0);
    assert_near(median_s(&boosted) / median_s(&plain), 1.0, 0.1);
}

#[test]
fn near_the_gate_runs_divide_at_the_wind_down() {
    let n16 = play(&[N1, THIN, "shot_dmg_mult=0.5 charger_dmg_mult=0.5"]);
    let seconds = n16.numbers("survival_s").unwrap();
    let deaths_from = |from: f64| seconds.iter().filter(|&&s| from <= s && s < from + 30.0).count();
    assert_near(mean(&n16, "boss_seen"), 0.56, 0.11);
    assert!(5 * deaths_from(200.0) < deaths_from(160.0).min(deaths_from(245.0)));
}
