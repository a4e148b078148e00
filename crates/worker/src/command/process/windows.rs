//! What Windows adds to a process that is watched with threads.

use std::path::Path;
use std::process::ExitStatus;

use process_wrap::std::{CommandWrap, CreationFlags, JobObject, KillOnDrop};

/// Tried in this order after a program's name.
pub(crate) const EXTENSIONS: &[&str] = &["com", "exe", "bat", "cmd"];

pub(crate) const HOW_TO_EXECUTE: &str = "put its interpreter before it";

/// Puts the program in a job object, so that ending it ends what it started.
pub(super) fn contain(command: &mut CommandWrap) {
    // Ctrl-C would otherwise reach the program too, and its death would pass for a failed run.
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    // With `KillOnDrop` the system ends the job when this process dies, however it dies.
    command.wrap(CreationFlags(CREATE_NEW_PROCESS_GROUP)).wrap(KillOnDrop).wrap(JobObject);
}

pub(crate) fn is_executable(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) && file.is_file()
}

/// Windows has no signals: the exception that ended a process is its exit code.
pub(crate) fn signal_name(status: ExitStatus) -> Option<String> {
    let code = status.code()?.cast_unsigned();
    let meaning = match code {
        0xC000_0005 => " (an access violation)",
        0xC000_00FD => " (a stack overflow)",
        0xC000_0135 => " (a DLL is missing)",
        0xC000_0409 => " (it aborted)",
        0xE043_4352 => " (unhandled, in .NET)",
        0xE06D_7363 => " (unhandled, in C++)",
        0x8000_0003 | 0xC000_0000..=0xC000_FFFF => "",
        _ => return None,
    };
    Some(format!("exception 0x{code:08X}{meaning}"))
}

#[cfg(test)]
mod tests {
    use std::os::windows::process::ExitStatusExt;
    use std::process::Command;
    use std::time::{Duration, Instant};

    use super::super::{Native, Process, ProcessState};
    use super::*;

    #[test]
    fn exceptions_are_told_from_exit_codes() {
        let name = |code| signal_name(ExitStatus::from_raw(code));
        assert_eq!(name(0xC000_0005).unwrap(), "exception 0xC0000005 (an access violation)");
        assert_eq!([name(3), name(u32::MAX)], [None, None]);
    }

    /// There is no `sleep` to rely on, so this test is also its own child and grandchild.
    #[test]
    fn ending_a_program_ends_the_grandchild_that_holds_its_pipes() {
        const ROLE: &str = "SWEEPGATE_TEST_ROLE";
        let again_as = |role| {
            let mut command = Command::new(std::env::current_exe().unwrap());
            command.arg(std::thread::current().name().unwrap()).env(ROLE, role);
            command
        };
        match std::env::var(ROLE).as_deref() {
            Ok("child") => return drop(again_as("grandchild").spawn()),
            Ok(_) => return std::thread::sleep(Duration::from_secs(120)),
            Err(_) => {}
        }
        let reach = |process: &mut Native, state| {
            let started = Instant::now();
            while process.advance(Duration::from_millis(20), &mut |_, _| {}).unwrap() != state {
                assert!(started.elapsed().as_secs() < 60, "it is never {state:?}");
            }
        };
        let mut process = Native::spawn(again_as("child")).unwrap();
        reach(&mut process, ProcessState::Exited);
        assert_eq!(process.end().unwrap().code(), Some(0));
        reach(&mut process, ProcessState::Finished);
    }
}
