//! How the format takes new fields, variants and flags, shown on two releases of one type.

use super::value::{DecodeError, Encoder, Value, from_bytes};
use super::{Contents, SolverState};

mod older {
    use crate::format2::macros::{choices, flags, records};

    records! {
        pub(super) struct Body {
            1 mass: f32,
            2 kind: Kind = Kind::Static,
            3 locks: Locks = Locks::empty(),
        }
    }
    choices! {
        pub(super) enum Kind {
            1 Static,
            2 Dynamic(damping: f32),
        }
    }
    flags! {
        pub(super) struct Locks: u8 {
            const X = 1;
        }
    }
}

mod newer {
    use crate::format2::macros::{choices, flags, records};

    records! {
        pub(super) struct Body {
            1 mass: f32,
            4 max_speed: f64 = f64::MAX,
            2 kind: Kind = Kind::Static,
            3 locks: Locks = Locks::empty(),
        }
    }
    choices! {
        pub(super) enum Kind {
            1 Static,
            3 Link(parent: u32),
            2 Dynamic(damping: f32),
        }
    }
    flags! {
        pub(super) struct Locks: u16 {
            const X = 1;
            const Y = 2;
            const ALL_JOINTS = 256;
        }
    }
}

const OLDER: older::Body = older::Body { mass: 2.0, kind: older::Kind::Dynamic(0.5), locks: older::Locks::X };
const NEWER: newer::Body =
    newer::Body { mass: 2.0, max_speed: f64::MAX, kind: newer::Kind::Dynamic(0.5), locks: newer::Locks::X };

fn to_bytes(value: &impl Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut Encoder::new(&mut bytes)).unwrap();
    bytes
}

#[test]
fn a_file_opens_after_a_field_a_variant_and_a_flag_are_added() {
    assert_eq!(from_bytes(&to_bytes(&OLDER)), Ok(NEWER));
}

#[test]
fn a_later_file_opens_if_it_uses_nothing_new() {
    assert_eq!(from_bytes(&to_bytes(&NEWER)), Ok(OLDER));
}

#[test]
fn a_later_file_is_refused_if_it_uses_a_new_field_variant_or_flag() {
    for body in [
        newer::Body { max_speed: 30.0, ..NEWER },
        newer::Body { kind: newer::Kind::Link(7), ..NEWER },
        newer::Body { locks: newer::Locks::Y, ..NEWER },
        newer::Body { locks: newer::Locks::ALL_JOINTS, ..NEWER },
    ] {
        assert_eq!(from_bytes::<older::Body>(&to_bytes(&body)), Err(DecodeError::Unknown));
        assert_eq!(from_bytes(&to_bytes(&body)), Ok(body));
    }
}

#[test]
fn a_missing_repeated_or_misshapen_field_is_damage() {
    const MASS: &[u8] = b"\x01\xfa\x40\0\0\0";
    assert!(from_bytes::<older::Body>(&[b"\xa1", MASS].concat()).is_ok());
    for parts in [
        [&b"\xa0"[..], b"", b""],
        [b"\xa2", MASS, MASS],
        [b"\xa1", MASS, b"\0"],
        [b"\xbf", MASS, b"\xff"],
        [b"\xa2", MASS, b"\x02\x02\xfa\0\0\0\0"],
        [b"\xa2", MASS, b"\x02\xa1\x01"],
        [b"\xa2", MASS, b"\x02\xa2\x02\xfa\0\0\0\0"],
    ] {
        assert!(matches!(from_bytes::<older::Body>(&parts.concat()), Err(DecodeError::Damaged(_))), "{parts:?}");
    }
}

#[test]
fn every_bit_of_a_real_is_kept_even_beside_a_default_of_zero() {
    for bits in [0, 1, 0x8000_0000, 0x7f80_0000, 0x7fc0_1234, 0xffa0_0001] {
        let pose = super::Pose { position: [0.0, f32::from_bits(bits), 0.0], ..Default::default() };
        assert_eq!(from_bytes::<super::Pose>(&to_bytes(&pose)).unwrap().position[1].to_bits(), bits);
    }
}

#[test]
fn a_false_length_reserves_little_and_fails() {
    let endless = [&[0x9b][..], &[0xff; 8]].concat();
    assert!(matches!(from_bytes::<Vec<super::Body>>(&endless), Err(DecodeError::Damaged(_))));
    assert!(matches!(from_bytes::<Vec<Vec<u32>>>(&[0x81; 100_000]), Err(DecodeError::Damaged(_))));
}

#[test]
fn solver_state_of_another_version_or_with_a_new_field_is_dropped() {
    let file = crate::decode(include_bytes!("../../../../tests/stored/worlds/joints-1.world")).unwrap();
    for (version, state) in [(SolverState::VERSION + 1, &b"anything"[..]), (SolverState::VERSION, b"\xa1\x18\x63\0")] {
        let mut body = to_bytes(&file.world);
        Encoder::new(&mut body).u32(version).unwrap().bytes(state).unwrap().bytes(&file.attachment).unwrap();
        assert_eq!(super::decode(&body), Ok(Contents { solver_state: None, ..file.clone() }));
    }
}
