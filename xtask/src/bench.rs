//! The benchmark: builds Carom and its peers, makes the scenes, and hands over to `xtask/bench/compare.py`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::shell::{cargo, command, output, run as step, target};

/// Each peer's name in the tables, the program that `xtask/peers/build.sh` makes for it, and its arguments.
const PEERS: [(&str, &str, &str); 5] = [
    ("box3d", "box3d", ""),
    ("rapier", "rapier", ""),
    ("rapier-simd8", "rapier-simd8", ""),
    ("physx-pgs", "physx", " --solver pgs"),
    ("physx-tgs", "physx", " --solver tgs"),
];

/// Holds Carom to 128-bit SIMD.
const BASELINE: &[&str] = if cfg!(target_arch = "x86_64") { &["--simd", "sse2"] } else { &[] };

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Run Carom alone, which needs no C++ compiler
    #[arg(long)]
    no_peers: bool,
    /// Time nothing: check that each scene's trace is the same on 1, 2 and 8 threads and at every SIMD level
    #[arg(long, conflicts_with_all = ["no_peers", "compare"])]
    same_bits: bool,
    /// Time nothing: measure each engine's errors against closed form
    #[arg(long, conflicts_with_all = ["same_bits", "compare"])]
    accuracy: bool,
    /// Time snapshots, rays, batches and idle bodies, in place of the scenes
    #[arg(long, conflicts_with_all = ["same_bits", "accuracy", "compare"])]
    calls: bool,
    /// Time every engine on 1 and 2 threads, and rewrite the table and the chart of docs/performance.md
    #[arg(long, conflicts_with_all = ["no_peers", "same_bits", "accuracy", "calls"])]
    publish: bool,
    /// Multiply the number of bodies
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Vary the placements
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// For compare.py, such as --stress, --threads 2, --repeats 5 or --only 'hull*'
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    compare: Vec<String>,
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let (folder, carom) = (target().join("bench"), target().join("release").join("carom"));
    let (scenes, scale, seed) = (folder.join("scenes"), options.scale.to_string(), options.seed.to_string());
    step(&mut cargo(&["build", "--release", "--package", "carom-cli"]))?;
    output(command("python3", &["xtask/bench/make_scenes.py", "--scale", &scale, "--seed", &seed]).arg(&scenes))?;
    if options.same_bits {
        return check_same_bits(&carom, &scenes);
    }

    if options.calls {
        let rapier = (!options.no_peers).then(|| peer_runner(&folder, "rapier")).transpose()?;
        return step(cargo(&["bench", "--package", "carom-tests", "--bench", "calls", "--"]).arg(&scenes).args(rapier));
    }

    let ours = format!("{} run {{}} --trace -", quoted(&carom)?);
    let mut runners = vec![format!("--runner=carom={ours}")];
    for (name, program, arguments) in PEERS.into_iter().filter(|_| !options.no_peers) {
        runners.push(format!("--runner={name}={} {{}}{arguments}", quoted(&peer_runner(&folder, program)?)?));
    }
    let compare = || {
        let mut compare = command("python3", &["xtask/bench/compare.py", "--subject", "carom", "--scenes"]);
        compare.arg(&scenes).args(&runners).args(&options.compare);
        compare
    };
    if options.accuracy {
        step(command("python3", &["xtask/bench/accuracy.py"]).args(&runners))
    } else if options.publish {
        let [one, two] = ["one.json", "two.json"].map(|name| folder.join(name));
        step(compare().arg(format!("--runner=carom-128={ours} {}", BASELINE.join(" "))).arg("--json").arg(&one))?;
        step(compare().args(["--threads", "2", "--json"]).arg(&two))?;
        step(command("python3", &["xtask/bench/publish.py"]).args([one, two]))
    } else {
        step(&mut compare())
    }
}

/// Builds it, or brings it up to date.
fn peer_runner(folder: &Path, program: &str) -> anyhow::Result<PathBuf> {
    step(command("bash", &["xtask/peers/build.sh"]).arg(folder).arg(program))?;
    Ok(folder.join(format!("{program}-runner")))
}

/// A path as one word, for Python's `shlex`.
fn quoted(path: &Path) -> anyhow::Result<String> {
    Ok(format!("'{}'", path.to_str().context("the target folder's path is not UTF-8")?.replace('\'', r#"'"'"'"#)))
}

fn check_same_bits(carom: &Path, scenes: &Path) -> anyhow::Result<()> {
    let mut paths = Vec::new();
    for kind in ["speed", "stress"] {
        paths.extend(
            fs::read_dir(scenes.join(kind))?
                .map(|entry| entry.map(|entry| entry.path()))
                .collect::<Result<Vec<_>, _>>()?,
        );
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    for path in paths {
        let name = path.file_stem().unwrap_or_default().display();
        let mut first = None;
        for (threads, level) in
            ["1", "2", "8"].into_iter().flat_map(|threads| [(threads, &[][..]), (threads, BASELINE)])
        {
            let mut trace = output(
                command(carom, &["run", "--trace", "-", "--states", "60", "--threads", threads]).args(level).arg(&path),
            )?;
            trace.truncate(trace.rfind(r#"{"type":"summary""#).context("the trace has no summary")?);
            ensure!(
                *first.get_or_insert_with(|| trace.clone()) == trace,
                "{name} differs with {threads} threads and {level:?}"
            );
        }
        println!("{name}: the same");
    }
    Ok(())
}
