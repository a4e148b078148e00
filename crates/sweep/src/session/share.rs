//! Plays one shard of a sweep into a folder of its own.

use std::time::{Duration, Instant};

use sweepgate_spec::Plan;
use sweepgate_store::SweepRecord;

use super::Session;
use crate::round::Round;
use crate::shard::{STATUS_FILE, Shard, ShardState, ShardStatus};
use crate::{Error, Event};

const STATUS_EVERY: Duration = Duration::from_secs(1);

/// A scheduler that ends a task signals its children first. Their runs then fail, and the shard
/// must not call itself done in the moment before its own signal comes.
const SIGNAL_DELAY: Duration = Duration::from_secs(1);

impl Session<'_> {
    /// Plays a share of every cell on every block. Which runs count is
    /// decided when the shards are merged, since no shard sees enough to choose finalists.
    pub fn play_shard(&mut self, plan: &Plan, shard: Shard) -> Result<ShardStatus, Error> {
        self.restarting(|session| session.play_share(plan, shard))
    }

    fn play_share(&mut self, plan: &Plan, shard: Shard) -> Result<ShardStatus, Error> {
        self.pool.number_after(shard.index as usize - 1);
        let entries = self.start_sweep(plan, Some(shard))?;
        let share = shard.share(plan, &entries, self.worker()?.batch_size());
        let mut status = ShardStatus {
            shard: shard.index,
            shards: shard.count,
            state: ShardState::Playing,
            runs: share.iter().map(|(_, seeds)| seeds.count).sum(),
            played: 0,
            failed: 0,
        };
        let dir = self.dir.clone();
        let path = dir.join(STATUS_FILE);
        if path.exists() && ShardStatus::read(&dir).is_none() {
            return Err(Error::not_ours(&path));
        }
        status.write(&dir)?;
        let mut written = Instant::now();
        // A share that could fail whole within `max_failed` says nothing of the game by failing.
        let plays_past_failures =
            plan.allows_failures(status.runs as usize, status.runs * shard.count);
        let round = self.round()?;
        let observer = &mut |event: Event<'_>| {
            match event {
                Event::Played { runs } => status.played += runs,
                Event::Failed { .. } => status.failed += 1,
                Event::Round { .. } | Event::Results(_) | Event::Notice(_) => {}
            }
            if written.elapsed() >= STATUS_EVERY {
                written = Instant::now();
                // This only feeds a progress bar. A real fault also stops the store's next save.
                let _ = status.write(&dir);
            }
            (round.observer)(event);
        };
        let finished = Round { observer, plays_past_failures, ..round }.play(share)?;
        if status.failed > 0 {
            self.wait_for_cancel(SIGNAL_DELAY)?;
        }
        let record = self.record(plan, &entries, None)?;
        self.store.set_last_sweep(&SweepRecord {
            finished,
            shard: Some(shard.into()),
            ..record
        })?;
        if !finished {
            self.notice(&format!("{}, so the others were not played", self.all_failed()));
        }
        // The marker comes after the last write, since another machine may then read the store.
        self.finish()?;
        status.state = if finished { ShardState::Done } else { ShardState::GaveUp };
        status.write(&dir).map(|()| status)
    }
}
