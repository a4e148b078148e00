//! Every way of watching a process must pass the same tests.

use std::process::Command;
use std::time::Duration;

use super::portable::Threaded;
use super::unix::Polled;
use super::{Process, ProcessState};

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

/// Reads both pipes until `is_done`.
fn read_until(
    process: &mut impl Process,
    is_done: impl Fn(ProcessState, &[Vec<u8>; 2]) -> bool,
) -> [Vec<u8>; 2] {
    let mut output = [Vec::new(), Vec::new()];
    loop {
        let mut take = |pipe, bytes: &[u8]| output[pipe as usize].extend_from_slice(bytes);
        let state = process.advance(Duration::from_millis(20), &mut take).unwrap();
        if is_done(state, &output) {
            return output;
        }
    }
}

macro_rules! suite {
    ($($name:ident: $spawn:expr;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn both_pipes_are_read_to_their_ends_without_deadlock() {
                let script = "head -c 300000 /dev/zero >&2; head -c 200000 /dev/zero; exit 3";
                let mut process = $spawn(shell(script)).unwrap();
                let output = read_until(&mut process, |state, _| state == ProcessState::Finished);
                assert_eq!(output.map(|bytes| bytes.len()), [200_000, 300_000]);
                assert_eq!(process.end().unwrap().code(), Some(3));
            }

            #[test]
            fn ending_a_program_ends_the_grandchild_that_holds_its_pipes() {
                let mut process = $spawn(shell("sleep 600 & exit 0")).unwrap();
                read_until(&mut process, |state, _| state == ProcessState::Exited);
                assert_eq!(process.end().unwrap().code(), Some(0));
                read_until(&mut process, |state, _| state == ProcessState::Finished);
            }

            #[test]
            fn a_program_that_closes_its_pipes_is_still_running() {
                let mut process = $spawn(shell("echo up; exec sleep 600 >&- 2>&-")).unwrap();
                read_until(&mut process, |_, output| !output[0].is_empty());
                for _ in 0..5 {
                    read_until(&mut process, |state, _| state == ProcessState::Running);
                }
                assert_eq!(process.end().unwrap().code(), None);
            }
        }
    )*};
}

suite! {
    polled: Polled::spawn;
    polled_without_pidfd: |command| Polled::spawn(command).map(Polled::without_pidfd);
    threaded: Threaded::spawn;
}
