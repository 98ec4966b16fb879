//! `carom run`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use carom::scene::{Run, TraceWriter};
use carom::view::Recorder;
use carom::{Pool, SimdLevel, StepSummary, World};
use tracing_subscriber::layer::{Layer, SubscriberExt};

use crate::output::{self, Output, print_message};
use crate::progress::Interrupted;
use crate::source::{SceneArgs, last_step};
use crate::summary::Summary;

const TRACE_FAILURE: &str = "cannot write the trace";
const RECORDING_FAILURE: &str = "cannot write the recording";

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    source: SceneArgs,
    /// Write the trace, as JSON Lines, to this file, or to standard output for "-"
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Save every step's events and states in this file, or standard output for "-", for `carom events` and `carom view`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Save the world in this file after the last step, so that `carom run FILE` can go on from there
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// How many threads work on each step; results do not depend on it
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=Pool::MAX_THREADS as i64))]
    threads: u16,
    /// Take this many steps in place of those that the scene has left
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Put the bodies' states in the trace after every Nth step, as well as after the last
    #[arg(long, value_name = "N", requires = "trace", value_parser = clap::value_parser!(u64).range(1..))]
    states: Option<u64>,
    /// Make and count the contact and trigger reports, but leave them out of the trace
    #[arg(long, requires = "trace")]
    no_events: bool,
    /// Have every pair report its touches, points and ricochets, whatever its flags
    #[arg(long)]
    report_all: bool,
    /// The instruction set, such as sse2 or avx2; results do not depend on it
    #[arg(long, value_name = "LEVEL", default_value_t = SimdLevel::best())]
    simd: SimdLevel,
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let (scene, input) = (options.source.read()?, &*options.source.scene);
    if scene.pipeline().draws() && options.trace.is_none() {
        print_message("note", "the scene asks to be drawn, and the drawings go only to a --trace");
    }
    let (mut summary, is_resumed) = (Summary::new(scene.about(), options.simd), scene.saved_world().is_some());
    let mut run = scene.start(World::builder().threads(options.threads.into()).simd(options.simd))?;
    if options.report_all {
        run.report_all(crate::view::REPORTS)?;
    }
    if run.pipeline().is_verbose() {
        log_stages();
    }

    // Opened only now, so that a bad scene leaves old files alone.
    let paths = [options.trace.as_deref(), options.record.as_deref()];
    let inputs = Vec::from_iter([input].into_iter().chain(run.files()));
    if let Some(save) = &options.save {
        // A saved world may be brought up to date in place.
        output::check_replaceable(
            save,
            paths.into_iter().flatten().chain(inputs[usize::from(is_resumed)..].iter().copied()),
        )?;
    }
    let [trace, recording] = output::create(paths, &inputs)?;
    let mut trace = trace.map(TraceWriter::new);
    let mut recording = recording.map(|file| start_recording(file, &run)).transpose().context(RECORDING_FAILURE)?;

    let last = last_step(&run, options.steps);
    let uses_stdout = paths.into_iter().flatten().any(output::is_stdio);
    let shows_progress = !(uses_stdout || run.pipeline().is_verbose());
    let mut shown_state = None;
    let ending = options.source.run_until(&mut run, last, shows_progress, |run, step| {
        summary.add(step, run.world().events());
        recording
            .iter_mut()
            .try_for_each(|recording| recording.step(run.steps_done(), run.world()))
            .context(RECORDING_FAILURE)?;
        let shows_state = options.states.is_some_and(|every| run.steps_done() % every == 0);
        shown_state = shows_state.then_some(run.steps_done());
        trace.iter_mut().try_for_each(|trace| trace_step(trace, run, step, options, shows_state)).context(TRACE_FAILURE)
    });

    // However the run has ended, its recording is to be whole.
    let finished = recording.map(Recorder::finish).transpose().context(RECORDING_FAILURE);
    let is_pipe_closed = ending.as_ref().is_err_and(output::is_closed_pipe);
    if !is_pipe_closed && ending.as_ref().is_err_and(|error| !error.is::<Interrupted>()) {
        return ending;
    }
    let saved = options.save.as_deref().map(|path| save(&run, path, is_pipe_closed)).transpose();
    let traced = trace.filter(|_| !is_pipe_closed).map(|mut trace| {
        (shown_state != Some(run.steps_done())).then(|| trace.state(&run)).transpose().and_then(|_| trace.finish(&run))
    });
    saved.and(finished).and(traced.transpose().context(TRACE_FAILURE))?;
    if !uses_stdout {
        io::stdout().write_all(summary.describe(&run, paths.iter().any(Option::is_some)).as_bytes())?;
    }
    ending
}

fn save(run: &Run, path: &Path, is_pipe_closed: bool) -> anyhow::Result<()> {
    run.save()?.write(path).with_context(|| format!("cannot write {path:?}"))?;
    if is_pipe_closed {
        print_message(
            "note",
            &format!("the output was closed, so the world is saved as it was after step {}", run.steps_done()),
        );
    }
    Ok(())
}

/// Logs the stages' counts, but not warnings: those are printed separately, with the scene's names.
fn log_stages() {
    let lines =
        tracing_subscriber::fmt::layer().with_writer(io::stderr).without_time().with_target(false).with_level(false);
    let only_counts = tracing_subscriber::filter::filter_fn(|event| *event.level() == tracing::Level::INFO);
    let _ =
        tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines.with_filter(only_counts)));
}

fn trace_step(
    trace: &mut TraceWriter<Output>,
    run: &Run,
    step: &StepSummary,
    options: &Options,
    shows_state: bool,
) -> io::Result<()> {
    if !options.no_events {
        trace.events(run.steps_done(), run.world().events(), run)?;
    }
    step.set_aside.iter().try_for_each(|&body| trace.set_aside(run, body))?;
    if shows_state {
        trace.state(run)?;
    }
    Ok(())
}

/// The first step holds the bodies as they start.
fn start_recording(file: Output, run: &Run) -> io::Result<Recorder<Output>> {
    let mut recording = Recorder::new(file, &run.recording_header())?;
    recording.step(run.steps_done(), run.world()).map(|()| recording)
}
