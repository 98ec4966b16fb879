use carom::prelude::*;

const PLATFORM: u64 = 1;
/// Anything deeper in the platform than this is on its way through, in metres.
const LANDING_DEPTH: Real = 0.08;

fn hold_from_above(pair: &mut ModifiablePair<'_>) {
    // Normals point from the second shape to the first, so the platform goes second.
    if pair.shapes()[0].user_data() == PLATFORM {
        pair.swap();
    }
    let up = pair.poses()[1].rotation * Vec3::y();
    for point in pair.points_mut() {
        point.set_ignored(point.normal().dot(&up) < 0.7 || point.separation() < -LANDING_DEPTH);
    }
}

fn main() -> Result<(), carom::Error> {
    let mut world = World::builder().contact_modifier(hold_from_above).build()?;
    let flags = PairFlags::MODIFY_CONTACTS | PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_TOUCH_LOST;
    world.add_body(
        Body::fixed()
            .position([0.0, 1.0, 0.0])
            .shape(Shape::cuboid([2.0, 0.02, 2.0]).user_data(PLATFORM).notify(flags)),
    )?;
    let jumper = world.add_body(Body::dynamic().linear_velocity([0.0, 6.0, 0.0]).shape(Shape::sphere(0.25)))?;

    for step in 1..=120 {
        world.step(1.0 / 60.0)?;
        for entry in world.events().contacts_of(jumper).flat_map(|report| report.entries()) {
            let what = if entry.events().contains(ContactEvents::TOUCH_FOUND) { "meets" } else { "leaves" };
            println!("in step {step} the jumper {what} the platform");
        }
    }
    println!("it rests at a height of {:.2} m", world.body(jumper)?.position().y);
    Ok(())
}
