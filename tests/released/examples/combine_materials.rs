use carom_core::{CombineMode, Material, Response};

fn main() {
    let ice = Material::new().friction(0.02).friction_combine(CombineMode::Min);
    let friction = Response::between(&ice, &Material::new()).dynamic_friction;
    println!("the coefficient of friction is {friction}");
    assert_eq!(friction, 0.02);
}
