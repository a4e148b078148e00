//! The command lines that may start a script.

use std::path::Path;

use super::files::{ProjectFiles, TextFile};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Launch {
    pub words: Vec<String>,
    pub env: Vec<(String, String)>,
    /// A build or an import that must come first.
    pub prepare: Vec<String>,
}

impl Launch {
    pub fn new<W: ToString>(words: impl IntoIterator<Item = W>) -> Self {
        Self { words: words.into_iter().map(|word| word.to_string()).collect(), ..Self::default() }
    }
}

/// The likeliest first.
pub(crate) fn of(script: &TextFile, files: &ProjectFiles) -> Vec<Launch> {
    match script.extension() {
        "gd" => godot(script, files).unwrap_or_default(),
        "py" => python(script),
        _ => node(script, files),
    }
}

pub(crate) fn is_godot(program: &str) -> bool {
    Path::new(program)
        .file_name()
        .is_some_and(|name| name.to_string_lossy().to_lowercase().starts_with("godot"))
}

/// The engine and its options for the project whose `project.godot` is `settings`.
pub(crate) fn godot_engine(settings: Option<&TextFile>) -> Vec<String> {
    let mut words = match settings.is_some_and(is_godot_3) {
        true => vec![installed(&["godot3-server", "godot3", "godot"]), "--no-window"],
        false => vec![installed(&["godot", "godot4"]), "--headless"],
    };
    let folder = settings.map(TextFile::folder).filter(|folder| !folder.is_empty());
    words.extend(folder.into_iter().flat_map(|folder| ["--path", folder]));
    words.into_iter().map(str::to_owned).collect()
}

pub(crate) fn is_godot_3(settings: &TextFile) -> bool {
    settings.has_any(&["config_version=4"])
}

pub(crate) fn python_program() -> &'static str {
    let own = [".venv/bin/python", "venv/bin/python", ".venv/Scripts/python.exe"];
    let own = own.into_iter().find(|python| Path::new(python).exists());
    own.unwrap_or_else(|| installed(&["python3", "python", "py"]))
}

/// The first of `programs` that is on the `PATH`, or else the first, so that an error names it.
fn installed(programs: &[&'static str]) -> &'static str {
    programs.iter().find(|program| which::which(program).is_ok()).unwrap_or(&programs[0])
}

fn godot(script: &TextFile, files: &ProjectFiles) -> Option<Vec<Launch>> {
    let settings = files.above(script, "project.godot")?;
    let inside = |file: &TextFile| {
        Some(file.name.strip_prefix(settings.folder())?.trim_start_matches('/').to_owned())
    };
    let mut launch = Launch::new(godot_engine(Some(settings)));
    if script.has_any(&["_process(", "await ", "yield("]) {
        launch.words.extend(["--fixed-fps", "60"].map(String::from));
    }
    if script.has_any(&["extends SceneTree", "extends MainLoop"]) {
        launch.words.extend(["-s".to_owned(), inside(script)?]);
    } else {
        let path = format!("\"res://{}\"", inside(script)?);
        let scene = files.0.iter().find(|it| it.extension() == "tscn" && it.has_any(&[&path]))?;
        launch.words.push(format!("res://{}", inside(scene)?));
    }
    launch.words.extend(script.has_any(&["get_cmdline_user_args"]).then(|| "--".to_owned()));
    // A fresh checkout lacks the list of global classes, and imported assets.
    let prepare = [godot_engine(Some(settings)), vec!["--import".to_owned()]].concat();
    let imported = (!is_godot_3(settings)).then(|| Launch { prepare, ..launch.clone() });
    Some([launch].into_iter().chain(imported).collect())
}

fn python(script: &TextFile) -> Vec<Launch> {
    let (python, path) = (python_program(), script.name.trim_end_matches(".py"));
    let as_module = |path: &str| {
        Launch::new([python, "-m", path.replace('/', ".").trim_end_matches(".__main__")])
    };
    let with_src = |launch| Launch { env: vec![("PYTHONPATH".into(), "src".into())], ..launch };
    let mut launches = vec![Launch::new([python, &script.name])];
    match path.strip_prefix("src/") {
        Some(inside) => launches.push(with_src(as_module(inside))),
        None if path.contains('/') => launches.push(as_module(path)),
        None => {}
    }
    launches.extend(Path::new("src").is_dir().then(|| with_src(launches[0].clone())));
    launches
}

fn node(script: &TextFile, files: &ProjectFiles) -> Vec<Launch> {
    let local = |program: &str| {
        Some(format!("node_modules/.bin/{program}")).filter(|path| Path::new(path).exists())
    };
    let mut launches = package_scripts(script, files);
    let directly = |program: &str| Launch::new([program, &script.name]);
    if script.extension().ends_with("ts") {
        let runners = ["tsx", "vite-node", "ts-node"].into_iter().filter_map(local);
        let shared = ["tsx", "bun"].into_iter().filter(|program| which::which(program).is_ok());
        launches.extend(runners.chain(shared.map(String::from)).take(1).map(|it| directly(&it)));
    }
    // From version 23 on, Node runs TypeScript too.
    launches.push(directly("node"));
    for words in launches.iter_mut().flat_map(|launch| [&mut launch.words, &mut launch.prepare]) {
        if let Some(path) = words.first().and_then(|program| local(program)) {
            words[0] = path;
        }
    }
    launches.dedup();
    launches
}

/// The entries of `scripts` in `package.json` that run `script`, or what a build makes of it.
fn package_scripts(script: &TextFile, files: &ProjectFiles) -> Vec<Launch> {
    let package = files.get("package.json").and_then(|it| serde_json::from_str(&it.text).ok());
    let package: serde_json::Value = package.unwrap_or_default();
    let stem = Path::new(&script.name).file_stem();
    let launch = |line: &serde_json::Value| {
        let words = shell_words::split(line.as_str()?).ok()?;
        let needs_shell = |word: &String| word.contains(['|', '>', '<', ';', '$', '*']);
        (!words.iter().any(needs_shell)).then_some(())?;
        let (prepare, run) = match words.split(|word| word == "&&").collect::<Vec<_>>()[..] {
            [run] => (&[][..], run),
            [prepare, run] => (prepare, run),
            _ => return None,
        };
        let names_it = |word: &String| word.contains('.') && Path::new(word).file_stem() == stem;
        let is_built = |word: &String| names_it(word) && files.get(word).is_none();
        let has_build = package["scripts"]["build"].is_string();
        let prepare = match prepare.is_empty() && has_build && run.iter().any(is_built) {
            true => ["npm", "run", "build"].map(String::from).to_vec(),
            false => prepare.to_vec(),
        };
        let run = run.strip_prefix(&["npx".to_owned()]).unwrap_or(run);
        run.iter().any(names_it).then(|| Launch { prepare, ..Launch::new(run) })
    };
    let lines = package["scripts"].as_object().into_iter().flat_map(|scripts| scripts.values());
    lines.filter_map(launch).take(2).collect()
}
