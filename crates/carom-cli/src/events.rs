//! `carom events`.

use std::collections::BTreeSet;
use std::io::{self, BufReader, BufWriter, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::Context;
use carom::events::{Header, RecordingReader};
use carom::scene::TraceWriter;
use carom::{BodyId, BodyTag, ContactEvents, Events};

use crate::output::{self, printable};
use crate::table::Table;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A recording from `carom run --record`, or "-" for standard input
    recording: PathBuf,
    /// Only the events of this body, seen from its side in the table; may be repeated
    #[arg(long, value_name = "NAME")]
    body: Vec<String>,
    /// Only events of these kinds; may be repeated, or be a list with commas
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    kind: Vec<EventKind>,
    /// Only these steps, both ends included: 30, 30..60, 30.. or ..60
    #[arg(long, value_name = "RANGE", value_parser = parse_steps)]
    steps: Option<RangeInclusive<u64>>,
    /// Write the lines of a trace, as JSON Lines, in place of a table
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum EventKind {
    /// Everything between solid shapes
    Contact,
    /// Entering and leaving triggers
    Trigger,
    /// A joint breaks, or goes with its body
    Joint,
    /// A touch begins, of either sort
    #[value(alias = "touch_found", alias = "touch-found")]
    Found,
    /// A touch goes on
    #[value(alias = "touch_persists", alias = "touch-persists")]
    Persists,
    /// A touch ends, of either sort
    #[value(alias = "touch_lost", alias = "touch-lost")]
    Lost,
    /// A swept impact, or a touch that one ends
    #[value(alias = "touch_ccd", alias = "touch-ccd")]
    Ccd,
    /// Any of the three force events
    Force,
    /// The force rises above the threshold
    #[value(alias = "threshold_force_found")]
    ForceFound,
    /// The force stays above it
    #[value(alias = "threshold_force_persists")]
    ForcePersists,
    /// The force falls below it
    #[value(alias = "threshold_force_lost")]
    ForceLost,
}

impl EventKind {
    fn selects(self, events: ContactEvents, source: Self) -> bool {
        events.intersects(match self {
            Self::Contact | Self::Trigger | Self::Joint => return self == source,
            Self::Found => ContactEvents::TOUCH_FOUND,
            Self::Persists => ContactEvents::TOUCH_PERSISTS,
            Self::Lost => ContactEvents::TOUCH_LOST,
            Self::Ccd => ContactEvents::TOUCH_CCD,
            Self::Force => carom::PairFlags::THRESHOLDS.into(),
            Self::ForceFound => ContactEvents::THRESHOLD_FORCE_FOUND,
            Self::ForcePersists => ContactEvents::THRESHOLD_FORCE_PERSISTS,
            Self::ForceLost => ContactEvents::THRESHOLD_FORCE_LOST,
        })
    }
}

fn parse_steps(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = ["..=", "..", "-", ":"].iter().find_map(|mark| text.split_once(mark)).unwrap_or((text, text));
    let end = |text: &str, open| if text.trim().is_empty() { Ok(open) } else { text.trim().parse() };
    match (end(first, 0), end(last, u64::MAX)) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        (Ok(_), Ok(_)) => Err("the first step is after the last".into()),
        _ => Err("expected a step or a range, such as 30, 30..60, 30.. or ..60".into()),
    }
}

fn find_bodies(names: &[String], header: &Header) -> anyhow::Result<BTreeSet<BodyId>> {
    let mut bodies = BTreeSet::new();
    for name in names {
        let mut named = header.bodies().filter(|(_, known)| known == name).map(|(id, _)| id).peekable();
        named.peek().with_context(|| carom::scene::unknown("body", name, header.bodies().map(|(_, known)| known)))?;
        bodies.extend(named);
    }
    Ok(bodies)
}

pub(crate) fn list(options: &Options) -> anyhow::Result<()> {
    let in_file = || printable(&options.recording.to_string_lossy());
    let source = output::open_input(&options.recording).with_context(in_file)?;
    let reader = RecordingReader::new(BufReader::new(source)).with_context(in_file)?;
    let header = reader.header().clone();
    let bodies = find_bodies(&options.body, &header).with_context(in_file)?;
    let selects = |sides: [BodyTag; 2], events, source| {
        (bodies.is_empty() || sides.iter().any(|side| bodies.contains(&side.id())))
            && (options.kind.is_empty() || options.kind.iter().any(|kind| kind.selects(events, source)))
    };

    let (mut out, mut table) = (BufWriter::new(io::stdout().lock()), Table::new(&header, &bodies));
    let (steps, mut last_whole) = (options.steps.clone().unwrap_or(0..=u64::MAX), None);
    for step in reader {
        let step = step.or_else(|error| {
            // What came before the damage is shown before the error is.
            out.flush()?;
            let after = last_whole.map_or(String::new(), |number| format!(", after step {number}"));
            Err(error).with_context(|| format!("{}{after}", in_file()))
        })?;
        last_whole = Some(step.number());
        if !steps.contains(&step.number()) {
            continue;
        }
        let events: Events = step.events().filtered(
            |report, entry| selects(report.bodies(), entry.events(), EventKind::Contact),
            |event| selects([event.trigger_body(), event.other_body()], event.event(), EventKind::Trigger),
            |event| selects(event.bodies(), ContactEvents::empty(), EventKind::Joint),
        );
        if options.json {
            TraceWriter::new(&mut out).events(step.number(), &events, &header)?;
        } else {
            table.write(&mut out, step.number(), &events)?;
        }
    }
    if !options.json && table.is_empty() {
        writeln!(out, "no events")?;
    }
    Ok(out.flush()?)
}
