use carom::Batch;
use carom::prelude::*;

const WORLDS: usize = 2000;
const SPEED: Real = 4.0;

fn friction(place: usize) -> Real {
    0.2 + 0.8 * place as Real / WORLDS as Real
}

fn main() -> Result<(), carom::Error> {
    let mut template = World::new();
    template.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
    let slider = Body::dynamic().position([0.0, 0.1, 0.0]).linear_velocity([SPEED, 0.0, 0.0]);
    let slider = template.add_body(slider.shape(Shape::cuboid([0.3, 0.1, 0.3])))?;

    let mut worlds = vec![template; WORLDS];
    let mut batch = Batch::new(std::thread::available_parallelism().map_or(1, usize::from))?;
    let distances = batch.map(&mut worlds, |place, world| {
        world.set_material(world.default_material(), Material::new().friction(friction(place)))?;
        while !world.body(slider)?.is_sleeping() {
            world.step(1.0 / 60.0)?;
        }
        Ok::<_, carom::Error>(world.body(slider)?.position().x)
    });

    for (place, distance) in distances.into_iter().enumerate().step_by(250) {
        let theory = SPEED * SPEED / (2.0 * friction(place) * 9.81);
        println!("friction {:.2}: it slides {:.3} m, and theory says {theory:.3} m", friction(place), distance?);
    }
    Ok(())
}
