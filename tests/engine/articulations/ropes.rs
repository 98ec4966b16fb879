//! Chains of light links that a heavy load pulls taut, and that whip and snap.

use super::*;

/// It hangs from the origin, and its links pass through each other. The load is a ball whose radius is one link's length.
#[derive(Clone, Copy, Debug)]
struct Rope {
    links: usize,
    link_mass: Real,
    link_length: Real,
    load: Real,
    has_ball_joints: bool,
    /// Whether the load is a body of its own, on a plain joint, or one more link.
    has_free_load: bool,
}

const CRANE: Rope =
    Rope { links: 20, link_mass: 0.1, link_length: 0.1, load: 100.0, has_ball_joints: false, has_free_load: false };

impl Rope {
    /// From the origin to the load's centre.
    fn length(&self) -> Real {
        (self.links + 1) as Real * self.link_length
    }

    /// What it gives up by swinging down from level, near enough.
    fn swing_energy(&self) -> Real {
        G * self.length() * (self.load + 0.5 * self.links as Real * self.link_mass)
    }

    fn variants(self) -> impl Iterator<Item = Self> {
        (0..4).map(move |bits| Self { has_ball_joints: bits & 1 != 0, has_free_load: bits & 2 != 0, ..self })
    }

    /// `tilt` gives each link's angle from straight down. Returns the load too.
    fn at_rest(&self, tilt: impl Fn(usize) -> Real) -> Result<(World, BodyId), carom::Error> {
        let (length, last) = (self.link_length, (self.links - 1).to_string());
        let joint = |name: &str| if self.has_ball_joints { LinkJoint::ball(name) } else { hinge(name) };
        let body = |mass, shape: Shape, drop: Real| {
            Body::dynamic().mass(mass).shape(shape.layers(1, 0).position([0.0, -drop, 0.0]))
        };
        let turn = |angle: Real| rotation_about(Vec3::z() * angle);
        let (mut rope, mut end) = (Articulation::new(), Vec3::zeros());
        for index in 0..self.links {
            let (name, rod) = (index.to_string(), Shape::capsule(0.05 * length, 0.4 * length));
            let rod = body(self.link_mass, rod, 0.5 * length);
            let link = match index.checked_sub(1) {
                None => Link::new(&name, rod.rotation(turn(tilt(0)))),
                Some(above) => {
                    let rod = rod.position([0.0, -length, 0.0]).rotation(turn(tilt(index) - tilt(above)));
                    Link::new(&name, rod).parent(above.to_string())
                }
            };
            (rope, end) = (rope.link(link.joint(joint(&name))), end + turn(tilt(index)) * Vec3::y() * -length);
        }
        let (mut world, load) = (awake().build()?, body(self.load, Shape::sphere(length), length));
        let load = if self.has_free_load {
            let id = world.add_articulation(rope)?;
            let load = world.add_body(load.position(end).rotation(turn(tilt(self.links - 1))))?;
            world.add_joint(Joint::spherical(link(&world, id, &last), load).anchor(end))?;
            load
        } else {
            let load = Link::new("load", load.position([0.0, -length, 0.0])).parent(last).joint(joint("load"));
            let id = world.add_articulation(rope.link(load))?;
            link(&world, id, "load")
        };
        Ok((world, load))
    }

    /// Checks that nothing gives it energy, and that it does not stretch.
    fn assert_is_passive(&self, tilt: impl Fn(usize) -> Real, steps: usize) -> Outcome {
        let (mut world, load) = self.at_rest(tilt)?;
        let start = energy(&world);
        for step in 0..steps {
            world.step(DT)?;
            let gain = (energy(&world) - start) / self.swing_energy();
            assert!(gain < 0.015, "{self:?} has gained {gain} by step {step}");
            let stretch = world.body(load)?.centre_of_mass().norm() / self.length();
            assert!(stretch < 1.05, "{self:?} is {stretch} times as long in step {step}");
        }
        Ok(())
    }
}

fn folded(link: usize) -> Real {
    if link.is_multiple_of(2) { 1.2 } else { -1.2 }
}

#[test]
fn a_heavy_load_on_light_links_swings_as_a_pendulum_does() -> Outcome {
    for rope in CRANE.variants() {
        let ((mut world, load), tilt, length) = (rope.at_rest(|_| 0.05)?, 0.05, rope.length());
        // The rope counts as a rigid rod, and the ball has its own moment.
        let (rod, span) = (rope.links as Real * rope.link_mass, length - rope.link_length);
        let moment =
            rope.load * (length * length + 0.4 * rope.link_length * rope.link_length) + rod * span * span / 3.0;
        let rate = (G * (rope.load * length + 0.5 * rod * span) / moment).sqrt();
        for step in 1..=360 {
            world.step(DT)?;
            let expected = length * tilt * libm::cosf(rate * step as Real * DT);
            assert_near(world.body(load)?.centre_of_mass().x, expected, 0.02 * length * tilt);
            // No link chatters: none turns much faster than the whole does.
            let spin = greatest(world.bodies().map(|body| body.angular_velocity().norm()));
            assert!(spin < 3.0 * rate * tilt, "{rope:?} has a link at {spin} rad/s in step {step}");
        }
    }
    Ok(())
}

#[test]
fn a_taut_rope_keeps_the_energy_of_a_wide_swing() -> Outcome {
    for rope in CRANE.variants() {
        let (mut world, _) = rope.at_rest(|_| 0.5)?;
        let (start, swing) = (energy(&world), rope.swing_energy() * (1.0 - libm::cosf(0.5)));
        run(&mut world, 600);
        assert_near(energy(&world), start, 0.01 * swing);
    }
    Ok(())
}

#[test]
fn a_rope_that_snaps_taut_gains_no_energy() -> Outcome {
    Rope { links: 5, load: 1000.0, ..CRANE }.variants().try_for_each(|rope| rope.assert_is_passive(folded, 120))
}

#[test]
fn a_fine_chain_that_whips_keeps_its_energy() -> Outcome {
    let rope = Rope { links: 25, link_mass: 0.01, link_length: 0.01, load: 0.01, ..CRANE };
    let (mut world, _) = rope.at_rest(|_| std::f32::consts::FRAC_PI_2)?;
    let start = energy(&world);
    run(&mut world, 240);
    assert_near(energy(&world), start, 0.03 * rope.swing_energy());
    Ok(())
}

#[test]
fn random_ropes_that_fall_and_whip_gain_no_energy() -> Outcome {
    let mut random = fastrand::Rng::with_seed(21);
    for _ in 0..24 {
        let mut between = |least: Real, most: Real| least * libm::powf(most / least, random.f32());
        let (links, link_mass, link_length) = (between(2.0, 30.0) as usize, between(0.001, 1.0), between(0.01, 0.3));
        let load = link_mass * between(1.0, 1e4);
        let rope =
            Rope { links, link_mass, link_length, load, has_ball_joints: random.bool(), has_free_load: random.bool() };
        let is_folded = random.bool();
        rope.assert_is_passive(|link| if is_folded { folded(link) } else { std::f32::consts::FRAC_PI_2 }, 120)?;
    }
    Ok(())
}

#[test]
fn a_rope_goes_on_alike_through_a_snap_after_it_is_saved() -> Outcome {
    for rope in (Rope { links: 8, ..CRANE }).variants() {
        let (mut world, _) = rope.at_rest(folded)?;
        run(&mut world, 22);
        assert_goes_on_alike(&mut world, 20)?;
    }
    Ok(())
}
