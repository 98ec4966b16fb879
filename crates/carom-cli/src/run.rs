//! `carom run`.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::PathBuf;

use anyhow::Context;
use carom::scene::{Scene, TraceWriter};
use carom::{Pool, SimdLevel, World};

use crate::output::{self, printable};
use crate::summary::Summary;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The scene file
    scene: PathBuf,
    /// Write the trace, as JSON Lines, to this file, or to standard output for "-"
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// How many threads work on each step; results do not depend on it
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=Pool::MOST_THREADS as i64))]
    threads: u16,
    /// Take this many steps in place of the scene's own number
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Put the bodies' states in the trace after every Nth step, as well as after the last
    #[arg(long, value_name = "N", requires = "trace")]
    states: Option<NonZeroU64>,
    /// Make and count the contact and trigger reports, but leave them out of the trace
    #[arg(long, requires = "trace")]
    no_events: bool,
    /// The instruction set, such as sse2 or avx2; results do not depend on it
    #[arg(long, value_name = "LEVEL", default_value_t = SimdLevel::best())]
    simd: SimdLevel,
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let in_scene = || printable(&options.scene.to_string_lossy());
    let scene = Scene::read(&options.scene).with_context(in_scene)?;
    let mut summary = Summary::new(scene.about(), options.simd);
    let builder = World::builder().threads(options.threads.into()).simd(options.simd);
    let mut run = scene.start(builder).with_context(in_scene)?;
    // Opened only now, so that a bad scene leaves an old trace alone.
    let file = options.trace.as_deref().map(|path| output::create(path, &[&options.scene])).transpose()?;
    let mut trace = file.map(TraceWriter::new);

    let steps = options.steps.unwrap_or(run.steps_planned());
    while run.steps_done() < steps {
        let step = run.step().with_context(in_scene)?;
        summary.add(&step);
        if let Some(trace) = &mut trace {
            step.set_aside.iter().try_for_each(|&body| trace.set_aside(&run, body)).context(WRITING)?;
            if run.steps_done() < steps && options.states.is_some_and(|every| run.steps_done() % every == 0) {
                trace.state(&run).context(WRITING)?;
            }
        }
    }
    if let Some(mut trace) = trace {
        trace.state(&run).and_then(|()| trace.finish(&run)).context(WRITING)?;
    }
    if !options.trace.as_deref().is_some_and(output::is_standard) {
        io::stdout().write_all(summary.describe(&run).as_bytes())?;
    }
    Ok(())
}

const WRITING: &str = "cannot write the trace";
