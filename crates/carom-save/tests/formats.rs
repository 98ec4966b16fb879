//! The stored worlds in each format, and what becomes of them when they are damaged.

use std::path::Path;

use carom_save::format2::*;
use carom_save::{FORMAT, MAX_BYTES, SaveError, decode, encode, format_of, upgrade};

/// The worlds in `tests/stored` that exist in both formats.
const NAMES: [&str; 12] = [
    "shapes",
    "joints",
    "edits",
    "code",
    "friction",
    "penalty",
    "stick",
    "stick-while-touching",
    "saved",
    "script",
    "script-brute-force",
    "script-sweep-and-prune",
];
const HEADER: usize = 28;

fn stored(name: &str, format: u32) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/stored");
    let file = format!("{name}-{format}.world");
    std::fs::read(folder.join("worlds").join(&file)).or_else(|_| std::fs::read(folder.join(&file))).unwrap()
}

fn migrated(name: &str) -> World {
    decode(&stored(name, 1)).unwrap().world
}

/// Unlike `==`, the debug form tells −0 from 0.
#[track_caller]
fn assert_same_bits<T: std::fmt::Debug>(found: &T, expected: &T, name: &str) {
    assert!(format!("{found:?}") == format!("{expected:?}"), "{name}");
}

/// Makes the header's length and checksums fit the bytes.
fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    let (header, body) = bytes.split_at_mut(HEADER);
    header[12..24]
        .copy_from_slice(&[&(body.len() as u64).to_le_bytes()[..], &crc32fast::hash(body).to_le_bytes()].concat());
    with_header_checksum(bytes)
}

fn with_header_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    let checksum = crc32fast::hash(&bytes[..24]).to_le_bytes();
    bytes.splice(24..HEADER, checksum);
    bytes
}

#[test]
fn every_file_of_format_1_migrates_and_survives_format_2_bit_for_bit() {
    for name in NAMES {
        let (old, new) = (stored(name, 1), upgrade(&stored(name, 1)).unwrap());
        assert_eq!([format_of(&old), format_of(&new)], [Ok(1), Ok(FORMAT)]);
        assert_same_bits(&decode(&new), &decode(&old), name);
        assert!(decode(&old).unwrap().solver_state.is_none());
        assert!(upgrade(&new) == Ok(new.clone()) && new.len() < 2 * old.len(), "{name}");
    }
}

/// It fails if a field's number, type or default is changed, or a required field is added.
#[test]
fn every_stored_file_of_format_2_holds_what_its_file_of_format_1_does() {
    for name in NAMES {
        assert_same_bits(&decode(&stored(name, 2)), &decode(&stored(name, 1)), name);
    }
}

/// The values are those in `tests/stored/source/release-0.1.rs`.
#[test]
fn migration_keeps_settings_and_stages() {
    let World { settings: found, stages, .. } = migrated("shapes");
    assert_eq!((found.gravity, found.substeps, found.ccd_passes), ([0.0, -9.5, 0.0], 5, 3));
    assert_eq!([found.bounce_threshold, found.push_out_speed], [0.75, 2.5]);
    assert_eq!([found.friction_offset_threshold, found.friction_correlation_distance], [0.03, 0.015]);
    assert_eq!((found.sleep_speed, found.sleep_delay), (Some(0.06), 0.4));
    let switches = |name| [migrated(name).settings.allow_sleep, migrated(name).settings.pool_static_forces];
    assert_eq!(["shapes", "edits", "joints"].map(switches), [[true, true], [true, false], [false, false]]);
    assert_eq!(
        (stages.intersection, stages.response),
        (Some(Intersection::ShapeOffsets), Some(ResponseKind::Materials))
    );

    let [friction, penalty, stick, code] = ["friction", "penalty", "stick", "code"].map(|name| migrated(name).stages);
    assert_eq!(
        (friction.intersection, friction.response),
        (Some(Intersection::Discrete), Some(ResponseKind::Friction(0.35)))
    );
    assert_eq!(
        [friction.kinematic_with_static, friction.kinematic_with_kinematic],
        [Filtering::Suppress, Filtering::Kill]
    );
    assert_eq!(
        (penalty.response, penalty.region),
        (Some(ResponseKind::Penalty), Some([[-20.0, -5.0, -21.0], [22.0, 6.0, 23.0]]))
    );
    let proximity = Proximity { alarm_distance: 0.08, contact_distance: 0.01, continuous: true };
    assert_eq!((stick.intersection, stick.island_groups), (Some(Intersection::Proximity(proximity)), true));
    assert_eq!((code.intersection, code.response, code.user_code.bits()), (None, None, 0x7f));
}

#[test]
fn migration_keeps_materials_bodies_and_shapes() {
    let world = migrated("shapes");
    let [default, rubber, pad] = [0, 1, 3].map(|index| world.materials[index].coefficients);
    assert_eq!([default.static_friction, default.dynamic_friction], [0.65, 0.55]);
    assert_eq!([rubber.restitution, rubber.rolling_resistance, pad.stiffness, pad.damping], [0.3, 0.02, 2e4, 200.0]);
    assert_eq!(
        [world.materials[1].friction_combine, world.materials[1].restitution_combine],
        [CombineMode::Max, CombineMode::Multiply]
    );

    let body = |number| world.bodies.iter().find(|body| body.user_data == number).unwrap();
    assert_eq!([2, 5].map(|number| body(number).activity), [Activity::Asleep(8), Activity::SetAside]);
    assert_eq!(
        (body(15).kind, body(15).linear_velocity, body(15).angular_velocity),
        (BodyKind::Kinematic, [0.5, 0.0, 0.25], [0.0, 1.0, 0.0])
    );
    assert_eq!([body(16).linear_damping, body(16).angular_damping, body(16).gravity_scale], [0.3, 0.7, -0.25]);
    assert_eq!(
        [16, 1, 17].map(|number| body(number).mass_source),
        [MassSource::Densities, MassSource::Total, MassSource::Given]
    );
    assert_eq!((body(17).mass, body(17).principal_frame.position, body(17).ccd), (5.0, [0.1, 0.2, 0.3], true));
    assert_eq!((body(18).locked_axes.bits(), body(20).force_threshold), (0b010_101, Some(33.0)));
    let (force, torque) = ([12.0, 24.0, -36.0], [1.2, 0.0, 2.4]);
    assert_eq!(
        body(19).applied_force,
        Some(AppliedForce { force, torque, carried_mass: 0.0, carried_moments: [0.0; 3] })
    );

    let geometry = |number| &world.geometries[body(number).shapes[0].geometry as usize];
    assert!(matches!(geometry(7), Geometry::Capsule(Capsule { radius: 0.15, half_height: 0.3, .. })));
    assert!(matches!(geometry(8), Geometry::Cylinder(Cylinder { radius: 0.2, half_height: 0.3, .. })));
    assert!(matches!(geometry(11), Geometry::SolidMesh(solid) if solid.mesh == body(12).shapes[0].geometry));
    let hull = &body(10).shapes[0];
    assert_eq!((hull.geometry, hull.contact_offset, hull.rest_offset), (body(9).shapes[0].geometry, 0.05, 0.01));
    assert_eq!(world.bodies[1].shapes[0].triangle_materials, Some(vec![2, 5]));
}

#[test]
fn migration_keeps_joints_contacts_and_pending_edits() {
    let World { joints, pins, .. } = migrated("joints");
    assert_eq!([joints[0].break_force, joints[0].break_torque], [Some(9000.0), Some(7000.0)]);
    assert_eq!((joints[2].twist_turns, joints[5].length, joints[1].cone), (3.0, 0.75, Some([0.5, 0.3])));
    assert_eq!((joints[4].motor_forces[0], joints[4].force[1]), (13.435023, 18.99999));
    let motor = joints[8].freedoms[3].motor.unwrap();
    assert_eq!(
        (motor.position, motor.velocity, motor.max_force, motor.gains),
        (Some(0.3), 0.1, 9.0, Some([40.0, 2.0]))
    );
    assert!(pins.iter().map(|pin| pin.stick).eq([Stick::ForGood, Stick::WhileTouching]));

    let pairs = migrated("code").pairs;
    assert_eq!([pairs[0].filtering, pairs[1].filtering], [Filtering::Kill, Filtering::Suppress]);
    let belt = &pairs[3].modified_manifolds[0];
    assert_eq!((belt.target_velocity.map(f32::abs), belt.max_impulses), ([0.25, 0.0, 0.125], [40.0; 4]));
    assert_eq!([belt.inverse_mass_scales, belt.inverse_inertia_scales], [[0.5, 0.75], [0.25, 0.875]]);
    let resting = &pairs[4].manifolds[0];
    let weight = resting.points.iter().map(|point| point.impulse).sum::<f32>() * resting.inverse_timestep;
    assert!((weight - 19.0).abs() < 0.1 && resting.solved && pairs[4].touching);

    let pending = migrated("edits").pending;
    assert_eq!(
        (pending.joint_events[0].joint.user_data, pending.joint_events[0].ending),
        (31, JointEnding::BodyRemoved)
    );
    assert!(
        pending
            .lost_touches
            .iter()
            .any(|loss| loss.bodies[1].user_data == 9 && loss.events == ContactEvents::TOUCH_LOST)
    );
    assert!(pending.trigger_events.iter().any(|event| event.bodies[0].user_data == 22 && !event.found));
    assert!(pending.refilters.iter().any(|refilter| refilter.shape == 8 && refilter.includes_killed));
}

#[test]
fn a_world_is_whole_without_its_solver_state_and_refused_with_another_worlds() {
    let file = decode(&stored("joints", 2)).unwrap();
    let bare = decode(&encode(&file.world, None, b"mine").unwrap()).unwrap();
    assert_eq!((&bare.world, bare.solver_state, &bare.attachment[..]), (&file.world, None, &b"mine"[..]));
    let of_nothing = SolverState::default();
    assert!(matches!(decode(&encode(&file.world, Some(&of_nothing), b"").unwrap()), Err(SaveError::Damaged(_))));
}

#[test]
fn a_faulty_file_gets_an_error_of_the_right_kind() {
    for bytes in [1, 2].map(|format| stored("friction", format)) {
        for place in 0..bytes.len() {
            assert!(matches!(decode(&bytes[..place]), Err(SaveError::CutOff { .. })), "{place} bytes");
            let mut flipped = bytes.clone();
            flipped[place] ^= 1 << (place % 8);
            assert!(matches!(decode(&flipped), Err(SaveError::Damaged(_))), "byte {place}");
            let shortened = resealed(bytes[..place.max(HEADER)].to_vec());
            assert!(matches!(decode(&shortened), Err(SaveError::Damaged(_))), "{place} bytes, resealed");
        }
        let with_byte = |place: usize, byte| {
            let mut changed = bytes.clone();
            changed[place] = byte;
            decode(&with_header_checksum(changed)).unwrap_err()
        };
        assert_eq!(with_byte(8, 9), SaveError::Newer(9));
        assert_eq!(with_byte(19, 0xff), SaveError::TooLarge { what: "bytes", limit: MAX_BYTES });
    }
    for foreign in [&b"{ \"bodies\": [] }"[..], b"\x89CAROM\r\n\x01\0\0\0"] {
        assert_eq!(decode(foreign), Err(SaveError::NotASavedWorld));
    }
}

#[test]
fn a_file_with_a_field_of_a_later_release_is_refused_as_newer() {
    let mut bytes = stored("friction", 2);
    // The world's map gains an entry: field 200 is true.
    bytes.splice(HEADER..=HEADER, [bytes[HEADER] + 1, 0x18, 200, 0xf5]);
    let error = decode(&resealed(bytes)).unwrap_err();
    assert_eq!(error, SaveError::Newer(FORMAT));
    assert_eq!(error.to_string(), "the saved world uses a feature of a newer release of Carom");
}

#[test]
fn damage_behind_sound_checksums_is_refused_or_decodes_to_what_can_be_written_again() {
    // The greatest lengths, in postcard and in CBOR.
    let huge = [
        &b"\xff\xff\xff\xff\xff\xff\xff\xff\x7f"[..],
        b"\x9b\xff\xff\xff\xff\xff\xff\xff\xff",
        b"\xba\xff\xff\xff\xff",
    ];
    let (mut random, mut decoded) = (fastrand::Rng::with_seed(1), 0);
    for sound in NAMES.into_iter().flat_map(|name| [stored(name, 1), stored(name, 2)]) {
        for _ in 0..500 {
            let (mut bytes, place) = (sound.clone(), random.usize(HEADER..sound.len()));
            let patch =
                [&[random.u8(..)][..], &[random.u8(..8)], &[], huge[random.usize(..3)]][random.usize(..4)].to_vec();
            bytes.splice(place..(place + patch.len().max(1)).min(sound.len()), patch);
            if let Ok(upgraded) = upgrade(&resealed(bytes)) {
                assert!(upgrade(&upgraded) == Ok(upgraded));
                decoded += 1;
            }
        }
    }
    assert!(decoded > 1000, "only {decoded} were decoded, too few to show anything");
}
