fn main() {
    use carom::pipeline::*;
    use carom::prelude::*;

    let method = ProximityIntersection::new(0.3, 0.1).unwrap();
    let manager = CollisionResponse::new(ResponseKind::Friction(0.6)).unwrap();
    let world = World::builder().stages(|stages| stages.intersection(method).contact_manager(manager)).build().unwrap();
}
