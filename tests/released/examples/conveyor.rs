use carom::prelude::*;

const BELT: u64 = 1;
const BELT_VELOCITY: [Real; 3] = [2.0, 0.0, 0.0];

fn run_belts(pair: &mut ModifiablePair<'_>) {
    // The target is the first shape's velocity relative to the second, so the load goes first.
    if pair.shapes()[0].user_data() == BELT {
        pair.swap();
    }
    for point in pair.points_mut() {
        point.set_target_velocity(BELT_VELOCITY);
    }
}

fn main() -> Result<(), carom::Error> {
    let mut world = World::builder().contact_modifier(run_belts).build()?;
    let belt = Shape::cuboid([10.0, 0.1, 0.5]).user_data(BELT).notify(PairFlags::MODIFY_CONTACTS);
    world.add_body(Body::fixed().position([0.0, -0.1, 0.0]).shape(belt))?;
    let parcel =
        world.add_body(Body::dynamic().position([0.0, 0.1, 0.0]).mass(2.0).shape(Shape::cuboid([0.2, 0.1, 0.2])))?;

    for step in 1..=36 {
        world.step(1.0 / 60.0)?;
        if step % 6 == 0 {
            let parcel = world.body(parcel)?;
            let (speed, pull) = (parcel.linear_velocity().x, parcel.contact_force().x);
            println!("after {:.1} s the parcel moves at {speed:.2} m/s, pulled by {pull:.2} N", step as Real / 60.0);
        }
    }
    Ok(())
}
