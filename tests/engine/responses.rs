//! SOFA's three responses.

use carom::JointKind;
use carom::pipeline::{CollisionResponse, ProximityIntersection, ResponseKind, Stick};

use crate::support::*;

fn floored(kind: ResponseKind, material: Material) -> World {
    let mut world =
        awake().stages(|stages| stages.contact_manager(CollisionResponse::new(kind).unwrap())).build().unwrap();
    world.set_material(world.default_material(), material).unwrap();
    world.add_body(floor()).unwrap();
    world
}

/// Rules P14 and P15.
#[test]
fn friction_is_the_managers_unless_the_materials_agree_on_another() -> Outcome {
    let own = |mu: Option<Real>| {
        mu.map_or(Material::new().restitution(1.0), |mu| Material::new().response(ResponseKind::Friction(mu)))
    };
    for (of_floor, of_crate, mu) in
        [(None, None, 0.8), (None, Some(0.4), 0.4), (Some(0.4), Some(0.4), 0.4), (Some(0.2), Some(0.4), 0.8)]
    {
        let mut world = floored(ResponseKind::Friction(0.8), own(of_floor));
        let shape = crate_shape().material(world.add_material(own(of_crate))?);
        let id =
            world.add_body(Body::dynamic().position([0.0, 0.1, 0.0]).linear_velocity([3.0, 0.0, 0.0]).shape(shape))?;
        run(&mut world, 60);
        assert_near(world.body(id)?.position(), [4.5 / (mu * G), 0.1, 0.0], 0.02);
    }
    assert!(CollisionResponse::new(ResponseKind::Friction(-1.0)).is_err());
    Ok(())
}

/// Rule P16.
#[test]
fn a_penalty_is_a_smooth_spring_that_starts_at_the_contact_distance() -> Outcome {
    let (penalty, proximity) = (CollisionResponse::new(ResponseKind::Penalty)?, ProximityIntersection::new(0.5, 0.25)?);
    let mut world = awake().stages(|stages| stages.contact_manager(penalty).intersection(proximity)).build()?;
    world.add_body(floor())?;
    let shape = Shape::sphere(0.25).material(world.add_material(Material::new().compliant(30.0, 3.0))?);
    let id = world
        .add_body(Body::dynamic().position([0.0, 0.5, 0.0]).linear_velocity([1.0, 0.0, 0.0]).mass(1.0).shape(shape))?;
    run(&mut world, 120);
    assert_near(world.body(id)?.position(), [2.0, 0.5 - G / (10.0 * 30.0 / 0.5), 0.0], 1e-4);
    Ok(())
}

/// Rule P17.
#[test]
fn what_sticks_cannot_be_pulled_off_or_slid_and_its_pins_last_as_they_are_told() -> Outcome {
    let lying = Shape::capsule(0.1, 0.3).rotation(rotation_about(Vec3::z() * std::f32::consts::FRAC_PI_2));
    let kinds =
        [(Shape::sphere(0.1), JointKind::Spherical), (lying, JointKind::Revolute), (crate_shape(), JointKind::Fixed)];
    for (stick, (shape, kind)) in
        [Stick::ForGood, Stick::WhileTouching].into_iter().flat_map(|stick| kinds.clone().map(|kind| (stick, kind)))
    {
        let mut world = floored(ResponseKind::Stick(stick), Material::new());
        let id = world.add_body(Body::dynamic().position([0.0, 0.2, 0.0]).mass(1.0).shape(shape))?;
        run(&mut world, 20);
        assert_eq!(world.joints().map(|joint| joint.kind()).collect::<Vec<_>>(), [kind]);
        let landed = world.body(id)?.position();
        world.set_gravity([if kind == JointKind::Spherical { 0.0 } else { 5.0 }, G, 0.0])?;
        run(&mut world, 60);
        assert_near(world.body(id)?.position(), landed.into(), 1e-3);

        world.shape_mut(first_shape(&world, id))?.set_layers(0, 0)?;
        run(&mut world, 30);
        assert_eq!(world.body(id)?.position().y > 1.0, stick == Stick::WhileTouching);
    }
    Ok(())
}
