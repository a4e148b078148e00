//! `junit.xml`: a case for each deciding gate, failing exactly when the sweep does.

use std::collections::HashMap;
use std::time::Duration;

use quick_junit::NonSuccessKind::{Error, Failure};
use quick_junit::{SerializeError, TestCase, TestCaseStatus, TestSuite};
use sweepgate_analysis::report::{Outcome, Report};

use crate::format::{self, harmless};

pub(super) fn junit(report: &Report) -> Result<String, SerializeError> {
    let mut suite = TestSuite::new(harmless(&report.name));
    let mut seen: HashMap<(String, String), usize> = HashMap::new();
    for cell in report.cells.iter().filter(|cell| cell.decides.is_some()) {
        let class = classname(&[&report.name, &cell.name]);
        for gate in &cell.gates {
            let (status, remark) = match (gate.stands_in_the_way, gate.verdict.passes()) {
                (true, true) => (
                    TestCaseStatus::non_success(Failure),
                    " That is not enough for the sweep to be accepted.",
                ),
                (true, false) => (TestCaseStatus::non_success(Failure), ""),
                (false, true) => (TestCaseStatus::success(), ""),
                (false, false) => (TestCaseStatus::skipped(), " Another candidate passes."),
            };
            let mut name = format::gate_prefix(gate.name.as_deref()) + &gate.title();
            // GitLab keeps only one of the cases that share a class and a name.
            let repeats = seen.entry((class.clone(), name.clone())).or_default();
            *repeats += 1;
            if *repeats > 1 {
                name += &format!(" ({repeats})");
            }
            let message = format!("{}: {}{remark}", gate.verdict.as_str(), gate.detail);
            suite.add_test_case(case(&class, &name, status, &message));
        }
    }
    if let Some(status) = outcome_status(report.outcome, &suite) {
        let message = format!("{}: {}", report.outcome.as_str(), report.reason);
        suite.add_test_case(case(&classname(&[&report.name]), "outcome", status, &message));
    }
    suite.set_time(Duration::ZERO);
    quick_junit::Report::new("sweepgate").set_time(Duration::ZERO).add_test_suite(suite).to_string()
}

/// One more case where the gates do not tell the outcome: failed runs, `fail_on`, or no gates.
fn outcome_status(outcome: Outcome, suite: &TestSuite) -> Option<TestCaseStatus> {
    match outcome {
        Outcome::Incomplete => Some(TestCaseStatus::non_success(Error)),
        Outcome::Accepted | Outcome::Ungated => (suite.tests == 0).then(TestCaseStatus::success),
        Outcome::Rejected | Outcome::Inconclusive => {
            (suite.failures == 0).then(|| TestCaseStatus::non_success(Failure))
        }
    }
}

/// Jenkins splits a class from its package at the last dot, which would cut `p=0.5` in two. A dot
/// in a name becomes U+2024, which looks the same.
fn classname(names: &[&str]) -> String {
    let names = names.iter().map(|name| harmless(name).replace('.', "\u{2024}"));
    names.collect::<Vec<_>>().join(".")
}

/// Ant's schema requires a time. It is zero so that the same runs give the same bytes.
fn case(class: &str, name: &str, mut status: TestCaseStatus, message: &str) -> TestCase {
    let message = harmless(message);
    status.set_message(&*message).set_description(&*message);
    let mut case = TestCase::new(harmless(name), status);
    case.set_classname(class).set_time(Duration::ZERO);
    if matches!(case.status, TestCaseStatus::Success { .. }) {
        case.set_system_out(message);
    }
    case
}
