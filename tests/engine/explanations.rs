//! Why two shapes do or do not collide and report.

use carom::Decider;
use carom::filter::WarningKind;

use crate::random_edits::Storm;
use crate::rollback::wild_storm;
use crate::support::*;

#[test]
fn each_fixed_rule_and_each_idle_flag_is_named() -> Outcome {
    let mut world = World::new();
    let asks = PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_THRESHOLD_FORCE_FOUND | PairFlags::MODIFY_CONTACTS;
    let bodies = [
        floor(),
        floor(),
        Body::dynamic().shape(crate_shape().notify(asks)),
        ball_at([5.0; 3]),
        Body::kinematic().shape(crate_shape()),
        Body::kinematic().shape(Shape::new(flat_mesh(1, 1.0))),
    ];
    let bodies = bodies.map(|body| world.add_body(body).unwrap());
    world.add_joint(Joint::distance(bodies[2], bodies[3]))?;
    let explain =
        |a: usize, b: usize| world.explain(first_shape(&world, bodies[a]), first_shape(&world, bodies[b])).unwrap();

    for (a, b, decider) in
        [(0, 1, Decider::BothStatic), (2, 2, Decider::SameBody), (2, 3, Decider::Joint), (0, 5, Decider::NoSolid)]
    {
        assert_eq!(
            (explain(a, b).decider(), explain(a, b).is_kept(), explain(a, b).collides()),
            (decider, false, false)
        );
    }
    let idle = |a, b| Vec::from_iter(explain(a, b).idle().iter().map(|warning| (warning.kind(), warning.flags())));
    assert_eq!(idle(0, 4), [(WarningKind::NoDynamicBody, PairFlags::SOLVE_CONTACT)]);
    let expected = [
        (WarningKind::NoModifier, PairFlags::MODIFY_CONTACTS),
        (WarningKind::NoThreshold, PairFlags::NOTIFY_THRESHOLD_FORCE_FOUND),
    ];
    assert_eq!(idle(0, 2), expected);
    assert_eq!(
        (explain(0, 2).collides(), explain(0, 2).reports(), explain(0, 4).collides()),
        (true, PairFlags::NOTIFY_TOUCH_FOUND, false)
    );
    Ok(())
}

#[test]
fn an_explanation_foretells_what_the_world_does() {
    let mut touches = 0;
    for seed in 0..Storm::count() {
        let mut storm = wild_storm(seed);
        for number in 0..70 {
            storm.step(number);
            let world = &storm.world;
            for contact in world.bodies().flat_map(|body| body.contacts()) {
                let explanation = world.explain(contact.shapes()[0].id(), contact.shapes()[1].id()).unwrap();
                assert!(
                    explanation.is_kept() && explanation.is_touching(),
                    "seed {seed}, step {number}: {explanation}"
                );
                assert!(
                    explanation.collides() || contact.force() == Vec3::zeros(),
                    "seed {seed}, step {number}: {explanation}"
                );
                touches += 1;
            }
        }
    }
    assert!(touches > 1000);
}

#[test]
fn a_swept_body_whose_pair_lacks_the_flag_is_pointed_out() -> Outcome {
    let mut world = World::builder().shader(carom::filter::GroupShader::default()).build()?;
    let (wall, pellet) = (world.add_body(floor())?, world.add_body(ball_at([0.0, 9.0, 0.0]).ccd(true))?);
    let why = world.explain(first_shape(&world, wall), first_shape(&world, pellet))?;
    assert!(why.to_string().ends_with("the pair lacks DETECT_CCD_CONTACT"), "{why}");
    Ok(())
}
