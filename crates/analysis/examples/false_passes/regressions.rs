//! `--regressions-only`, on changes that only reshuffle luck and on real nerfs.

use sweepgate_gates::Tolerance;

use super::{TWENTY_CELLS, TWO_ARMS, UNSEEDED, gate, x};
use crate::simulate::{Case, Claim, Draw, Row};

/// No gate passes in either build, which is the
/// worst case for false alarms; under a tolerance they all pass.
pub fn all() -> Vec<Case> {
    fn is_nerfed(draw: &Draw) -> bool {
        draw.is_true && !draw.is_earlier && draw.cell == 0
    }
    fn wins(draw: &mut Draw, nerfed: f64) -> Row {
        let chance = if is_nerfed(draw) { nerfed } else { 0.6 };
        x((draw.own.uniform() < chance).into())
    }
    let case = |name, check: &str, game| Case {
        allowed: 0.025,
        claim: Claim::Regressed(None),
        ..gate(name, check, ["", ""], game)
    };
    let skewed = |draw: &mut Draw| x(draw.normal().exp() * if is_nerfed(draw) { 0.5 } else { 1.0 });
    let sunk = |draw: &mut Draw| x(draw.normal() - f64::from(is_nerfed(draw)));
    let in_one_group = |draw: &mut Draw| {
        let group = draw.own.next_u64() % 4;
        let nerf = f64::from(is_nerfed(draw) && group == 0);
        vec![("x", (draw.normal() - nerf).into()), ("g", (group as f64).into())]
    };
    let two_arms = |name, check, game| case(name, check, game).scoped("arms: [a]").with(TWO_ARMS);
    vec![
        case("Regression, rate, 60% to 45%", "rate(x > 0) > 90%", |draw| wins(draw, 0.45)),
        case("Regression, band, 60% to 40%", "rate(x > 0) between 59% and 61%", |draw| {
            wins(draw, 0.4)
        }),
        case("Regression, skewed mean, halved", "mean(x) > 9", skewed),
        Case {
            cost: 4,
            ..case("Regression, the same unpaired", "mean(x) > 9", skewed).with(UNSEEDED)
        },
        case("Regression, median, halved", "median(x) > 9", skewed),
        case("Regression, `min`, 1 SD", "min(x) > -1", sunk),
        case("Regression, one of 4 groups, 1 SD", "mean(x) > 9", in_one_group).scoped("by: g"),
        Case {
            cost: 4,
            ..case("Regression, one of 20 cells, 60% to 35%", "rate(x > 0) > 90%", |draw| {
                wins(draw, 0.35)
            })
            .with(TWENTY_CELLS)
        },
        two_arms("Regression, rate against an arm, 60% to 35%", "rate(x > 0) > b + 50%", |draw| {
            wins(draw, 0.35)
        }),
        two_arms("Regression, median against an arm, 1 SD", "median(x) > b + 9", sunk),
        Case {
            claim: Claim::Regressed(Some(Tolerance::Share(0.1))),
            ..case(
                "Regression, `--tolerance 10%`, 60% to 50% or to 30%",
                "rate(x > 0) > 1%",
                |draw| {
                    let later = if draw.is_true { 0.3 } else { 0.5 };
                    x((draw.own.uniform() < if draw.is_earlier { 0.6 } else { later }).into())
                },
            )
        },
    ]
}
