//! Internal to sweepgate: plays runs of models and commands in parallel.

pub mod command;
