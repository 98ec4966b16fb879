//! Times what no scene file can ask for. `cargo xtask bench --calls` gives it the scenes' folder and Rapier's runner.

use std::error::Error;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Instant;
use std::{env, fs};

use carom::prelude::*;
use carom::scene::Scene;
use carom::{Articulation, Batch, Executor, Link, LinkJoint};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const STEP: Real = 1.0 / 60.0;
const RAYS: usize = 200_000;

fn main() -> Outcome {
    let paths: Vec<PathBuf> = env::args_os().skip(1).filter(|word| word != "--bench").map(PathBuf::from).collect();
    // It comes first, since it goes by the growth of resident memory, and would reuse what others had freed.
    batches()?;
    snapshots()?;
    rollbacks()?;
    chains()?;
    idle_bodies()?;
    resting_ball()?;
    trays()?;
    fine_floor()?;
    let Some(folder) = paths.first() else { return Ok(()) };
    let mut scenes = fs::read_dir(folder.join("speed"))?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    scenes.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    scenes.sort();
    println!("| scene | detect | solve | sweep | report | settle | serial |");
    scenes.iter().try_for_each(|scene| stage_shares(scene))?;
    ["hull_pile", "round_pile", "terrain_rain", "many_pyramids", "large_world"]
        .into_iter()
        .try_for_each(|name| rays(&folder.join(format!("speed/{name}.json")), paths.get(1)))
}

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// Boxes and balls in a square that is `side` wide, in as many layers as it takes.
fn scatter(world: &mut World, count: usize, side: usize) -> Outcome {
    for at in 0..count {
        let position = [at % side, 2 + at / (side * side), at / side % side].map(|place| 0.7 * place as Real);
        let shape = if at % 2 == 0 { Shape::cuboid([0.25; 3]) } else { Shape::sphere(0.25) };
        world.add_body(Body::dynamic().position(position).angular_velocity([1.0, 0.0, 2.0]).shape(shape))?;
    }
    Ok(())
}

/// A static mesh over a square grid with `side` points along each edge, which `corner` places by their indices.
fn grid_floor(side: u32, corner: impl Fn(u32) -> [Real; 3]) -> Outcome<Body> {
    let cells = (0..side * (side - 1)).filter(|at| at % side != side - 1);
    let triangles = cells.flat_map(|at| [[at, at + 1, at + side], [at + side, at + 1, at + side + 1]]);
    Ok(Body::fixed().shape(Shape::new(TriangleMesh::new((0..side * side).map(corner), triangles)?)))
}

fn snapshots() -> Outcome {
    const SIDE: u32 = 709;
    let corner = |at: u32| {
        let [x, z] = [at / SIDE, at % SIDE].map(|place| 0.5 * place as Real - 170.0);
        [x, 0.3 * libm::sinf(x) * libm::cosf(0.7 * z), z]
    };
    let mut world = World::builder().sleep(false).build()?;
    world.add_body(grid_floor(SIDE, corner)?)?;
    scatter(&mut world, 1000, 16)?;

    let (mut snapshot, mut steps, mut trips) = (world.snapshot()?, Vec::new(), Vec::new());
    for _ in 0..300 {
        steps.push(seconds(|| world.step(STEP)));
        trips.push(seconds(|| world.snapshot_into(&mut snapshot).map(|()| world.restore(&snapshot))));
    }
    let [trip, step] = [trips, steps].map(|times| 1e3 * median(times));
    println!("1,000 bodies on a million triangles: snapshot and restore {trip:.3} ms, step {step:.3} ms");
    Ok(())
}

fn rollbacks() -> Outcome {
    for statics in [0, 100_000] {
        let mut world = World::builder().sleep(false).build()?;
        world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
        for at in 0..statics {
            let position = [100.0 + 5.0 * (at % 300) as Real, 0.0, 5.0 * (at / 300) as Real];
            world.add_body(Body::fixed().position(position).shape(Shape::cuboid([1.0; 3])))?;
        }
        scatter(&mut world, 200, 15)?;
        (0..60).try_for_each(|_| world.step(STEP).map(drop))?;
        let (mut ring, mut rounds, mut hashes) = (vec![world.snapshot()?; 8], Vec::new(), Vec::new());
        for _ in 0..100 {
            rounds.push(seconds(|| {
                world.restore(&ring[0]);
                ring.iter_mut()
                    .try_for_each(|snapshot| world.snapshot_into(snapshot).and_then(|()| world.step(STEP)).map(drop))
            }));
            hashes.push(seconds(|| world.state_hash()));
        }
        let [round, hash] = [rounds, hashes].map(|times| 1e3 * median(times));
        println!(
            "200 bodies beside {statics} static ones: eight frames of rollback {round:.3} ms, a hash {hash:.3} ms"
        );
    }
    Ok(())
}

fn resident_kb() -> Outcome<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("the system gives no memory size")?;
    Ok(1.024 * line.trim_end_matches("kB").trim().parse::<f64>()?)
}

fn batches() -> Outcome {
    let mut template = World::builder().sleep(false).build()?;
    template.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
    scatter(&mut template, 10, 2)?;
    let mut kept = Vec::new();
    for count in [410, 4096] {
        let before = resident_kb()?;
        let (mut worlds, mut batches) =
            (vec![template.clone(); count], [(Batch::new(1)?, Vec::new()), (Batch::new(2)?, Vec::new())]);
        for _ in 0..100 {
            batches.iter_mut().for_each(|(batch, times)| times.push(seconds(|| batch.step(&mut worlds, STEP))));
        }
        let each = (resident_kb()? - before) / count as f64;
        let [one, two] = batches.map(|(_, times)| 1e3 * median(times));
        println!(
            "{count} worlds of 10 bodies: {one:.1} ms on 1 thread, {two:.1} ms on 2 ({:.2} times), {each:.0} kB each",
            one / two
        );
        kept.push(worlds);
    }
    Ok(())
}

/// Each hangs a little off the vertical, and swings. Ten that hang from one link have ten times the links under the same loads.
fn chains() -> Outcome {
    for (strands, length) in [(1, 10), (1, 100), (1, 1000), (10, 100)] {
        let count = strands * length;
        let link = |chain: Articulation, index: usize| {
            let (rod, name) = (Shape::cuboid([0.02, 0.14, 0.02]).position([0.0, -0.15, 0.0]), index.to_string());
            let (is_top, aside) = (index.is_multiple_of(length), 0.1 * (index / length) as Real);
            let position = [0.0, -0.3, if is_top { aside } else { 0.0 }];
            let link = Link::new(&name, Body::dynamic().mass(1.0).position(position).shape(rod));
            let link = link.joint(LinkJoint::hinge(&name, [0.0, 0.0, 1.0]));
            chain.link(if index == 0 { link } else { link.parent(if is_top { 0 } else { index - 1 }.to_string()) })
        };
        let mut world = World::builder().sleep(false).gravity([0.5, -9.8, 0.0]).build()?;
        world.add_articulation((0..count).fold(Articulation::new(), link))?;
        println!(
            "{strands} × {length} links: {:.2} µs for each in a step",
            1e6 * step_seconds(&world, 120) / count as f64
        );
    }
    Ok(())
}

fn idle_bodies() -> Outcome {
    let mut alone = World::new();
    alone.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
    let mut crowded = alone.clone();
    for at in 0..1_000_000 {
        let position = [20.0 + (at % 1000) as Real, 0.25, (at / 1000) as Real - 500.0];
        let kind = if at % 2 == 0 { BodyKind::Static } else { BodyKind::Dynamic };
        crowded.add_body(Body::new(kind).position(position).shape(Shape::cuboid([0.25; 3])))?;
    }
    while crowded.step(STEP)?.solver.bodies > 0 {}

    let mut worlds = [(alone, Vec::new()), (crowded, Vec::new())];
    worlds.iter_mut().try_for_each(|(world, _)| scatter(world, 100, 4))?;
    for _ in 0..120 {
        worlds.iter_mut().for_each(|(world, times)| times.push(seconds(|| world.step(STEP))));
    }
    let [alone, crowded] = worlds.map(|(_, times)| 1e3 * times.iter().sum::<f64>() / 120.0);
    println!("100 active bodies: {alone:.3} ms a step alone, {crowded:.3} ms among a million idle ones");
    Ok(())
}

/// The mean time of some steps, in the fastest of five runs from the same start.
fn step_seconds(start: &World, steps: u32) -> f64 {
    let run = |mut world: World| seconds(|| (0..steps).try_for_each(|_| world.step(STEP).map(drop)));
    (0..5).map(|_| run(start.clone()) / f64::from(steps)).min_by(f64::total_cmp).unwrap_or_default()
}

fn resting_ball() -> Outcome {
    let mut world = World::builder().sleep(false).build()?;
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
    world.add_body(Body::dynamic().position([0.0, 0.5, 0.0]).shape(Shape::sphere(0.5)))?;
    println!("one resting ball: {:.1} µs a step", 1e6 * step_seconds(&world, 20_000));
    Ok(())
}

fn trays() -> Outcome {
    for kind in [BodyKind::Static, BodyKind::Dynamic] {
        let mut world = World::builder().sleep(false).build()?;
        world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
        world.add_body(Body::new(kind).position([0.0, 0.25, 0.0]).shape(Shape::cuboid([31.0, 0.25, 31.0])))?;
        for at in 0..10_000 {
            let [x, z] = [at / 100, at % 100].map(|place| 0.6 * (place as Real - 49.5));
            world.add_body(Body::dynamic().position([x, 0.75, z]).shape(Shape::cuboid([0.25; 3])))?;
        }
        println!("10,000 boxes on a {kind:?} tray: {:.2} ms a step", 1e3 * step_seconds(&world, 60));
    }
    Ok(())
}

fn fine_floor() -> Outcome {
    const SIDE: u32 = 160;
    let corner = |at: u32| [(at / SIDE) as Real, 0.0, (at % SIDE) as Real].map(|place| 0.032 * place);
    let mut world = World::new();
    world.add_body(grid_floor(SIDE, corner)?)?;
    let slab = Body::dynamic().position([1.6, 0.5, 2.5]).linear_velocity([4.0, 0.0, 0.0]);
    world.add_body(slab.shape(Shape::cuboid([1.5, 0.5, 1.5])))?;
    println!("a 3 m box that slides on 50,000 triangles: {:.2} ms a step", 1e3 * step_seconds(&world, 45));
    Ok(())
}

/// From near one body towards another, after the scene's first step.
fn rays(scene: &Path, rapier: Option<&PathBuf>) -> Outcome {
    let mut run = Scene::read(scene)?.start(World::builder())?;
    run.step()?;
    let (places, mut random) =
        (Vec::from_iter(run.world().bodies().map(|body| body.position())), fastrand::Rng::with_seed(1));
    let mut near_a_body = || places[random.usize(..places.len())] + Vec3::from_fn(|_, _| 2.0 * random.f32() - 1.0);
    let mut ray = |_| {
        let origin = near_a_body() + Vec3::y() * 3.0;
        [origin, (near_a_body() - origin).normalize()]
    };
    let rays = Vec::from_iter((0..RAYS).map(&mut ray));
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, Vec::from_iter(rays.iter().flatten().flatten().flat_map(|part| part.to_le_bytes())))?;

    let (query, mut ours, mut theirs) = (run.world().query(), Vec::new(), Vec::new());
    for _ in 0..5 {
        let mut hits = 0;
        let cast = |&[origin, along]: &[Vec3; 2]| black_box(query.nearest(&Probe::ray(origin, along)));
        ours.push((seconds(|| hits = rays.iter().filter_map(|ray| cast(ray).ok()?).count()), hits as f64));
        if let Some(rapier) = rapier {
            let output = Command::new(rapier).arg(scene).arg("--rays").arg(file.path()).output()?;
            theirs.push(serde_json::from_slice(&output.stdout)?);
        }
    }
    for (engine, runs) in [("Carom", ours), ("Rapier", theirs)] {
        if let Some((time, hits)) = runs.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
            let name = scene.file_stem().unwrap_or_default().display();
            println!("rays in {name}: {engine} {:.0} ns each, {hits} hits", 1e9 * time / RAYS as f64);
        }
    }
    Ok(())
}

/// Is offered all that two threads would be, and runs it on the caller's thread under a clock.
#[derive(Default)]
struct Stopwatch(Mutex<f64>);

impl Executor for Stopwatch {
    fn threads(&self) -> usize {
        2
    }

    fn run(&self, job: &(dyn Fn(usize) + Sync)) {
        let time = seconds(|| job(0));
        *self.0.lock().unwrap() += time;
    }
}

fn stage_shares(scene: &Path) -> Outcome {
    let shared = Arc::new(Stopwatch::default());
    let (mut run, mut stages) = (Scene::read(scene)?.start(World::builder().executor(shared.clone()))?, [0.0; 5]);
    while run.steps_done() < run.steps_planned() {
        let times = run.step()?.times;
        let times = [times.detect + times.respond, times.solve, times.sweep, times.report, times.settle];
        stages.iter_mut().zip(times).for_each(|(total, time)| *total += time.as_secs_f64());
    }
    let total: f64 = stages.iter().sum();
    let serial = total - *shared.0.lock().unwrap();
    let cells = stages.iter().chain([&serial]).map(|time| format!(" {:.0} |", 100.0 * time / total));
    println!("| `{}` |{}", scene.file_stem().unwrap_or_default().display(), String::from_iter(cells));
    Ok(())
}
