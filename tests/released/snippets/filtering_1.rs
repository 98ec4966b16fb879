fn main() {
    use carom::prelude::*;

    const PLAYER: u32 = 1;
    const DEBRIS: u32 = 2;
    // In the debris layer, meeting everything but players, and reporting each new touch with its points.
    let shard = Shape::sphere(0.1)
        .layers(DEBRIS, !PLAYER)
        .notify(PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_CONTACT_POINTS);
    World::new().add_body(Body::dynamic().shape(shard)).unwrap();
}
