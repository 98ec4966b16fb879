use carom_world::{Body, Error, Shape, World};

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
    let ball = world.add_body(Body::dynamic().position([0.0, 2.0, 0.0]).shape(Shape::sphere(0.5)))?;
    for _ in 0..120 {
        world.step(1.0 / 60.0)?;
    }
    let height = world.body(ball)?.position().y;
    println!("it rests at {height:.3} m");
    assert!((height - 0.5).abs() < 1e-3);
    Ok(())
}
