//! Internal to sweepgate: the loop that plays, stores, shards and submits a sweep.
