fn main() -> Result<(), impl std::fmt::Debug> {
    use carom::prelude::*;

    let mut world = World::builder().threads(2).build()?;
    let rubber = world.add_material(Material::new().restitution(0.9))?;
    world.add_body(Body::fixed().shape(Shape::cuboid([5.0, 0.1, 5.0])))?;
    let ball = world.add_body(Body::dynamic().position([0.0, 2.0, 0.0]).shape(Shape::sphere(0.25).material(rubber)))?;

    for _ in 0..60 {
        world.step(1.0 / 60.0)?;
    }
    println!("the ball is at {:?}", world.body(ball)?.position());
    Ok::<(), carom::Error>(())
}
