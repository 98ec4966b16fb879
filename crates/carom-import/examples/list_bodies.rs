//! Reads a scene, and lists its bodies without building a world.

fn main() -> Result<(), carom_import::SceneError> {
    let text = r#"{ "bodies": [{ "name": "ball", "position": [0, 2, 0], "shapes": [{ "sphere": 0.5 }] }] }"#;
    let model = carom_import::read(text.as_bytes(), &[])?;
    for body in &model.bodies {
        println!("{} is {}, and starts at {:?}", body.name, body.kind, body.position);
    }
    Ok(())
}
