//! The benchmark: builds Carom and its peers, makes the scenes, and hands over to the scripts in `xtask/bench`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::peers::{self, Peers, runner};
use crate::shell::{cargo, command, output, quoted, run as step, target};

/// Holds Carom to 128-bit SIMD.
const BASELINE: &[&str] = if cfg!(target_arch = "x86_64") { &["--simd", "sse2"] } else { &[] };

/// Single runs differ by up to 50% on a shared machine, so a peer that is further behind cannot be the fastest.
const REPEAT_WITHIN: &str = "--repeat-within=1.5";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Run Carom alone, which needs no C++ compiler
    #[arg(long)]
    no_peers: bool,
    /// Use the runners that xtask/peers/build.sh has already put in this folder, and build none
    #[arg(long, value_name = "FOLDER", conflicts_with = "no_peers")]
    peers: Option<PathBuf>,
    /// Time nothing: check that each scene's trace is the same on 1, 2 and 8 threads, with the widest SIMD and with 128 bits
    #[arg(long, conflicts_with_all = ["no_peers", "compare"])]
    same_bits: bool,
    /// Time nothing: measure each engine's errors against closed form
    #[arg(long, conflicts_with_all = ["same_bits", "compare"])]
    accuracy: bool,
    /// Judge each engine on the everyday cases of the conformance tests
    #[arg(long, conflicts_with_all = ["same_bits", "accuracy", "calls", "compare"])]
    everyday: bool,
    /// Time Carom on the everyday cases, beside the cheapest effort at which any peer passes each
    #[arg(long, conflicts_with_all = ["no_peers", "same_bits", "accuracy", "everyday", "calls", "compare"])]
    costs: bool,
    /// Time snapshots, rays, batches and idle bodies, in place of the scenes
    #[arg(long, conflicts_with_all = ["same_bits", "accuracy", "compare"])]
    calls: bool,
    /// Time every engine on 1 and 2 threads, and write the results into the manual and the README. With --accuracy,
    /// --everyday or --costs, write that table instead
    #[arg(long, conflicts_with_all = ["no_peers", "same_bits", "calls", "scale", "seed"])]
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

    let peers = match &options.peers {
        _ if options.no_peers => None,
        Some(built) => Some(Peers::Built(std::path::absolute(built)?)),
        None => Some(Peers::ToBuild(folder.clone())),
    };
    if options.calls {
        let rapier = peers.map(|peers| peers.program("rapier")).transpose()?;
        return step(cargo(&["bench", "--package", "carom-tests", "--bench", "calls", "--"]).arg(&scenes).args(rapier));
    }

    let ours = format!("{} run {{}} --trace -", quoted(&carom)?);
    let mut runners = vec![runner("carom", &ours)];
    if let Some(peers) = &peers {
        runners.extend(peers.runners()?);
    }
    if options.costs {
        return step(
            command("python3", &["xtask/bench/costs.py"]).args(&runners).args(options.publish.then_some("--publish")),
        );
    }
    if options.accuracy || options.everyday {
        if peers.is_some() {
            runners.extend(peers::mujoco_runners(&folder)?);
        }
        runners.retain(|argument| options.accuracy || argument.starts_with("--runner"));
        let script = if options.accuracy { "xtask/bench/accuracy.py" } else { "xtask/bench/everyday.py" };
        return step(command("python3", &[script]).args(&runners).args(options.publish.then_some("--publish")));
    }

    if peers.is_some() {
        runners.extend(peers::scene_options());
    }
    let compare = |own_options: &[&str]| {
        let mut compare = command("python3", &["xtask/bench/compare.py", "--subject", "carom", "--scenes"]);
        compare.arg(&scenes).args(&runners).args(own_options).args(&options.compare);
        compare
    };
    if !options.publish {
        return step(&mut compare(&[]));
    }
    let [one, two] = ["one.json", "two.json"].map(|name| folder.join(name));
    let narrow = runner("carom-128", &format!("{ours} {}", BASELINE.join(" ")));
    step(compare(&[REPEAT_WITHIN, &narrow]).arg("--json").arg(&one))?;
    step(compare(&[REPEAT_WITHIN, "--threads=2"]).arg("--json").arg(&two))?;
    step(command("python3", &["xtask/bench/publish.py"]).args([carom, one, two]))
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
