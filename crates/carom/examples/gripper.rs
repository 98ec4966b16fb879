//! A motorised gripper with compliant pads picks up a cube, shakes it, holds it for a minute, and reads its grip.

use std::f32::consts::TAU;

use carom::prelude::*;

const STEP: Real = 1.0 / 60.0;
const CUBE: Real = 0.04;
const GRIP_FORCE: Real = 10.0;
const LIFT: Real = 0.2;

struct Rig {
    world: World,
    cube: BodyId,
    palm: BodyId,
    wrist: JointId,
    sliders: Vec<JointId>,
}

impl Rig {
    fn new() -> Result<Self, carom::Error> {
        let mut world = World::builder().sleep(false).build()?;
        let table = world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
        let cube = Body::dynamic().position([0.0, CUBE / 2.0, 0.0]).mass(0.1).shape(Shape::cuboid([CUBE / 2.0; 3]));
        let cube = world.add_body(cube)?;

        let palm = Body::dynamic().position([0.0, 0.08, 0.0]).mass(0.5).shape(Shape::cuboid([0.06, 0.01, 0.03]));
        let palm = world.add_body(palm)?;
        let held = Freedom::new().motor(Motor::position(0.0, 100.0));
        let wrist = world.add_joint(Joint::six_axis(table, palm).free(JointAxis::Y, held).free(JointAxis::Z, held))?;

        let rubber = Material::new().friction(0.9).friction_combine(CombineMode::Max).compliant(5000.0, 20.0);
        let pad = Shape::cuboid([0.005, 0.03, 0.025]).material(world.add_material(rubber)?);
        let mut sliders = Vec::new();
        for side in [-1.0, 1.0] {
            let finger =
                world.add_body(Body::dynamic().position([0.045 * side, 0.035, 0.0]).mass(0.1).shape(pad.clone()))?;
            sliders.push(world.add_joint(Joint::prismatic(palm, finger).axis([-side, 0.0, 0.0]).limits(0.0, 0.04))?);
        }
        Ok(Self { world, cube, palm, wrist, sliders })
    }

    /// Runs for some seconds, with the wrist's motor along z following a function of time.
    fn run(&mut self, seconds: Real, sideways: impl Fn(Real) -> Real) -> Result<(), carom::Error> {
        for step in 0..(seconds / STEP).round() as usize {
            let [now, next] = [step, step + 1].map(|step| sideways(step as Real * STEP));
            // A stronger motor would reach each new speed in one substep, with a jerk that no grip could hold.
            let motor = Motor::position(now, 25.0).feed_forward((next - now) / STEP);
            self.world.joint_mut(self.wrist)?.set_motor_along(JointAxis::Z, motor)?;
            self.world.step(STEP)?;
        }
        Ok(())
    }

    /// Where the cube is in the hand.
    fn seat(&self) -> Result<Vec3, carom::Error> {
        Ok(self.world.body(self.cube)?.position() - self.world.body(self.palm)?.position())
    }

    fn tell(&self, when: &str) -> Result<(), carom::Error> {
        let cube = self.world.body(self.cube)?;
        let pads = cube.contacts().map(|contact| contact.force()).filter(|force| force.x.abs() > 1.0);
        let pads: Vec<_> =
            pads.map(|force| format!("presses {:.2} N and bears {:.2} N", force.x.abs(), force.y)).collect();
        println!("{when}: the cube is {:.3} m up; one pad {}", cube.position().y, pads.join(", the other "));
        Ok(())
    }
}

fn main() -> Result<(), carom::Error> {
    let mut rig = Rig::new()?;
    // Two fingers that pressed alike could drift sideways together, so one takes its place and the other presses.
    rig.world.joint_mut(rig.sliders[0])?.set_motor(Motor::position(0.02, 5.0 * GRIP_FORCE).max_speed(0.1))?;
    rig.world.joint_mut(rig.sliders[1])?.set_motor(Motor::velocity(0.1, GRIP_FORCE))?;
    rig.run(0.5, |_| 0.0)?;
    rig.tell("closed")?;

    rig.world.joint_mut(rig.wrist)?.set_motor_along(JointAxis::Y, Motor::position(LIFT, 30.0).max_speed(0.3))?;
    rig.run(1.0, |_| 0.0)?;
    rig.tell("lifted")?;

    // Four times a second, by 3 cm each way: about 2 g.
    let lifted = rig.seat()?;
    rig.run(2.0, |time| 0.03 * (1.0 - (rotation_about(Vec3::z() * 4.0 * TAU * time) * Vec3::x()).x))?;
    rig.run(0.5, |_| 0.0)?;
    rig.tell("shaken")?;

    let shaken = rig.seat()?;
    rig.run(60.0, |_| 0.0)?;
    rig.tell("held")?;
    let [in_shaking, in_holding] = [shaken - lifted, rig.seat()? - shaken].map(|slip| 1000.0 * slip.norm());
    println!("it slipped {in_shaking:.4} mm in the shaking, and {in_holding:.4} mm in the minute after");
    Ok(())
}
