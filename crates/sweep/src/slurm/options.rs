//! What the user asks of `sbatch`, through `slurm.args` and the environment, less what would break
//! the sweep.

use std::process::Command;

use sweepgate_spec::Slurm;

/// Defaults that are meant for the user's other jobs. The rest, such as `SBATCH_ACCOUNT`, apply.
const IGNORED_VARIABLES: [&str; 8] = [
    // `sbatch` would not return, so tasks could not be watched or cancelled.
    "SBATCH_WAIT",
    // Tasks need the sweep's environment: its `PATH`, and the values of `{env.NAME}`.
    "SBATCH_EXPORT",
    "SBATCH_GET_USER_ENV",
    // A task's errors belong in its log.
    "SBATCH_ERROR",
    "SBATCH_INPUT",
    "SBATCH_REQUEUE",
    // Inside an allocation these describe that job, and would pass for a task's own.
    "SLURM_CPUS_PER_TASK",
    "SLURM_HOSTFILE",
];

pub(super) struct SbatchOptions {
    arguments: Vec<String>,
    /// The most tasks that may run at once: the 4 of `--array=1-32%4`.
    pub throttle: Option<u64>,
}

impl SbatchOptions {
    pub fn new(slurm: &Slurm) -> Result<Self, String> {
        let keys = [
            ("export", Some("ALL".to_owned())),
            ("partition", slurm.partition.clone()),
            ("time", slurm.time.clone()),
            ("cpus-per-task", slurm.cpus.map(|cpus| cpus.to_string())),
            ("mem", slurm.memory.clone()),
            ("account", slurm.account.clone()),
        ];
        let given = |(name, value): (&str, Option<String>)| Some(format!("--{name}={}", value?));
        let mut arguments: Vec<String> = keys.into_iter().filter_map(given).collect();
        let mut array = std::env::var("SBATCH_ARRAY_INX").unwrap_or_default();
        let mut words = slurm.args.iter();
        while let Some(word) = words.next() {
            match word.strip_prefix("--array=").or_else(|| word.strip_prefix("-a")) {
                _ if word == "--wait" || word == "-W" => {}
                _ if word == "--array" || word == "-a" => {
                    array = words.next().cloned().unwrap_or_default()
                }
                Some(value) => array = value.to_owned(),
                None => arguments.push(word.clone()),
            }
        }
        let read = |(_, limit): (&str, &str)| {
            limit.parse().map_err(|_| format!("`--array={array}` needs a number after its `%`"))
        };
        let throttle = array.split_once('%').map(read).transpose()?.filter(|&limit| limit > 0);
        Ok(Self { arguments, throttle })
    }

    /// `sbatch` for an array of the ascending `indices`.
    pub fn command(&self, indices: &[u64]) -> Command {
        let mut sbatch = Command::new("sbatch");
        for name in IGNORED_VARIABLES {
            sbatch.env_remove(name);
        }
        let throttle = self.throttle.map(|limit| format!("%{limit}")).unwrap_or_default();
        sbatch.args(&self.arguments).arg(format!("--array={}{throttle}", ranges(indices)));
        sbatch
    }
}

/// Ascending indices as Slurm writes them: `1-3,7`.
fn ranges(indices: &[u64]) -> String {
    let range = |run: &[u64]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    indices.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_throttle_is_kept_however_it_is_spelt_and_the_indices_are_ours() {
        for words in ["--array=1-32%4", "--array %4", "-a 0-9%4 -W", "-a1-2%4 --wait"] {
            let args = format!("{words} --qos=low").split(' ').map(str::to_owned).collect();
            let options = SbatchOptions::new(&Slurm { args, ..Slurm::default() }).unwrap();
            let sbatch = options.command(&[1, 2, 3, 7]);
            let given: Vec<_> = sbatch.get_args().collect();
            assert_eq!(given, ["--export=ALL", "--qos=low", "--array=1-3,7%4"], "{words}");
        }
    }
}
