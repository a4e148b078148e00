//! One run, as the model sees it.

use std::fmt;
use std::sync::Arc;

use crate::text::hint;
use crate::{GameInfo, MetricKind, Rng, Value};

/// The run being played: its seed, its random streams and the metrics that it yields.
#[derive(Debug)]
pub struct Run {
    seed: u64,
    game: Arc<GameInfo>,
    pub(crate) values: Vec<Option<Value>>,
    pub(crate) mistake: Option<String>,
    pub(crate) trace: Option<Vec<String>>,
}

impl Run {
    /// The run's seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The random stream named `stream`, from its start.
    ///
    /// Give spawns, loot and the bot a stream each. A knob that changes one of them then leaves
    /// the others' draws alone, and comparisons between cells get sharper.
    pub fn rng(&self, stream: &str) -> Rng {
        Rng::new(self.seed, stream)
    }

    /// Sets a metric. One that is never set counts as missing; one that the game did not
    /// declare, or a value of the wrong type, fails the run.
    pub fn record(&mut self, metric: &str, value: impl MetricValue) {
        self.set(metric, value.to_value());
    }

    /// Adds a line to the story that `replay` prints. In a sweep it costs nothing, provided that
    /// the line is made with `format_args!`.
    #[inline]
    pub fn trace(&mut self, line: impl fmt::Display) {
        if let Some(lines) = &mut self.trace {
            lines.push(line.to_string());
        }
    }

    pub(crate) fn new(game: Arc<GameInfo>) -> Self {
        let values = vec![None; game.metrics.len()];
        Self { seed: 0, game, values, mistake: None, trace: None }
    }

    pub(crate) fn start(&mut self, seed: u64) {
        self.seed = seed;
        self.values.fill(None);
        self.mistake = None;
    }

    fn set(&mut self, name: &str, value: Value) {
        let metrics = &self.game.metrics;
        let given = MetricKind::of(&value);
        let mistake = match metrics.iter().position(|metric| metric.name == name) {
            Some(index) if metrics[index].kind == given => {
                self.values[index] = Some(value);
                return;
            }
            Some(index) => format!(
                "the model declares `{name}` as a {} but records a {}",
                metrics[index].kind.as_str(),
                given.as_str()
            ),
            None => {
                let hint = hint(name, metrics.iter().map(|metric| &metric.name));
                format!("the model records `{name}` but does not declare it{hint}")
            }
        };
        self.mistake.get_or_insert(mistake);
    }
}

/// What [`Run::record`] takes: any primitive number, a `bool`, a `&str` or a `String`; or, for a
/// list, a slice, an array or a `Vec` of these or of lists.
pub trait MetricValue: sealed::Sealed {}

impl<T: sealed::Sealed> MetricValue for T {}

mod sealed {
    use crate::Value;

    pub trait Sealed {
        #[doc(hidden)]
        fn to_value(&self) -> Value;
    }

    macro_rules! numbers {
        ($($type:ty)*) => {$(
            impl Sealed for $type {
                fn to_value(&self) -> Value {
                    Value::Number(*self as f64)
                }
            }
        )*};
    }
    numbers!(f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

    impl Sealed for bool {
        fn to_value(&self) -> Value {
            (*self).into()
        }
    }

    impl Sealed for str {
        fn to_value(&self) -> Value {
            self.into()
        }
    }

    impl Sealed for String {
        fn to_value(&self) -> Value {
            self.as_str().into()
        }
    }

    impl<T: Sealed + ?Sized> Sealed for &T {
        fn to_value(&self) -> Value {
            T::to_value(self)
        }
    }

    impl<T: Sealed> Sealed for [T] {
        fn to_value(&self) -> Value {
            self.iter().map(T::to_value).collect()
        }
    }

    impl<T: Sealed, const N: usize> Sealed for [T; N] {
        fn to_value(&self) -> Value {
            self.as_slice().to_value()
        }
    }

    impl<T: Sealed> Sealed for Vec<T> {
        fn to_value(&self) -> Value {
            self.as_slice().to_value()
        }
    }
}
