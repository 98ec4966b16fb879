fn main() -> Result<(), impl std::fmt::Debug> {
    use carom_world::{Body, Shape, World};
    use carom_pipeline::Probe;
    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::sphere(1.0)))?;
    let hit = world.query().nearest(&Probe::ray([0.0, 3.0, 0.0], [0.0, -1.0, 0.0]))?;
    assert_eq!(hit.map(|hit| hit.distance()), Some(2.0));
    Ok::<(), carom_world::Error>(())
}
