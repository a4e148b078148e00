//! Internal to sweepgate: summaries, comparisons, flags and data files.
