use carom::prelude::*;

const STEP: Real = 1.0 / 60.0;

fn main() -> Result<(), carom::Error> {
    // 1. The lane. A static body never moves, and a trigger only senses.
    let mut world = World::new();
    let waxed = world.add_material(Material::new().friction(0.1).friction_combine(CombineMode::Min))?;
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]).material(waxed)))?;
    let pit = Shape::cuboid([5.0, 1.0, 0.5]).trigger(true);
    world.add_body(Body::fixed().position([0.0, 1.0, 14.0]).shape(pit))?;

    // 2. The pins. User data comes back in every event.
    let mut pins = Vec::new();
    for (number, [x, z]) in (1..).zip([[0.0, 0.0], [-0.15, 0.26], [0.15, 0.26], [-0.3, 0.52], [0.0, 0.52], [0.3, 0.52]]) {
        let pin = Body::dynamic().position([x, 0.19, 10.0 + z]).mass(1.5).user_data(number);
        pins.push(world.add_body(pin.shape(Shape::cylinder(0.05, 0.19)))?);
    }

    // 3. The ball asks to hear of each new touch, with its points. It goes further than its radius in a step, so it is swept.
    let asks = PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_CONTACT_POINTS;
    let ball = Body::dynamic().position([0.06, 0.11, 0.0]).mass(7.0).ccd(true);
    let ball = world.add_body(ball.shape(Shape::sphere(0.11).notify(asks)))?;
    let before_the_throw = world.snapshot()?;
    world.body_mut(ball)?.apply_impulse([0.0, 0.0, 60.0])?;

    // 4. Step at a fixed rate. Events are plain values, read after each step.
    for _ in 0..300 {
        world.step(STEP)?;
        for report in world.events().contacts_of(ball) {
            if let pin @ 1.. = report.bodies()[1].user_data() {
                println!("the ball meets pin {pin} with {:.1} N·s", report.total_impulse().norm());
            }
        }
        if world.events().triggers_of(ball).any(|event| event.is_found()) {
            world.remove_body(ball)?;
        }
    }

    // 5. Read poses, to score or to draw.
    let is_down = |&&pin: &&BodyId| world.body(pin).is_ok_and(|pin| (pin.rotation() * Vec3::y()).y < 0.7);
    let score = pins.iter().filter(is_down).count();
    println!("{score} pins are down");
    assert!(score > 0 && world.body(ball).is_err());

    // 6. Set it all up again. The ball is back, under the same handle.
    world.restore(&before_the_throw);
    assert!(world.body(ball).is_ok());
    Ok(())
}
