//! What a zombie looks like, which has no effect on a fight.

use std::fmt;

use sweepgate_core::Rng;

const OUTFITS: usize = 4;
const SKINS: usize = 7;
const SPECIAL_CHANCE: f64 = 0.03;
/// The share of spawn points where the base game has a marine creature.
const MARINE_CHANCE: f64 = 0.1;

#[derive(Clone, Copy)]
pub enum Appearance {
    Common { outfit: usize, skin: usize },
    Special,
    Fog,
}

impl Appearance {
    pub fn roll(fog_expansion: bool, rng: &mut Rng) -> Self {
        let common = Self::Common { outfit: 1 + rng.below(OUTFITS), skin: 1 + rng.below(SKINS) };
        let (marine, special) = (rng.chance(MARINE_CHANCE), rng.chance(SPECIAL_CHANCE));
        if marine && fog_expansion {
            Self::Fog
        } else if special {
            Self::Special
        } else {
            common
        }
    }
}

impl fmt::Display for Appearance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Common { outfit, skin } => write!(f, "outfit {outfit} skin {skin}"),
            Self::Special => f.write_str("special"),
            Self::Fog => f.write_str("fog"),
        }
    }
}
