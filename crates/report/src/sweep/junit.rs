//! `junit.xml`: a case for each deciding gate, failing exactly when the sweep does.

use sweepgate_analysis::report::{CellReport, GateReport, Outcome, Report};

use crate::format;

struct Case {
    class: String,
    name: String,
    status: Status,
    message: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Passed,
    Failure,
    Error,
    Skipped,
}

pub(super) fn junit(report: &Report) -> String {
    let deciding = report.cells.iter().filter(|cell| cell.decides.is_some());
    let of_cell = |cell| gate_cases(report, cell);
    let mut cases: Vec<Case> = deciding.flat_map(of_cell).collect();
    cases.extend(outcome_case(report, &cases));

    let tally = |status| cases.iter().filter(|case| case.status == status).count();
    let counts = format!(
        r#"tests="{}" failures="{}" errors="{}""#,
        cases.len(),
        tally(Status::Failure),
        tally(Status::Error)
    );
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sweepgate" {counts}>
  <testsuite name="{}" {counts} skipped="{}">
{}  </testsuite>
</testsuites>
"#,
        escaped(&report.name),
        tally(Status::Skipped),
        cases.iter().map(Case::xml).collect::<String>()
    )
}

fn gate_cases<'a>(report: &'a Report, cell: &'a CellReport) -> impl Iterator<Item = Case> + 'a {
    cell.gates.iter().map(move |gate: &GateReport| {
        let (status, remark) = match (gate.stands_in_the_way, gate.verdict.passes()) {
            (true, true) => (Status::Failure, " That is not enough for the sweep to be accepted."),
            (true, false) => (Status::Failure, ""),
            (false, true) => (Status::Passed, ""),
            (false, false) => (Status::Skipped, " Another candidate passes."),
        };
        let name = format::gate_prefix(gate.name.as_deref());
        Case {
            class: format!("{}.{}", report.name, cell.name),
            name: name + &gate.check,
            status,
            message: format!("{}: {}{remark}", gate.verdict.as_str(), gate.detail),
        }
    })
}

/// One more case where the gates do not tell the outcome: failed runs, `fail_on`, or no gates.
fn outcome_case(report: &Report, cases: &[Case]) -> Option<Case> {
    let status = match report.outcome {
        Outcome::Incomplete => Status::Error,
        Outcome::Accepted | Outcome::Ungated if cases.is_empty() => Status::Passed,
        Outcome::Accepted | Outcome::Ungated => return None,
        _ if cases.iter().any(|case| case.status == Status::Failure) => return None,
        Outcome::Rejected | Outcome::Inconclusive => Status::Failure,
    };
    let message = format!("{}: {}", report.outcome.as_str(), report.reason);
    Some(Case { class: report.name.clone(), name: "outcome".to_owned(), status, message })
}

impl Case {
    fn xml(&self) -> String {
        let [class, name, message] =
            [&self.class, &self.name, &self.message].map(|text| escaped(text));
        let body = match self.status {
            Status::Passed => format!("<system-out>{message}</system-out>"),
            Status::Failure => format!(r#"<failure message="{message}">{message}</failure>"#),
            Status::Error => format!(r#"<error message="{message}">{message}</error>"#),
            Status::Skipped => format!(r#"<skipped message="{message}"/>"#),
        };
        format!(
            "    <testcase classname=\"{class}\" name=\"{name}\">\n      {body}\n    </testcase>\n"
        )
    }
}

fn escaped(text: &str) -> String {
    let text = format::harmless(text).replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
