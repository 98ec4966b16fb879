//! Worlds in files.

use std::fs;

use carom::{Error, SaveError, SavedWorld};

use crate::random_edits::Storm;
use crate::rollback::{code_for, wild_storm};
use crate::support::*;

/// The length of a file's header, as `docs/reference/saved-worlds.md` gives it.
const HEADER: usize = 28;

fn open(bytes: &[u8], builder: carom::WorldBuilder) -> Result<World, Error> {
    builder.load(&SavedWorld::from_bytes(bytes)?).build()
}

fn settled_pile() -> World {
    let mut world = World::new();
    world.add_body(floor()).unwrap();
    add_pile(&mut world, 6, [0.0; 3]);
    run(&mut world, 60);
    world
}

/// Makes the length and both checksums fit whatever the bytes now are.
pub(crate) fn reseal(bytes: &mut [u8]) {
    let (length, body) = ((bytes.len() - HEADER) as u64, crc32fast::hash(&bytes[HEADER..]));
    bytes[12..20].copy_from_slice(&length.to_le_bytes());
    bytes[20..24].copy_from_slice(&body.to_le_bytes());
    let header = crc32fast::hash(&bytes[..24]);
    bytes[24..HEADER].copy_from_slice(&header.to_le_bytes());
}

#[test]
fn a_world_that_is_saved_amid_random_edits_goes_on_bit_for_bit() {
    for seed in 0..Storm::count() {
        let (mut straight, mut reopened) = (wild_storm(seed), wild_storm(seed));
        let mut random = fastrand::Rng::with_seed(seed);
        for number in 0..240 {
            straight.step(number);
            reopened.edit_for(number);
            if random.u8(..12) == 0 {
                let (bytes, hash) = (reopened.world.save().unwrap().to_bytes().unwrap(), reopened.world.state_hash());
                reopened.world = open(&bytes, code_for(seed, World::builder()))
                    .unwrap_or_else(|error| panic!("seed {seed}, step {number}: {error}"));
                assert_eq!(reopened.world.state_hash(), hash, "seed {seed}, step {number}");
            }
            assert!(
                Moment::after_a_step(&mut reopened.world) == Moment::of(&straight.world),
                "seed {seed}, step {number}"
            );
        }
    }
}

#[test]
fn shapes_that_are_out_of_their_bodies_order_or_follow_a_gap_keep_their_bodies() -> Outcome {
    let mut world = World::new();
    world.add_body(floor())?;
    let [gone, first, _] = [0.0, 1.0, 2.0].map(|x| world.add_body(crate_at([x, 0.1, 0.0])).unwrap());
    world.body_mut(first)?.add_shape(crate_shape().position([0.0, 0.0, 0.5]))?;
    world.remove_body(gone)?;
    run(&mut world, 1);
    let mut opened = open(&world.save()?.to_bytes()?, World::builder())?;
    assert_eq!(Moment::after_a_step(&mut opened), Moment::after_a_step(&mut world));
    Ok(())
}

#[test]
fn a_world_that_was_emptied_before_it_was_saved_can_be_filled_again() -> Outcome {
    let fill = |world: &mut World| -> Result<[BodyId; 3], Error> {
        let bodies = [1.0, 2.0, 3.0].map(|x| {
            let shape = Shape::cuboid([0.5; 3]).density(x).position([0.0, x, 0.0]);
            world.add_body(Body::dynamic().position([2.0 * x, 0.0, 0.0]).shape(shape)).unwrap()
        });
        bodies.windows(2).try_for_each(|two| world.add_joint(Joint::spherical(two[0], two[1])).map(drop))?;
        Ok(bodies)
    };
    let mut world = World::new();
    fill(&mut world)?.into_iter().try_for_each(|body| world.remove_body(body))?;
    let mut opened = open(&world.save()?.to_bytes()?, World::builder())?;
    assert_eq!(fill(&mut opened)?, fill(&mut world)?);
    assert!(opened.save()?.to_bytes()? == world.save()?.to_bytes()?);
    assert_eq!(Moment::after_a_step(&mut opened), Moment::after_a_step(&mut world));
    Ok(())
}

#[test]
fn a_body_that_is_made_dynamic_while_it_is_disabled_is_saved() -> Outcome {
    let mut world = World::new();
    let body = world.add_body(Body::fixed().shape(Shape::sphere(0.5)))?;
    world.body_mut(body)?.set_enabled(false)?;
    world.body_mut(body)?.set_kind(BodyKind::Dynamic)?;
    let mut opened = open(&world.save()?.to_bytes()?, World::builder())?;
    [&mut opened, &mut world].into_iter().try_for_each(|world| world.body_mut(body)?.set_enabled(true))?;
    assert_eq!(Moment::after_a_step(&mut opened), Moment::after_a_step(&mut world));
    assert!(opened.body(body)?.linear_velocity().y < 0.0);
    Ok(())
}

/// One island of every kind of joint and contact, large enough that the threads decide which of them share a batch.
#[test]
fn a_large_mixed_island_is_saved_as_the_same_bytes_on_any_threads() {
    const SIDE: usize = 30;
    let kinds: [fn(BodyId, BodyId) -> Joint; 7] = [
        Joint::spherical,
        Joint::spherical,
        |a, b| Joint::spherical(a, b).cone(0.3, 0.2),
        |a, b| Joint::revolute(a, b).motor(Motor::velocity(2.0, 0.0)),
        |a, b| Joint::revolute(a, b).motor(Motor::position(0.5, 3.0)),
        |a, b| Joint::prismatic(a, b).limits(-0.1, 0.1).spring(Spring::new(50.0, 2.0)),
        Joint::distance,
    ];
    let saved = |threads| {
        let (mut world, mut random) = (World::builder().threads(threads).build().unwrap(), fastrand::Rng::with_seed(3));
        world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]))).unwrap();
        let materials = [Material::new(), Material::new().friction(0.0), Material::new().restitution(0.5)]
            .map(|material| world.add_material(material).unwrap());
        let (solids, mut ids) = (solids(), Vec::new());
        for at in 0..SIDE * SIDE {
            let (_, shape, height) = &solids[random.usize(..solids.len())];
            let body = Body::dynamic()
                .position([(at % SIDE) as Real, *height, (at / SIDE) as Real])
                .angular_velocity(random_vector(&mut random))
                .shape(shape.clone().material(materials[random.usize(..materials.len())]));
            ids.push(world.add_body(body).unwrap());
            for earlier in [(at % SIDE > 0).then(|| at - 1), at.checked_sub(SIDE)].into_iter().flatten() {
                world.add_joint(kinds[random.usize(..kinds.len())](ids[earlier], ids[at])).unwrap();
            }
        }
        run(&mut world, 12);
        world.save().unwrap().to_bytes().unwrap()
    };
    let alone = saved(1);
    for threads in [2, 3, 8] {
        assert!(saved(threads) == alone, "{threads} threads");
    }
}

#[test]
fn a_faulty_file_says_whether_it_is_cut_off_damaged_newer_or_foreign() -> Outcome {
    let bytes = settled_pile().save()?.to_bytes()?;
    for length in 0..bytes.len() {
        assert!(matches!(SavedWorld::from_bytes(&bytes[..length]), Err(SaveError::CutOff { .. })), "{length} bytes");
    }
    for place in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[place] ^= 1 << (place % 8);
        assert!(matches!(SavedWorld::from_bytes(&damaged), Err(SaveError::Damaged(_))), "byte {place}");
    }
    let mut newer = bytes;
    newer[8] += 1;
    reseal(&mut newer);
    assert_eq!(SavedWorld::from_bytes(&newer).err(), Some(SaveError::Newer(SavedWorld::FORMAT + 1)));
    assert_eq!(SavedWorld::from_bytes(b"{ \"bodies\": [] }").err(), Some(SaveError::NotASavedWorld));
    Ok(())
}

#[test]
fn damage_behind_a_sound_checksum_is_refused_or_gives_a_world_that_works() {
    let mut opened = 0;
    for seed in 0..Storm::count() {
        let mut storm = wild_storm(seed);
        (0..45).for_each(|number| storm.step(number));
        storm.edit_for(0);
        let (sound, mut random) = (storm.world.save().unwrap().to_bytes().unwrap(), fastrand::Rng::with_seed(seed));
        for _ in 0..150 {
            let mut bytes = sound.clone();
            for _ in 0..random.u8(1..3) {
                let place = random.usize(HEADER..bytes.len());
                bytes[place] = [random.u8(..), random.u8(..4), bytes[place] ^ 1, 0x7f][random.usize(..4)];
            }
            reseal(&mut bytes);
            if let Ok(world) = open(&bytes, code_for(0, World::builder())) {
                let mut after = storm.clone();
                after.world = world;
                (0..4).for_each(|number| after.step(number));
                assert!(state_bits(&after.world).into_iter().all(|bits| Real::from_bits(bits).is_finite()));
                opened += 1;
            }
        }
    }
    assert!(opened > 100, "only {opened} opened, too few to show anything");
}

/// A world's file as a release with another version of the solver state would have written it.
///
/// A file ends with that version, the state as a CBOR byte string, and the attachment, which is one byte when empty.
fn with_foreign_solver_state(world: &World) -> Vec<u8> {
    let mut bytes = world.save().unwrap().to_bytes().unwrap();
    let starts_the_state = |&at: &usize| {
        let length = (bytes.len() - 1 - at) as u32;
        [(0x58, 1), (0x59, 2), (0x5a, 4)].into_iter().any(|(marker, width): (u8, usize)| {
            let stated = bytes
                .get(at + 1..at + 1 + width)
                .map(|all| all.iter().fold(0, |sum, &byte| sum << 8 | u32::from(byte)));
            bytes[at] == marker && stated == length.checked_sub(1 + width as u32)
        })
    };
    let version = (HEADER..bytes.len() - 8).find(starts_the_state).unwrap() - 1;
    bytes[version] = 23;
    reseal(&mut bytes);
    assert!(!SavedWorld::from_bytes(&bytes).unwrap().is_exact());
    bytes
}

#[test]
fn a_file_with_another_release_s_solver_state_keeps_its_bodies_touches_and_forces() -> Outcome {
    let mut world = settled_pile();
    let mut reopened = open(&with_foreign_solver_state(&world), World::builder())?;
    assert_eq!(state_bits(&reopened), state_bits(&world));
    for (body, original) in reopened.bodies().zip(world.bodies()) {
        assert_near(body.contact_force(), original.contact_force().into(), 1e-3);
    }
    let story = |world: &mut World| {
        run(world, 1);
        let entries = world.events().contacts().flat_map(|report| report.entries());
        Vec::from_iter(entries.map(|entry| (entry.shapes(), entry.events())))
    };
    assert_eq!(story(&mut reopened), story(&mut world));
    for (body, original) in reopened.bodies().zip(world.bodies()) {
        assert_near(body.position(), original.position().into(), 1e-3);
    }
    Ok(())
}

#[test]
fn a_world_that_is_opened_amid_random_edits_without_its_solver_state_goes_on_soundly() {
    for seed in 0..Storm::count() {
        let mut storm = wild_storm(seed);
        (0..45).for_each(|number| storm.step(number));
        storm.edit_for(45);
        let reopened = open(&with_foreign_solver_state(&storm.world), code_for(seed, World::builder())).unwrap();
        assert_eq!(state_bits(&reopened), state_bits(&storm.world), "seed {seed}");
        storm.world = reopened;
        (46..60).for_each(|number| storm.step(number));
        assert!(state_bits(&storm.world).into_iter().all(|bits| Real::from_bits(bits).is_finite()), "seed {seed}");
    }
}

#[test]
fn a_user_s_code_must_be_given_again() -> Outcome {
    let bytes = code_for(0, World::builder()).build()?.save()?.to_bytes()?;
    assert_eq!(open(&bytes, World::builder()).err(), Some(SaveError::NeedsCode("filter shader").into()));
    let with_shader = World::builder().shader(crate::random_events::fickle);
    assert_eq!(open(&bytes, with_shader).err(), Some(SaveError::NeedsCode("contact modifier").into()));
    Ok(())
}

#[test]
fn a_file_is_replaced_whole_and_never_written_in_place() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let [path, link] = ["world", "old"].map(|name| folder.path().join(name));
    World::new().save()?.with_attachment(b"old").write(&path)?;
    fs::hard_link(&path, &link).unwrap();
    settled_pile().save()?.with_attachment(b"new").write(&path)?;
    assert_eq!([SavedWorld::read(&path)?.attachment(), SavedWorld::read(&link)?.attachment()], [b"new", b"old"]);

    let refused = World::new().save()?.write(folder.path().join("missing/world"));
    assert!(matches!(refused, Err(SaveError::Io { kind: std::io::ErrorKind::NotFound, .. })));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    Ok(())
}
