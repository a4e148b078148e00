//! The five towers, their upgrade branches and their prices.

/// Upgrades along a branch. A tower takes one branch and keeps to it.
pub const TIERS: usize = 3;

/// What building a tower and each upgrade cost, as multiples of the tower's price.
const PRICE_BY_TIER: [f64; TIERS + 1] = [1.0, 0.75, 3.0, 8.0];

pub const HIVE: Tower = Tower {
    name: "hive",
    price: 40.0,
    attack: Attack::plain(DamageType::Physical, 5.0, 3.0),
    branches: [
        Branch { name: "stingers", damage: [8.0, 15.0, 24.0], perk: Perk::None },
        Branch { name: "swarm", damage: [6.0, 9.0, 13.0], perk: Perk::Haste(1.0) },
        Branch { name: "venom", damage: [6.0, 10.0, 15.0], perk: Perk::Poison(4.0) },
    ],
};

pub const BRAMBLE: Tower = Tower {
    name: "bramble",
    price: 80.0,
    attack: Attack { root_chance: 0.2, ..Attack::plain(DamageType::Physical, 18.0, 1.0) },
    branches: [
        Branch { name: "thorns", damage: [31.0, 54.0, 89.0], perk: Perk::None },
        Branch { name: "snare", damage: [25.0, 41.0, 63.0], perk: Perk::Root(0.1) },
        Branch { name: "nightshade", damage: [23.0, 35.0, 52.0], perk: Perk::Poison(6.0) },
    ],
};

pub const MOONWELL: Tower = Tower {
    name: "moonwell",
    price: 80.0,
    attack: Attack {
        slows: true,
        freeze_chance: 0.1,
        ..Attack::plain(DamageType::Magic, 14.0, 1.2)
    },
    branches: [
        Branch { name: "moonlight", damage: [26.0, 44.0, 71.0], perk: Perk::None },
        Branch { name: "frost", damage: [19.0, 32.0, 49.0], perk: Perk::Freeze(0.1) },
        Branch { name: "mist", damage: [21.0, 36.0, 57.0], perk: Perk::Reach(1.0) },
    ],
};

pub const STORM_OAK: Tower = Tower {
    name: "storm oak",
    price: 100.0,
    attack: Attack::plain(DamageType::Lightning, 22.0, 0.8),
    branches: [
        Branch { name: "thunder", damage: [34.0, 51.0, 74.0], perk: Perk::None },
        Branch { name: "static", damage: [27.0, 34.0, 43.0], perk: Perk::Haste(0.2) },
        Branch { name: "crown", damage: [30.0, 45.0, 64.0], perk: Perk::Reach(1.0) },
    ],
};

pub const LANTERN: Tower = Tower {
    name: "lantern",
    price: 70.0,
    attack: Attack::plain(DamageType::Fireflies, 13.0, 2.0),
    branches: [
        Branch { name: "glow", damage: [22.0, 37.0, 59.0], perk: Perk::None },
        Branch { name: "cloud", damage: [17.0, 25.0, 33.0], perk: Perk::Haste(0.6) },
        Branch { name: "ember", damage: [14.0, 21.0, 29.0], perk: Perk::Ignite },
    ],
};

#[derive(Debug)]
pub struct Tower {
    pub name: &'static str,
    pub branches: [Branch; 3],
    price: f64,
    attack: Attack,
}

#[derive(Debug)]
pub struct Branch {
    pub name: &'static str,
    /// A hit's damage after each upgrade.
    damage: [f64; TIERS],
    perk: Perk,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attack {
    pub element: DamageType,
    pub damage: f64,
    pub shots_per_s: f64,
    /// Tiles of path covered on each side of the tower.
    pub range: f64,
    pub poison_per_s: f64,
    pub root_chance: f64,
    pub freeze_chance: f64,
    pub slows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DamageType {
    Physical,
    Magic,
    Lightning,
    Fire,
    Fireflies,
}

/// What each upgrade along a branch adds besides damage.
#[derive(Clone, Copy, Debug)]
enum Perk {
    None,
    Haste(f64),
    Reach(f64),
    Poison(f64),
    Root(f64),
    Freeze(f64),
    Ignite,
}

impl Tower {
    /// The price of reaching `tier` from the one before; tier 0 is the new tower.
    pub fn price(&self, tier: usize) -> f64 {
        self.price * PRICE_BY_TIER[tier]
    }

    /// The attack after `tier` upgrades along `branch`.
    ///
    /// A hit is a whole number. Rounding moves it by one point at most, but flat armour can leave
    /// so little of a hit that one point is half of it. That is the game's cliff.
    pub fn attack(&self, branch: usize, tier: usize, tower_damage: f64) -> Attack {
        let mut attack = self.attack;
        let branch = &self.branches[branch];
        for &damage in &branch.damage[..tier] {
            attack.damage = damage;
            match branch.perk {
                Perk::None => {}
                Perk::Haste(shots) => attack.shots_per_s += shots,
                Perk::Reach(tiles) => attack.range += tiles,
                Perk::Poison(damage) => attack.poison_per_s += damage,
                Perk::Root(chance) => attack.root_chance += chance,
                Perk::Freeze(chance) => attack.freeze_chance += chance,
                Perk::Ignite => attack.element = DamageType::Fire,
            }
        }
        attack.damage = (attack.damage * tower_damage).round();
        attack.poison_per_s *= tower_damage;
        attack
    }
}

impl Attack {
    /// An attack of the usual range that leaves no status behind.
    pub const fn plain(element: DamageType, damage: f64, shots_per_s: f64) -> Self {
        Self {
            element,
            damage,
            shots_per_s,
            range: 6.0,
            poison_per_s: 0.0,
            root_chance: 0.0,
            freeze_chance: 0.0,
            slows: false,
        }
    }
}
