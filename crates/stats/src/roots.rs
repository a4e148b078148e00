//! Where a monotone function changes sign.

/// The largest number in `0..=limit` at which `holds`, which is true up to some point and then false.
pub(crate) fn largest_where(limit: f64, holds: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut high) = (0.0, limit);
    for _ in 0..36 {
        let middle = f64::midpoint(low, high);
        *(if holds(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}

/// Where a rising function is zero, or the end of `floor..=start` that is nearest to that. It is
/// bracketed by going down from `start` in doubling steps, and then found by the Illinois method.
pub(crate) fn crossing(rising: impl Fn(f64) -> f64, floor: f64, start: f64, mut step: f64) -> f64 {
    let mut high = (start, rising(start));
    if high.1 <= 0.0 {
        return start;
    }
    let mut low = loop {
        let at = if step > 0.0 { (start - step).max(floor) } else { floor };
        match rising(at) {
            value if value <= 0.0 => break (at, value),
            _ if at == floor => return floor,
            value => (high, step) = ((at, value), 3.0 * step),
        }
    };
    let mut last_side = None;
    for _ in 0..100 {
        let share = low.1 / (low.1 - high.1);
        let at = low.0 + if share > 0.0 && share < 1.0 { share } else { 0.5 } * (high.0 - low.0);
        let value = rising(at);
        if value.abs() < 1e-10 {
            return at;
        }
        if !(low.0 < at && at < high.0) {
            break;
        }
        let is_low = value < 0.0;
        let (moved, kept) = if is_low { (&mut low, &mut high) } else { (&mut high, &mut low) };
        *moved = (at, value);
        if last_side.replace(is_low) == Some(is_low) {
            kept.1 /= 2.0;
        }
    }
    low.0
}
