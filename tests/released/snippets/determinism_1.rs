fn main() -> Result<(), impl std::fmt::Debug> {
    use carom::prelude::*;

    let mut world = World::new();
    let ball = world.add_body(Body::dynamic().shape(Shape::sphere(0.5)))?;
    let (mut snapshot, hash) = (world.snapshot()?, world.state_hash());

    world.step(1.0 / 60.0)?;
    world.remove_body(ball)?;
    world.restore(&snapshot);
    assert!(world.body(ball).is_ok() && world.state_hash() == hash);

    world.snapshot_into(&mut snapshot)?; // Uses the same memory again.
    Ok::<(), carom::Error>(())
}
