//! The rules, a part at a time. Whole runs are tested in `tests/games/survival`.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::bodies::{Bodies, CAPACITY};
use super::bot::Bot;
use super::enemies::{Arrival, Enemies, EnemyKind, State};
use super::geometry::{TICK_S, Vector, ticks};
use super::settings::Easing;
use super::ship::{Perks, Ship, Upgrade};
use super::shots::Shots;
use super::spawner::Spawner;
use super::tuning::*;
use super::waves::{Phase, Waves};

const HARD: Easing = Easing::NONE;

/// A ship at the centre, and enemies that act but are not shot at.
struct Scene {
    tick: u32,
    ship: Ship,
    enemies: Enemies,
    shots: Shots<super::enemies::Hit>,
}

impl Scene {
    fn with(kind: EnemyKind, distance: f32, easing: Easing) -> Self {
        let mut enemies = Enemies::new(easing);
        let position = Vector { x: distance, y: 0.0 };
        let arrival =
            Arrival { kind, position, size: 1.0, health_mult: 1.0, damage_mult: 1.0, veer: 0.0 };
        enemies.add(arrival, 0);
        Self { tick: 0, ship: ship(easing), enemies, shots: Shots::new() }
    }

    /// Plays until `done`, and returns the ticks that it took.
    fn play_until(&mut self, done: impl Fn(&Self) -> bool) -> u32 {
        let start = self.tick;
        while !done(self) {
            assert!(self.tick < ticks(30.0), "it never happened");
            self.tick += 1;
            self.enemies.steer(self.ship.position);
            self.enemies.bodies.advance(self.ship.position);
            self.shots.bodies.advance(self.ship.position);
            self.enemies.act(self.tick, &self.ship, &mut self.shots);
        }
        self.tick - start
    }

    fn is_telegraphing(&self) -> bool {
        matches!(self.enemies.list()[0].state, State::Telegraphing { .. })
    }
}

fn ship(easing: Easing) -> Ship {
    Ship::new(easing, Perks::NONE)
}

/// The damage of the first hit that a lone enemy lands on a ship that holds still.
fn first_damage(kind: EnemyKind, easing: Easing) -> f32 {
    let mut scene = Scene::with(kind, 300.0, easing);
    let touched = |bodies: &Bodies| bodies.first_touching(Vector::ZERO).is_some();
    scene.play_until(|scene| touched(&scene.enemies.bodies) || touched(&scene.shots.bodies));
    let rammed = scene.enemies.strike(scene.tick, Vector::ZERO);
    let hit = rammed.or(scene.shots.strike(Vector::ZERO)).unwrap();
    assert_eq!(hit.from, kind);
    hit.damage
}

#[test]
fn the_fill_share_ramps_linearly_to_the_full_target() {
    let shipped = Easing { biomass_start_frac: 0.15, biomass_ramp_s: 600.0, ..HARD };
    for (seconds, share) in [(0.0, 0.15), (180.0, 0.405), (600.0, 1.0), (900.0, 1.0)] {
        assert!((shipped.fill_share(seconds) - share).abs() < 1e-6, "at {seconds} s");
    }
    assert_eq!(Easing { biomass_ramp_s: 0.0, ..shipped }.fill_share(0.0), 1.0);
}

#[test]
fn the_spawner_holds_the_field_at_its_target() {
    let (waves, ship) = (Waves::new(), ship(HARD));
    let (mut spawner, mut enemies) = (Spawner::new(HARD, 1), Enemies::new(HARD));
    for tick in (0..ticks(WAVE_S)).step_by(PULSE_TICKS as usize) {
        if tick % ticks(5.0) == 0 && !enemies.list().is_empty() {
            assert!(enemies.wound(0, f32::MAX).is_some());
        }
        spawner.refill(tick, &waves, &ship, &mut enemies);
        let excess = enemies.biomass() - spawner.fill_target(tick, &waves);
        assert!(excess < CHARGER.biomass);
        assert!(tick < ticks(3.0 * REFILL_S) || excess > -2.0 * CHARGER.biomass);
    }
    for kind in [EnemyKind::Swarmer, EnemyKind::Shooter, EnemyKind::Charger] {
        assert!(enemies.list().iter().any(|enemy| enemy.kind == kind));
    }
}

#[test]
fn enemy_health_follows_the_level_only_after_a_set_time() {
    let mut ship = ship(HARD);
    ship.level = 6;
    let health_mult = |tick| {
        Spawner::new(HARD, 1).arrival(EnemyKind::Swarmer, tick, &Waves::new(), &ship).health_mult
    };
    assert_eq!(health_mult(ticks(LEVEL_SCALING_FROM_S - 1.0)), 1.0);
    assert_eq!(health_mult(ticks(LEVEL_SCALING_FROM_S + 1.0)), 1.0 + 5.0 * HEALTH_PER_LEVEL);
}

#[test]
fn a_boss_enters_ten_seconds_after_the_arena_is_cleared() {
    let mut waves = Waves::new();
    let is_clear = |second| (200..=210).contains(&second) || second == 240;
    let changes: Vec<_> = (0..430)
        .filter_map(|second| Some((second, waves.advance(second * 60, is_clear(second))?)))
        .collect();
    let expected = [
        (180, Phase::WindDown),
        (200, Phase::Lull),
        (210, Phase::Boss),
        (240, Phase::Wave),
        (420, Phase::WindDown),
    ];
    assert_eq!(changes, expected);
}

#[test]
fn a_charger_stands_still_for_its_telegraph_and_then_dashes() {
    for charger_telegraph_mult in [1.0, 2.0] {
        let mut scene =
            Scene::with(EnemyKind::Charger, 400.0, Easing { charger_telegraph_mult, ..HARD });
        scene.play_until(Scene::is_telegraphing);
        let post = scene.enemies.bodies.position(0);
        let warning = scene.play_until(|scene| !scene.is_telegraphing());
        assert_eq!(warning, ticks(TELEGRAPH_S * charger_telegraph_mult));
        assert_eq!(scene.enemies.bodies.position(0), post);
        assert!((scene.enemies.bodies.velocity(0).x + DASH_SPEED).abs() < 0.01);
    }
}

#[test]
fn each_damage_knob_scales_its_own_kind() {
    let eased = Easing { shot_dmg_mult: 0.5, charger_dmg_mult: 0.25, boss_dmg_mult: 2.0, ..HARD };
    let ratios = [EnemyKind::Swarmer, EnemyKind::Shooter, EnemyKind::Charger, EnemyKind::Boss]
        .map(|kind| first_damage(kind, eased) / first_damage(kind, HARD));
    assert_eq!(ratios, [1.0, 0.5, 0.25, 2.0]);
}

#[test]
fn boss_hp_mult_scales_only_the_boss() {
    let eased = Easing { boss_hp_mult: 0.5, ..HARD };
    let health = |kind| Scene::with(kind, 300.0, eased).enemies.list()[0].health;
    assert_eq!(
        (health(EnemyKind::Boss), health(EnemyKind::Charger)),
        (BOSS.health / 2.0, CHARGER.health)
    );
}

#[test]
fn a_hit_grants_grace_and_jams_the_gun() {
    let mut ship = ship(Easing { hit_grace_mult: 2.0, ..HARD });
    ship.take_damage(10.0, 100);
    let ends = 100 + ticks(2.0 * GRACE_S);
    assert!(ship.is_in_grace(ends - 1) && !ship.is_in_grace(ends));
    for _ in 0..ticks(JAM_S) {
        ship.advance();
        assert!(!ship.discharge());
    }
}

#[test]
fn the_xp_boost_stops_at_its_level() {
    let level_after = |xp, easing| {
        let mut ship = ship(easing);
        ship.gain_xp(xp);
        while ship.level_up() {}
        ship.level
    };
    let price = |level: u32| LEVEL_XP + LEVEL_XP_STEP * level as f32;
    let boosted = Easing { xp_mult: 2.0, xp_boost_levels: 3, ..HARD };
    let to_level_4 = (price(1) + price(2)) / 2.0 + price(3);
    assert_eq!(level_after(to_level_4 + 0.1, boosted), 4);
    assert_eq!(level_after(to_level_4 - 0.1, boosted), 3);
    assert_eq!(level_after(to_level_4, HARD), 3);
}

#[test]
fn backlash_makes_maximum_health_a_damage_knob() {
    let backlash = |max_hp_mult| {
        let mut ship = ship(Easing { max_hp_mult, ..HARD });
        ship.install(Upgrade::Backlash, false);
        ship.backlash_damage()
    };
    assert!(backlash(1.0) > 0.0);
    assert_eq!(backlash(2.0), 2.0 * backlash(1.0));
}

#[test]
fn the_bot_leaves_the_line_of_a_dash() {
    let mut scene =
        Scene::with(EnemyKind::Charger, 100.0, Easing { charger_telegraph_mult: 2.0, ..HARD });
    scene.play_until(Scene::is_telegraphing);
    let Scene { tick, mut ship, enemies, shots } = scene;
    Bot::new(MEDIAN, 1).fly(tick + ticks(MEDIAN.reaction_s), &mut ship, &enemies, &shots);
    assert!(ship.velocity.y.abs() > 0.9 * SHIP_SPEED, "{:?}", ship.velocity);
}

#[test]
fn shots_beyond_the_capacity_are_lost_and_strays_are_dropped() {
    let mut shots = Shots::new();
    let hit = super::enemies::Hit { damage: 1.0, from: EnemyKind::Shooter };
    for _ in 0..CAPACITY + 5 {
        shots.fire(Vector::ZERO, Vector { x: 1.1 * ARENA_RADIUS / TICK_S, y: 0.0 }, hit);
    }
    shots.drop_strays();
    assert_eq!(shots.bodies.len(), CAPACITY);
    shots.bodies.advance(Vector::ZERO);
    shots.drop_strays();
    assert_eq!(shots.bodies.len(), 0);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_vector_loops_agree_with_a_plain_list(
        points in prop::collection::vec((-300.0_f32..300.0, -300.0_f32..300.0), 0..70),
        removals in prop::collection::vec(any::<usize>(), 0..20),
    ) {
        let mut list: Vec<_> = points.into_iter().map(|(x, y)| Vector { x, y }).collect();
        let mut bodies = Bodies::new();
        for &point in &list {
            bodies.push(point, Vector::ZERO, 20.0);
        }
        for removal in removals.into_iter().take(list.len()) {
            bodies.swap_remove(removal % list.len());
            list.swap_remove(removal % list.len());
        }
        let least = list.iter().map(|point| point.length()).fold(f32::MAX, f32::min);
        match bodies.nearest(Vector::ZERO, 100.0) {
            Some(slot) => prop_assert!(list[slot].length() < least.min(100.0) + 0.01),
            None => prop_assert!(least > 99.99),
        }
        prop_assert_eq!(bodies.advance(Vector::ZERO), least < 20.0 + SHIP_RADIUS);
        let is_near = |&slot: &u16| list[usize::from(slot)].is_within(150.0);
        let near: Vec<u16> = (0..list.len() as u16).filter(is_near).collect();
        let mut room = [0; CAPACITY];
        prop_assert_eq!(bodies.within(Vector::ZERO, 150.0, &mut room), near);
    }
}
