//! `carom view`.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use carom::events::{RECORDING_SIGNATURE, RecordingReader};
use carom::scene::{Run, Scene, SceneError, Visual};
use carom::view::{Replay, ReplayError};
use carom::{BodyId, Geometry, PairFlags, StepSummary, World};

use crate::output::{self, Output, print_message, printable};
use crate::progress::{Interrupted, Progress};
use crate::source::{SceneArgs, last_step};

/// All that a page can show.
pub(crate) const REPORTS: PairFlags = Replay::REPORTS.union(PairFlags::NOTIFY_TOUCH_CCD);
/// Gathering the page is serial, so more would not help.
const MAX_THREADS: usize = 8;
/// Every page has this near its start.
const GENERATOR_TAG: &str = r#"<meta name="generator" content="Carom">"#;

#[derive(clap::Args)]
#[command(mut_arg("scene", |scene| scene.help("A scene file, or a recording from `carom run --record`; \"-\" for standard input")))]
pub(crate) struct Options {
    #[command(flatten)]
    source: SceneArgs,
    /// Where to write the page, or "-" for standard output; by default, the input's name with .html in this folder
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Do not open the page in a browser
    #[arg(long)]
    no_open: bool,
    /// Show this many steps, in place of all
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
}

pub(crate) fn view(options: &Options) -> anyhow::Result<()> {
    let input = &*options.source.scene;
    let title =
        if output::is_stdio(input) { "replay".into() } else { input.file_name().unwrap_or_default().to_string_lossy() };
    let path = &options.output.clone().unwrap_or_else(|| Path::new(&*title).with_extension("html"));
    output::check([&**path], &[input])?;
    ensure!(
        options.output.is_some() || is_absent_or_replay(path),
        "{path:?} is not a replay; name another file with --output"
    );

    // A pipe cannot be read twice, so its start is kept.
    let (mut file, mut start) = (output::open_input(input).with_context(|| options.source.name())?, Vec::new());
    file.by_ref()
        .take(RECORDING_SIGNATURE.len() as u64)
        .read_to_end(&mut start)
        .with_context(|| options.source.name())?;
    let file = start.as_slice().chain(file);
    let (replay, ending) = if start == RECORDING_SIGNATURE {
        let reader = RecordingReader::new(BufReader::new(file)).with_context(|| options.source.name())?;
        from_recording(options, reader, &title)
    } else {
        from_scene(options, options.source.read_from(file)?, &title, path)?
    };

    let mut page = Output::whole(path)?;
    replay.write(&mut page).and_then(|()| page.commit()).with_context(|| output::cannot_write(path))?;
    if !output::is_stdio(path) {
        writeln!(io::stdout(), "wrote {}", printable(&path.to_string_lossy()))?;
        let is_wanted = !options.no_open && !ending.as_ref().is_err_and(|error| error.is::<Interrupted>());
        if is_wanted && open::that_detached(std::path::absolute(path)?).is_err() {
            print_message("note", "no browser could be started; open the page yourself");
        }
    }
    match ending {
        Err(error) if error.downcast_ref() == Some(&ReplayError::Full) => {
            print_message("warning", &format!("{}, so it ends early", ReplayError::Full));
            Ok(())
        }
        other => other,
    }
}

/// Whether there is no such file, or it is an earlier page.
fn is_absent_or_replay(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(512).read_to_end(&mut start));
    read.map_or_else(
        |error| error.kind() == io::ErrorKind::NotFound,
        |_| String::from_utf8_lossy(&start).contains(GENERATOR_TAG),
    )
}

/// The replay, and what ended it early, if anything did.
type ReplayAndEnding = (Replay, anyhow::Result<()>);

fn from_scene(options: &Options, scene: Scene, title: &str, page: &Path) -> anyhow::Result<ReplayAndEnding> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let mut run = scene.start(World::builder().threads(threads))?;
    output::check([page], &Vec::from_iter(run.files()))?;
    run.report_all(REPORTS)?;
    let (mut replay, last) = (Replay::new(title, run.recording_header()), last_step(&run, options.steps));
    for (body, visual, geometry) in visuals(&run) {
        replay.add_visual(body, visual.pose, &geometry, visual.colour);
    }
    replay.add_world(run.steps_done(), run.world())?;
    let add = |run: &Run, _: &StepSummary| Ok(replay.add_world(run.steps_done(), run.world())?);
    let ending = options.source.run_until(&mut run, Progress::new(last, true)?, add);
    Ok((replay, ending))
}

/// The visuals of a run's robots. One that cannot be read is left out, with a warning.
pub(crate) fn visuals(run: &Run) -> impl Iterator<Item = (BodyId, &Visual, Geometry)> {
    let warn = |error: &SceneError| print_message("warning", &format!("{error}; that visual is left out"));
    run.load_visuals().filter_map(move |loaded| loaded.inspect_err(warn).ok())
}

fn from_recording(options: &Options, reader: RecordingReader<impl Read>, title: &str) -> ReplayAndEnding {
    let mut replay = Replay::new(title, reader.header().clone());
    // The first holds the bodies as they start.
    let mut steps = reader.take(options.steps.map_or(usize::MAX, |steps| (steps as usize).saturating_add(1)));
    let ending = steps.try_for_each(|step| anyhow::Ok(replay.add_recorded(&step?)?));
    (replay, ending.with_context(|| options.source.name()))
}
