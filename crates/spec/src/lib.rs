//! Internal to sweepgate: YAML and expressions to a validated plan.
