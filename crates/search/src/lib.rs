//! Internal to sweepgate: searches for cliffs, target values and passing settings.
