//! `line`.
