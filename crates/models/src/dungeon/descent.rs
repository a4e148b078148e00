//! One run: floor after floor, until corruption takes the party.

use sweepgate_core::{Rng, Run};

use super::DungeonSetup;
use super::floor::{Generator, Room};
use super::party::{Party, STATS};
use super::rules::CORRUPTION_LIMIT;

const CORRUPTION_PER_HIT: f64 = 1.0;
/// The share of the corruption from hits that the rest on the stairs removes.
const CLEANSED_ON_STAIRS: f64 = 0.5;
/// A player's form varies by this share from fight to fight.
const FORM: f64 = 0.1;
const ROOM_S: f64 = 10.0;
const ROUND_S: f64 = 8.0;

pub fn play(setup: &DungeonSetup, run: &mut Run) {
    let mut generator = Generator {
        threats: setup.threats,
        use_modifiers: setup.modifiers,
        rolls: run.rng("threats"),
        modifier_rolls: run.rng("modifiers"),
    };
    let mut descent = Descent {
        setup,
        party: Party::roll(&mut run.rng("party")),
        form: run.rng("player"),
        target: setup.first_target,
        temporary_corruption: 0.0,
        tally: DescentTotals::default(),
    };
    while !descent.has_fallen() {
        descent.play_floor(&generator.floor(descent.target), run);
    }
    run.trace(format_args!("the party falls after {} floors", descent.tally.floors_cleared));
    descent.tally.record(run);
    run.record("final_target", descent.target);
}

struct Descent<'a> {
    setup: &'a DungeonSetup,
    party: Party,
    form: Rng,
    target: f64,
    temporary_corruption: f64,
    tally: DescentTotals,
}

impl Descent<'_> {
    fn has_fallen(&self) -> bool {
        self.temporary_corruption + self.tally.permanent_corruption >= CORRUPTION_LIMIT
    }

    fn play_floor(&mut self, rooms: &[Room], run: &mut Run) {
        let rules = &self.setup.rules;
        let (target, level) = (self.target, self.party.level());
        let total_rating: f64 = rooms.iter().map(|room| f64::from(room.rating)).sum();
        let mean_rating = total_rating / rooms.len() as f64;
        self.tally.add_floor((mean_rating / target - 1.0).abs());
        run.trace(format_args!(
            "floor {}: target {target:.1}, mean rating {mean_rating:.1}, party level {level:.1}",
            self.tally.floors_entered
        ));

        let (mut taken, mut uncleared) = (0.0, 0.0);
        for room in rooms {
            match self.meet(room, run) {
                Some(corruption) => taken += corruption,
                None => uncleared += f64::from(room.rating),
            }
            if self.has_fallen() {
                return;
            }
        }

        let cost = rules.floor_cost(uncleared / total_rating);
        let expected = rules.expected_corruption(total_rating, level);
        self.tally.floors_cleared += 1;
        self.tally.permanent_corruption += cost;
        self.temporary_corruption *= 1.0 - CLEANSED_ON_STAIRS;
        self.party.rest();
        if !self.has_fallen() {
            self.target += rules.rise(taken, expected);
        }
        run.trace(format_args!(
            "  stairs: took {taken:.0} corruption of {expected:.1} expected, pays {cost:.1} for \
             good, holds {:.1} of {CORRUPTION_LIMIT}",
            self.temporary_corruption + self.tally.permanent_corruption
        ));
    }

    /// Fights a room's threat and returns the corruption taken, or skips it.
    fn meet(&mut self, room: &Room, run: &mut Run) -> Option<f64> {
        let Room { threat, rating, modifiers, stat, blocking } = room;
        let profile = &self.setup.profile;
        // Drawn before the choice, so that a skip leaves later fights' draws alone.
        let form = self.form.between(1.0 - FORM, 1.0 + FORM);
        self.tally.seconds += ROOM_S;
        self.tally.rating_met += f64::from(*rating);
        let label = std::fmt::from_fn(|f| {
            modifiers.iter().try_for_each(|modifier| write!(f, "{modifier} "))?;
            write!(f, "{threat}, rated {rating}")
        });

        let likely_hits = threat.hits_against(self.party.working_stat(*stat, profile.skill));
        if !blocking && likely_hits > profile.hits_accepted {
            self.tally.rating_skipped += f64::from(*rating);
            run.trace(format_args!("  {label}: skipped"));
            return None;
        }

        let working = self.party.working_stat(*stat, profile.skill * form);
        let (rounds, hits) = (threat.rounds_against(working), threat.hits_against(working));
        let corruption = CORRUPTION_PER_HIT * f64::from(hits);
        self.party.exercise(*stat, rounds);
        self.temporary_corruption += corruption;
        self.tally.hit_corruption += corruption;
        self.tally.seconds += ROUND_S * f64::from(rounds);
        run.trace(format_args!("  {label}: {} {working}, hits taken {hits}", STATS[*stat]));
        Some(corruption)
    }
}

#[derive(Default)]
struct DescentTotals {
    floors_entered: u32,
    floors_cleared: u32,
    hit_corruption: f64,
    permanent_corruption: f64,
    rating_met: f64,
    rating_skipped: f64,
    seconds: f64,
    total_miss: f64,
    worst_miss: f64,
}

impl DescentTotals {
    fn add_floor(&mut self, miss: f64) {
        self.floors_entered += 1;
        self.total_miss += miss;
        self.worst_miss = self.worst_miss.max(miss);
    }

    fn record(&self, run: &mut Run) {
        run.record("floors_cleared", self.floors_cleared);
        run.record("corruption", self.hit_corruption + self.permanent_corruption);
        run.record("permanent_corruption", self.permanent_corruption);
        run.record("uncleared_share", self.rating_skipped / self.rating_met);
        run.record("minutes", self.seconds / 60.0);
        run.record("target_miss", self.total_miss / f64::from(self.floors_entered));
        run.record("worst_target_miss", self.worst_miss);
    }
}
