//! Plays runs of a command.
