//! A large body on a floor of small triangles, of which it covers hundreds.

use carom::math::scaled_axis;

use crate::support::*;

/// The floor is a square of so many cells, each so wide.
const CELLS: usize = 60;
const CELL: Real = 0.1;

/// A world with a height field whose points have these heights, by their distance from the middle along x and z.
fn floor_of(height: impl Fn(Real, Real) -> Real) -> Result<World, carom::Error> {
    let (side, along) = (CELLS + 1, |index: usize| CELL * (index as Real - 0.5 * CELLS as Real));
    let heights: Vec<Real> = (0..side * side).map(|at| height(along(at / side), along(at % side))).collect();
    let mut world = awake().build()?;
    world.add_body(Body::fixed().shape(Shape::new(HeightField::new(heights, side, [CELL; 2])?)))?;
    Ok(world)
}

fn flat_floors() -> Result<[World; 2], carom::Error> {
    let mut of_a_mesh = awake().build()?;
    of_a_mesh.add_body(Body::fixed().shape(Shape::new(flat_mesh(CELLS as u32, CELL))))?;
    Ok([of_a_mesh, floor_of(|_, _| 0.0)?])
}

fn slab_at(x: Real, lift: Real) -> Body {
    Body::dynamic().position([x, 0.2 + lift, 0.03]).shape(Shape::cuboid([1.0, 0.2, 1.0]))
}

#[test]
fn it_skids_as_far_as_friction_lets_it() -> Outcome {
    for mut world in flat_floors()? {
        let slab = world.add_body(slab_at(-1.5, 0.0).linear_velocity([4.0, 0.0, 0.0]))?;
        run(&mut world, 60);
        assert_near(world.body(slab)?.position(), [-1.5 + 16.0 / (2.0 * 0.5 * G), 0.2, 0.03], 0.02);
    }
    Ok(())
}

#[test]
fn it_tips_off_the_edge_only_if_its_centre_is_beyond_that() -> Outcome {
    for (x, tips) in [(2.9, false), (3.1, true)] {
        for mut world in flat_floors()? {
            let slab = world.add_body(slab_at(x, 0.0))?;
            run(&mut world, 60);
            let angle = scaled_axis(world.body(slab)?.rotation()).norm();
            assert!(if tips { angle > 0.3 } else { angle < 2e-3 }, "{angle} rad at {x} m");
        }
    }
    Ok(())
}

#[test]
fn it_rests_on_bumps_beneath_it_and_bridges_a_pit() -> Outcome {
    let is_near = |x: Real, z: Real| (x.abs() - 0.5).abs() < 0.01 && (z.abs() - 0.5).abs() < 0.01;
    let bumps = floor_of(|x, z| if is_near(x, z) { 0.01 } else { 0.0 })?;
    // The slab's corners are all over the pit, which leaves a cross to bear it.
    let pit = floor_of(|x, z| if x.abs() > 0.65 && z.abs() > 0.65 { -0.3 } else { 0.0 })?;
    for (mut world, height) in [(bumps, 0.21), (pit, 0.2)] {
        let slab = world.add_body(slab_at(0.02, 0.02))?;
        run(&mut world, 45);
        assert_near(world.body(slab)?.position(), [0.02, height, 0.03], 2e-3);
    }
    Ok(())
}

#[test]
fn a_solid_that_starts_deep_in_it_is_lifted_out() -> Outcome {
    let solids = [(Shape::cone(0.8, 0.5), 0.0, 0.3, 0.5), (Shape::cuboid([1.0, 0.3, 1.0]), 0.1, 0.1, 0.3)];
    for (shape, tilt, start, height) in solids {
        for mut world in flat_floors()? {
            let body = Body::dynamic().position([0.01, start, 0.02]).rotation(rotation_about(Vec3::z() * tilt));
            let body = world.add_body(body.shape(shape.clone()))?;
            run(&mut world, 60);
            assert_near(world.body(body)?.position().y, height, 5e-3);
        }
    }
    Ok(())
}
