//! The lines that `replay` prints.

use std::fmt;

use super::enemies::Kind;
use super::geometry::seconds;
use super::ship::Upgrade;
use super::waves::Phase;

/// A moment of a run. It is put into words only if someone is reading.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub(super) tick: u32,
    pub(super) health: f32,
    pub(super) enemies: usize,
    pub(super) event: Event,
}

#[derive(Clone, Copy, Debug)]
pub enum Event {
    Began { phase: Phase, wave: u32 },
    Levelled { level: u32, upgrade: Upgrade, rare: bool },
    Destroyed { by: Kind },
    Capped,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (time, health) = (seconds(self.tick), self.health.max(0.0).ceil());
        write!(f, "{time:6.1} s  health {health:3}  enemies {:3}  ", self.enemies)?;
        match self.event {
            Event::Began { phase: Phase::Wave, wave } => write!(f, "wave {wave} begins"),
            Event::Began { phase: Phase::WindDown, wave } => write!(f, "wave {wave} winds down"),
            Event::Began { phase: Phase::Lull, .. } => write!(f, "the arena is clear"),
            Event::Began { phase: Phase::Boss, wave } => write!(f, "boss {wave} enters"),
            Event::Levelled { level, upgrade, rare } => {
                write!(f, "level {level}: {}{}", upgrade.name(), if rare { " (rare)" } else { "" })
            }
            Event::Destroyed { by } => write!(f, "destroyed by a {}", by.name()),
            Event::Capped => write!(f, "still alive at the cap"),
        }
    }
}
