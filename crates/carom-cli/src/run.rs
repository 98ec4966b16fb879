//! `carom run`.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::PathBuf;

use anyhow::Context;
use carom::events::RecordingWriter;
use carom::scene::{Naming, Run, Scene, TraceWriter};
use carom::{Pool, SimdLevel, StepSummary, World};
use tracing_subscriber::layer::{Layer, SubscriberExt};

use crate::output::{self, Output, printable};
use crate::summary::Summary;

const TRACING: &str = "cannot write the trace";
const RECORDING: &str = "cannot write the recording";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The scene file: JSON, SOFA's XML, or a world from --save
    scene: PathBuf,
    /// Also look for the scene's meshes in this folder; may be repeated
    #[arg(long, value_name = "FOLDER")]
    search: Vec<PathBuf>,
    /// Write the trace, as JSON Lines, to this file, or to standard output for "-"
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Save every step's events and states in this file, for `carom events`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Save the world in this file after the last step, so that `carom run FILE` can go on from there
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// How many threads work on each step; results do not depend on it
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=Pool::MOST_THREADS as i64))]
    threads: u16,
    /// Take this many steps in place of those that the scene has left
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
    let scene = Scene::read_searching(&options.scene, &options.search)?;
    show_remarks(&scene);
    if scene.pipeline().draws() && options.trace.is_none() {
        tell("note", "the scene asks to be drawn, and the drawings go only to a --trace");
    }
    let mut summary = Summary::new(scene.about(), options.simd);
    let builder = World::builder().threads(options.threads.into()).simd(options.simd);
    let is_resumed = scene.saved_world().is_some();
    let mut run = scene.start(builder)?;
    if run.pipeline().is_verbose() {
        log_stages();
    }
    // Opened only now, so that a bad scene leaves old files alone.
    let paths = [options.trace.as_deref(), options.record.as_deref()];
    if let Some(save) = &options.save {
        // A saved world may be brought up to date in place.
        output::check_replaceable(save, paths.into_iter().flatten().chain((!is_resumed).then_some(&*options.scene)))?;
    }
    let [trace, recording] = output::create(paths, &options.scene)?;
    let mut trace = trace.map(TraceWriter::new);
    let mut recording = recording.map(|file| start_recording(file, &run)).transpose().context(RECORDING)?;

    let steps = options.steps.map_or(run.steps_planned(), |more| run.steps_done().saturating_add(more));
    if is_resumed && options.steps.is_none() && steps <= run.steps_done() {
        tell("note", "the saved world has no steps left; --steps N takes N more");
    }
    let mut warnings_shown = show_warnings(&run, 0);
    while run.steps_done() < steps {
        let step = run.step().with_context(in_scene)?;
        summary.add(&step, run.world().events());
        warnings_shown = show_warnings(&run, warnings_shown);
        if let Some(trace) = &mut trace {
            trace_step(trace, &run, &step, options, run.steps_done() == steps).context(TRACING)?;
        }
        if let Some(recording) = &mut recording {
            record_step(recording, &run).context(RECORDING)?;
        }
    }
    if let Some(path) = &options.save {
        run.save()?.write(path).with_context(|| format!("cannot write {path:?}"))?;
    }
    recording.map(RecordingWriter::finish).transpose().context(RECORDING)?;
    trace.map(|mut trace| trace.state(&run).and_then(|()| trace.finish(&run))).transpose().context(TRACING)?;
    if !paths.into_iter().flatten().any(output::is_standard) {
        io::stdout().write_all(summary.describe(&run).as_bytes())?;
    }
    Ok(())
}

fn tell(label: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{label}: {}", printable(message));
}

fn show_remarks(scene: &Scene) {
    if scene.skipped().len() > 0 {
        tell(
            "note",
            &format!("skipped, since they change no motion: {}", scene.skipped().collect::<Vec<_>>().join(", ")),
        );
    }
    if scene.saved_world().is_some_and(|saved| !saved.is_exact()) {
        tell("note", "another release saved this world, so it will not go on bit for bit");
    }
    scene.warnings().for_each(|warning| tell("warning", warning));
}

/// Warnings are shown apart, with the scene's names.
fn log_stages() {
    let lines =
        tracing_subscriber::fmt::layer().with_writer(io::stderr).without_time().with_target(false).with_level(false);
    let only_counts = tracing_subscriber::filter::filter_fn(|event| *event.level() == tracing::Level::INFO);
    let _ =
        tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines.with_filter(only_counts)));
}

/// Shows the warnings after the first `shown`, and returns how many have now been shown.
fn show_warnings(run: &Run, shown: usize) -> usize {
    for warning in &run.world().warnings()[shown..] {
        let when = if run.steps_done() > 0 { format!("in step {}, ", run.steps_done()) } else { String::new() };
        tell("warning", &(when + &warning.describe(|shape| format!("{:?}", run.shape_name(shape)))));
    }
    run.world().warnings().len()
}

fn trace_step(
    trace: &mut TraceWriter<Output>,
    run: &Run,
    step: &StepSummary,
    options: &Options,
    is_last: bool,
) -> io::Result<()> {
    if !options.no_events {
        trace.events(run.steps_done(), run.world().events(), run)?;
    }
    step.set_aside.iter().try_for_each(|&body| trace.set_aside(run, body))?;
    if !is_last && options.states.is_some_and(|every| run.steps_done() % every == 0) {
        trace.state(run)?;
    }
    Ok(())
}

/// The first step holds the bodies as they start.
fn start_recording(file: Output, run: &Run) -> io::Result<RecordingWriter<Output>> {
    let mut recording = RecordingWriter::new(file, &run.recording_header())?;
    record_step(&mut recording, run).map(|()| recording)
}

fn record_step(recording: &mut RecordingWriter<Output>, run: &Run) -> io::Result<()> {
    recording.step(run.steps_done(), run.world().events(), run.world().bodies().map(|body| body.state()))?;
    recording.flush()
}
