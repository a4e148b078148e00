//! Internal to sweepgate: the SQLite run store.
