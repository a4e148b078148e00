//! Internal to sweepgate: estimates, intervals and tests over slices.
