//! A weight on a round plate. While it stands over the face that the plate lies on, statics says that nothing moves.

use std::f32::consts::TAU;

use carom::math::scaled_axis;

use crate::support::*;

const RADIUS: Real = 0.1;
const HALF_HEIGHT: Real = 0.01;

fn on_circle(radius: Real, angle: Real, height: Real) -> Vec3 {
    rotation_about(Vec3::y() * angle) * Vec3::new(radius, height, 0.0)
}

/// The most that a plate of 1 kg tilts in a second, in radians, with a small cube of some mass at a place on it.
fn tilt_under(support: Body, plate: Shape, place: Vec3, mass: Real) -> Result<Real, carom::Error> {
    let mut world = awake().build()?;
    world.add_body(support)?;
    let plate = world.add_body(Body::dynamic().position([0.0, HALF_HEIGHT, 0.0]).mass(1.0).shape(plate))?;
    let above = place + Vec3::y() * (2.0 * HALF_HEIGHT + 0.004);
    world.add_body(Body::dynamic().position(above).mass(mass).shape(Shape::cuboid([0.004; 3])))?;
    let mut most: Real = 0.0;
    for _ in 0..60 {
        run(&mut world, 1);
        most = greatest([most, scaled_axis(world.body(plate)?.rotation()).xz().norm()]);
    }
    Ok(most)
}

fn pedestal(radius: Real) -> Body {
    Body::fixed().position([0.0, -0.1, 0.0]).shape(Shape::cylinder(radius, 0.1))
}

#[test]
fn a_weight_near_the_rim_does_not_tip_a_plate() -> Outcome {
    let corners = (0..48).map(|at| on_circle(RADIUS, TAU * (at / 2) as Real / 24.0, HALF_HEIGHT * [-1.0, 1.0][at % 2]));
    let plates = [Shape::cylinder(RADIUS, HALF_HEIGHT), Shape::new(carom::ConvexHull::new(corners)?)];
    let plane = Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]));
    let supports = [floor(), plane, Body::fixed().shape(Shape::new(flat_mesh(8, 0.09))), pedestal(0.15)];
    let mut random = fastrand::Rng::with_seed(7);
    for (number, support) in supports.iter().enumerate() {
        for (plate, mass) in plates.iter().flat_map(|plate| [(plate, 5.0), (plate, 100.0)]) {
            let place = on_circle(0.9 * RADIUS, TAU * random.f32(), 0.0);
            let tilt = tilt_under(support.clone(), plate.clone(), place, mass)?;
            assert!(tilt < 1e-3, "{mass} kg at {place:?} on support {number} tilts it by {tilt}");
        }
    }
    Ok(())
}

/// With 9 kg on it, the two have their centre of mass 0.9 of the way to the weight.
#[test]
fn a_plate_on_a_narrow_pedestal_tips_only_when_the_load_is_past_its_rim() -> Outcome {
    for angle in [0.0, 0.4, 0.8, 2.0] {
        let tilt = |share: Real| {
            let place = on_circle(share * 0.05 / 0.9, angle, 0.0);
            tilt_under(pedestal(0.05), Shape::cylinder(RADIUS, HALF_HEIGHT), place, 9.0)
        };
        let (inside, outside) = (tilt(0.93)?, tilt(1.07)?);
        assert!(inside < 1e-3 && outside > 0.1, "at {angle} rad it tilts by {inside} and {outside}");
    }
    Ok(())
}
