fn main() {
    use carom::prelude::*;

    let mut world = World::builder().gravity([0.0; 3]).build().unwrap();
    world.set_material(world.default_material(), Material::new().friction(0.0).restitution(1.0)).unwrap();
    for side in [-1.0, 1.0] {
        world.add_body(Body::fixed().shape(Shape::plane([-side, 0.0, 0.0]).position([0.55 * side, 0.0, 0.0]))).unwrap();
    }
    let shape = Shape::sphere(0.05).notify(PairFlags::NOTIFY_TOUCH_CCD);
    let pellet = world.add_body(Body::dynamic().linear_velocity([192.0, 0.0, 0.0]).ccd(true).shape(shape)).unwrap();

    let step = world.step(1.0 / 60.0).unwrap();
    assert_eq!((step.ccd.impacts, step.ccd.dropped_seconds), (3, 0.0));
    assert!((world.body(pellet).unwrap().position().x + 0.2).abs() < 0.005);
}
