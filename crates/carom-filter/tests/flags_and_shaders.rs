//! The flags keep PhysX's values and names, and its default shader keeps its behaviour.

use carom_core::BodyKind;
use carom_filter::{Attributes, FilterFlags, FilterObject, GroupShader, MaskOp, PairFlags, Shader, Verdict};

#[test]
fn the_fifteen_flags_have_physxs_bits_and_parse_with_or_without_the_e() {
    let names = "SOLVE_CONTACT MODIFY_CONTACTS NOTIFY_TOUCH_FOUND NOTIFY_TOUCH_PERSISTS NOTIFY_TOUCH_LOST \
        NOTIFY_TOUCH_CCD NOTIFY_THRESHOLD_FORCE_FOUND NOTIFY_THRESHOLD_FORCE_PERSISTS NOTIFY_THRESHOLD_FORCE_LOST \
        NOTIFY_CONTACT_POINTS DETECT_DISCRETE_CONTACT DETECT_CCD_CONTACT PRE_SOLVER_VELOCITY POST_SOLVER_VELOCITY \
        CONTACT_EVENT_POSE";
    for (bit, name) in names.split(' ').enumerate() {
        for spelling in [name.to_owned(), format!("e{name}"), name.to_lowercase()] {
            assert_eq!(spelling.parse::<PairFlags>().unwrap().bits(), 1 << bit);
        }
    }
    assert_eq!("eCONTACT_DEFAULT | TRIGGER_DEFAULT".parse(), Ok(PairFlags::from_bits_retain(0x0415)));
    assert_eq!((PairFlags::CONTACT_DEFAULT.bits(), PairFlags::TRIGGER_DEFAULT.bits()), (0x0401, 0x0414));
    assert_eq!(PairFlags::all().to_string().parse(), Ok(PairFlags::from_bits_retain(0x7FFF)));
    assert!("eNEXT_FREE".parse::<PairFlags>().is_err() && PairFlags::from_bits(0x8000).is_none());
    let filter_flags = [FilterFlags::KILL, FilterFlags::SUPPRESS, FilterFlags::CALLBACK, FilterFlags::NOTIFY];
    assert_eq!(filter_flags.map(|flag| flag.bits()), [1, 2, 4, 12]);
}

#[test]
fn attributes_have_physxs_bits() {
    let kinds = [BodyKind::Static, BodyKind::Dynamic, BodyKind::Kinematic];
    assert_eq!(
        kinds.map(|kind| [false, true].map(|trigger| Attributes::new(kind, trigger).bits())),
        [[0, 32], [1, 33], [17, 49]]
    );
}

fn shape(group: u32, mask: u64) -> FilterObject {
    FilterObject::new(Attributes::default(), GroupShader::data(group, mask).unwrap())
}

#[test]
fn the_group_table_is_symmetric_belongs_to_its_shader_and_spares_triggers() {
    let shader = GroupShader::default().groups_collide(3, 31, false).unwrap();
    let trigger = FilterObject::new(Attributes::new(BodyKind::Static, true), shape(3, 0).data());
    assert_eq!(
        [shader.filter(&shape(3, 0), &shape(31, 0)), shader.filter(&shape(31, 0), &shape(3, 0))],
        [Verdict::suppress(); 2]
    );
    assert_eq!(shader.filter(&shape(3, 7), &shape(3, 7)), PairFlags::CONTACT_DEFAULT.into());
    assert_eq!(shader.filter(&trigger, &shape(31, 0)), PairFlags::TRIGGER_DEFAULT.into());
    assert_eq!(shader.groups_collide(31, 3, true), Ok(GroupShader::default()));
    assert!(GroupShader::data(32, 0).is_err() && GroupShader::default().groups_collide(0, 32, true).is_err());
}

#[test]
fn each_mask_operator_does_as_its_name_says() {
    let (high, all) = (1 << 32, u64::MAX);
    // For each operator, two masks that give zero and two that do not.
    let table = [
        (MaskOp::And, [1, high], [high, high]),
        (MaskOp::Or, [0, 0], [0, high]),
        (MaskOp::Xor, [5, 5], [5, 4]),
        (MaskOp::Nand, [all, all], [all, 1]),
        (MaskOp::Nor, [!1, 1], [0, 1]),
        (MaskOp::Xnor, [!6, 6], [6, 6]),
        (MaskOp::SwapAnd, [1, 1], [1, high]),
    ];
    for (operator, zero, set) in table {
        for passes_if_set in [false, true] {
            let shader = GroupShader::default().mask_test([MaskOp::Or, MaskOp::And, operator], [0, all], passes_if_set);
            let passes = |[a, b]: [u64; 2]| shader.filter(&shape(0, a), &shape(0, b)) != Verdict::suppress();
            assert_eq!((passes(zero), passes(set)), (!passes_if_set, passes_if_set), "{operator:?}");
        }
    }
}
