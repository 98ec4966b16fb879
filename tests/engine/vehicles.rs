//! Vehicles, against closed form.

use carom::{Error, SavedWorld};

use crate::support::*;

const MASS: Real = 1200.0;
const WHEELBASE: Real = 2.6;
const RADIUS: Real = 0.35;
const MAX_STEERING: Real = 0.6;
/// How far the default spring is pressed in: g / (2π × 1.5 Hz)².
const SAG: Real = 0.11044;
/// The height of the body's centre at rest.
const RIDE: Real = RADIUS + 0.3 - SAG;

/// Four driven wheels, which lose nothing by rolling. It faces x.
fn wheels(edit: impl Fn(Wheel) -> Wheel) -> Vehicle {
    let places = [[0.5, -0.8], [0.5, 0.8], [-0.5, -0.8], [-0.5, 0.8]];
    let wheel = |[x, z]: [Real; 2]| {
        let wheel = Wheel::new([x * WHEELBASE, 0.0, z], RADIUS).drive(400.0).rolling_resistance(0.0);
        edit(if x > 0.0 { wheel.steering(MAX_STEERING) } else { wheel.handbrake(3000.0) })
    };
    places.map(wheel).into_iter().fold(Vehicle::new().axes(Vec3::x(), Vec3::y()), Vehicle::wheel)
}

fn chassis() -> Body {
    Body::dynamic().position([0.0, RIDE, 0.0]).mass(MASS).shape(Shape::cuboid([2.0, 0.25, 0.8]))
}

struct Track {
    world: World,
    car: BodyId,
}

impl Track {
    fn new(friction: Real, ground: impl IntoIterator<Item = Body>, body: Body, vehicle: Vehicle) -> Self {
        let mut world = World::new();
        world.set_material(world.default_material(), Material::new().friction(friction)).unwrap();
        ground.into_iter().for_each(|part| _ = world.add_body(part).unwrap());
        let car = world.add_body(body).unwrap();
        world.add_vehicle(car, vehicle).unwrap();
        Self { world, car }
    }

    fn drive(&mut self, controls: Controls, steps: usize) {
        self.world.vehicle_mut(self.car).unwrap().set_controls(controls).unwrap();
        run(&mut self.world, steps);
    }

    /// Holds a speed with the throttle.
    fn cruise(&mut self, speed: Real, steering: Real, steps: usize) {
        for _ in 0..steps {
            let throttle = (2.0 * (speed - self.vehicle().speed())).clamp(-1.0, 1.0);
            self.drive(Controls::new().throttle(throttle).steering(steering), 1);
        }
    }

    fn vehicle(&self) -> carom::VehicleRef<'_> {
        self.world.vehicle(self.car).unwrap()
    }

    fn body(&self) -> carom::BodyRef<'_> {
        self.vehicle().body()
    }
}

fn both_casts() -> [Vehicle; 2] {
    [wheels(|wheel| wheel), wheels(|wheel| wheel.width(0.25))]
}

#[track_caller]
fn assert_within(what: &str, actual: Real, expected: Real, fraction: Real) {
    println!("{what}: {actual} against {expected}, {:+.2}%", 100.0 * (actual / expected - 1.0));
    assert_near(actual, expected, fraction * expected.abs());
}

#[test]
fn it_settles_on_its_springs_and_sleeps() {
    for vehicle in both_casts() {
        let mut track = Track::new(1.0, [floor()], chassis().position([0.0, 1.0, 0.0]), vehicle);
        track.drive(Controls::new(), 240);
        assert_near(track.body().position(), [0.0, RIDE, 0.0], 3e-3);
        assert!(track.body().is_sleeping());
        track.vehicle().wheels().iter().for_each(|wheel| assert_near(wheel.load(), 0.25 * MASS * G, 0.01 * MASS));
        assert_near(track.vehicle().wheel_pose(0).unwrap().translation.y + RIDE, RADIUS, 3e-3);
    }
}

#[test]
fn its_braking_distance_is_that_of_the_ground_or_of_its_brakes() {
    // The wheels' rims are 4% of the mass. Brakes that do not lock must stop those too.
    let weak = 4.0 * 300.0 / RADIUS / (1.04 * MASS);
    for (friction, speed, torque, slowing) in
        [(0.9, 30.0, None, 0.9 * G), (0.3, 15.0, None, 0.3 * G), (1.0, 60.0, None, G), (1.0, 20.0, Some(300.0), weak)]
    {
        let vehicle = wheels(|wheel| torque.map_or(wheel, |torque| wheel.brake(torque)));
        let mut track = Track::new(friction, [floor()], chassis().linear_velocity([speed, 0.0, 0.0]), vehicle);
        track.cruise(speed, 0.0, 240);
        let (start, speed) = (track.body().position().x, track.vehicle().speed());
        track.drive(Controls::new().brake(1.0), 600);
        assert_within("braking", track.body().position().x - start, speed * speed / (2.0 * slowing), 0.05);
        assert!(track.body().position().z.abs() < 0.05 && track.body().is_sleeping());
    }
}

#[test]
fn it_pulls_away_at_its_torque_over_its_mass_until_its_wheels_spin() {
    for (friction, expected) in [(1.0, 4.0 * 400.0 / RADIUS / (1.04 * MASS)), (0.1, 0.1 * G)] {
        let mut track = Track::new(friction, [floor()], chassis(), wheels(|wheel| wheel));
        track.drive(Controls::new().throttle(1.0), 180);
        assert_within("pulling away", track.vehicle().speed() / 3.0, expected, 0.03);
        assert_eq!(track.vehicle().wheels()[0].is_sliding(), friction < 0.5);
    }
}

/// The bicycle model: the radius is (wheelbase + K v²) / tan(steering), where K = (1/front − 1/rear stiffness) / g.
#[test]
fn its_turning_circle_is_that_of_the_bicycle_model() {
    for (speed, angle, front) in [(2.0, 0.4, 15.0), (10.0, 0.1, 15.0), (25.0, 0.015, 15.0), (20.0, -0.05, 8.0)] {
        let steers = |wheel: &Wheel| wheel.0.max_steering != 0.0;
        let vehicle = wheels(|wheel| if steers(&wheel) { wheel.slip_stiffness(20.0, front) } else { wheel });
        let mut track = Track::new(1.0, [floor()], chassis().linear_velocity([speed, 0.0, 0.0]), vehicle);
        track.cruise(speed, angle / MAX_STEERING, 600);
        let (speed, understeer) = (track.vehicle().speed(), (1.0 / front - 1.0 / 15.0) / G);
        let expected = (WHEELBASE + understeer * speed * speed) / libm::tanf(angle);
        assert_within("turning", speed / track.body().angular_velocity().y, expected, 0.05);
    }
}

#[test]
fn it_drives_at_sixty_metres_a_second_over_tiles_of_meshes_and_height_fields() {
    let tiles = [Shape::new(flat_mesh(4, 5.0)), Shape::new(HeightField::new([0.0; 121], 11, [2.0; 2]).unwrap())];
    for (vehicle, origin) in both_casts().into_iter().zip([0.0, 1e6]) {
        // The left wheels run along a seam.
        let tile = |at: usize| {
            let place = [origin + 20.0 * (at / 2) as f64, 0.0, 20.0 * (at % 2) as f64 - 10.8];
            Body::fixed().precise_position(place).shape(tiles[at / 2 % 2].clone())
        };
        let body = chassis().precise_position([origin, RIDE.into(), 0.0]).linear_velocity([60.0, 0.0, 0.0]);
        let mut track = Track::new(1.0, (0..84).map(tile), body, vehicle);
        track.cruise(60.0, 0.0, 240);
        for _ in 0..540 {
            track.cruise(60.0, 0.0, 1);
            assert_near(track.body().position().y, RIDE, 5e-3);
            assert_near(track.body().linear_velocity(), [60.0, 0.0, 0.0], 0.05);
            track.vehicle().wheels().iter().for_each(|wheel| assert_near(wheel.load(), 0.25 * MASS * G, 0.1 * MASS));
        }
    }
}

#[test]
fn it_follows_rolling_hills_at_sixty_metres_a_second() {
    // The crests would throw it at 85 m/s.
    let height = |x: Real| 1.2 * (libm::cosf(x / 30.0) - 1.0);
    let tile = |at: usize| {
        let centre = 40.0 * at as Real;
        let heights = (0..41 * 41).map(|place| height(centre + (place / 41) as Real - 20.0));
        Body::fixed().position([centre, 0.0, 0.0]).shape(Shape::new(HeightField::new(heights, 41, [1.0; 2]).unwrap()))
    };
    for vehicle in both_casts() {
        let mut track = Track::new(1.0, (0..17).map(tile), chassis().linear_velocity([60.0, 0.0, 0.0]), vehicle);
        for step in 0..600 {
            track.cruise(60.0, 0.0, 1);
            let at = track.body().position();
            assert!((at.y - height(at.x) - RIDE).abs() < SAG && at.z.abs() < 0.5, "{at} in step {step}");
        }
        assert_near(track.vehicle().speed(), 60.0, 0.5);
    }
}

#[test]
fn its_brake_holds_it_on_a_slope_and_it_rolls_down_when_let_go() {
    let tilt = rotation_about(Vec3::z() * 0.3);
    let body = chassis().position(tilt * Vec3::y() * RIDE).rotation(tilt).may_sleep(false);
    let mut track = Track::new(1.0, [floor().rotation(tilt)], body, wheels(|wheel| wheel));
    track.drive(Controls::new().handbrake(1.0), 240);
    let parked = track.body().position();
    track.drive(Controls::new().handbrake(1.0), 600);
    assert_near(track.body().position(), parked.into(), 1e-3);
    track.drive(Controls::new(), 120);
    assert_within("rolling down", track.vehicle().speed() / 2.0, -G * libm::sinf(0.3) / 1.04, 0.02);
}

#[test]
fn it_weighs_on_dynamic_ground_and_thrusts_it_back() -> Outcome {
    let mut track = Track::new(1.0, [], chassis(), wheels(|wheel| wheel));
    let ice = track.world.add_material(Material::new().flags(MaterialFlags::DISABLE_FRICTION))?;
    track.world.add_body(Body::fixed().position([0.0, -0.4, 0.0]).shape(Shape::plane(Vec3::y()).material(ice)))?;
    let raft = Body::dynamic().position([0.0, -0.2, 0.0]).mass(2.0 * MASS).shape(Shape::cuboid([30.0, 0.2, 3.0]));
    let raft = track.world.add_body(raft)?;
    track.drive(Controls::new(), 60);
    assert_within("weight", track.world.body(raft)?.contact_force().y, 3.0 * MASS * G, 0.01);
    track.drive(Controls::new().throttle(1.0), 90);
    assert!(track.vehicle().speed() > 4.0);
    assert_within("recoil", track.world.body(raft)?.linear_velocity().x, -0.5 * track.vehicle().speed(), 0.01);
    Ok(())
}

#[test]
fn a_light_board_under_a_wheel_is_not_shot_away() -> Outcome {
    let mut track = Track::new(1.0, [floor()], chassis(), wheels(|wheel| wheel));
    let board = Body::dynamic().position([5.0, 0.015, 0.8]).mass(0.5).shape(Shape::cuboid([0.4, 0.015, 0.3]));
    let board = track.world.add_body(board)?;
    for _ in 0..300 {
        track.cruise(2.0, 0.0, 1);
        let (at, speed) = track.world.body(board).map(|own| (own.position(), own.linear_velocity().norm()))?;
        assert!(speed < 2.0 && at.y > 0.0, "{speed} m/s at {at}");
    }
    assert!(track.body().position().x > 8.0);
    Ok(())
}

#[test]
fn a_sleeping_vehicle_falls_when_its_ground_goes() -> Outcome {
    let mut track = Track::new(1.0, [], chassis(), wheels(|wheel| wheel));
    let ground = track.world.add_body(floor())?;
    track.drive(Controls::new(), 120);
    assert!(track.body().is_sleeping());
    track.world.remove_body(ground)?;
    track.drive(Controls::new(), 60);
    assert_near(track.body().linear_velocity().y, -G, 0.01);
    Ok(())
}

#[test]
fn it_goes_on_bit_for_bit_after_a_rollback_and_after_a_save() -> Outcome {
    let mut track = Track::new(0.7, [floor()], chassis(), wheels(|wheel| wheel.width(0.2)));
    track.drive(Controls::new().throttle(1.0).steering(0.5), 200);
    let (snapshot, bytes) = (track.world.snapshot()?, track.world.save()?.to_bytes()?);
    let go_on = |world: &mut World| (0..60).map(|_| Moment::after_a_step(world)).collect::<Vec<_>>();
    let expected = go_on(&mut track.world);
    track.world.remove_vehicle(track.car)?;
    track.world.restore(&snapshot);
    assert!(go_on(&mut track.world) == expected);
    assert!(go_on(&mut World::builder().load(&SavedWorld::from_bytes(&bytes)?).build()?) == expected);
    Ok(())
}

#[test]
fn bad_input_is_refused() -> Outcome {
    let Track { mut world, car } = Track::new(1.0, [], chassis(), wheels(|wheel| wheel));
    let (fixed, hash) = (world.add_body(floor())?, world.state_hash());
    assert!(matches!(world.add_vehicle(fixed, wheels(|wheel| wheel)), Err(Error::WrongKind { .. })));
    assert!(matches!(world.vehicle(fixed), Err(Error::NoVehicle(_))));
    for bad in [Vehicle::new(), wheels(|wheel| wheel.grip(Real::NAN)), wheels(|wheel| wheel).axes(Vec3::x(), Vec3::x())]
    {
        assert!(world.add_vehicle(car, bad).is_err());
    }
    assert!(world.vehicle_mut(car)?.set_controls(Controls::new().throttle(1.0).brake(2.0)).is_err());
    assert_eq!(world.state_hash(), hash);
    world.remove_body(car)?;
    assert_eq!(world.vehicles().count(), 0);
    Ok(())
}

#[test]
fn a_refused_step_turns_no_wheel() -> Outcome {
    let mut track = Track::new(1.0, [floor()], chassis(), wheels(|wheel| wheel));
    track.drive(Controls::new().throttle(1.0), 30);
    for _ in 0..crate::crowding::CROWD {
        track.world.add_body(crate_at([0.0, 50.0, 0.0]))?;
    }
    let before = format!("{:?}", track.vehicle().wheels());
    assert!(matches!(track.world.step(DT), Err(Error::TooManyPairs { .. })));
    assert_eq!(format!("{:?}", track.vehicle().wheels()), before);
    Ok(())
}
