//! The lines that `replay` prints.

use std::fmt;

use super::enemies::EnemyKind;
use super::geometry::seconds;
use super::ship::Upgrade;
use super::waves::Phase;

/// A moment of a run. It is put into words only if someone is reading.
#[derive(Clone, Copy, Debug)]
pub struct TraceLine {
    pub(super) tick: u32,
    pub(super) health: f32,
    pub(super) enemies: usize,
    pub(super) event: TraceEvent,
}

#[derive(Clone, Copy, Debug)]
pub enum TraceEvent {
    Began { phase: Phase, wave: u32 },
    Levelled { level: u32, upgrade: Upgrade, rare: bool },
    Destroyed { by: EnemyKind },
    Capped,
}

impl fmt::Display for TraceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (time, health) = (seconds(self.tick), self.health.max(0.0).ceil());
        write!(f, "{time:6.1} s  health {health:3}  enemies {:3}  ", self.enemies)?;
        match self.event {
            TraceEvent::Began { phase: Phase::Wave, wave } => write!(f, "wave {wave} begins"),
            TraceEvent::Began { phase: Phase::WindDown, wave } => {
                write!(f, "wave {wave} winds down")
            }
            TraceEvent::Began { phase: Phase::Lull, .. } => write!(f, "the arena is clear"),
            TraceEvent::Began { phase: Phase::Boss, wave } => write!(f, "boss {wave} enters"),
            TraceEvent::Levelled { level, upgrade, rare } => {
                write!(f, "level {level}: {}{}", upgrade.name(), if rare { " (rare)" } else { "" })
            }
            TraceEvent::Destroyed { by } => write!(f, "destroyed by a {}", by.name()),
            TraceEvent::Capped => write!(f, "still alive at the cap"),
        }
    }
}
