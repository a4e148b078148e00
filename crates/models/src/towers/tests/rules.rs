//! Each rule on its own, with its worked values.

use sweepgate_core::Rng;

use crate::towers::STRATEGIES;
use crate::towers::battle::{Gun, WaveBattle, WaveResult};
use crate::towers::catalogue::{Attack, BRAMBLE, DamageType, HIVE, LANTERN, MOONWELL, STORM_OAK};
use crate::towers::combat::{ArmourRule, Combat, Reaction};
use crate::towers::enemy::{Attacker, BRUTE, GRUB, Statuses};
use crate::towers::map::Map;
use crate::towers::strategy::{BALANCED, Defence};
use crate::towers::waves::{Pressure, WAVES, WaveEntry, WaveSpawner};

const HEALTH: f64 = 1e6;
const STINGERS: usize = 0;
const VENOM: usize = 2;
const EMBER: usize = 2;
const NO_PRESSURE: Pressure = Pressure { count: 1.0, health: 1.0, essence: 1.0 };

fn combat() -> Combat {
    Combat::new(ArmourRule::Flat, Rng::new(1, "combat"))
}

/// Unarmoured enemies that no test can kill, the first of which has a status.
fn crowd(positions: &[f64], afflict: impl Fn(&mut Statuses)) -> Vec<Attacker> {
    let at = |&position| Attacker { position, health: HEALTH, ..Attacker::new(GRUB) };
    let mut enemies: Vec<_> = positions.iter().map(at).collect();
    afflict(&mut enemies[0].statuses);
    enemies
}

/// Shoots the first enemy for 10, and returns the health that each has lost.
fn losses(element: DamageType, enemies: &mut [Attacker]) -> Vec<f64> {
    combat().shoot(&Attack::plain(element, 10.0, 1.0), enemies, 0);
    enemies.iter().map(|enemy| HEALTH - enemy.health).collect()
}

fn all_waves(pressure: Pressure) -> Vec<Vec<WaveEntry>> {
    let mut spawner = WaveSpawner::new(pressure, Rng::new(1, "spawns"), Rng::new(1, "loot"));
    (1..=WAVES).map(|wave| spawner.wave(wave)).collect()
}

fn fight(guns: Vec<Gun>, enemies: Vec<Attacker>, lives: u32) -> WaveResult {
    let arrivals = enemies.into_iter().map(|enemy| WaveEntry { time_s: 0.0, enemy }).collect();
    WaveBattle::new(Map::Glade, guns, arrivals).fight(&mut combat(), lives)
}

#[test]
fn a_basic_hive_shot_of_five_does_one_to_a_brute() {
    let attack = HIVE.attack(STINGERS, 0, 1.0);
    let mut brute = [Attacker::new(BRUTE)];
    combat().shoot(&attack, &mut brute, 0);
    assert_eq!((attack.damage, BRUTE.armour, BRUTE.health - brute[0].health), (5.0, 6.0, 1.0));
}

#[test]
fn armour_takes_off_points_or_a_share_and_leaves_at_least_one() {
    assert_eq!(ArmourRule::Flat.damage(20.0, 6.0), 14.0);
    assert_eq!(ArmourRule::Flat.damage(6.0, 6.0), 1.0);
    assert_eq!(ArmourRule::Percent.damage(30.0, 10.0), 15.0);
    assert_eq!(ArmourRule::Percent.damage(1.0, 10.0), 1.0);
}

#[test]
fn one_point_of_rounding_halves_stingers_against_flat_armour_only() {
    let through = |rule: ArmourRule, tower_damage| {
        rule.damage(HIVE.attack(STINGERS, 1, tower_damage).damage, BRUTE.armour)
    };
    assert_eq!([0.95, 0.9375, 0.937, 0.92].map(|x| through(ArmourRule::Flat, x)), [2., 2., 1., 1.]);
    let kept = through(ArmourRule::Percent, 0.92) / through(ArmourRule::Percent, 0.95);
    assert!((kept - 7.0 / 8.0).abs() < 1e-12);
}

#[test]
fn poison_ignores_armour_and_wears_off() {
    let mut brute = [Attacker { health: 100.0, ..Attacker::new(BRUTE) }];
    combat().shoot(&HIVE.attack(VENOM, 1, 0.5), &mut brute, 0);
    (0..10).for_each(|_| brute[0].advance(1.0, Map::Glade));
    // The hit does 1; then come four seconds of half of the venom's 4 a second.
    assert_eq!(brute[0].health, 100.0 - 1.0 - 4.0 * 2.0);
}

#[test]
fn lightning_jumps_from_a_wet_enemy_to_three_more() {
    let line = [10.0, 11.0, 12.0, 13.0, 14.0];
    let wet = |statuses: &mut Statuses| statuses.wet_s = 1.0;
    assert_eq!(losses(DamageType::Lightning, &mut crowd(&line, wet)), [10., 10., 10., 10., 0.]);
    assert_eq!(losses(DamageType::Lightning, &mut crowd(&line, |_| ())), [10., 0., 0., 0., 0.]);
    assert_eq!(losses(DamageType::Lightning, &mut crowd(&[10.0, 30.0], wet)), [10., 0.]);
}

#[test]
fn a_physical_hit_on_a_rooted_enemy_does_half_as_much_again() {
    let rooted = |statuses: &mut Statuses| statuses.rooted_s = 1.0;
    assert_eq!(losses(DamageType::Physical, &mut crowd(&[0.0], rooted)), [15.0]);
    assert_eq!(losses(DamageType::Magic, &mut crowd(&[0.0], rooted)), [10.0]);
}

#[test]
fn magic_shatters_a_freeze_for_double_damage() {
    let mut enemies = crowd(&[0.0], |statuses| statuses.frozen_s = 1.0);
    assert_eq!(losses(DamageType::Magic, &mut enemies), [20.0]);
    assert_eq!(enemies[0].statuses.frozen_s, 0.0);
    assert_eq!(losses(DamageType::Magic, &mut enemies), [30.0]);
}

#[test]
fn fire_on_a_poisoned_enemy_hurts_everything_nearby() {
    let line = [10.0, 8.5, 11.0, 20.0];
    let poisoned = |statuses: &mut Statuses| statuses.poisoned_s = 1.0;
    assert_eq!(losses(DamageType::Fire, &mut crowd(&line, poisoned)), [15., 5., 5., 0.]);
    assert_eq!(losses(DamageType::Fire, &mut crowd(&line, |_| ())), [10., 0., 0., 0.]);
}

#[test]
fn fireflies_hit_a_slowed_enemy_more_easily() {
    let volley = |slowed_s| {
        let (mut combat, attack) = (combat(), Attack::plain(DamageType::Fireflies, 1.0, 1.0));
        let mut enemies = crowd(&[0.0], |statuses| statuses.slowed_s = slowed_s);
        (0..2000).for_each(|_| combat.shoot(&attack, &mut enemies, 0));
        (HEALTH - enemies[0].health, f64::from(combat.count(Reaction::Dazzle)))
    };
    let (hits, dazzles) = volley(0.0);
    assert!((hits / 2000.0 - 0.6).abs() < 0.04 && dazzles == 0.0, "{hits} {dazzles}");
    let (hits, dazzles) = volley(1.0);
    assert!((hits / 2000.0 - 0.95).abs() < 0.02 && dazzles == hits, "{hits} {dazzles}");
}

#[test]
fn roots_and_frost_stop_an_enemy_and_a_slow_delays_it() {
    let walked = |afflict: fn(&mut Statuses)| {
        let mut enemies = crowd(&[0.0], afflict);
        enemies[0].advance(1.0, Map::Glade);
        enemies[0].position
    };
    assert_eq!(walked(|_| ()), 2.0);
    assert_eq!(walked(|statuses| statuses.slowed_s = 1.0), 1.3);
    assert_eq!(walked(|statuses| statuses.rooted_s = 1.0), 0.0);
    assert_eq!(walked(|statuses| statuses.frozen_s = 1.0), 0.0);
}

#[test]
fn only_the_ford_in_the_woods_wets_an_enemy() {
    let wet_tiles = |map| {
        let mut grub = Attacker::new(GRUB);
        let step = |_| {
            grub.advance(0.5, map);
            (grub.statuses.wet_s > 0.0).then_some(grub.position)
        };
        (0..60).filter_map(step).collect::<Vec<_>>()
    };
    assert_eq!(wet_tiles(Map::Woods), (22..37).map(f64::from).collect::<Vec<_>>());
    assert_eq!(wet_tiles(Map::Glade), []);
}

#[test]
fn five_towers_have_three_distinct_branches_and_each_upgrade_hits_harder() {
    for tower in [HIVE, BRAMBLE, MOONWELL, STORM_OAK, LANTERN] {
        let [a, b, c] = [0, 1, 2].map(|branch| tower.attack(branch, 3, 1.0));
        assert!(a != b && b != c && a != c, "{}", tower.name);
        for branch in 0..3 {
            let hits = [0, 1, 2, 3].map(|tier| tower.attack(branch, tier, 1.0).damage);
            assert!(hits.is_sorted_by(|a, b| a < b), "{}: {hits:?}", tower.name);
        }
    }
    let elements = [0, 1].map(|tier| LANTERN.attack(EMBER, tier, 1.0).element);
    assert_eq!(elements, [DamageType::Fireflies, DamageType::Fire]);
}

#[test]
fn the_first_armoured_enemy_is_a_brute_on_wave_six() {
    let armour = |wave: &Vec<WaveEntry>| wave.iter().map(|a| a.enemy.armour).fold(0.0, f64::max);
    let thickest: Vec<_> = all_waves(NO_PRESSURE).iter().map(armour).collect();
    assert_eq!(thickest.len(), 30);
    assert_eq!(thickest[..6], [0.0, 0.0, 0.0, 0.0, 0.0, BRUTE.armour]);
}

#[test]
fn the_smooth_knobs_reach_full_strength_on_wave_eight() {
    let full = Pressure { count: 2.0, health: 3.0, essence: 0.5 };
    assert_eq!(full.on_wave(4), Pressure { count: 1.5, health: 2.0, essence: 0.75 });
    assert_ne!(full.on_wave(7), full);
    assert_eq!([full.on_wave(8), full.on_wave(30)], [full; 2]);
}

#[test]
fn health_and_essence_scale_the_same_enemies() {
    let harder = all_waves(Pressure { count: 1.0, health: 2.0, essence: 0.5 });
    let mut expected = all_waves(NO_PRESSURE).remove(7);
    for WaveEntry { enemy, .. } in &mut expected {
        enemy.health *= 2.0;
        enemy.bounty *= 0.5;
    }
    assert_eq!(harder[7], expected);
}

#[test]
fn a_higher_count_adds_enemies_and_keeps_the_rest() {
    let (few, many) = (all_waves(NO_PRESSURE), all_waves(Pressure { count: 1.5, ..NO_PRESSURE }));
    for (few, many) in few.iter().zip(&many) {
        assert!(few.iter().all(|arrival| many.contains(arrival)));
    }
    let ratio = many[7..].concat().len() as f64 / few[7..].concat().len() as f64;
    assert!((ratio - 1.5).abs() < 0.05, "{ratio}");
}

#[test]
fn kills_pay_and_leaks_cost_lives() {
    let hive = Gun::new(30.0, HIVE.attack(STINGERS, 0, 1.0));
    let enemies = vec![Attacker::new(GRUB), Attacker { health: HEALTH, ..Attacker::new(BRUTE) }];
    let outcome = fight(vec![hive], enemies, 10);
    assert_eq!(outcome, WaveResult { kills: 1, leaks: 1, lives_lost: 4, essence: GRUB.bounty });
}

#[test]
fn a_battle_ends_with_the_last_life() {
    assert_eq!(fight(Vec::new(), vec![Attacker::new(GRUB), Attacker::new(BRUTE)], 1).leaks, 1);
}

#[test]
fn a_tower_fires_at_its_rate_while_an_enemy_is_in_range() {
    // A grub takes six seconds to cross the hive's range: 18 shots of 5, and one on entering.
    let kills = |health| {
        let hive = Gun::new(30.0, HIVE.attack(STINGERS, 0, 1.0));
        fight(vec![hive], vec![Attacker { health, ..Attacker::new(GRUB) }], 10).kills
    };
    assert_eq!([kills(90.0), kills(96.0)], [1, 0]);
}

#[test]
fn a_strategy_saves_for_its_next_purchase() {
    let mut defence = Defence::new(&BALANCED, 4.0 * 40.0 + 4.0 * 30.0 + 99.0);
    assert!(defence.spend().to_string().ends_with("hive stingers 1"));
    assert_eq!((defence.guns(1.0).len(), defence.essence()), (4, 99.0));
    assert_eq!(defence.spend().to_string(), "nothing new");
    defence.earn(1.0);
    assert_eq!(defence.spend().to_string(), "new: storm oak");
}

#[test]
fn a_rich_strategy_finishes_one_tower_on_each_of_its_sites() {
    for (name, strategy) in STRATEGIES {
        let mut sites: Vec<_> = strategy.plots.iter().map(|plot| plot.site).collect();
        sites.sort_unstable();
        assert!(sites.is_sorted_by(|a, b| a < b) && sites.last() < Some(&12), "{name}");

        let mut defence = Defence::new(strategy, 1e6);
        defence.spend();
        let prices = strategy.plots.iter().flat_map(|p| (0..4).map(|tier| p.tower.price(tier)));
        assert_eq!(1e6 - defence.essence(), prices.sum::<f64>(), "{name}");
    }
}
