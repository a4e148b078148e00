//! How far a passing gate's stat may move the wrong way.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// In the stat's own unit.
    Amount(f64),
    /// Written with `%`: points of a rate, and a share of any other stat's earlier value.
    Share(f64),
}

impl Tolerance {
    pub(super) fn amount(self, is_rate: bool, earlier: f64) -> f64 {
        match self {
            Self::Share(share) if !is_rate => share * earlier.abs(),
            Self::Amount(amount) | Self::Share(amount) => amount,
        }
    }
}

impl FromStr for Tolerance {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let size = |text: &str| {
            let size = text.trim().parse().ok().filter(|size| (0.0..f64::INFINITY).contains(size));
            size.ok_or("write a number or a percentage that is not negative, such as 20 or 5%")
        };
        match text.trim().strip_suffix('%') {
            Some(percent) => Ok(Self::Share(size(percent)? / 100.0)),
            None => size(text).map(Self::Amount),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_is_points_of_a_rate_and_a_share_of_anything_else() {
        for size in (0..400).map(|quarters| f64::from(quarters) / 4.0) {
            assert_eq!(size.to_string().parse(), Ok(Tolerance::Amount(size)));
            let share: Tolerance = format!(" {size} %").parse().unwrap();
            assert_eq!(share.amount(true, 0.5), size / 100.0);
            assert_eq!(share.amount(false, -2.0), size / 50.0);
        }
        for wrong in ["", "%", "-1", "inf", "NaN%", "5%%", "5,5"] {
            assert!(wrong.parse::<Tolerance>().is_err(), "{wrong}");
        }
    }
}
