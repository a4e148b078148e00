//! Monsters and traps: what they do to a party, and the rating that sums it up.
//!
//! A threat's rating is the lowest working stat that beats it unhurt.

use std::fmt;

/// Every field is at least 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threat {
    pub health: u32,
    /// A monster's attack or a trap's complexity.
    pub attack: u32,
    pub trap: Option<Trap>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trap {
    pub accuracy: u32,
    pub rearm_s: u32,
}

impl Threat {
    pub fn rating(&self) -> u32 {
        let as_monster = monster_rating(self.health, self.attack);
        self.trap.map_or(as_monster, |trap| {
            as_monster.max(trap.accuracy + 1).max(3 * self.health / trap.rearm_s)
        })
    }

    /// Each round, the party takes its working stat off the threat's health.
    pub fn rounds_against(&self, stat: u32) -> u32 {
        self.health.div_ceil(stat)
    }

    /// The hits that a party takes while it beats this threat with a working stat of 1 or more.
    pub fn hits_against(&self, stat: u32) -> u32 {
        // The party strikes first, and its stat is also a guard that each attack wears down.
        let past_guard = self.rounds_against(stat).saturating_sub(stat.div_ceil(self.attack));
        let from_trap = self.trap.map_or(0, |trap| {
            let sprung = u32::from(stat <= trap.accuracy);
            // The `+ 1` matches the rounding down in the rating.
            let rearmed = 3 * self.health / ((stat + 1) * trap.rearm_s);
            sprung + rearmed
        });
        past_guard + from_trap
    }
}

impl fmt::Display for Threat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { health, attack, trap } = self;
        match trap {
            None => write!(f, "monster (health {health}, attack {attack})"),
            Some(Trap { accuracy, rearm_s }) => write!(
                f,
                "trap (health {health}, complexity {attack}, accuracy {accuracy}, rearm {rearm_s} s)"
            ),
        }
    }
}

/// The least X with `ceil(health / X) <= ceil(X / attack)`.
///
/// To win in k rounds, X must deal the health in k blows and outlast k - 1 attacks. The first need
/// falls with k and the second rises, so the search ends once the second alone is too high.
fn monster_rating(health: u32, attack: u32) -> u32 {
    let mut best = health;
    let mut rounds = 2;
    while (rounds - 1) * attack + 1 < best {
        best = best.min(health.div_ceil(rounds).max((rounds - 1) * attack + 1));
        rounds += 1;
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs() -> impl Iterator<Item = (u32, u32)> {
        (1..=200).flat_map(|health| (1..=50).map(move |attack| (health, attack)))
    }

    fn trap(health: u32, complexity: u32, accuracy: u32, rearm_s: u32) -> Threat {
        Threat { health, attack: complexity, trap: Some(Trap { accuracy, rearm_s }) }
    }

    #[test]
    fn health_60_and_attack_12_rate_25() {
        assert_eq!(monster_rating(60, 12), 25);
    }

    #[test]
    fn the_direct_form_agrees_with_brute_force() {
        for (health, attack) in pairs() {
            let least = (1..=health).find(|&x| health.div_ceil(x) <= x.div_ceil(attack));
            assert_eq!(Some(monster_rating(health, attack)), least, "{health}, {attack}");
        }
    }

    #[test]
    fn a_search_for_equality_misses_443_pairs() {
        let unsolved = |&(health, attack): &(u32, u32)| {
            (1..=health).all(|x| health.div_ceil(x) != x.div_ceil(attack))
        };
        assert_eq!(pairs().filter(unsolved).count(), 443);
        assert!(unsolved(&(13, 12)));
        assert_eq!(monster_rating(13, 12), 13);
    }

    #[test]
    fn a_trap_rates_as_the_hardest_of_its_three_parts() {
        assert_eq!(trap(60, 12, 30, 10).rating(), 31);
        assert_eq!(trap(61, 12, 5, 4).rating(), 45);
        assert_eq!(trap(60, 12, 5, 10).rating(), 25);
    }

    #[test]
    fn a_party_is_unhurt_exactly_from_the_rating_up() {
        for (health, attack) in pairs() {
            let monster = Threat { health, attack, trap: None };
            for threat in [monster, trap(health, attack, 1 + health % 37, 1 + attack % 13)] {
                let rating = threat.rating();
                for stat in 1..rating + 5 {
                    assert_eq!(threat.hits_against(stat) == 0, stat >= rating, "{threat}, {stat}");
                }
            }
        }
    }
}
