use sweepgate_search::line::{Cliff, CliffFinding};

use crate::world::{Curve, World, share, sigmoid, step};

const STATS: [&str; 3] = ["mean(y)", "median(y)", "rate(win)"];

/// For each stat, the results of many searches along `curve`.
fn searches(name: &str, curve: Curve) -> [Vec<Cliff>; 3] {
    STATS.map(|stat| {
        let results = World::new(curve).repeat(|world| world.cliff(stat));
        let findings = [
            CliffFinding::Cliff,
            CliffFinding::Gradual,
            CliffFinding::Flat,
            CliffFinding::Unresolved,
        ];
        let shares = findings.map(|finding| (finding, found(&results, finding)));
        let runs = results.iter().map(|cliff| cliff.trace.runs).sum::<u64>() / results.len() as u64;
        println!("cliff: {name}, {stat}: {shares:.1?}, {runs} runs");
        results
    })
}

fn found(results: &[Cliff], finding: CliffFinding) -> f64 {
    share(results, |cliff| cliff.finding == finding)
}

fn is_at(cliff: &Cliff, place: f64) -> bool {
    cliff.finding == CliffFinding::Cliff && cliff.between[0] < place && place <= cliff.between[1]
}

#[test]
fn a_step_is_found_where_it_is() {
    for results in searches("step", |x| 90.0 - 60.0 * step(x, 0.437)) {
        assert!(found(&results, CliffFinding::Cliff) >= 80.0);
        assert!(share(&results, |c| c.finding == CliffFinding::Cliff && !is_at(c, 0.437)) <= 2.0);
    }
}

#[test]
fn a_step_near_the_noise_is_seldom_called_gradual() {
    for results in searches("faint step", |x| 70.0 - 20.0 * step(x, 0.437)) {
        assert!(found(&results, CliffFinding::Gradual) <= 15.0);
    }
}

#[test]
fn slopes_are_not_cliffs() {
    let slopes: [(&str, Curve); 3] = [
        ("straight", |x| 90.0 - 60.0 * x),
        ("an eighth of the range", |x| 90.0 - 60.0 * sigmoid(x, 0.437, 1.0 / 8.0)),
        ("a 32nd of the range", |x| 90.0 - 60.0 * sigmoid(x, 0.437, 1.0 / 32.0)),
    ];
    for (name, curve) in slopes {
        for results in searches(name, curve) {
            assert!(found(&results, CliffFinding::Cliff) <= 5.0, "{name}");
            assert!(found(&results, CliffFinding::Gradual) >= 50.0, "{name}");
        }
    }
}

#[test]
fn a_knob_that_does_nothing_is_flat() {
    for results in searches("flat", |_| 60.0) {
        assert!(found(&results, CliffFinding::Flat) >= 90.0);
        assert!(found(&results, CliffFinding::Cliff) <= 2.0);
    }
}

#[test]
fn the_largest_of_several_cliffs_is_found() {
    let shapes: [Curve; 4] = [
        |x| 20.0 + 20.0 * step(x, 0.1) + 30.0 * step(x, 0.63) + 20.0 * step(x, 0.9),
        |x| 20.0 + 25.0 * step(x, 0.7) + 30.0 * step(x, 0.63),
        |x| 20.0 + 200.0 * (x - 0.3).abs() - 50.0 * step(x, 0.63),
        |x| 20.0 + 60.0 * sigmoid(x, 0.2, 0.05) - 40.0 * step(x, 0.63),
    ];
    for curve in shapes {
        let cliff = World::new(curve).noise(0.05, 0.5).cliff("mean(y)").unwrap();
        assert!(is_at(&cliff, 0.63), "{cliff:#?}");
    }
}

#[test]
fn a_small_step_on_a_long_slope_is_gradual() {
    let mut world = World::new(|x| 10.0 + 100.0 * x + 5.0 * step(x, 0.4)).noise(0.0, 1.0);
    assert_eq!(world.cliff("mean(y)").unwrap().finding, CliffFinding::Gradual);
}

#[test]
fn whole_numbers_have_cliffs_and_slopes_too() {
    for high in [4.0, 9.0, 30.0, 5000.0] {
        let search =
            |curve| World::new(curve).noise(0.1, 0.9).along("n", 1.0, high).cliff("mean(y)");
        let cliff = search(|n| 90.0 - 60.0 * step(n, 3.0)).unwrap();
        assert!(is_at(&cliff, 3.0) && (high > 30.0 || cliff.between == [2.0, 3.0]), "{cliff:#?}");
        assert_eq!(search(|n| 10.0 * n).unwrap().finding, CliffFinding::Gradual, "to {high}");
    }
}

#[test]
fn every_kind_of_stat_can_have_a_cliff() {
    for stat in ["p90(y)", "min(y)", "max(y)", "ratio(y, 1 + win)", "mean(y > 50)"] {
        let cliff = World::new(|x| 20.0 + 70.0 * step(x, 0.3)).noise(0.2, 0.9).cliff(stat).unwrap();
        assert!(is_at(&cliff, 0.3), "{cliff:#?}");
    }
}
