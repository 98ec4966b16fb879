//! The other engines, as arguments for the scripts in `xtask/bench`.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use crate::shell::{command, quoted, run as step};

/// Each peer's name in the tables, the program that `xtask/peers/build.sh` makes for it, and its arguments.
const PEERS: [(&str, &str, &str); 6] = [
    ("box3d", "box3d", ""),
    ("jolt", "jolt", ""),
    ("rapier", "rapier", ""),
    ("rapier-simd8", "rapier-simd8", ""),
    ("physx-pgs", "physx", "--solver pgs"),
    ("physx-tgs", "physx", "--solver tgs"),
];

/// The scenes that Jolt fails with its defaults, and the cheapest settings found with which it passes them.
const JOLT_OPTIONS: [(&str, &str); 4] = [
    ("contact_reports", "--slop 0.002"),
    ("large_pyramid", "--velocity-steps 15"),
    ("ragdoll_pile", "--collision-steps 2 --velocity-steps 5"),
    ("round_pile", "--slop 0.005"),
];

/// MuJoCo's names in the tables, and its runner's arguments.
const MUJOCO: [(&str, &str); 2] = [("mujoco", ""), ("mujoco-stiff", "--stiff")];

/// The folder of the compiled runners.
pub(crate) enum Peers {
    /// Each runner is built, or brought up to date, when it is asked for.
    ToBuild(PathBuf),
    /// The runners are used as they are.
    Built(PathBuf),
}

impl Peers {
    /// The path of one runner.
    pub(crate) fn program(&self, name: &str) -> anyhow::Result<PathBuf> {
        let (Self::ToBuild(folder) | Self::Built(folder)) = self;
        if let Self::ToBuild(_) = self {
            step(command("bash", &["xtask/peers/build.sh"]).arg(folder).arg(name))?;
        }
        let program = folder.join(format!("{name}-runner"));
        ensure!(program.is_file(), "there is no {}", program.display());
        Ok(program)
    }

    /// A `--runner` argument for each peer that is timed.
    pub(crate) fn runners(&self) -> anyhow::Result<Vec<String>> {
        let argument = |(name, program, arguments)| {
            Ok(runner(name, &format!("{} {{}} {arguments}", quoted(&self.program(program)?)?)))
        };
        PEERS.into_iter().map(argument).collect()
    }
}

/// The argument that names a runner. `line` is its command line, with `{}` in place of the scene.
pub(crate) fn runner(name: &str, line: &str) -> String {
    format!("--runner={name}={line}")
}

/// The arguments of `compare.py` that give a peer other settings on some scenes.
pub(crate) fn scene_options() -> [String; 4] {
    JOLT_OPTIONS.map(|(scene, options)| format!("--scene-options=jolt:{scene}={options}"))
}

/// Installs MuJoCo in a virtual environment within `folder`, and gives its Python.
pub(crate) fn mujoco_python(folder: &Path) -> anyhow::Result<PathBuf> {
    let environment = folder.join("mujoco");
    let (python, pip) = (environment.join("bin/python"), environment.join("bin/pip"));
    if !pip.exists() {
        step(command("python3", &["-m", "venv"]).arg(&environment))?;
    }
    let requirements = "--requirement=xtask/peers/mujoco/requirements.txt";
    step(&mut command(pip, &["install", "--quiet", "--disable-pip-version-check", requirements]))?;
    Ok(python)
}

/// The arguments of `accuracy.py` that run MuJoCo.
pub(crate) fn mujoco_runners(folder: &Path) -> anyhow::Result<Vec<String>> {
    let line = format!("{} xtask/peers/mujoco/runner.py {{}}", quoted(&mujoco_python(folder)?)?);
    let arguments = |(name, options)| [runner(name, &format!("{line} {options}")), format!("--no-substeps={name}")];
    Ok(MUJOCO.into_iter().flat_map(arguments).collect())
}
