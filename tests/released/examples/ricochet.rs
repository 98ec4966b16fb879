use carom::prelude::*;

const NAMES: [&str; 3] = ["the left end", "the right end", "the floor"];

fn main() -> Result<(), carom::Error> {
    let mut world = World::builder().gravity([0.0; 3]).build()?;
    let elastic = world.add_material(Material::new().friction(0.0).restitution(1.0))?;
    let dead = world.add_material(Material::new().friction(0.0).restitution_combine(CombineMode::Min))?;

    let asks = PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_TOUCH_LOST | PairFlags::CONTACT_EVENT_POSE;
    let end = |x| Shape::sphere(0.05).position([x, 0.0, 0.0]).notify(asks);
    let dumbbell = Body::dynamic()
        .position([0.0, 0.225, 0.0])
        .rotation(rotation_about(Vec3::z() * 0.075))
        .linear_velocity([0.0, -30.0, 0.0])
        .ccd(true)
        .shape(end(-1.0).material(elastic).user_data(0))
        .shape(end(1.0).material(dead).user_data(1));
    let dumbbell = world.add_body(dumbbell)?;
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]).material(elastic).user_data(2)))?;

    world.step(1.0 / 60.0)?;
    for report in world.events().contacts_of(dumbbell) {
        for (index, entry) in report.entries().enumerate() {
            let [end, floor] = entry.shapes().map(|shape| NAMES[shape.user_data() as usize]);
            let what = if entry.events().contains(ContactEvents::TOUCH_FOUND) { "strikes" } else { "has left" };
            println!("entry {index}: {end} {what} {floor}");
        }
        for (set, [pose, _]) in report.item_sets().filter_map(|set| set.pose().map(|poses| (set, poses))) {
            let (milliseconds, tilt) = (1000.0 * set.time(), carom::math::scaled_axis(pose.rotation).z);
            println!(
                "the set at index {}: pass {}, after {milliseconds:.2} ms, {:.3} m up and tilted by {tilt:.3} rad",
                set.index(),
                set.pass(),
                pose.translation.y
            );
        }
    }
    Ok(())
}
