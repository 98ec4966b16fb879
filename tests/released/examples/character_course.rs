use carom::prelude::*;

const STEP: Real = 1.0 / 60.0;
const PACE: Real = 2.0;

/// A block from `from` to `to` along x, whose top is at `top`.
fn block(kind: BodyKind, [from, to]: [Real; 2], top: Real) -> Body {
    Body::new(kind).position([0.5 * (from + to), top - 0.5, 0.0]).shape(Shape::cuboid([0.5 * (to - from), 0.5, 1.0]))
}

fn main() -> Result<(), carom::Error> {
    let mut world = World::new();
    world.add_body(block(BodyKind::Static, [-1.0, 11.0], 0.0))?;
    for stair in [1.0, 2.0, 3.0, 4.0] {
        world.add_body(block(BodyKind::Static, [1.0 + 0.5 * stair, 4.0], 0.25 * stair))?;
    }
    let ramp = [[4.0, 0.0], [4.0, 1.0], [7.0, 0.0]].into_iter().flat_map(|[x, y]| [[x, y, -1.0], [x, y, 1.0]]);
    world.add_body(Body::fixed().shape(Shape::new(ConvexHull::new(ramp)?)))?;
    let crate_body = Body::dynamic().position([8.5, 0.4, 0.6]).mass(15.0).shape(Shape::cuboid([0.4; 3]));
    let crate_body = world.add_body(crate_body)?;
    let ferry = world.add_body(block(BodyKind::Kinematic, [11.0, 13.0], 0.0))?;
    world.add_body(block(BodyKind::Static, [17.0, 25.0], 0.0))?;

    let hero = world.add_body(Body::kinematic().position([0.0, 0.91, 0.0]).shape(Shape::capsule(0.3, 0.6)))?;
    let (controller, mut rise) = (CharacterController::new(), 0.0);
    for step in 1..=720 {
        let (at, deck) = (world.body(hero)?.position(), world.body(ferry)?.position());
        let sails = at.x > deck.x && deck.x < 16.0;
        world.body_mut(ferry)?.set_linear_velocity([if sails { 1.5 } else { 0.0 }, 0.0, 0.0])?;

        let wanted = [if sails { 0.0 } else { PACE }, rise + world.gravity().y * STEP, -2.0 * at.z];
        let movement = controller.drive(&mut world, hero, wanted, STEP)?;
        rise = movement.velocity().y;
        world.step(STEP)?;

        if step % 48 == 0 {
            let footing = match movement.ground() {
                Some(ground) if ground.body().id() == ferry => "on the ferry",
                Some(_) => "on the ground",
                None => "in the air",
            };
            println!("{:4.1} s: {:5.2} m along, feet {:.2} m up, {footing}", step as Real * STEP, at.x, at.y - 0.9);
        }
    }
    println!("the crate ends at {:.2?}", world.body(crate_body)?.position());
    Ok(())
}
