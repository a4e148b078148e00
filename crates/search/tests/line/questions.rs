use sweepgate_search::Error;

use crate::world::World;

fn refusal(mut world: World) -> String {
    match world.cliff("mean(y)") {
        Err(Error::Usage(message)) if world.played.is_empty() => message,
        other => panic!("{other:?}"),
    }
}

fn line(spec: &str) -> World {
    World::with_spec(spec, |x| 10.0 + x)
}

#[test]
fn a_grid_on_the_searched_knob_needs_no_arm() {
    assert_eq!(line("grid: {x: [0, 1, 2]}").cliff("mean(y)").unwrap().trace.arm, None);
}

#[test]
fn several_arms_or_other_grid_knobs_need_a_choice() {
    let arms = "arms: {low: {}, high: {set: {lift: 2}}}";
    assert_eq!(
        refusal(line(arms)),
        "the spec has 2 arms; choose one of `low`, `high` with `--arm`"
    );
    assert!(refusal(line(arms).arm("hgih")).contains("did you mean `high`?"));
    let grid = "grid: {x: [0, 1], lift: [1, 2]}";
    assert!(
        refusal(line(grid))
            .ends_with("`lift`; pool with `--over`, or name the cell whose values to keep, such as `--arm x=0,lift=1`")
    );
    let chosen = line(grid).arm("x=0,lift=2").cliff("mean(y)").unwrap();
    assert_eq!(chosen.trace.arm.as_deref(), Some("lift=2"));
}

#[test]
fn ranges_that_cannot_be_searched_are_refused() {
    for (knob, low, high, cause) in [
        ("lfit", 0.0, 1.0, "did you mean `lift`?"),
        ("hard", 0.0, 1.0, "is not a number"),
        ("lift", -1.0, 1.0, "must be at least 0"),
        ("x", 1.0, 1.0, "two different values"),
        ("x", 0.0, f64::NAN, "must be finite"),
        ("x", -f64::MAX, f64::MAX, "too wide"),
        ("n", 0.5, 9.0, "a whole number"),
        ("n", 1.0, 3.0, "only 3 values"),
    ] {
        let message = refusal(line("").along(knob, low, high));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_linked_knob_is_searched_like_any_other() {
    let mut world = World::with_spec("linked: {ease: {x: 2 * ease, lift: 1 + ease}}", |x| 10.0 * x)
        .noise(0.01, 0.5)
        .along("ease", 2.0, 0.0);
    assert!((world.solve("mean(y) = 40").unwrap().value.unwrap() - 1.0).abs() < 0.01);
}

#[test]
fn searches_keep_off_the_declared_seeds_and_each_others() {
    let spec = "seeds: {A: {from: 999990, count: 20, step: 1000}, B: {from: 3100000, count: 20}}";
    let mut seen = Vec::new();
    for search_seed in 0..4 {
        let mut world = line(spec);
        world.question.search_seed = search_seed;
        let trace = world.cliff("mean(y)").unwrap().trace;
        assert_eq!(trace.runs, world.played.len() as u64);
        for seed in trace.search.seeds.iter().chain(trace.confirmation.seeds.iter()) {
            assert!(!seen.contains(&seed) && !world.plan.blocks.iter().any(|b| b.contains(seed)));
            seen.push(seed);
        }
        assert_eq!((trace.search.seeds.count, trace.search.seeds.step), (40, 1000));
    }
}

#[test]
fn a_failed_run_ends_the_search() {
    let error = World::new(|x| if x > 0.9 { f64::NAN } else { x }).cliff("mean(y)").unwrap_err();
    let expected =
        "40 of 40 runs failed at `x` 1, so the search has no answer; on seed 1000000: it crashed";
    assert_eq!(error, Error::FailedRuns(expected.to_owned()));
}
