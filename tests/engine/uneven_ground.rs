//! Bodies that roll and rest on triangles that are not in one plane.

use carom::HeightField;

use crate::support::*;

/// The height at each corner of a square grid, by its x and z.
fn ground(side: usize, cell: Real, mut height: impl FnMut(Real, Real) -> Real) -> Vec<[Real; 3]> {
    let coordinate = |index: usize| cell * (index as Real - 0.5 * (side - 1) as Real);
    let corners = (0..side * side).map(|at| (coordinate(at / side), coordinate(at % side)));
    corners.map(|(x, z)| [x, height(x, z), z]).collect()
}

/// Each kink between triangles takes a little energy, and nothing gives any.
#[test]
fn a_marble_in_a_smooth_bowl_climbs_no_higher_than_it_began() -> Outcome {
    for (radius, side) in [(0.01, 41), (0.05, 81), (0.2, 161)] {
        let (mut world, curve) = (World::new(), 20.0 * radius);
        let cell = 1.4 * curve / (side - 1) as Real;
        let heights = ground(side, cell, |x, z| (x * x + z * z) / (2.0 * curve)).into_iter().map(|[_, y, _]| y);
        world.add_body(Body::fixed().shape(Shape::new(HeightField::new(heights, side, [cell; 2]).unwrap())))?;
        let place = Vec3::new(0.2 * curve, 0.02 * curve + 1.03 * radius, 0.03 * curve);
        let id = world.add_body(Body::dynamic().position(place).shape(Shape::sphere(radius)))?;
        for step in 0..1200 {
            run(&mut world, 1);
            let height = world.body(id)?.position().y;
            assert!(height <= place.y, "a marble of {radius} m is at {height} m in step {step}");
        }
    }
    Ok(())
}

/// A plank may touch a steep triangle from one side of its plane, and have its centre on the other.
#[test]
fn a_plank_that_lies_on_the_tip_of_a_steep_triangle_is_not_pushed_from_behind() -> Outcome {
    let tip = [[0.3, 0.0, 0.0], [0.5, -0.04, -0.1], [0.5, -0.04, 0.1]];
    let mut world = weightless();
    world.add_body(Body::fixed().shape(Shape::new(TriangleMesh::new(tip, [[0, 2, 1]]).unwrap())))?;
    let id = world.add_body(Body::dynamic().position([0.0, 0.01, 0.0]).shape(Shape::cuboid([0.5, 0.01, 0.2])))?;
    run(&mut world, 10);
    assert_near(world.body(id)?.position(), [0.0, 0.01, 0.0], 1e-4);
    Ok(())
}

#[test]
fn planks_that_are_laid_on_gentle_bumps_come_to_rest() -> Outcome {
    let mut random = fastrand::Rng::with_seed(5);
    let heights = ground(61, 0.25, |_, _| 0.01 * random.f32()).into_iter().map(|[_, y, _]| y);
    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::new(HeightField::new(heights, 61, [0.25; 2]).unwrap())))?;
    for place in ground(12, 1.1, |_, _| 0.04) {
        let plank = Body::dynamic().position(place).rotation(rotation_about(Vec3::y() * 3.0 * random.f32()));
        world.add_body(plank.shape(Shape::cuboid([0.4, 0.02, 0.12])))?;
    }
    run(&mut world, 240);
    assert_eq!(world.bodies().skip(1).filter(|body| !body.is_sleeping()).count(), 0);
    Ok(())
}
