fn main() {
    use carom::prelude::*;

    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]))).unwrap();
    let asks = PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_CONTACT_POINTS;
    let ball = world.add_body(Body::dynamic().position([0.0, 1.0, 0.0]).shape(Shape::sphere(0.1).notify(asks))).unwrap();

    for _ in 0..60 {
        world.step(1.0 / 60.0).unwrap();
        for report in world.events().contacts_of(ball) {
            println!("{} gave the ball {:?} N·s", report.bodies()[1].id(), report.total_impulse());
        }
    }
}
