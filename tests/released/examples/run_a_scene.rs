use carom_scene::{Scene, TraceWriter};
use carom_world::World;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scene = Scene::from_json(r#"{ "bodies": [{ "name": "ball", "shapes": [{ "sphere": 0.5 }] }] }"#)?;
    let mut run = scene.start(World::builder())?;
    while run.steps_done() < run.steps_planned() {
        run.step()?;
    }
    Ok(TraceWriter::new(std::io::stdout()).state(&run)?)
}
