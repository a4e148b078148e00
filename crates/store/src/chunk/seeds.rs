//! A chunk's seeds: evenly spaced ranges, each as its first seed, its count and its step.

use serde::{Deserialize, Serialize};

use super::MOST_RUNS;
use super::bytes::{Decoder, Encoder, Malformed};

/// `count` seeds from `from`, `step` apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeedRange {
    pub from: u64,
    pub count: u64,
    pub step: u64,
}

impl SeedRange {
    /// Whether the range holds a seed, ascends, and ends within a `u64`.
    pub(crate) fn is_valid(self) -> bool {
        let span = self.count.checked_sub(1).and_then(|gaps| gaps.checked_mul(self.step));
        self.step > 0 && span.and_then(|span| self.from.checked_add(span)).is_some()
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = u64> {
        (0..self.count).map(move |index| self.from + index * self.step)
    }

    pub(crate) fn last(self) -> u64 {
        self.from + (self.count - 1) * self.step
    }

    /// Ranges that hold exactly `seeds`, which must ascend.
    pub(crate) fn covering(mut seeds: &[u64]) -> Vec<Self> {
        let mut ranges = Vec::new();
        while let [from, rest @ ..] = seeds {
            let step = rest.first().map_or(1, |next| next - from);
            let count = 1 + seeds.windows(2).take_while(|pair| pair[1] - pair[0] == step).count();
            ranges.push(Self { from: *from, count: count as u64, step });
            seeds = &seeds[count..];
        }
        ranges
    }
}

pub(super) fn encode(seeds: &[u64]) -> Vec<u8> {
    let mut encoder = Encoder::new();
    for SeedRange { from, count, step } in SeedRange::covering(seeds) {
        [from, count, step].into_iter().for_each(|number| encoder.whole(number));
    }
    encoder.seal()
}

pub(crate) fn decode(blob: &[u8]) -> Result<Vec<SeedRange>, Malformed> {
    let mut decoder = Decoder::open(blob)?;
    let (mut ranges, mut runs) = (Vec::new(), 0_u64);
    while !decoder.is_finished() {
        let range =
            SeedRange { from: decoder.whole()?, count: decoder.whole()?, step: decoder.whole()? };
        runs = runs.saturating_add(range.count);
        if !range.is_valid() || runs > MOST_RUNS as u64 {
            return Err(Malformed("a range of seeds is not valid"));
        }
        ranges.push(range);
    }
    Ok(ranges)
}
