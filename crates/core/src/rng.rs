//! Seeded random streams.
//!
//! Only the raw PCG stream comes from a library. The samplers are written here, on `libm`, because
//! a stored run must replay to the bit on any machine and with any later release.

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::Rng as _;

/// A stream of random numbers that is the same on every machine and in every release.
#[derive(Clone, Debug)]
pub struct Rng(Pcg64Mcg);

impl Rng {
    /// The stream named `stream` of `seed`. Other names and other seeds give unrelated streams.
    pub fn new(seed: u64, stream: &str) -> Self {
        // FNV-1a: the name only has to be told apart; `mix` does the scrambling.
        let name = stream.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        });
        let high = mix(mix(seed) ^ name);
        let low = mix(high ^ seed);
        Self(Pcg64Mcg::new(u128::from(high) << 64 | u128::from(low)))
    }

    /// 64 random bits, such as a seed for a generator of your own.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform from 0, included, to 1, excluded.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Uniform from `low` to `high`.
    #[inline]
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.uniform()
    }

    /// True with chance `p`.
    #[inline]
    pub fn chance(&mut self, p: f64) -> bool {
        self.uniform() < p
    }

    /// A whole number from 0 to `n - 1`; 0 if `n` is 0.
    ///
    /// Takes exactly one draw, so that paired runs stay in step. The bias is under `n / 2^64`.
    #[inline]
    pub fn below(&mut self, n: usize) -> usize {
        ((u128::from(self.next_u64()) * n as u128) >> 64) as usize
    }

    /// Normally distributed, with the given mean and standard deviation.
    pub fn normal(&mut self, mean: f64, sd: f64) -> f64 {
        // Box-Muller, which takes a fixed two draws.
        let radius = libm::sqrt(-2.0 * libm::log(1.0 - self.uniform()));
        mean + sd * radius * libm::cos(std::f64::consts::TAU * self.uniform())
    }
}

/// The SplitMix64 step: a bijection under which neighbouring inputs give unrelated outputs.
fn mix(value: u64) -> u64 {
    let z = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
