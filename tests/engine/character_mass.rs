//! A character among dynamic bodies, which it weighs on, pushes and is pushed by.

use crate::character::{Course, STANDING};
use crate::support::*;

const MASS: Real = 80.0;

#[test]
fn it_tips_a_seesaw_unless_something_heavier_is_on_the_other_end() -> Outcome {
    for (other, sign) in [(0.8 * MASS, -1.0), (1.25 * MASS, 1.0)] {
        let mut course = Course::new([floor()]);
        let plank = Body::dynamic().position([0.0, 0.5, 0.0]).mass(20.0).shape(Shape::cuboid([2.0, 0.03, 0.4]));
        let (plank, post) = (course.world.add_body(plank)?, course.world.add_body(Body::fixed())?);
        let hinge = course.world.add_joint(Joint::revolute(post, plank).axis([0.0, 0.0, 1.0]))?;
        course.world.add_body(crate_at([-1.6, 0.63, 0.0]).mass(other))?;
        course.world.body_mut(course.body)?.set_position([1.6, 0.53 + STANDING, 0.0])?;
        course.walk([0.0; 2], 240);
        // An end of the plank is on the floor.
        assert_near(course.world.joint(hinge)?.position(), sign * libm::asinf(0.471 / 2.0), 0.01);
    }
    Ok(())
}

#[test]
fn what_it_stands_on_bears_its_weight() -> Outcome {
    for (own, mass) in [(1.0, MASS), (500.0, MASS), (5.0, 30.0)] {
        let mut course = Course::new([floor()]);
        course.controller = course.controller.mass(mass);
        let under = course.world.add_body(crate_at([0.0, 0.1, 0.0]).mass(own))?;
        course.world.body_mut(course.body)?.set_position([0.0, 0.2 + STANDING, 0.0])?;
        course.walk([0.0; 2], 120);
        assert_near(course.world.body(under)?.contact_force().y, (own + mass) * G, 0.01 * (own + mass) * G);
        assert_near(course.position(), [0.0, 0.2 + STANDING, 0.0], 3e-3);
    }
    Ok(())
}

#[test]
fn it_kicks_a_football_and_does_not_climb_it() -> Outcome {
    for speed in [0.5, 1.5, 6.0] {
        let mut course = Course::new([floor()]);
        let ball = Body::dynamic().position([0.6, 0.11, 0.0]).mass(0.43).shape(Shape::sphere(0.11));
        let ball = course.world.add_body(ball)?;
        let highest = greatest(course.walk([speed, 0.0], 120).iter().map(|movement| movement.position().y));
        assert_near(highest, STANDING, 0.01);
        assert_near(course.position().x, 2.0 * speed, 0.1 * speed);
        assert!(course.world.body(ball)?.position().x > course.position().x, "at {speed} m/s");
    }
    Ok(())
}

#[test]
fn a_rolling_grenade_does_not_carry_it_off() {
    let grenade = Body::dynamic().position([-1.0, 0.035, 0.02]).mass(0.4).shape(Shape::sphere(0.035));
    let mut course = Course::new([floor(), grenade.linear_velocity(Vec3::x()).angular_velocity(-Vec3::z() / 0.035)]);
    course.walk([0.0; 2], 180);
    assert_near(course.position(), [0.0, STANDING, 0.0], 0.01);
}

#[test]
fn it_jumps_with_a_light_box_on_its_head_and_not_with_a_heavy_one() {
    let bare = 4.0 * 4.0 / (2.0 * G);
    for (mass, rise) in [(1.0, 0.9 * bare..bare), (2000.0, -0.02..0.05)] {
        let load = Body::dynamic().position([0.0, 2.12, 0.0]).mass(mass).shape(Shape::cuboid([0.3; 3]));
        let mut course = Course::new([floor(), load]);
        course.walk([0.0; 2], 60);
        course.rise = 4.0;
        let highest = greatest(course.walk([0.0; 2], 60).iter().map(|movement| movement.position().y - STANDING));
        assert!(rise.contains(&highest), "{highest} m under {mass} kg");
    }
}

#[test]
fn a_car_that_hits_it_loses_the_momentum_that_it_gains() -> Outcome {
    let mut course = Course::new([floor()]);
    let car = Body::dynamic().position([-6.0, 0.9, 0.0]).gravity_scale(0.0).mass(1500.0);
    let car = course.world.add_body(car.linear_velocity([20.0, 0.0, 0.0]).shape(Shape::cuboid([2.0, 0.6, 0.9])))?;
    course.walk([0.0; 2], 15);
    assert_near(course.world.body(car)?.linear_velocity().x, 20.0 * 1500.0 / (1500.0 + MASS), 0.3);
    course.walk([0.0; 2], 45);
    let car = course.world.body(car)?;
    assert!(car.linear_velocity().x > 15.0 && course.position().x > car.position().x + 2.0);
    Ok(())
}
