//! `carom run`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use carom::scene::{Run, TraceWriter};
use carom::view::Recorder;
use carom::{Pool, SimdLevel, StepSummary, World};
use tracing_subscriber::layer::{Layer, SubscriberExt};

use crate::output::{self, Output, print_message};
use crate::progress::{Interrupted, Progress};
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
    /// The instruction set, such as sse2, avx2 or avx512; results do not depend on it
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

    let paths = [options.trace.as_deref(), options.record.as_deref()];
    let inputs = Vec::from_iter([input].into_iter().chain(run.files()));
    output::check(paths.into_iter().flatten(), &inputs)?;
    if let Some(save) = options.save.as_deref() {
        ensure!(!output::is_stdio(save), "a world is saved to a file, and not to \"-\"");
        // A saved world may be brought up to date in place.
        let others = paths.into_iter().flatten().chain(inputs[usize::from(is_resumed)..].iter().copied());
        output::check([save], &Vec::from_iter(others))?;
    }
    let last = last_step(&run, options.steps);
    let uses_stdout = paths.into_iter().flatten().any(output::is_stdio);
    let progress = Progress::new(last, !(uses_stdout || run.pipeline().is_verbose()))?;
    let mut logs = Logs::open(options, &run)?;
    let ending = options.source.run_until(&mut run, progress, |run, step| {
        summary.add(step, run.world().events());
        logs.step(run, step)
    });

    // Whatever became of one output, the others are still written.
    let (is_stopped, has_lost_log) = (ending.as_ref().is_err_and(|error| error.is::<Interrupted>()), logs.has_failed);
    let is_sound = ending.is_ok() || is_stopped || has_lost_log;
    let saved = options.save.as_deref().filter(|_| is_sound).map(|path| save(&run, path, has_lost_log)).transpose();
    let finished = if is_sound || run.steps_taken() > 0 { logs.finish(&run, is_sound) } else { Ok(()) };
    if ending.as_ref().is_err_and(|error| !is_stopped && !output::is_closed_pipe(error)) {
        [saved.err(), finished.err()].iter().flatten().for_each(|error| print_message("error", &format!("{error:#}")));
        return ending;
    }
    saved.and(finished)?;
    let text = if uses_stdout { String::new() } else { summary.describe(&run, paths.iter().any(Option::is_some)) };
    // After a hang-up there is no terminal to write to.
    let shown = io::stdout().write_all(text.as_bytes());
    ending.and(Ok(shown?))
}

fn save(run: &Run, path: &Path, has_lost_log: bool) -> anyhow::Result<()> {
    run.save()?.write(path).with_context(|| output::cannot_write(path))?;
    if has_lost_log {
        let step = run.steps_done();
        print_message("note", &format!("an output ended early, so the world is saved as it was after step {step}"));
    }
    Ok(())
}

/// The trace and the recording. One that cannot be written is dropped, which leaves any old file as it was.
struct Logs<'a> {
    options: &'a Options,
    trace: Option<TraceWriter<Output>>,
    recording: Option<Recorder<Output>>,
    /// The step whose states are the last in the trace.
    shown_state: Option<u64>,
    has_failed: bool,
}

impl<'a> Logs<'a> {
    fn open(options: &'a Options, run: &Run) -> anyhow::Result<Self> {
        let open = |path: &Option<PathBuf>| path.as_deref().map(Output::growing).transpose();
        let (trace, recording) = (open(&options.trace)?.map(TraceWriter::new), open(&options.record)?);
        let recording = recording.map(|file| start_recording(file, run)).transpose().context(RECORDING_FAILURE)?;
        Ok(Self { options, trace, recording, shown_state: None, has_failed: false })
    }

    fn step(&mut self, run: &Run, step: &StepSummary) -> anyhow::Result<()> {
        let shows_state = self.options.states.is_some_and(|every| run.steps_done().is_multiple_of(every));
        self.shown_state = shows_state.then_some(run.steps_done());
        let recorded = write_or_drop(&mut self.recording, |recording| recording.step(run.steps_done(), run.world()));
        let traced = write_or_drop(&mut self.trace, |trace| trace_step(trace, run, step, self.options, shows_state));
        self.has_failed = recorded.is_err() || traced.is_err();
        recorded.context(RECORDING_FAILURE).and(traced.context(TRACE_FAILURE))
    }

    /// A trace gets its last states and its summary only if the run `is_sound`.
    fn finish(self, run: &Run, is_sound: bool) -> anyhow::Result<()> {
        let recorded = self.recording.map(|recording| recording.finish()?.commit()).transpose();
        let traced = self.trace.map(|mut trace| {
            if is_sound && self.shown_state != Some(run.steps_done()) {
                trace.state(run)?;
            }
            if is_sound { trace.finish(run)? } else { trace.into_inner() }.commit()
        });
        recorded.context(RECORDING_FAILURE).and(traced.transpose().context(TRACE_FAILURE)).map(drop)
    }
}

fn write_or_drop<T>(log: &mut Option<T>, write: impl FnOnce(&mut T) -> io::Result<()>) -> io::Result<()> {
    log.as_mut().map_or(Ok(()), write).inspect_err(|_| *log = None)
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
    for (body, visual, geometry) in crate::view::visuals(run) {
        recording.add_visual(body, visual.pose, &geometry, visual.colour);
    }
    recording.step(run.steps_done(), run.world()).map(|()| recording)
}
