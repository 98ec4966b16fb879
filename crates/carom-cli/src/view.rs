//! `carom view`.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use carom::events::{DecodeError, RecordingReader};
use carom::view::{Replay, ReplayError};
use carom::{PairFlags, World};

use crate::output::{self, print_message, printable};
use crate::progress::Interrupted;
use crate::source::{SceneArgs, last_step};

/// All that a page can show.
pub(crate) const REPORTS: PairFlags = Replay::REPORTS.union(PairFlags::NOTIFY_TOUCH_CCD);
/// Gathering the page is serial, so more would not help.
const MAX_THREADS: usize = 8;
/// Every page has this near its start.
const GENERATOR_TAG: &str = r#"<meta name="generator" content="Carom">"#;

#[derive(clap::Args)]
#[command(mut_arg("scene", |scene| scene.help("A scene file, or a recording from `carom run --record`")))]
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
    let input = &options.source.scene;
    let title = input.file_name().unwrap_or_default().to_string_lossy();
    let path = &options.output.clone().unwrap_or_else(|| Path::new(&*title).with_extension("html"));
    if !output::is_stdio(path) {
        output::check_replaceable(path, [&**input].into_iter())?;
        ensure!(
            options.output.is_some() || is_absent_or_replay(path),
            "{path:?} is not a replay; name another file with --output"
        );
    }

    // Reading a pipe to see what it holds would use it up.
    let recording = input.is_file().then(|| File::open(input)).transpose().with_context(|| options.source.name())?;
    let (replay, ending) = match recording.map(|file| RecordingReader::new(BufReader::new(file))) {
        None | Some(Err(DecodeError::NotARecording)) => from_scene(options, &title, path)?,
        Some(reader) => from_recording(options, reader.with_context(|| options.source.name())?, &title),
    };

    let [page] = output::create([Some(path)], &[input])?;
    page.map(|page| replay.write(page)).transpose().with_context(|| format!("cannot write {path:?}"))?;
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

fn from_scene(options: &Options, title: &str, page: &Path) -> anyhow::Result<ReplayAndEnding> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let mut run = options.source.read()?.start(World::builder().threads(threads))?;
    if !output::is_stdio(page) {
        output::check_replaceable(page, run.files())?;
    }
    run.report_all(REPORTS)?;
    let (mut replay, last) = (Replay::new(title, run.recording_header()), last_step(&run, options.steps));
    replay.add_world(run.steps_done(), run.world())?;
    let ending =
        options.source.run_until(&mut run, last, true, |run, _| Ok(replay.add_world(run.steps_done(), run.world())?));
    Ok((replay, ending))
}

fn from_recording(options: &Options, reader: RecordingReader<impl Read>, title: &str) -> ReplayAndEnding {
    let mut replay = Replay::new(title, reader.header().clone());
    // The first holds the bodies as they start.
    let mut steps = reader.take(options.steps.map_or(usize::MAX, |steps| (steps as usize).saturating_add(1)));
    let ending = steps.try_for_each(|step| anyhow::Ok(replay.add_recorded(&step?)?));
    (replay, ending.with_context(|| options.source.name()))
}
