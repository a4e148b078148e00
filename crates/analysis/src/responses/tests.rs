use std::path::Path;
use std::sync::Arc;

use sweepgate_core::{Failure, GameInfo, KnobInfo, KnobKind};
use sweepgate_core::{MetricInfo, MetricKind, Rng, RunTable};
use sweepgate_gates::Counted;
use sweepgate_spec::{Environment, Options, Plan, Source};

use crate::report::{FlagKind, HeatMap, KnobReport};

/// The metric `y` at knobs `a` and `b`, given noise of deviation 1 that cells partly share.
type Truth = fn(f64, f64, f64) -> f64;

#[test]
fn knobs_rank_by_effect_and_an_inert_one_is_noise() {
    let spec = "grid: {b: [0, 1, 2], a: [2, 0, 1]}\nshow: [mean(y)]";
    let (knobs, maps) = TestSweep::play(spec, 0, |a, _, noise| 3.0 * a + noise).respond();
    assert_eq!((knobs[0].name.as_str(), knobs[0].noise_level), ("a", false));
    assert!(knobs[0].importance > 0.99 && knobs[1].noise_level);
    assert_near(&values(&knobs[0]), &[0.0, 3.0, 6.0], 0.5);
    assert_eq!(maps[0].x.knob, "a");
    assert_near(&maps[0].values[2], &[0.0, 3.0, 6.0], 0.5);
}

#[test]
fn a_thinned_grid_does_not_credit_one_knob_with_anothers_effect() {
    for kept in ["a <= b", "a - b <= 1 and b - a <= 1"] {
        let spec =
            format!("grid: {{a: [0, 1, 2, 3], b: [0, 1, 2, 3]}}\nwhere: {kept}\nshow: [mean(y)]");
        let (knobs, maps) = TestSweep::play(&spec, 0, |a, _, _| 0.1 * a).respond();
        assert_near(&values(&knobs[0]), &[0.0, 0.1, 0.2, 0.3], 1e-9);
        assert_eq!((knobs[1].importance, knobs[1].noise_level), (0.0, true));
        assert!(maps[0].values[0][3].is_nan());
    }
}

#[test]
fn knobs_that_only_move_together_are_left_out() {
    let spec = "grid: {a: [0, 1, 2], b: [0, 1, 2]}\nwhere: a == b\nshow: [mean(y)]";
    let (knobs, maps) = TestSweep::play(spec, 0, |a, _, noise| a + noise).respond();
    assert!(knobs.is_empty() && maps.is_empty());
}

#[test]
fn a_knob_that_moves_only_the_tail_moves_the_mean_and_not_the_median() {
    let spec = "grid: {a: [0, 1, 2]}\nshow: [mean(y), median(y)]";
    let tail: Truth = |a, _, noise| if noise > 0.7 { noise + 50.0 * a } else { noise };
    let (knobs, _) = TestSweep::play(spec, 0, tail).respond();
    assert_eq!((knobs[0].noise_level, knobs[1].noise_level), (false, true));
}

#[test]
fn a_step_is_flagged_with_the_cliff_arguments_of_its_steepest_line() {
    let spec = "grid: {a: [0, 1, 2, 3], b: [1, 2]}\nshow: [median(y)]";
    let (knobs, _) =
        TestSweep::play(spec, 0, |a, b, noise| f64::from(a > 1.5) * 9.0 * b + noise).respond();
    assert_eq!(knobs[0].marks, [(FlagKind::SteepStep, 1, 2)]);
    let arguments = "--knob a --between 1 2 --stat 'median(y)' --arm a=1,b=2`.";
    assert!(knobs[0].flags[0].detail.ends_with(arguments), "{}", knobs[0].flags[0].detail);
}

#[test]
fn a_wide_step_of_a_straight_line_is_not_steep() {
    let spec = "grid: {a: [1, 2, 3, 100]}\nshow: [mean(y)]";
    assert!(TestSweep::play(spec, 0, |a, _, noise| a + noise).respond().0[0].flags.is_empty());
}

#[test]
fn a_hump_turns_back() {
    let spec = "grid: {a: [-3, -2, -1, 0, 1, 2, 3]}\nshow: [mean(y)]";
    let (knobs, _) = TestSweep::play(spec, 0, |a, _, noise| noise - a.abs()).respond();
    assert_eq!(knobs[0].flags.iter().map(|f| f.kind).collect::<Vec<_>>(), [FlagKind::NonMonotone]);
}

#[test]
fn a_cell_that_stopped_early_is_compared_on_the_seeds_that_all_share() {
    let mut sweep = TestSweep::play("grid: {a: [0, 1]}\nshow: [mean(y)]", 0, |_, _, noise| noise);
    sweep.runs[1] = Arc::new(sweep.runs[0].select(&Vec::from_iter(0..10)));
    let values = values(&sweep.respond().0[0]);
    assert_eq!(values[0], values[1]);
}

#[test]
fn failed_runs_and_capped_runs_leave_honest_levels() {
    let spec = "grid: {a: [0, 1, 2], b: [0, 1]}\nmetrics: {y: {cap: 15}}\nshow: [median(y)]";
    let capped: Truth = |a, b, noise| match noise > 1.0 || a + b == 0.0 {
        true => f64::NAN,
        false => (10.0 * a + noise).min(15.0),
    };
    let (knobs, _) = TestSweep::play(spec, 0, capped).respond();
    assert_near(&values(&knobs[0]), &[0.0, 10.0, 15.0], 1.0);
    let top = knobs[0].levels[2].estimate;
    assert!(top.at_least && top.ci.unwrap()[1].is_infinite() && !knobs[0].noise_level);
}

/// `--nocapture` prints the figures that docs/search.md quotes.
#[test]
fn inert_knobs_are_seldom_called_real_and_averaged_levels_cover() {
    const SWEEPS: u64 = 1000;
    let spec = "grid: {a: [0, 1, 2, 3], b: [0, 1, 2]}\n\
                show: [mean(y), median(y), p90(y), rate(y > 1), 'ratio(y, 2)']";
    let mean = f64::exp(0.45 * 0.45 / 2.0);
    let truths = [mean, 1.0, f64::exp(0.45 * 1.281_551_6), 0.5, mean / 2.0];
    let (mut alarms, mut covered) = ([0; 5], [0; 5]);
    for sweep in 0..SWEEPS {
        let (knobs, _) =
            TestSweep::play(spec, sweep, |_, _, noise| f64::exp(0.45 * noise)).respond();
        for (stat, knobs) in knobs.chunks(2).enumerate() {
            alarms[stat] += u64::from(knobs.iter().any(|k| !k.noise_level));
            let [low, high] =
                knobs.iter().find(|k| k.name == "a").unwrap().levels[0].estimate.ci.unwrap();
            covered[stat] += u64::from(low <= truths[stat] && truths[stat] <= high);
        }
    }
    println!("of {SWEEPS}: false alarms {alarms:?}, covered {covered:?}");
    assert!(alarms.iter().all(|&count| 100 * count <= 6 * SWEEPS), "{alarms:?}");
    assert!(covered.iter().all(|&count| 100 * count >= 93 * SWEEPS), "{covered:?}");
}

fn values(knob: &KnobReport) -> Vec<f64> {
    knob.levels.iter().map(|level| level.estimate.value).collect()
}

fn assert_near(found: &[f64], expected: &[f64], slack: f64) {
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= slack), "{found:?}");
}

struct TestSweep {
    plan: Plan,
    runs: Vec<Arc<RunTable>>,
}

impl TestSweep {
    /// Plays 40 seeds a cell, which differ with `sweep`. A run whose truth is NaN fails.
    fn play(spec: &str, sweep: u64, truth: Truth) -> Self {
        let text =
            format!("model: shape\nseeds: {{A: {{from: {}, count: 40}}}}\n{spec}", 40 * sweep);
        let source = Source::decode(Path::new("test.yaml"), text.as_bytes()).unwrap();
        let plan = sweepgate_spec::plan(&source, &mut TestGame::info(), &Options::default())
            .unwrap_or_else(|problems| panic!("{}", problems.render(false)));
        let play = |cell: &sweepgate_spec::Cell| {
            let knobs = plan.knobs_of(cell);
            let [a, b] = ["a", "b"].map(|knob| knobs[knob].as_number().unwrap());
            let mut table = RunTable::default();
            for seed in 40 * sweep..40 * (sweep + 1) {
                let noise = |stream: &str| Rng::new(seed, stream).normal(0.0, 0.5_f64.sqrt());
                match truth(a, b, noise("shared") + noise(&cell.name)) {
                    y if y.is_nan() => table.push_failure(seed, Failure::new("crashed")),
                    y => table.push(seed, [("y", y.into())]),
                }
            }
            Arc::new(table)
        };
        Self { runs: plan.cells.iter().map(play).collect(), plan }
    }

    fn respond(&self) -> (Vec<KnobReport>, Vec<HeatMap>) {
        let count = |table: &Arc<RunTable>| Counted::whole_blocks(table, &self.plan.blocks);
        let counted: Vec<Counted> = self.runs.iter().map(count).collect();
        super::responses(&self.plan, &self.runs, &counted, &vec![None; counted.len()])
    }
}

struct TestGame(GameInfo);

impl TestGame {
    fn info() -> Self {
        Self(GameInfo {
            name: "shape".to_owned(),
            knobs: ["a", "b"]
                .map(|name| KnobInfo {
                    default: Some(0.0.into()),
                    ..KnobInfo::new(name, KnobKind::Number)
                })
                .into(),
            metrics: vec![MetricInfo::new("y", MetricKind::Number)],
            ..GameInfo::default()
        })
    }
}

impl Environment for TestGame {
    fn games(&self) -> Vec<&GameInfo> {
        vec![&self.0]
    }
}
