//! The fixed build orders, and the player who follows one.

use std::fmt;

use super::battle::Gun;
use super::catalogue::{BRAMBLE, HIVE, LANTERN, MOONWELL, STORM_OAK, TIERS, Tower};
use super::map::site_position;

/// Opens with cheap hives and their stingers, saves for a storm oak, then mixes all five towers.
pub const BALANCED: Strategy = Strategy {
    plots: &[
        Plot::new(0, &HIVE, "stingers"),
        Plot::new(2, &HIVE, "stingers"),
        Plot::new(6, &HIVE, "stingers"),
        Plot::new(10, &HIVE, "stingers"),
        Plot::new(5, &STORM_OAK, "thunder"),
        Plot::new(1, &BRAMBLE, "snare"),
        Plot::new(3, &MOONWELL, "frost"),
        Plot::new(4, &LANTERN, "glow"),
        Plot::new(7, &BRAMBLE, "nightshade"),
        Plot::new(8, &LANTERN, "ember"),
        Plot::new(9, &MOONWELL, "moonlight"),
        Plot::new(11, &BRAMBLE, "thorns"),
    ],
    opening: &[0, 1, 2, 3, 0, 1, 2, 3, 4],
};

/// Storm oaks at the ford and just after it, where enemies are wet.
pub const LIGHTNING: Strategy = Strategy {
    plots: &[
        Plot::new(5, &STORM_OAK, "thunder"),
        Plot::new(6, &STORM_OAK, "static"),
        Plot::new(7, &STORM_OAK, "thunder"),
        Plot::new(4, &STORM_OAK, "crown"),
        Plot::new(8, &STORM_OAK, "crown"),
        Plot::new(9, &MOONWELL, "mist"),
    ],
    opening: &[0, 1],
};

/// Poison, which armour does not stop, and fire to make it bloom.
pub const POISON: Strategy = Strategy {
    plots: &[
        Plot::new(1, &HIVE, "venom"),
        Plot::new(5, &HIVE, "venom"),
        Plot::new(9, &HIVE, "venom"),
        Plot::new(2, &LANTERN, "ember"),
        Plot::new(3, &BRAMBLE, "nightshade"),
        Plot::new(6, &LANTERN, "ember"),
        Plot::new(7, &BRAMBLE, "nightshade"),
        Plot::new(4, &LANTERN, "ember"),
        Plot::new(8, &MOONWELL, "mist"),
        Plot::new(10, &LANTERN, "ember"),
        Plot::new(0, &HIVE, "swarm"),
        Plot::new(11, &LANTERN, "cloud"),
    ],
    opening: &[0, 1, 2, 0, 1, 2],
};

/// What to build where. After its opening, a strategy always buys the cheapest thing left.
#[derive(Debug)]
pub struct Strategy {
    pub plots: &'static [Plot],
    /// The first purchases, as indices into `plots`: a plot is built when first named, and
    /// upgraded each time after.
    opening: &'static [usize],
}

/// A building site, and the tower and branch meant for it.
#[derive(Debug)]
pub struct Plot {
    pub site: u8,
    pub tower: &'static Tower,
    branch: usize,
}

/// The towers built so far, and the essence in hand.
pub struct Defence {
    strategy: &'static Strategy,
    /// For each plot, the tier that its next purchase reaches: 0 while it is empty.
    next_tier: Vec<usize>,
    essence: f64,
}

/// What was bought before one wave: plots, each with the tier that it reached.
pub struct Purchases(Vec<(&'static Plot, usize)>);

impl Plot {
    /// A branch that `tower` does not have stops the build.
    const fn new(site: u8, tower: &'static Tower, branch_name: &str) -> Self {
        let mut branch = 0;
        while !tower.branches[branch].name.eq_ignore_ascii_case(branch_name) {
            branch += 1;
        }
        Self { site, tower, branch }
    }
}

impl Defence {
    pub fn new(strategy: &'static Strategy, essence: f64) -> Self {
        Self { strategy, next_tier: vec![0; strategy.plots.len()], essence }
    }

    pub fn essence(&self) -> f64 {
        self.essence
    }

    pub fn earn(&mut self, essence: f64) {
        self.essence += essence;
    }

    /// Buys in order, and saves up at the first thing that it cannot afford.
    pub fn spend(&mut self) -> Purchases {
        let mut bought = Vec::new();
        while let Some(plot) = self.wanted().filter(|&plot| self.price(plot) <= self.essence) {
            self.essence -= self.price(plot);
            bought.push((&self.strategy.plots[plot], self.next_tier[plot]));
            self.next_tier[plot] += 1;
        }
        Purchases(bought)
    }

    pub fn guns(&self, tower_damage: f64) -> Vec<Gun> {
        let gun = |(plot, next_tier): (&Plot, &usize)| {
            let attack = plot.tower.attack(plot.branch, next_tier.checked_sub(1)?, tower_damage);
            Some(Gun::new(site_position(plot.site), attack))
        };
        self.strategy.plots.iter().zip(&self.next_tier).filter_map(gun).collect()
    }

    fn wanted(&self) -> Option<usize> {
        let purchases_made: usize = self.next_tier.iter().sum();
        self.strategy.opening.get(purchases_made).copied().or_else(|| {
            (0..self.next_tier.len())
                .filter(|&plot| self.next_tier[plot] <= TIERS)
                .min_by(|&a, &b| self.price(a).total_cmp(&self.price(b)))
        })
    }

    fn price(&self, plot: usize) -> f64 {
        self.strategy.plots[plot].tower.price(self.next_tier[plot])
    }
}

impl fmt::Display for Purchases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("nothing new");
        }
        for (index, (plot, tier)) in self.0.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { "new: " } else { ", " }, plot.tower.name)?;
            if *tier > 0 {
                write!(f, " {} {tier}", plot.tower.branches[plot.branch].name)?;
            }
        }
        Ok(())
    }
}
