fn main() {
    use carom::prelude::*;

    let mut world = World::new();
    let rubber = Material::new().static_friction(1.0).dynamic_friction(0.8).restitution(0.7);
    let rubber = world.add_material(rubber.restitution_combine(CombineMode::Max)).unwrap();
    world.add_body(Body::dynamic().shape(Shape::sphere(0.1).material(rubber))).unwrap();
}
