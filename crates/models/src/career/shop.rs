//! The shop: permanent upgrades, bought between runs.

use crate::survival::Perks;

/// The lines of upgrades, in the order that a player buys them at equal prices.
const LINES: usize = 5;
const RANKS_A_LINE: usize = 8;
pub const RANKS: usize = LINES * RANKS_A_LINE;

/// A line's first rank costs this, and each later rank `PRICE_GROWTH` times the one before.
const FIRST_PRICE: f64 = 52.0;
const PRICE_GROWTH: f64 = 1.65;

// What one rank adds, as a share of a new ship's value.
const DAMAGE_STEP: f32 = 0.6;
const FIRE_RATE_STEP: f32 = 0.25;
const HEALTH_STEP: f32 = 0.12;
const REPAIR_STEP: f32 = 0.5;
const RANGE_STEP: f32 = 0.05;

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cheapest_rank_is_bought_first_and_the_change_is_kept() {
        let mut save = Save::default();
        assert_eq!(save.perks(), Perks::NONE);
        save.shop(1.5 * FIRST_PRICE);
        assert_eq!(save.perks(), Perks { damage: 1.0 + DAMAGE_STEP, ..Perks::NONE });
        save.shop(0.5 * FIRST_PRICE);
        assert_eq!((save.ranks, save.perks().fire_rate), (2, 1.0 + FIRE_RATE_STEP));
    }

    #[test]
    fn half_of_the_shop_is_counted_by_price() {
        let whole: f64 = (0..RANKS).map(price).sum();
        let mut save = Save::default();
        save.shop(0.45 * whole);
        assert!(save.ranks > RANKS / 2 && !save.owns_half());
        save.shop(0.2 * whole);
        assert!(save.owns_half() && !save.is_complete());
        save.shop(whole);
        assert!(save.is_complete());
        assert_eq!(save.perks().range, 1.0 + RANKS_A_LINE as f32 * RANGE_STEP);
    }
}
