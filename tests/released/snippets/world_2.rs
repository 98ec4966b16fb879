fn main() -> Result<(), impl std::fmt::Debug> {
    use carom_world::{Body, Shape, World};
    let mut world = World::new();
    let bodies = [1, 2].map(|layer| world.add_body(Body::dynamic().shape(Shape::sphere(1.0).layers(layer, 1))));
    let shapes = bodies.map(|body| world.body(body.unwrap()).unwrap().shapes().next().unwrap());
    assert!(!world.explain(shapes[0], shapes[1])?.collides());
    Ok::<(), carom_world::Error>(())
}
