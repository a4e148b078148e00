//! Internal to sweepgate: verdicts, and the runs that they still need.
