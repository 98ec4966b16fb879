use carom::Snapshot;
use carom::prelude::*;

const STEP: Real = 1.0 / 60.0;
const FRAMES: usize = 240;
/// How many frames an input takes to arrive.
const LAG: usize = 6;

/// The other player's push, in newtons.
fn input(frame: usize) -> Real {
    [40.0, 0.0, -25.0, 60.0][frame / 20 % 4]
}

fn arena() -> Result<(World, BodyId), carom::Error> {
    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
    for level in 0..8 {
        let position = [2.0, 0.2 + 0.4 * level as Real, 0.0];
        world.add_body(Body::dynamic().position(position).mass(1.0).shape(Shape::cuboid([0.2; 3])))?;
    }
    let ball = world.add_body(Body::dynamic().position([0.0, 0.3, 0.1]).mass(5.0).shape(Shape::sphere(0.3)))?;
    Ok((world, ball))
}

fn advance(world: &mut World, ball: BodyId, push: Real) -> Result<(), carom::Error> {
    world.body_mut(ball)?.add_force([push, 0.0, 0.0])?;
    world.step(STEP).map(drop)
}

fn main() -> Result<(), carom::Error> {
    let (mut server, ball) = arena()?;
    let mut client = server.clone();
    (0..FRAMES).try_for_each(|frame| advance(&mut server, ball, input(frame)))?;

    // The state before each of the last frames. The buffers are used over and over.
    let mut ring = vec![Snapshot::default(); LAG + 1];
    let (mut guess, mut rollbacks) = (0.0, 0);
    for now in 0..FRAMES + LAG {
        let mut first = now;
        if let Some(heard) = now.checked_sub(LAG).filter(|&heard| input(heard) != guess) {
            client.restore(&ring[heard % (LAG + 1)]);
            (first, guess, rollbacks) = (heard, input(heard), rollbacks + 1);
        }
        for frame in first..FRAMES.min(now + 1) {
            client.snapshot_into(&mut ring[frame % (LAG + 1)])?;
            advance(&mut client, ball, guess)?;
        }
    }

    println!("server {:016x}\nclient {:016x}, after {rollbacks} rollbacks", server.state_hash(), client.state_hash());
    assert_eq!(client.state_hash(), server.state_hash());
    Ok(())
}
