//! The shop: permanent upgrades, bought between runs.

use crate::survival::Perks;

/// The lines of upgrades, in the order that a player buys them at equal prices.
const LINES: usize = 5;
const RANKS_A_LINE: usize = 8;
pub const RANKS: usize = LINES * RANKS_A_LINE;

/// A line's first rank costs this, and each later rank `PRICE_GROWTH` times the one before.
const FIRST_PRICE: f64 = 40.0;
const PRICE_GROWTH: f64 = 1.7;

// What one rank adds, as a share of a new ship's value.
const DAMAGE_STEP: f32 = 0.2;
const FIRE_RATE_STEP: f32 = 0.1;
const HEALTH_STEP: f32 = 0.1;
const REPAIR_STEP: f32 = 0.1;
const RANGE_STEP: f32 = 0.03;

/// A save file. Its player always buys the cheapest rank left, so a count says which are owned.
#[derive(Clone, Copy, Debug, Default)]
pub struct Save {
    pub ranks: usize,
    purse: f64,
    spent: f64,
}

impl Save {
    /// Banks a run's gold and buys all that it can.
    pub fn shop(&mut self, gold: f64) {
        self.purse += gold;
        while !self.is_complete() && self.purse >= price(self.ranks) {
            self.purse -= price(self.ranks);
            self.spent += price(self.ranks);
            self.ranks += 1;
        }
    }

    pub fn is_complete(&self) -> bool {
        self.ranks == RANKS
    }

    /// Whether the ranks owned are worth half of the whole shop's price.
    pub fn owns_half(&self) -> bool {
        2.0 * self.spent >= (0..RANKS).map(price).sum()
    }

    pub fn perks(&self) -> Perks {
        let boost = |line: usize, step: f32| {
            let owned = (self.ranks + LINES - 1 - line) / LINES;
            1.0 + step * owned as f32
        };
        Perks {
            damage: boost(0, DAMAGE_STEP),
            fire_rate: boost(1, FIRE_RATE_STEP),
            health: boost(2, HEALTH_STEP),
            repair: boost(3, REPAIR_STEP),
            range: boost(4, RANGE_STEP),
        }
    }
}

/// The price of the next rank, for a player who owns `ranks`.
fn price(ranks: usize) -> f64 {
    (FIRST_PRICE * libm::pow(PRICE_GROWTH, (ranks / LINES) as f64)).round()
}
