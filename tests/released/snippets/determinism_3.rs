fn main() -> Result<(), impl std::fmt::Debug> {
    use carom::Batch;
    use carom::prelude::*;

    let mut template = World::new();
    let ball = template.add_body(Body::dynamic().shape(Shape::sphere(0.5)))?;
    let (mut worlds, mut batch) = (vec![template; 1000], Batch::new(2)?);

    batch.step(&mut worlds, 1.0 / 60.0)?;
    let heights = batch.map(&mut worlds, |_, world| world.body(ball).map(|ball| ball.position().y));
    assert!(heights.iter().all(|height| *height == heights[0]));
    Ok::<(), carom::Error>(())
}
