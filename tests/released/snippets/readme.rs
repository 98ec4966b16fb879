use carom::prelude::*;

fn main() -> Result<(), carom::Error> {
    let mut world = World::builder().threads(2).build()?;
    let rubber = world.add_material(Material::new().restitution(0.9))?;
    world.add_body(Body::fixed().shape(Shape::cuboid([5.0, 0.1, 5.0])))?;

    let asks = PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_TOUCH_PERSISTS | PairFlags::NOTIFY_CONTACT_POINTS;
    let shape = Shape::sphere(0.25).material(rubber).notify(asks);
    let ball = world.add_body(Body::dynamic().position([0.0, 2.0, 0.0]).shape(shape))?;

    for step in 1..=60 {
        world.step(1.0 / 60.0)?;
        for report in world.events().contacts_of(ball) {
            println!("step {step}: the floor gave the ball {:.1} N·s", report.total_impulse().y);
        }
    }
    Ok(())
}
