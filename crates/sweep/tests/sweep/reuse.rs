use std::sync::Arc;

use sweepgate_spec::Seeds;
use sweepgate_sweep::{Error, Results, reusable_runs};

use crate::support::{Folder, content, dice};

const TWO_ARMS: &str = "
seeds: {A: {from: 1, count: 300}}
arms: {plain: {}, lucky: {set: {bonus: 1}}}";

const FROM_FILE: &str = "seeds: {A: {from: 1, count: 5}}\nset: {bonus_file: bonus.txt}";

#[test]
fn any_number_of_jobs_gives_the_runs_of_a_plain_loop() {
    let looped = |bonus: f64| dice().unwrap().play(&[("bonus", bonus.into())], 1..=300).unwrap();
    let expected = content(&[0.0, 1.0].map(|bonus| Arc::new(looped(bonus))));
    for jobs in [1, 2, 7] {
        assert_eq!(content(&Folder::with_jobs(jobs).sweep(TWO_ARMS).runs), expected);
    }
}

#[test]
fn a_second_sweep_plays_nothing_and_gives_the_same_runs() {
    let folder = Folder::new();
    let (first, second) = (folder.sweep(TWO_ARMS), folder.sweep(TWO_ARMS));
    assert_eq!((first.played, second.played), (600, 0));
    assert_eq!(content(&first.runs), content(&second.runs));
}

#[test]
fn only_new_settings_and_seeds_are_played_whatever_the_names() {
    let folder = Folder::new();
    folder.sweep(TWO_ARMS);
    let grown = "
seeds: {X: {from: 201, count: 110}, Y: {from: 0, count: 3, step: 2}}
arms: {a: {set: {bonus: 1}}, twin: {set: {bonus: 1.0}}, new: {set: {bonus: 2}}}";
    assert_eq!(reusable_runs(&folder.out(), &folder.plan(grown), dice(), "".as_ref()), Ok(2 * 102));
    let swept = folder.sweep(grown);
    assert_eq!(swept.played, 11 + 113);
    assert_eq!(content(&swept.runs), content(&Folder::new().sweep(grown).runs));
}

#[test]
fn fresh_plays_everything_again_and_later_sweeps_reuse_that() {
    let mut folder = Folder::new();
    folder.sweep(TWO_ARMS);
    folder.options.fresh = true;
    assert_eq!(folder.sweep(TWO_ARMS).played, 600);
    folder.options.fresh = false;
    assert_eq!(folder.sweep(TWO_ARMS).played, 0);
}

#[test]
fn runs_follow_the_content_of_a_file_that_the_model_reads() {
    let folder = Folder::new();
    for (bonus, played) in [(10.0, 5), (20.0, 5), (10.0, 0)] {
        folder.write("bonus.txt", &bonus.to_string());
        assert_eq!(folder.sweep(FROM_FILE).played, played);
        let stored = Results::open(&folder.out()).unwrap().runs(&folder.plan(FROM_FILE), []);
        assert_eq!(stored.unwrap()[0].numbers("roll").unwrap()[0].floor(), bonus);
    }
}

#[test]
fn a_cell_that_the_model_rejects_is_named_before_the_folder_is_made() {
    let folder = Folder::new();
    let spec = "seeds: {A: {from: 1, count: 5}}\narms: {a: {}, b: {set: {bonus_file: no.txt}}}";
    let Err(Error::BadInput(message)) = folder.try_sweep(spec, |_| ()) else { panic!() };
    assert!(message.starts_with("cell `b`: cannot read no.txt"), "{message}");
    assert!(!folder.out().exists());
}

#[test]
fn stored_runs_that_the_schedule_does_not_ask_for_do_not_count() {
    let spec = |run: &str| {
        format!(
            "seeds: {{A: {{from: 0, count: 20}}, B: {{from: 20, count: 20, run: {run}}}}}
arms: {{low: {{}}, high: {{set: {{bonus: 5}}}}}}
gates: [median(roll) > 3]"
        )
    };
    let folder = Folder::new();
    folder.sweep(&spec("all"));
    let swept = folder.sweep(&spec("finalists"));
    assert_eq!(swept.runs.iter().map(|runs| runs.len()).collect::<Vec<_>>(), [20, 40]);
    let results = Results::open(&folder.out()).unwrap();
    let stored = results.runs(&folder.plan(&spec("finalists")), []).unwrap();
    assert_eq!(content(&stored), content(&swept.runs));
    let cells = results.last_sweep().cells.iter();
    let recorded: Vec<_> =
        cells.map(|cell| Arc::new(results.counted_runs(cell).unwrap())).collect();
    assert_eq!(content(&recorded), content(&swept.runs));
    assert_eq!(results.model(), Some(dice().unwrap().info()));
}

#[test]
fn a_search_gets_exactly_its_seeds_and_leaves_the_last_sweep_alone() {
    let folder = Folder::new();
    folder.sweep(TWO_ARMS);
    let before = Results::open(&folder.out()).unwrap().last_sweep().clone();
    let plan = folder.plan(TWO_ARMS);
    let trial = |from, count| (plan.setting(&plan.cells[0]), Seeds::consecutive(from, count));
    let mut session = folder.session(&plan, Box::new(|_| ())).unwrap();
    let tables = session.play(&[trial(299, 4), trial(301, 3)]).unwrap();
    assert_eq!(tables[0].seeds(), [299, 300, 301, 302]);
    assert_eq!(tables[1].seeds(), [301, 302, 303]);
    assert_eq!(session.played(), 3);
    session.close().unwrap();
    assert_eq!(Results::open(&folder.out()).unwrap().last_sweep(), &before);
}

#[test]
fn reading_a_folder_that_does_not_exist_creates_nothing() {
    let folder = Folder::new();
    assert_eq!(reusable_runs(&folder.out(), &folder.plan(TWO_ARMS), dice(), "".as_ref()), Ok(0));
    assert!(matches!(Results::open(&folder.out()), Err(Error::NoResults(_))));
    assert!(!folder.out().exists());
}
