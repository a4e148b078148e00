use std::sync::atomic::Ordering;

use sweepgate_sweep::{Error, Event, Results};

use crate::support::{Folder, Swept, content};

fn failed_and_played(swept: &Swept) -> Vec<(usize, usize)> {
    swept.runs.iter().map(|runs| (runs.failures().len(), runs.len())).collect()
}

#[test]
fn a_game_that_always_fails_is_given_up_at_the_same_runs_whatever_the_jobs() {
    let spec = "seeds: {A: {from: 1, count: 500}}\nset: {crash_on: all}\ngrid: {bonus: [1, 2]}";
    let (one, many) = (Folder::with_jobs(1).sweep(spec), Folder::with_jobs(8).sweep(spec));
    assert_eq!(failed_and_played(&one), [(5, 5), (1, 1)]);
    assert_eq!(one.notices, ["the first 6 runs all failed, so the others were not played"]);
    assert_eq!(content(&many.runs), content(&one.runs));
}

#[test]
fn a_broken_first_cell_does_not_stop_the_others() {
    let spec = "seeds: {A: {from: 1, count: 50}}\narms: {bad: {set: {crash_on: all}}, good: {}}";
    for jobs in [1, 4] {
        assert_eq!(failed_and_played(&Folder::with_jobs(jobs).sweep(spec)), [(50, 50), (0, 50)]);
    }
}

#[test]
fn bad_seeds_at_the_start_do_not_stop_a_sweep() {
    let spec = "seeds: {A: {from: 1, count: 40}}\nset: {crash_on: 1 2 3 4 5 6 7 8 9 10}";
    assert_eq!(failed_and_played(&Folder::with_jobs(1).sweep(spec)), [(10, 40)]);
}

#[test]
fn failed_runs_are_shown_once_and_stay_on_record() {
    let spec = "seeds: {A: {from: 1, count: 8}}\nset: {crash_on: 2 4}";
    let (folder, mut shown) = (Folder::with_jobs(1), Vec::new());
    let first = folder.try_sweep(spec, |event| {
        if let Event::Failed { cell, seed, .. } = event {
            shown.push(format!("{} {seed}", cell.unwrap()));
        }
    });
    assert_eq!(shown, ["default 2", "default 4"]);
    let second = folder.sweep(spec);
    assert_eq!(second.played, 0);
    assert_eq!(
        second.notices,
        ["keeping 2 earlier failed runs of this build on record; --fresh starts anew"]
    );
    assert_eq!(content(&second.runs), content(&first.unwrap().runs));
}

#[test]
fn runs_before_one_that_stalls_are_saved_while_it_stalls_and_a_cancel_does_not_wait_for_it() {
    let spec = "seeds: {A: {from: 0, count: 5000}}\nset: {stall_on: 3000}";
    let folder = Folder::with_jobs(1);
    let plan = folder.plan(spec);
    let result = folder.try_sweep(spec, |_| {
        let stored = Results::open(&folder.out()).unwrap().runs(&plan, []).unwrap();
        folder.options.cancel.fetch_or(stored[0].len() == 3000, Ordering::Relaxed);
    });
    assert_eq!(result.err(), Some(Error::Interrupted));
    assert!(!Results::open(&folder.out()).unwrap().last_sweep().finished);
}

#[test]
fn a_folder_takes_one_session_at_a_time() {
    let folder = Folder::new();
    let plan = folder.plan("seeds: {A: {from: 1, count: 5}}");
    let _first = folder.session(&plan, Box::new(|_| ())).unwrap();
    assert!(matches!(folder.session(&plan, Box::new(|_| ())), Err(Error::InUse(_))));
}
