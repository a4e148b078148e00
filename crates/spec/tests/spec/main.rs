mod cells;
mod checks;
mod command;
mod errors;
mod groups;
mod properties;

use std::path::Path;

use sweepgate_core::{Cap, GameInfo, KnobInfo, KnobKind, MetricInfo, MetricKind};
use sweepgate_spec::{Diagnostics, Environment, Options, Plan, Source};

const HEAD: &str = "model: game\nseeds: {A: {from: 0, count: 10}}\n";

struct World(GameInfo);

impl World {
    fn new() -> Self {
        let knob =
            |name, kind, default| KnobInfo { default: Some(default), ..KnobInfo::new(name, kind) };
        let number = |name| KnobInfo {
            min: Some(0.0),
            max: Some(1e6),
            ..knob(name, KnobKind::Number, 1.0.into())
        };
        let knobs = vec![
            number("speed"),
            number("health"),
            knob("waves", KnobKind::Integer, 3.0.into()),
            knob(
                "mode",
                KnobKind::Choice(vec!["on".into(), "off".into(), "1".into()]),
                "on".into(),
            ),
            knob("god", KnobKind::Bool, false.into()),
            knob("map", KnobKind::Text, "woods".into()),
        ];
        let metrics = vec![
            MetricInfo {
                cap: Some(Cap::Fixed(360.0)),
                ..MetricInfo::new("survival_s", MetricKind::Number)
            },
            MetricInfo::new("gold", MetricKind::Number),
            MetricInfo::new("won", MetricKind::Bool),
            MetricInfo::new("cause", MetricKind::Label),
            MetricInfo::new("picked", MetricKind::List),
        ];
        Self(GameInfo { name: "game".into(), help: String::new(), knobs, metrics })
    }
}

impl Environment for World {
    fn games(&self) -> Vec<&GameInfo> {
        vec![&self.0]
    }
}

fn read(bytes: &[u8], options: &Options) -> Result<Plan, Diagnostics> {
    let source = Source::decode(Path::new("test.yaml"), bytes).unwrap();
    sweepgate_spec::plan(&source, &mut World::new(), options)
}

/// The plan of a spec whose model and seeds do not matter.
fn plan(rest: &str) -> Plan {
    read(format!("{HEAD}{rest}").as_bytes(), &Options::default())
        .unwrap_or_else(|errors| panic!("{errors}"))
}

fn errors(spec: &str) -> String {
    read(spec.as_bytes(), &Options::default()).expect_err("the spec should be refused").to_string()
}

fn cell_names(plan: &Plan) -> Vec<&str> {
    plan.cells.iter().map(|cell| cell.name.as_str()).collect()
}
