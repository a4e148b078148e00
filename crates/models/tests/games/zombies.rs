use sweepgate_models::zombies::Zombies;

use crate::support::{assert_every_setting_plays, assert_near, digest, mean, play, seen};

fn mean_of(metric: &str, setting: &str) -> f64 {
    mean(&play(Zombies, setting, 500), metric)
}

#[test]
fn a_level_1_zombie_hits_for_the_published_damage() {
    let damage = |setting| mean_of("zombie_damage", setting);
    assert_eq!(damage("scaling=stepped difficulty=normal"), 30.0);
    assert_eq!(damage("scaling=stepped difficulty=very_hard"), 60.0);
    assert_eq!(damage("scaling=stepped survival_damage_mult=4"), 120.0);
    assert_near(damage("survival_damage_mult=4"), 138.43, 0.01);
    assert_near(damage(""), 69.22, 0.01);
}

#[test]
fn the_survival_option_leaves_other_difficulties_alone() {
    let very_hard = |option| play(Zombies, &format!("difficulty=very_hard {option}"), 50);
    assert_eq!(digest([very_hard("survival_damage_mult=1")]), digest([very_hard("")]));
}

#[test]
fn the_default_option_ends_one_shot_deaths_at_level_1() {
    assert!(mean_of("one_shot", "scaling=stepped survival_damage_mult=4") > 0.4);
    assert!(mean_of("one_shot", "survival_damage_mult=4") > 0.6);
    assert_eq!(mean_of("one_shot", ""), 0.0);
}

#[test]
fn only_the_old_scheme_jumps_at_level_52() {
    let step = |scaling| {
        let hits = |level| mean_of("hits_to_kill", &format!("scaling={scaling} level={level}"));
        hits(52) / hits(51)
    };
    assert!(step("stepped") > 1.7);
    assert_near(step("linear"), 1.0, 0.02);
}

#[test]
fn each_kill_pays_the_zombies_xp() {
    let table = play(Zombies, "scaling=stepped level=9", 100);
    assert_near(mean(&table, "xp"), 13.0 * mean(&table, "kills"), 1e-9);
}

#[test]
fn there_are_30_looks_and_fog_needs_its_expansion() {
    assert_eq!(seen(&play(Zombies, "", 2000), "look").len(), 30);
    let without = seen(&play(Zombies, "fog_expansion=false", 2000), "look");
    assert_eq!(without.len(), 29);
    assert!(!without.contains(&"fog".to_owned()));
}

#[test]
fn every_setting_within_bounds_plays() {
    assert_every_setting_plays(Zombies);
}

#[test]
fn runs_are_the_same_on_every_machine() {
    let settings = ["", "scaling=stepped level=70", "level=20 difficulty=very_hard"];
    assert_eq!(digest(settings.map(|setting| play(Zombies, setting, 50))), 8144938002231413740);
}
