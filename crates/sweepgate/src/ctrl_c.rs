//! Ends any command on Ctrl-C, SIGTERM or SIGHUP.
//!
//! Code that plays runs sees a flag, stores what has finished and returns an error. Whatever else is
//! going on a moment later, such as analysis or drawing, is ended with the process.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, process, thread};

use sweepgate_core::interruption::when_no_delay;

use crate::exit::Exit;
use crate::terminal;

/// How long a command has to return by itself, once its runs and files are safe.
const TIME_TO_RETURN: Duration = Duration::from_millis(200);

/// Returns the flag that Ctrl-C sets. A second Ctrl-C ends the process at once.
pub(crate) fn catch() -> Arc<AtomicBool> {
    let cancel = Arc::<AtomicBool>::default();
    let flag = Arc::clone(&cancel);
    let handle = move || match flag.swap(true, Ordering::SeqCst) {
        true => process::exit(Exit::Interrupted as i32),
        false => drop(thread::spawn(end_process)),
    };
    // Fails only if the user's game has installed a handler already.
    sweepgate_worker::command::keeping_nohup(|| _ = ctrlc::set_handler(handle));
    cancel
}

fn end_process() {
    when_no_delay(|_| ());
    thread::sleep(TIME_TO_RETURN);
    when_no_delay(|temporary| {
        for path in temporary {
            // There is nobody left to act on a failure.
            let _ = fs::remove_dir_all(path).or_else(|_| fs::remove_file(path));
        }
        terminal::note("interrupted; finished runs are kept, and no file is half written");
        process::exit(Exit::Interrupted as i32)
    })
}
