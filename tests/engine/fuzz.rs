//! Every parser and decoder is fed mutations of sound files, and the world random calls. None may panic or hang.
//!
//! The tests run a seeded sample. `cargo xtask fuzz` goes on for minutes, and keeps each input that fails.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use carom::events::RecordingReader;
use carom::scene::{Scene, TraceWriter};
use carom::view::Replay;
use carom::{Events, SavedWorld};
use fastrand::Rng;

use crate::random_edits::Storm;
use crate::rollback::code_for;
use crate::support::*;

const SAMPLE: u64 = 300;
/// In a long run, an input that takes longer counts as a hang.
const PATIENCE: Duration = Duration::from_secs(10);
const NUMBERS: [&str; 14] =
    ["0", "-1", "1", "2", "1e-7", "1e9", "-1e9", "3e38", "1e-40", "nan", "4294967295", "65536", "0.5", ""];
const REALS: [f32; 9] = [0.0, -1.0, 1e-30, 1e9, -3e38, f32::NAN, f32::INFINITY, 1e-6, 1e20];

/// Calls `attempt` with one seed after another.
fn repeat(target: &str, sample: u64, mut attempt: impl FnMut(u64)) {
    let length = env::var("CAROM_FUZZ_SECONDS").ok().map(|seconds| Duration::from_secs(seconds.parse().unwrap()));
    let (start, first) = (Instant::now(), length.map_or(0, |_| u64::from(fastrand::u32(..))));
    let seeds = (first..).take_while(|&seed| length.map_or(seed < sample, |length| start.elapsed() < length));
    let mut count = 0;
    let mut fails = |&seed: &u64| {
        count += 1;
        let start = Instant::now();
        let fails =
            catch_unwind(AssertUnwindSafe(|| attempt(seed))).is_err() || length.is_some() && start.elapsed() > PATIENCE;
        if fails {
            eprintln!("{target}: seed {seed} fails after {:?}", start.elapsed());
        }
        fails
    };
    let failures = Vec::from_iter(seeds.filter(&mut fails).take(10));
    println!("{target}: {count} inputs in {:.0?}", start.elapsed());
    assert_eq!(failures, [0_u64; 0]);
}

fn mutate(bytes: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    let is_text = donor.is_ascii();
    let at = random.usize(..=bytes.len());
    let end = bytes.len().min(at + (1 << random.u8(..7)));
    let is_numeric = |byte: &u8| b"0123456789.-".contains(byte);
    match random.u8(..12) {
        0 => drop(bytes.drain(at..end)),
        1 => drop(bytes.splice(at..at, bytes[at..end].repeat(random.usize(1..5)))),
        2 => drop(bytes.splice(at..at, donor[random.usize(..donor.len())..].iter().copied().take(random.usize(..80)))),
        3 => drop(bytes.splice(at..end.min(at + 1), [random.u8(..)])),
        4 if is_text => {
            let mut lines = Vec::from_iter(bytes.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec));
            let other = Vec::from_iter(donor.split_inclusive(|&byte| byte == b'\n'));
            lines.insert(random.usize(..=lines.len()), other[random.usize(..other.len())].to_vec());
            *bytes = lines.concat();
        }
        _ if is_text => {
            let start = at + bytes[at..].iter().take_while(|byte| !is_numeric(byte)).count();
            let length = bytes[start..].iter().take_while(|byte| is_numeric(byte)).count();
            bytes.splice(start..start + length, NUMBERS[random.usize(..NUMBERS.len())].bytes());
        }
        4..8 => bytes[at..]
            .iter_mut()
            .zip(REALS[random.usize(..REALS.len())].to_le_bytes())
            .for_each(|(byte, new)| *byte = new),
        _ => {
            bytes[at..].iter_mut().take(1).for_each(|byte| *byte = [0, 1, 2, 0x7f, 0xff, *byte ^ 1][random.usize(..6)])
        }
    }
}

/// `read` says whether it accepted the bytes.
fn fuzz(target: &str, sound: &[Vec<u8>], mut read: impl FnMut(&mut [u8]) -> bool) {
    assert!(sound.iter().all(|bytes| read(&mut bytes.clone())), "a sound file is refused");
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR"));
    repeat(target, SAMPLE, |seed| {
        let mut random = Rng::with_seed(seed);
        let mut bytes = sound[random.usize(..sound.len())].clone();
        for _ in 0..1 << random.u8(..3) {
            mutate(&mut bytes, &sound[random.usize(..sound.len())], &mut random);
        }
        // It is written first, so that it is there after a hang or an abort.
        let (path, start) = (kept.join(format!("{target}-{seed}")), Instant::now());
        fs::write(&path, &bytes).unwrap();
        read(&mut bytes);
        if start.elapsed() < PATIENCE {
            fs::remove_file(path).unwrap();
        }
    });
}

fn samples(folders: &[&str], extension: &str) -> Vec<Vec<u8>> {
    let paths =
        folders.iter().flat_map(|folder| fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap());
    let mut paths = Vec::from_iter(
        paths.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|own| own == extension)),
    );
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).filter(|bytes| bytes.len() < 30_000).collect()
}

fn runs(scene: Result<Scene, carom::scene::SceneError>) -> bool {
    let Ok(mut run) = scene.and_then(|scene| scene.start(World::builder())) else { return false };
    let mut trace = TraceWriter::new(std::io::sink());
    for _ in 0..3 {
        let _ = run.step();
        trace.events(run.steps_done(), run.world().events(), &run).and_then(|()| trace.state(&run)).unwrap();
    }
    assert!(state_bits(run.world()).into_iter().all(|bits| Real::from_bits(bits).is_finite()));
    true
}

#[test]
fn json_scenes() {
    let scenes = samples(&["../docs/scenes", "conformance/cases", "stored"], "json");
    let scenes =
        Vec::from_iter(scenes.into_iter().filter(|bytes| runs(Scene::from_json(&String::from_utf8_lossy(bytes)))));
    fuzz("json", &scenes, |bytes| runs(Scene::from_json(&String::from_utf8_lossy(bytes))));
}

#[test]
fn sofa_scenes() {
    fuzz("sofa", &samples(&["../docs/scenes"], "scn"), |bytes| runs(Scene::from_sofa(&String::from_utf8_lossy(bytes))));
}

fn fuzz_mesh(extension: &str, sound: &[Vec<u8>]) {
    let folder = tempfile::tempdir().unwrap();
    let (scene, name) = (folder.path().join("scene.json"), format!("mesh.{extension}"));
    let body = |kind, key: &str| serde_json::json!({ "kind": kind, "shapes": [{ key: name }] });
    fs::write(&scene, serde_json::json!({ "bodies": [body("static", "mesh"), body("dynamic", "hull")] }).to_string())
        .unwrap();
    fuzz(extension, sound, |bytes| fs::write(folder.path().join(&name), bytes).is_ok() && runs(Scene::read(&scene)));
}

#[test]
fn obj_meshes() {
    let text = "# an ell\no ell\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0.5 0.5 -1 1\nvn 0 0 1\nvt 0 0\n\
        f 1 2 3 4 5 6\nf 2/1/1 1/1/1 7/1/1\nf -5//1 -6//1 -1//1\n";
    fuzz_mesh("obj", &[text.into()]);
}

#[test]
fn stl_meshes() {
    let mesh = trough();
    let triangles =
        Vec::from_iter(mesh.triangles().iter().map(|corners| corners.map(|corner| mesh.vertices()[corner as usize])));
    let (mut text, mut binary) =
        ("solid trough\n".to_owned(), [&[0xff; 80][..], &(triangles.len() as u32).to_le_bytes()].concat());
    for corners in &triangles {
        let lines = String::from_iter(corners.map(|at| format!("vertex {} {} {}\n", at.x, at.y, at.z)));
        text += &format!("facet normal 0 0 0\nouter loop\n{lines}endloop\nendfacet\n");
        binary.extend(
            [0; 12].into_iter().chain(corners.iter().flatten().flat_map(|part| part.to_le_bytes())).chain([0; 2]),
        );
    }
    fuzz_mesh("stl", &[(text + "endsolid trough\n").into(), binary]);
}

#[test]
fn event_streams() {
    let recordings = samples(&["stored"], "carom");
    let steps = recordings.iter().flat_map(|bytes| RecordingReader::new(&bytes[..]).unwrap());
    fuzz("events", &Vec::from_iter(steps.map(|step| step.unwrap().events().to_bytes())), |bytes| {
        Events::from_bytes(bytes)
            .is_ok_and(|events| !format!("{:?}", events.filtered(|_, _| true, |_| true, |_| true)).is_empty())
    });
}

/// Makes each frame's checksums fit, so that damage gets past them.
fn reseal_frames(bytes: &mut [u8]) {
    let mut rest = bytes.get_mut(12..).unwrap_or_default();
    while let Some((head, after)) = rest.split_first_chunk_mut::<13>()
        && let Some((payload, after)) =
            after.split_at_mut_checked(u32::from_le_bytes([head[1], head[2], head[3], head[4]]) as usize)
    {
        head[5..9].copy_from_slice(&crc32fast::hash(payload).to_le_bytes());
        let checksum = crc32fast::hash(&head[..9]);
        head[9..].copy_from_slice(&checksum.to_le_bytes());
        rest = after;
    }
}

#[test]
fn recordings() {
    fuzz("recording", &samples(&["stored"], "carom"), |bytes| {
        reseal_frames(bytes);
        let Ok(mut reader) = RecordingReader::new(&*bytes) else { return false };
        let mut replay = Replay::new("", reader.header().clone());
        let is_whole = reader.all(|step| step.is_ok_and(|step| replay.add_recorded(&step).is_ok()));
        replay.write(std::io::sink()).is_ok() && is_whole
    });
}

#[test]
fn saved_scenes() {
    fuzz("world", &samples(&["stored"], "world"), |bytes| {
        if bytes.len() > 28 {
            crate::saved_worlds::reseal(bytes);
        }
        SavedWorld::from_bytes(bytes).is_ok_and(|saved| runs(Scene::from_saved(saved)))
    });
}

#[test]
fn world_calls() {
    repeat("calls", 6, call_at_random);
}

/// Seeds that a long run has found.
#[test]
fn struck_bodies_stay_in_range_so_that_their_world_can_be_loaded() {
    [1_683_111_427, 1_683_113_216].into_iter().for_each(call_at_random);
}

fn call_at_random(seed: u64) {
    let (mut random, builder) =
        (Rng::with_seed(seed), || code_for(seed, World::builder().threads(1 + seed as usize % 3 / 2)));
    let mut storm = Storm::new(seed, builder().build().unwrap(), true).with_joints_and_sweeps();
    let mut snapshot = storm.world.snapshot().unwrap();
    for number in 0..70 {
        storm.edit_for(number);
        let (world, probe) = (&mut storm.world, crate::queries::random_probe(&mut random));
        let body = random.choice(Vec::from_iter(world.bodies().map(|body| body.id()))).unwrap();
        match random.u8(..40) {
            0 => world.snapshot_into(&mut snapshot).unwrap(),
            1 => world.restore(&snapshot),
            2 => *world = builder().load(&world.save().unwrap()).build().unwrap(),
            3 => _ = world.step([1e-9, 1e-4, 1.0, 1e3][random.usize(..4)]).unwrap(),
            4..12 => _ = CharacterController::new().drive(world, body, random_vector(&mut random) * 9.0, DT),
            _ => assert!(world.query().all(&probe).unwrap().iter().all(|hit| hit.distance().is_finite()), "{probe:?}"),
        }
        world.step(DT).unwrap();
        assert!(state_bits(world).into_iter().all(|bits| Real::from_bits(bits).is_finite()));
    }
}
