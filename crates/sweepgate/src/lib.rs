//! Statistical experiments and parameter sweeps for game balance.
