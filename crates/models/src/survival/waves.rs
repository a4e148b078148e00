//! The cycle of a run: a wave, the wind-down, a lull, a boss, and the next wave.

use super::geometry::{seconds, ticks};
use super::tuning::{LULL_S, WAVE_S};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The spawner keeps the field filled.
    Wave,
    /// Nothing more enters, and what is left must be cleared.
    WindDown,
    Lull,
    Boss,
}

#[derive(Clone, Copy, Debug)]
pub struct Waves {
    pub phase: Phase,
    /// Whole cycles so far, which is also the number of bosses beaten.
    pub finished: u32,
    phase_began: u32,
}

impl Waves {
    pub fn new() -> Self {
        Self { phase: Phase::Wave, finished: 0, phase_began: 0 }
    }

    /// Moves to the next phase if this one is over, and returns it.
    pub fn advance(&mut self, tick: u32, field_is_clear: bool) -> Option<Phase> {
        let elapsed = tick - self.phase_began;
        self.phase = match self.phase {
            Phase::Wave if elapsed >= ticks(WAVE_S) => Phase::WindDown,
            Phase::WindDown if field_is_clear => Phase::Lull,
            Phase::Lull if elapsed >= ticks(LULL_S) => Phase::Boss,
            Phase::Boss if field_is_clear => {
                self.finished += 1;
                Phase::Wave
            }
            _ => return None,
        };
        self.phase_began = tick;
        Some(self.phase)
    }

    /// During a wave, the share of it that has passed.
    pub fn progress(&self, tick: u32) -> f32 {
        seconds(tick - self.phase_began) / WAVE_S
    }

    pub fn boss_seen(&self) -> bool {
        self.phase == Phase::Boss || self.finished > 0
    }
}
