//! The character controller.

use carom::Movement;

use crate::support::*;

/// The height of a standing character's centre: its half height, its radius and its skin.
pub(crate) const STANDING: Real = 0.91;

pub(crate) struct Course {
    pub(crate) world: World,
    pub(crate) body: BodyId,
    pub(crate) controller: CharacterController,
    pub(crate) rise: Real,
}

impl Course {
    pub(crate) fn new(scenery: impl IntoIterator<Item = Body>) -> Self {
        let mut world = World::new();
        let body =
            world.add_body(Body::kinematic().position([0.0, STANDING, 0.0]).shape(Shape::capsule(0.3, 0.6))).unwrap();
        scenery.into_iter().for_each(|part| _ = world.add_body(part).unwrap());
        Self { world, body, controller: CharacterController::new(), rise: 0.0 }
    }

    /// Walks at a level velocity under gravity, as a game would.
    pub(crate) fn walk(&mut self, [x, z]: [Real; 2], steps: usize) -> Vec<Movement> {
        let step = |_| {
            let movement = self.controller.drive(&mut self.world, self.body, [x, self.rise - G * DT, z], DT).unwrap();
            self.rise = movement.velocity().y;
            self.world.step(DT).unwrap();
            assert_near(self.position(), movement.position().into(), 1e-4);
            movement
        };
        (0..steps).map(step).collect()
    }

    pub(crate) fn position(&self) -> Vec3 {
        self.world.body(self.body).unwrap().position()
    }
}

/// A wide block that begins at `x`.
fn block(x: Real, top: Real) -> Body {
    Body::fixed().position([x + 10.0, top - 2.0, 0.0]).shape(Shape::cuboid([10.0, 2.0, 10.0]))
}

/// A slope that rises along x from `x`.
fn slope(x: Real, degrees: Real) -> Body {
    floor().position([x, 0.0, 0.0]).rotation(rotation_about(Vec3::z() * degrees.to_radians()))
}

#[test]
fn it_keeps_its_speed_over_the_seams_of_any_floor() {
    let tiles =
        (-1..12).map(|at| Body::fixed().position([at as Real, -0.5, 0.0]).shape(Shape::cuboid([0.5, 0.5, 9.0])));
    let disc = Body::fixed().position([0.0, -0.5, 0.0]).shape(Shape::cylinder(500.0, 0.5));
    for ground in
        [vec![floor()], vec![Body::fixed().shape(Shape::new(flat_mesh(60, 0.4)))], tiles.collect(), vec![disc]]
    {
        let mut course = Course::new(ground);
        assert!(course.walk([3.0, 1.0], 120).iter().all(Movement::is_grounded));
        assert_near(course.position(), [6.0, STANDING, 2.0], 5e-3);
    }
}

#[test]
fn it_slides_along_a_wall_and_stops_in_a_corner() {
    let mut course = Course::new([
        floor(),
        block(1.0, 3.0),
        Body::fixed().position([0.0, 0.0, 3.0]).shape(Shape::plane([0.0, 0.0, -1.0])),
    ]);
    let last = course.walk([2.0, 2.0], 60).pop().unwrap();
    assert_near(course.position(), [0.69, STANDING, 2.0], 5e-3);
    assert_near(last.velocity(), [0.0, 0.0, 2.0], 1e-3);
    course.walk([2.0, 2.0], 60);
    assert_near(course.position(), [0.69, STANDING, 2.69], 5e-3);
}

#[test]
fn it_stands_still_in_a_corner_of_any_angle() {
    for (degrees, speed) in [(80.0, 5.0), (100.0, 1.5), (120.0, 5.0), (135.0, 8.0), (160.0, 3.0)] {
        let walls = [-1.0, 1.0].map(|side: Real| {
            let turn = rotation_about(Vec3::y() * side * Real::to_radians(degrees) / 2.0);
            let place = turn * Vec3::new(-4.0, 1.5, side * 0.1) + Vec3::new(3.0, 0.0, -0.1);
            Body::fixed().position(place).rotation(turn).shape(Shape::cuboid([5.0, 1.5, 0.1]))
        });
        let mut course = Course::new(walls.into_iter().chain([floor()]));
        course.walk([speed, 0.0], 300);
        let settled = course.position();
        course.walk([speed, 0.0], 60).iter().for_each(|moved| assert_near(moved.position(), settled.into(), 1e-4));
    }
}

#[test]
fn it_keeps_the_gap_of_its_skin() {
    for skin in [0.005, 0.01, 0.05] {
        let mut course = Course::new([floor().position([0.0, -0.5, 0.0])]);
        course.controller = course.controller.skin(skin);
        course.walk([0.0; 2], 60);
        assert_near(course.position().y, 0.4 + skin, 1e-4);
    }
}

#[test]
fn it_comes_straight_up_out_of_two_crossed_boards() {
    let board = |lean: Real| Shape::cuboid([1.0, 0.1, 1.0]).rotation(rotation_about(Vec3::z() * lean));
    let mut course = Course::new([floor(), Body::fixed().shape(board(1.3)), Body::fixed().shape(board(-1.3))]);
    course.walk([0.0; 2], 10);
    assert!(course.position().x.abs() < 1e-3 && course.position().y > STANDING + 0.5, "{}", course.position());
}

#[test]
fn it_climbs_a_step_up_to_its_limit_at_any_speed() {
    for speed in [0.1, 0.3, 1.5, 8.0] {
        for (limit, height, climbs) in
            [(0.3, 0.15, true), (0.3, 0.29, true), (0.3, 0.33, false), (0.6, 0.55, true), (0.0, 0.2, false)]
        {
            let mut course = Course::new([floor(), block(1.0, height)]);
            course.controller = course.controller.step_height(limit);
            assert!(
                course.walk([speed, 0.0], (180.0 / speed) as usize).iter().all(Movement::is_grounded),
                "{height} m at {speed} m/s"
            );
            let at = course.position();
            let expected = if climbs { STANDING + height } else { STANDING };
            assert!((at.x > 2.0) == climbs && (at.y - expected).abs() < 5e-3, "{height} m at {speed} m/s: {at:?}");
        }
    }
}

#[test]
fn it_climbs_slopes_up_to_its_limit_and_does_not_creep_on_them() {
    for degrees in [10.0, 30.0, 44.0] {
        let mut course = Course::new([floor(), slope(1.0, degrees)]);
        assert!(course.walk([2.0, 0.0], 120).iter().all(Movement::is_grounded));
        let top = course.position();
        assert_near(top.x, 4.0, 0.02);
        course.walk([0.0, 0.0], 120);
        assert_near(course.position(), top.into(), 1e-3);
        assert!(course.walk([-4.0, 0.0], 60).iter().all(Movement::is_grounded), "it left a slope of {degrees}°");
    }
    for degrees in [47.0, 70.0] {
        let mut course = Course::new([floor(), slope(1.0, degrees)]);
        course.walk([2.0, 0.0], 120);
        assert!(course.position().x < 1.0 && course.position().y < STANDING + 0.01, "{:?}", course.position());
    }
}

#[test]
fn it_slides_off_a_steep_slope_however_it_presses_on() {
    for (degrees, pace) in [(60.0, 0.0), (50.0, 3.0), (70.0, 3.0), (85.0, 3.0)] {
        let mut course = Course::new([floor().position([0.0, -3.0, 0.0]), slope(0.0, degrees)]);
        let moves = course.walk([pace, 0.0], 90);
        assert!(!moves[10].is_grounded() && moves[89].is_grounded(), "{degrees}°");
        assert_near(course.position().y, STANDING - 3.0, 0.01);
    }
}

#[test]
fn a_groove_between_steep_slopes_is_ground() {
    let mut course = Course::new([slope(0.3, 55.0), slope(-0.2, -55.0)]);
    assert!(course.walk([0.0, 1.0], 90)[60..].iter().all(Movement::is_grounded));
    assert_near(course.position().z, 1.5, 0.02);
}

#[test]
fn dynamic_bodies_neither_shove_it_nor_rebound_from_it() {
    let ball = Body::dynamic().position([-2.0, 1.0, 0.0]).linear_velocity([4.0, 0.0, 0.0]).gravity_scale(0.0);
    let load = Body::dynamic().position([0.0, 12.0, 0.0]).mass(20.0).shape(Shape::cuboid([0.5; 3]));
    let mut course = Course::new([floor(), ball.mass(0.05).shape(Shape::sphere(0.1)), load]);
    for _ in 0..200 {
        course.walk([0.0, 0.0], 1);
        assert!(course.world.bodies().last().unwrap().linear_velocity().y < 1.0);
        assert_near(course.position(), [0.0, STANDING, 0.0], 2e-3);
    }
}

#[test]
fn a_kinematic_body_shoves_it_but_not_through_the_floor() {
    let press = |position, velocity| {
        Body::kinematic().position(position).linear_velocity(velocity).shape(Shape::cuboid([2.0, 0.5, 2.0]))
    };
    let ground = || Body::fixed().shape(Shape::new(flat_mesh(1, 40.0)));
    let mut shoved = Course::new([ground(), press([-2.5, 1.0, 0.0], [1.0, 0.0, 0.0])]);
    assert!(!shoved.walk([0.0, 0.0], 120).iter().any(Movement::is_crushed));
    assert_near(shoved.position(), [1.81, STANDING, 0.0], 0.02);

    let mut crushed = Course::new([ground(), press([0.0, 3.0, 0.0], [0.0, -1.0, 0.0])]);
    let moves = crushed.walk([0.0, 0.0], 240);
    assert!(!moves[30].is_crushed() && moves[60].is_crushed());
    assert!(moves.iter().all(|movement| movement.position().y > STANDING - 0.01));
}

#[test]
fn it_keeps_to_stairs_on_the_way_down_and_falls_from_a_cliff() {
    let mut course =
        Course::new((0..6).map(|at| block(0.4 * at as Real - 19.5, -0.2 * at as Real)).chain([block(-5.0, -3.0)]));
    assert!(course.walk([2.0, 0.0], 74).iter().all(Movement::is_grounded));
    assert_near(course.position().y, STANDING - 1.0, 5e-3);
    assert!(course.walk([2.0, 0.0], 90).iter().filter(|movement| !movement.is_grounded()).count() > 20);
    assert_near(course.position().y, STANDING - 3.0, 5e-3);
}

#[test]
fn a_jump_is_ballistic_until_a_ceiling_ends_it() {
    let apex = |scenery: Vec<Body>| {
        let mut course = Course::new(scenery);
        course.rise = 5.0;
        let moves = course.walk([0.0, 0.0], 90);
        assert!(!moves[0].is_grounded() && moves[89].is_grounded());
        greatest(moves.iter().map(|movement| movement.position().y)) - STANDING
    };
    assert_near(apex(vec![floor()]), 25.0 / (2.0 * G), 5.0 * DT);
    assert_near(apex(vec![floor(), block(-5.0, 6.3)]), 2.3 - 2.0 * STANDING, 5e-3);
}

#[test]
fn it_rides_platforms_that_slide_rise_sink_and_turn() {
    let deck = |x: Real| Body::kinematic().position([x, -0.1, 0.0]).shape(Shape::cuboid([3.0, 0.1, 3.0]));
    for velocity in [[2.0, 0.0, 1.0], [0.0, 3.0, 0.0], [1.0, -3.0, 0.0]] {
        let mut course = Course::new([deck(0.0).linear_velocity(velocity)]);
        assert!(course.walk([0.0, 0.0], 120).iter().all(Movement::is_grounded));
        assert_near(course.position() - Vec3::from(velocity) * 2.0, [0.0, STANDING, 0.0], 5e-3);
    }
    let mut course = Course::new([deck(-2.0).angular_velocity([0.0, std::f32::consts::FRAC_PI_2, 0.0])]);
    let turn = course.walk([0.0, 0.0], 120).iter().map(Movement::ground_turn).sum::<Real>();
    assert_near(course.position(), [-4.0, STANDING, 0.0], 0.01);
    assert_near(turn, std::f32::consts::PI, 1e-3);
}

/// With a friction of 0.5, 500 N can slide 102 kg.
#[test]
fn it_pushes_what_its_force_can_slide() {
    for (mass, moves) in [(20.0, true), (300.0, false)] {
        let load = Body::dynamic().position([1.5, 0.5, 0.0]).mass(mass).shape(Shape::cuboid([0.8, 0.5, 0.8]));
        let mut course = Course::new([floor(), load]);
        course.walk([1.0, 0.0], 240);
        let load = course.world.bodies().last().unwrap().position();
        assert!(if moves { load.x > 4.0 } else { (load.x - 1.5).abs() < 0.02 }, "{mass} kg is at {load:?}");
        assert!(load.x - course.position().x > 1.05);
    }
}

#[test]
fn it_passes_through_triggers_and_other_layers() -> Outcome {
    let pillar = |shape: Shape| Body::fixed().position([1.0, 1.0, 0.0]).shape(shape);
    let mut course =
        Course::new([floor(), pillar(Shape::sphere(0.5).trigger(true)), pillar(Shape::sphere(0.5).layers(2, 2))]);
    course.world.shape_mut(first_shape(&course.world, course.body))?.set_layers(1, 1)?;
    course.walk([2.0, 0.0], 60);
    assert_near(course.position(), [2.0, STANDING, 0.0], 5e-3);
    Ok(())
}

#[test]
fn bad_input_is_refused_and_moves_nothing() -> Outcome {
    let Course { mut world, body, controller, .. } = Course::new([floor()]);
    let unsuited = [world.add_body(ball_at([5.0; 3]))?, world.add_body(Body::kinematic().shape(crate_shape()))?];
    let hash = world.state_hash();
    assert!(unsuited.iter().all(|&other| controller.drive(&mut world, other, Vec3::x(), DT).is_err()));
    assert!(controller.drive(&mut world, body, [Real::NAN; 3], DT).is_err());
    assert!(controller.drive(&mut world, body, Vec3::x(), -DT).is_err());
    for bad in [controller.max_slope(2.0), controller.step_height(-1.0), controller.skin(Real::NAN)] {
        assert!(bad.drive(&mut world, body, Vec3::x(), DT).is_err());
    }
    assert_eq!(world.state_hash(), hash);
    Ok(())
}
