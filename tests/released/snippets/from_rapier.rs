fn main() -> Result<(), impl std::fmt::Debug> {
    use carom::prelude::*;

    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::cuboid([100.0, 0.1, 100.0])))?;
    let bouncy = world.add_material(Material::new().restitution(0.7))?;
    let shape = Shape::sphere(0.5).material(bouncy).notify(PairFlags::NOTIFY_TOUCH_FOUND);
    let ball = world.add_body(Body::dynamic().position([0.0, 10.0, 0.0]).shape(shape))?;

    let mut landings = 0;
    for _ in 0..200 {
        world.step(1.0 / 60.0)?;
        landings += world.events().contacts_of(ball).count();
    }
    assert!(landings > 0);
    Ok::<(), carom::Error>(())
}
