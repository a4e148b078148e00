//! One run: the tick loop, and what the ship and the enemies do to each other.

use sweepgate_core::Rng;

use super::bot::Bot;
use super::enemies::{Enemies, EnemyKind, Hit};
use super::geometry::TICKS_A_SECOND;
use super::settings::Settings;
use super::ship::{Perks, Ship, Upgrade};
use super::shots::Shots;
use super::spawner::Spawner;
use super::trace::{TraceEvent, TraceLine};
use super::tuning::{BACKLASH_RADIUS, PULSE_TICKS, RARE_CHANCE};
use super::waves::{Phase, Waves};

/// How a run ended.
#[derive(Clone, Copy, Debug)]
pub struct RunResult {
    pub seconds: f64,
    pub boss_seen: bool,
    pub level: u32,
    /// `None` if the ship reached the cap.
    pub killer: Option<EnemyKind>,
    pub kills: u32,
    pub gold: f64,
}

/// Plays one run, passing its story to `tell`.
pub fn play(
    settings: &Settings,
    perks: &Perks,
    seed: u64,
    tell: &mut dyn FnMut(TraceLine),
) -> RunResult {
    let mut arena = Arena::new(settings, perks, seed, tell);
    let ticks_a_second = f64::from(TICKS_A_SECOND);
    let last_tick = (settings.cap_s * ticks_a_second).ceil() as u32;
    arena.tell(TraceEvent::Began { phase: Phase::Wave, wave: 1 });
    let mut killer = None;
    while killer.is_none() && arena.tick < last_tick {
        killer = arena.step();
    }
    arena.tell(killer.map_or(TraceEvent::Capped, |by| TraceEvent::Destroyed { by }));
    RunResult {
        seconds: settings.cap_s.min(f64::from(arena.tick) / ticks_a_second),
        boss_seen: arena.waves.boss_seen(),
        level: arena.ship.level,
        killer,
        kills: arena.kills,
        gold: (arena.gold * settings.gold_mult).round(),
    }
}

struct Arena<'a> {
    tick: u32,
    ship: Ship,
    bot: Bot,
    enemies: Enemies,
    shots: Shots<Hit>,
    waves: Waves,
    spawner: Spawner,
    loot: Rng,
    offers: Rng,
    kills: u32,
    gold: f64,
    tell: &'a mut dyn FnMut(TraceLine),
}

impl<'a> Arena<'a> {
    fn new(
        settings: &Settings,
        perks: &Perks,
        seed: u64,
        tell: &'a mut dyn FnMut(TraceLine),
    ) -> Self {
        Self {
            tick: 0,
            ship: Ship::new(settings.easing, *perks),
            bot: Bot::new(settings.profile, seed),
            enemies: Enemies::new(settings.easing),
            shots: Shots::new(),
            waves: Waves::new(),
            spawner: Spawner::new(settings.easing, seed),
            loot: Rng::new(seed, "loot"),
            offers: Rng::new(seed, "offers"),
            kills: 0,
            gold: 0.0,
            tell,
        }
    }

    /// Plays one tick. Returns what destroyed the ship, if anything did.
    fn step(&mut self) -> Option<EnemyKind> {
        if self.tick.is_multiple_of(PULSE_TICKS) {
            self.pulse();
        }
        self.enemies.act(self.tick, &self.ship, &mut self.shots);
        self.bot.fly(self.tick, &mut self.ship, &self.enemies, &self.shots);
        self.tick += 1;
        self.ship.advance();
        let rammed = self.enemies.bodies.advance(self.ship.position);
        let shot = self.shots.bodies.advance(self.ship.position);
        if (rammed || shot)
            && let Some(hit) = self.land_hit()
        {
            if self.ship.health <= 0.0 {
                return Some(hit.from);
            }
            self.backlash();
        }
        while self.ship.discharge() {
            self.shoot();
        }
        None
    }

    /// The work that need not be done on every tick.
    fn pulse(&mut self) {
        if let Some(phase) = self.waves.advance(self.tick, self.enemies.list().is_empty()) {
            if phase == Phase::Boss {
                let boss =
                    self.spawner.arrival(EnemyKind::Boss, self.tick, &self.waves, &self.ship);
                self.enemies.add(boss, self.tick);
            }
            self.tell(TraceEvent::Began { phase, wave: self.waves.finished + 1 });
        }
        if self.waves.phase == Phase::Wave {
            self.spawner.refill(self.tick, &self.waves, &self.ship, &mut self.enemies);
        }
        self.enemies.steer(self.ship.position);
        self.shots.drop_strays();
    }

    /// During the grace period, enemies and shots pass through the ship.
    fn land_hit(&mut self) -> Option<Hit> {
        if self.ship.is_in_grace(self.tick) {
            return None;
        }
        let ship = self.ship.position;
        let hit = self.enemies.strike(self.tick, ship).or_else(|| self.shots.strike(ship))?;
        self.ship.take_damage(hit.damage, self.tick);
        Some(hit)
    }

    /// The gun is a beam: it strikes the nearest enemy at once, or misses.
    fn shoot(&mut self) {
        if let Some(slot) = self.enemies.bodies.nearest(self.ship.position, self.ship.range)
            && self.bot.hits_its_mark()
        {
            self.wound(slot, self.ship.damage);
        }
    }

    fn backlash(&mut self) {
        let damage = self.ship.backlash_damage();
        // Backwards, because a death moves the last enemy into the freed slot.
        for slot in (0..self.enemies.bodies.len()).rev() {
            if (self.enemies.bodies.position(slot) - self.ship.position).is_within(BACKLASH_RADIUS)
            {
                self.wound(slot, damage);
            }
        }
    }

    fn wound(&mut self, slot: usize, damage: f32) {
        let Some(dead) = self.enemies.wound(slot, damage) else { return };
        let breed = dead.kind.breed();
        self.kills += 1;
        self.gold += f64::from(breed.gold) * self.loot.between(0.5, 1.5);
        self.ship.gain_xp(breed.xp);
        while self.ship.level_up() {
            let upgrade = self.bot.choose(draw_offer(&mut self.offers));
            let rare = self.offers.chance(RARE_CHANCE.into());
            self.ship.install(upgrade, rare);
            self.tell(TraceEvent::Levelled { level: self.ship.level, upgrade, rare });
        }
    }

    fn tell(&mut self, event: TraceEvent) {
        let enemies = self.enemies.list().len();
        (self.tell)(TraceLine { tick: self.tick, health: self.ship.health, enemies, event });
    }
}

/// Three different upgrades.
fn draw_offer(rng: &mut Rng) -> [Upgrade; 3] {
    let mut deck = Upgrade::ALL;
    std::array::from_fn(|drawn| {
        deck.swap(drawn, drawn + rng.below(Upgrade::ALL.len() - drawn));
        deck[drawn]
    })
}
