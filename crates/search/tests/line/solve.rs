use sweepgate_search::line::{Solution, SolveFinding};

use crate::world::{Curve, World, share, sigmoid, step};

const ARMS: &str = "arms: {varied: {}, other: {set: {x: 0.37}}}";

fn covers(solution: &Solution, truth: f64) -> bool {
    solution.ci.is_some_and(|[low, high]| low <= truth && truth <= high)
}

#[test]
fn intervals_cover_the_true_value() {
    let curves: [(&str, Curve); 4] = [
        ("straight", |x| 20.0 + 75.0 * x),
        ("falling curve", |x| 95.0 * (-3.0 * x).exp()),
        ("steep sigmoid", |x| 10.0 + 80.0 * sigmoid(x, 0.36, 0.1)),
        ("shoulder", |x| 10.0 + 85.0 * sigmoid(x, 0.3, 0.3)),
    ];
    for ((name, curve), correlation) in curves.into_iter().zip([0.5, 0.99, 0.0, 0.5]) {
        let median = curve(0.37);
        let equations = [
            format!("mean(y) = {}", median * (0.45_f64 * 0.45 / 2.0).exp()),
            format!("median(y) = {median}"),
            format!("rate(win) = {median}%"),
            "mean(y) = other".to_owned(),
            "median(y) = other".to_owned(),
            "rate(win) = other".to_owned(),
        ];
        for equation in equations {
            let results = World::with_spec(ARMS, curve)
                .arm("varied")
                .noise(0.45, correlation)
                .repeat(|world| world.solve(&equation));
            let solved = share(&results, |solution| solution.finding == SolveFinding::Solved);
            let covered = 100.0 * share(&results, |solution| covers(solution, 0.37)) / solved;
            let runs = results.iter().map(|s| s.trace.runs).sum::<u64>() / results.len() as u64;
            println!(
                "solve: {name}, {equation}: solved {solved:.1}, covered {covered:.1}, {runs} runs"
            );
            assert!(solved >= 90.0 && covered >= 85.0 && runs < 500, "{name}, {equation}");
            assert!(results.iter().all(|s| s.value.is_none_or(|value| covers(s, value))));
        }
    }
}

#[test]
fn a_scaled_or_shifted_arm_is_a_target() {
    for (equation, truth) in [("mean(y) = 2 * other", 0.74), ("mean(y) = other - 10", 0.27)] {
        let solution =
            World::with_spec(ARMS, |x| 100.0 * x).noise(0.01, 0.5).solve(equation).unwrap();
        assert!((solution.value.unwrap() - truth).abs() < 0.01, "{solution:#?}");
    }
}

#[test]
fn a_target_arm_with_a_grid_on_the_knob_moves_with_it() {
    let spec = "arms: {varied: {set: {lift: 2}}, other: {}}\ngrid: {x: [0, 1]}";
    let mut world = World::with_spec(spec, |x| 100.0 * x).noise(0.01, 0.5);
    assert!((world.solve("mean(y) = other + 30").unwrap().value.unwrap() - 0.3).abs() < 0.01);
}

#[test]
fn a_game_without_noise_is_solved_to_three_digits() {
    let mut world = World::new(|x| x * x).noise(0.0, 1.0).along("x", 0.0, 1000.0);
    let solution = world.solve("mean(y) = 2").unwrap();
    assert_eq!((solution.value, solution.ci), (Some(1.414), Some([1.414, 1.415])));
}

#[test]
fn a_target_out_of_reach_is_said_to_be() {
    for (equation, closest) in [("median(y) = 500", 1.0), ("median(y) = 2", 0.0)] {
        let solution = World::new(|x| 20.0 + 75.0 * x).noise(0.1, 0.9).solve(equation).unwrap();
        assert_eq!(solution.finding, SolveFinding::OutOfReach);
        assert_eq!((solution.value, solution.closest), (None, closest));
    }
}

#[test]
fn a_target_that_is_jumped_over_is_not_solved() {
    let results =
        World::new(|x| 90.0 - 70.0 * step(x, 0.437)).repeat(|w| w.solve("median(y) = 50"));
    let jumped = share(&results, |s| {
        s.finding == SolveFinding::JumpedOver && s.between == Some([0.436, 0.437])
    });
    println!("solve: jumped over {jumped:.1}");
    assert!(jumped >= 95.0);
}

#[test]
fn a_hump_between_two_low_ends_is_found() {
    let mut world = World::new(|x| 100.0 - 160.0 * (x - 0.5).abs()).noise(0.05, 0.5);
    let solution = world.solve("median(y) = 70").unwrap();
    assert!((solution.value.unwrap() - 0.3125).abs() < 0.02 && solution.crosses_again);
}

#[test]
fn a_whole_knob_gets_the_nearest_whole_value() {
    let solve = |curve, equation| {
        World::new(curve).noise(0.01, 0.5).along("n", 1.0, 50.0).solve(equation).unwrap()
    };
    let hit = solve(|n| 10.0 * n, "mean(y) = 70");
    assert_eq!(hit.value, Some(7.0));
    let missed = solve(|n| 10.0 * n, "mean(y) = 73");
    assert_eq!(
        (missed.finding, missed.value, missed.between),
        (SolveFinding::Nearest, Some(7.0), Some([7.0, 8.0]))
    );
    assert_eq!(
        solve(|n| n + 100.0 * step(n, 8.0), "mean(y) = 73").finding,
        SolveFinding::JumpedOver
    );
}

#[test]
fn two_whole_values_show_no_jump() {
    let mut world = World::new(|n| 10.0 * n).noise(0.01, 0.5).along("n", 1.0, 2.0);
    assert_eq!(world.solve("mean(y) = 15").unwrap().finding, SolveFinding::Nearest);
}

#[test]
fn the_interval_for_a_rate_of_100_percent_starts_before_the_rate_gets_there() {
    let results = World::new(|x| 20.0 + 100.0 * x).repeat(|world| world.solve("rate(win) = 100%"));
    assert!(share(&results, |solution| covers(solution, 0.8)) >= 95.0);
    assert!(share(&results, |solution| covers(solution, 0.5)) <= 10.0);
}

#[test]
fn a_knob_that_does_nothing_seldom_solves_anything() {
    let results = World::new(|_| 60.0).repeat(|world| world.solve("median(y) = 60"));
    let placed = share(&results, |s| s.ci.is_some_and(|ci| ci.iter().all(|end| end.is_finite())));
    println!(
        "solve: flat, solved {:.1}, with both ends {placed:.1}",
        share(&results, |s| s.value.is_some())
    );
    assert!(placed <= 5.0);
}

#[test]
fn a_target_past_the_cap_is_neither_solved_nor_ruled_out() {
    let spec = "metrics: {capped: {expr: 'least(y, 60)', censored_when: y > 60}}";
    let solution = World::with_spec(spec, |x| 20.0 + 100.0 * x).solve("median(capped) = 80");
    assert_eq!(solution.unwrap().finding, SolveFinding::Unresolved);
}
