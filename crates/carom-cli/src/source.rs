//! The scene that a command is given, and `carom check`.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use anyhow::Context;
use carom::scene::{Naming, Run, Scene};
use carom::{StepSummary, World};

use crate::output::{self, print_message, printable};
use crate::progress::Progress;

#[derive(clap::Args)]
pub(crate) struct SceneArgs {
    /// The scene file: JSON, SOFA's XML, a robot's URDF or MJCF, or a world from `carom run --save`; "-" for standard input
    pub(crate) scene: PathBuf,
    /// Also look for the scene's meshes and packages in this folder; may be repeated
    #[arg(long, value_name = "FOLDER")]
    search: Vec<PathBuf>,
}

impl SceneArgs {
    pub(crate) fn name(&self) -> String {
        printable(&self.scene.to_string_lossy())
    }

    pub(crate) fn read(&self) -> anyhow::Result<Scene> {
        self.read_from(output::open_input(&self.scene).with_context(|| self.name())?)
    }

    /// Reads the scene from its file, which is open, and prints its notes and warnings.
    pub(crate) fn read_from(&self, file: impl Read) -> anyhow::Result<Scene> {
        if let Some(missing) = self.search.iter().find(|folder| !folder.is_dir()) {
            anyhow::bail!("there is no folder {missing:?} to search");
        }
        let scene = Scene::read_from(file, &self.scene, &self.search)?;
        if scene.skipped().len() > 0 {
            print_message(
                "note",
                &format!("skipped, since they change no motion: {}", Vec::from_iter(scene.skipped()).join(", ")),
            );
        }
        if scene.saved_world().is_some_and(|saved| !saved.is_exact()) {
            print_message("note", "another release saved this world, so it will not go on bit for bit");
        }
        scene.warnings().for_each(|warning| print_message("warning", warning));
        Ok(scene)
    }

    pub(crate) fn check(&self) -> anyhow::Result<()> {
        let run = self.read()?.start(World::builder())?;
        show_warnings(&run, 0);
        let (bodies, joints, steps) = (
            run.world().body_count(),
            run.world().joints().count() + run.world().articulations().map(|own| own.joints().len()).sum::<usize>(),
            run.steps_planned().saturating_sub(run.steps_done()),
        );
        Ok(writeln!(io::stdout(), "{} is sound: bodies {bodies}, joints {joints}, steps {steps}", self.name())?)
    }

    /// Takes steps until the last is done, and calls `visit` after each. It shows warnings.
    pub(crate) fn run_until(
        &self,
        run: &mut Run,
        mut progress: Progress,
        mut visit: impl FnMut(&Run, &StepSummary) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        show_warnings(run, 0);
        while run.steps_done() < progress.last {
            progress.advance_to(run.steps_done())?;
            let shown = run.world().warnings().len();
            let step = run.step().with_context(|| self.name())?;
            if run.world().warnings().len() > shown {
                progress.suspend(|| show_warnings(run, shown));
            }
            visit(run, &step)?;
        }
        Ok(())
    }
}

/// The number of a run's last step, if it is to take so many more, or else as many as its scene has left.
pub(crate) fn last_step(run: &Run, more: Option<u64>) -> u64 {
    if more.is_none() && run.steps_done() > 0 && run.steps_done() >= run.steps_planned() {
        print_message("note", "the saved world has no steps left; --steps N takes N more");
    }
    more.map_or(run.steps_planned(), |more| run.steps_done().saturating_add(more))
}

/// Shows the warnings after the first `shown`.
fn show_warnings(run: &Run, shown: usize) {
    for warning in &run.world().warnings()[shown..] {
        let when = if run.steps_taken() > 0 { format!("in step {}, ", run.steps_done()) } else { String::new() };
        print_message("warning", &(when + &warning.describe(|shape| format!("{:?}", run.shape_name(shape)))));
    }
}
