//! Bad input gets a typed error and changes nothing. Overflow costs only the body that overflowed.

use carom::math::Mat3;
use carom::{Error, InvalidValue, MassProperties};

use crate::support::*;

fn busy_world() -> (World, BodyId, BodyId) {
    let mut world = World::new();
    let ground = world.add_body(floor()).unwrap();
    let lower = world.add_body(crate_at([0.0, 0.1, 0.0])).unwrap();
    world.add_body(ball_at([0.1, 0.8, 0.0])).unwrap();
    run(&mut world, 20);
    (world, ground, lower)
}

#[test]
fn a_refused_call_leaves_the_world_as_it_was() {
    let (mut world, ground, id) = busy_world();
    let shape = first_shape(&world, id);
    for bad in [Real::NAN, Real::INFINITY, Real::NEG_INFINITY] {
        let (vector, quaternion) = ([0.0, bad, 0.0], [bad, 0.0, 0.0, 1.0]);
        let shapes = [
            Shape::sphere(bad),
            Shape::cuboid([1.0, 1.0, bad]),
            Shape::capsule(1.0, bad),
            Shape::cylinder(bad, 1.0),
            Shape::plane(vector),
            crate_shape().position(vector),
            crate_shape().rotation(quaternion),
            crate_shape().density(bad),
            crate_shape().contact_offset(bad),
            crate_shape().rest_offset(bad),
        ];
        let good = crate_at([0.0, 0.1, 0.0]);
        let bodies = [
            good.clone().position(vector),
            good.clone().rotation(quaternion),
            good.clone().linear_velocity(vector),
            good.clone().angular_velocity(vector),
            good.clone().mass(bad),
            good.clone().mass_properties(MassProperties::new(1.0, vector, Mat3::identity())),
            good.clone().mass_properties(MassProperties::new(1.0, [0.0; 3], Mat3::from_element(bad))),
            good.clone().linear_damping(bad),
            good.clone().gravity_scale(bad),
        ];
        let mut results: Vec<Outcome> = Vec::new();
        results.extend(shapes.clone().map(|shape| world.body_mut(id)?.add_shape(shape).map(drop)));
        results.extend(
            bodies
                .into_iter()
                .chain(shapes.map(|shape| good.clone().shape(shape)))
                .map(|body| world.add_body(body).map(drop)),
        );
        results.extend([
            world.step(bad).map(drop),
            world.set_gravity(vector),
            world.add_material(Material::new().friction(bad)).map(drop),
        ]);
        let mut body = world.body_mut(id).unwrap();
        results.extend([
            body.set_pose(vector, UPRIGHT),
            body.set_pose([5.0; 3], quaternion),
            body.set_velocity([5.0; 3], vector),
        ]);
        results.extend([body.add_force(vector), body.add_torque(vector), body.add_force_at([5.0; 3], vector)]);
        results.extend([
            body.apply_impulse(vector),
            body.apply_angular_impulse(vector),
            body.apply_impulse_at([5.0; 3], vector),
        ]);
        results.extend([body.set_mass(bad), body.set_damping(5.0, bad), body.move_towards([5.0; 3], UPRIGHT, bad)]);
        let mut shape = world.shape_mut(shape).unwrap();
        results.extend([shape.set_density(bad), shape.set_offsets(1.0, bad), shape.set_local_pose(vector, UPRIGHT)]);
        for (number, result) in results.into_iter().enumerate() {
            assert!(
                matches!(result, Err(Error::Value(InvalidValue::NotFinite { .. }))),
                "call {number} with {bad}: {result:?}"
            );
        }
    }
    assert!(world.body_mut(ground).unwrap().set_kind(BodyKind::Dynamic).is_err());

    let mut untouched = busy_world().0;
    run(&mut world, 60);
    run(&mut untouched, 60);
    assert_eq!(state_bits(&world), state_bits(&untouched));
}

#[test]
fn an_error_names_its_cause() {
    let (mut world, ground, _) = busy_world();
    let foreign = World::new().add_material(Material::new()).unwrap();
    let mut add = |body: Body| world.add_body(body).unwrap_err().to_string();
    let with = |shape| Body::dynamic().shape(shape);
    assert_eq!(add(with(Shape::sphere(-1.0))), "a sphere's radius must be from 1e-6 to 1000000000.0, not -1.0");
    assert_eq!(add(Body::dynamic().rotation([0.0; 4])), "a rotation's quaternion must not be zero");
    assert_eq!(add(Body::fixed().shape(Shape::plane([0.0; 3]))), "a plane's normal must not be zero");
    assert_eq!(add(with(Shape::plane([0.0, 1.0, 0.0]))), "a dynamic body cannot have a plane");
    assert_eq!(add(with(crate_shape().density(-1.0))), "a density must be at least 0.0, not -1.0");
    assert_eq!(
        add(with(crate_shape().rest_offset(0.02))),
        "a shape's contact offset must be greater than its rest offset"
    );
    assert_eq!(add(with(crate_shape().material(foreign))), "material 1v0 is not in this world");
    assert_eq!(add(Body::fixed().linear_velocity([1.0; 3])), "a static body cannot have a velocity");
    let push = world.body_mut(ground).unwrap().add_force([1.0; 3]);
    assert_eq!(push.unwrap_err().to_string(), "a static body cannot have a force or a torque");
    assert_eq!(
        World::builder().substeps(0).build().unwrap_err().to_string(),
        "the number of substeps must be from 1 to 1024, not 0"
    );
    assert!(world.step(-DT).is_err() && World::builder().threads(0).build().is_err());
}

#[test]
fn a_body_that_overflows_is_set_aside_and_what_it_touched_goes_on() -> Outcome {
    let mut world = World::new();
    world.add_body(floor())?;
    let [lower, doomed, upper] = [0.1, 0.3, 0.5].map(|y| world.add_body(crate_at([0.0, y, 0.0])).unwrap());
    let rocket = world.add_body(Body::kinematic().position([9.999e8, 9.0, 0.0]).linear_velocity([1e8, 0.0, 0.0]))?;
    world.body_mut(doomed)?.add_force([0.0, -3e38, 0.0])?;
    assert_eq!(run(&mut world, 1).set_aside, [doomed, rocket]);
    assert!(run(&mut world, 90).set_aside.is_empty() && world.body(doomed)?.is_set_aside());
    assert_near(world.body(lower)?.position(), [0.0, 0.1, 0.0], 2e-3);
    assert_near(world.body(upper)?.position(), [0.0, 0.3, 0.0], 5e-3);

    world.body_mut(doomed)?.set_pose([0.0, 0.6, 0.0], UPRIGHT)?;
    run(&mut world, 60);
    assert_near(world.body(doomed)?.position(), [0.0, 0.5, 0.0], 5e-3);
    Ok(())
}

#[test]
fn a_region_that_is_not_a_box_is_refused() {
    for high in [Real::NAN, -1.0] {
        let region = carom::math::Aabb { low: Vec3::zeros(), high: Vec3::repeat(high) };
        assert!(World::builder().stages(|stages| stages.region(region)).build().is_err());
        assert!(carom::pipeline::Space::new(carom::pipeline::Stages::new().region(region)).is_err());
    }
}
