fn main() {
    use carom::pipeline::{Model, Space, Stages};
    use carom::{BodyKind, Geometry, Serial};

    let mut space = Space::new(Stages::new()).unwrap();
    for x in [0.0, 1.9] {
        space.add(Model::new(BodyKind::Dynamic, Geometry::Sphere { radius: 1.0 }).position([x, 0.0, 0.0])).unwrap();
    }
    space.reset();
    space.detect(&Serial, 0.01).unwrap();
    assert_eq!(space.contacts().count(), 1);
    space.respond().unwrap();
}
