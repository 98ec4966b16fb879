fn main() -> Result<(), impl std::fmt::Debug> {
    use carom::prelude::*;

    let mut world = World::new();
    let asks = PairFlags::NOTIFY_THRESHOLD_FORCE_FOUND;
    let floor = world.add_body(Body::fixed())?;
    let ball = world.add_body(Body::dynamic())?;
    let floor = world.body_mut(floor)?.add_shape(Shape::plane([0.0, 1.0, 0.0]))?;
    let ball = world.body_mut(ball)?.add_shape(Shape::sphere(0.5).notify(asks))?;

    let why = world.explain(floor, ball)?;
    assert!(why.collides() && why.reports().is_empty());
    assert!(why.to_string().ends_with("neither body has a force threshold"));
    Ok::<(), carom::Error>(())
}
