//! `carom explain`.

use std::io::{self, Write};

use anyhow::ensure;
use carom::scene::{Naming, Run};
use carom::{Decider, Geometry, Probe, ShapeId, World};

use crate::output::printable;
use crate::progress::Progress;
use crate::source::{SceneArgs, last_step};

/// The most pairs of shapes that are explained.
const MAX_PAIRS: usize = 64;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    source: SceneArgs,
    /// The name of a body or of a shape
    first: String,
    /// The name of the other body or shape
    second: String,
    /// Take this many steps first, with their actions
    #[arg(long, value_name = "N", default_value_t = 0)]
    steps: u64,
}

pub(crate) fn explain(options: &Options) -> anyhow::Result<()> {
    let mut run = options.source.read()?.start(World::builder())?;
    let last = last_step(&run, Some(options.steps));
    [&options.first, &options.second].into_iter().try_for_each(|name| run.shapes_named(name).map(drop))?;
    options.source.run_until(&mut run, Progress::new(last, true)?, |_, _| Ok(()))?;

    let shapes = |name: &str| {
        let shapes = run.shapes_named(name)?;
        ensure!(!shapes.is_empty(), "the body {name:?} has no shapes, so it touches nothing");
        Ok(shapes)
    };
    let (firsts, seconds) = (shapes(&options.first)?, shapes(&options.second)?);
    let pairs = firsts.iter().flat_map(|&first| seconds.iter().map(move |&second| [first, second]));
    let mut parts = pairs.take(MAX_PAIRS).map(|pair| describe(&run, pair)).collect::<anyhow::Result<Vec<_>>>()?;
    let left_out = (firsts.len() * seconds.len()).saturating_sub(MAX_PAIRS);
    parts.extend((left_out > 0).then(|| format!("and {left_out} more pairs; name shapes to see those\n")));
    Ok(io::stdout().write_all(parts.join("\n").as_bytes())?)
}

fn describe(run: &Run, [first, second]: [ShapeId; 2]) -> anyhow::Result<String> {
    let explanation = run.world().explain(first, second)?;
    let names = [first, second].map(|shape| printable(&run.shape_name(shape)));
    let rule = match run.rule_line(first, second) {
        _ if explanation.decider() != Decider::Shader => String::new(),
        Some(0) => "rule       one that follows from the scene's components\n".into(),
        Some(line) => format!("rule       the one on line {line}\n"),
        None => "rule       none matches, so the pair has the default flags\n".into(),
    };
    let gap = gap(run.world(), first, second).or_else(|| gap(run.world(), second, first)).map(|gap| match gap < 0.0 {
        true => format!("overlapping by {}", length(-gap)),
        false => format!("{} apart", length(gap)),
    });
    let state: Vec<_> = explanation.is_touching().then(|| "touching".to_owned()).into_iter().chain(gap).collect();
    let state = if state.is_empty() { String::new() } else { format!("now        {}\n", state.join(", ")) };
    Ok(format!("{} and {}\n{rule}{explanation}\n{state}", names[0], names[1]))
}

/// A gap that decides a touch can be far less than a millimetre.
fn length(metres: f32) -> String {
    if metres < 0.01 { format!("{:.3} mm", 1000.0 * metres.abs()) } else { format!("{metres:.3} m") }
}

/// The distance between two shapes, negative if they overlap. There is none unless the first is a solid.
fn gap(world: &World, first: ShapeId, second: ShapeId) -> Option<f32> {
    let shape = world.shape(first).ok()?;
    let parts = match shape.geometry() {
        Geometry::SolidMesh(solid) => solid.pieces().iter().cloned().map(Geometry::from).collect(),
        convex => vec![convex.clone()],
    };
    let query = world.query().with_triggers().filter(|target| target.shape().id() == second);
    let gaps = parts.into_iter().filter_map(|part| {
        let probe = Probe::near(part, shape.pose().translation.vector).rotation(shape.pose().rotation);
        Some(query.nearest(&probe).ok()??.distance())
    });
    gaps.min_by(f32::total_cmp)
}
