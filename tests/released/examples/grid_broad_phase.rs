use std::collections::{BTreeMap, BTreeSet};

use carom::math::Aabb;
use carom::pipeline::{BroadPhase, Candidates, Proxy, Stages};
use carom::prelude::*;

/// The side of a cell, in metres. The grid wraps round after 64 of them, so that any box has a bounded number.
const CELL: Real = 2.0;
const WRAP: i64 = 64;

#[derive(Clone, Default)]
struct Grid {
    boxes: BTreeMap<u32, Aabb>,
    cells: BTreeMap<[i64; 2], BTreeSet<u32>>,
}

fn cells_under(bounds: &Aabb) -> impl Iterator<Item = [i64; 2]> + use<> {
    let span = |low: Real, high: Real| ((low / CELL).floor() as i64..=(high / CELL).floor() as i64).take(WRAP as usize);
    let (rows, columns) = (span(bounds.low.x, bounds.high.x), span(bounds.low.z, bounds.high.z));
    rows.flat_map(move |row| columns.clone().map(move |column| [row, column].map(|index| index.rem_euclid(WRAP))))
}

impl BroadPhase for Grid {
    fn place(&mut self, proxies: &[Proxy]) {
        for proxy in proxies {
            self.remove(proxy.id);
            self.boxes.insert(proxy.id, proxy.bounds);
            cells_under(&proxy.bounds).for_each(|cell| _ = self.cells.entry(cell).or_default().insert(proxy.id));
        }
    }

    fn remove(&mut self, id: u32) {
        for cell in self.boxes.remove(&id).iter().flat_map(cells_under) {
            self.cells.entry(cell).or_default().remove(&id);
        }
    }

    /// Too many candidates, or the same one twice, do no harm.
    fn find_candidates(&self, moved: &[Proxy], candidates: &mut Candidates<'_>) {
        for proxy in moved {
            let near = cells_under(&proxy.bounds).filter_map(|cell| self.cells.get(&cell)).flatten();
            near.for_each(|&other| candidates.offer(proxy.id, other));
        }
    }
}

fn pile(stages: fn(Stages) -> Stages) -> Result<Vec<Pose>, carom::Error> {
    let mut world = World::builder().stages(stages).build()?;
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
    for number in 0..200 {
        let position = [0.7 * (number % 7) as Real, 1.0 + 0.2 * number as Real, 0.6 * (number % 5) as Real];
        world.add_body(Body::dynamic().position(position).shape(Shape::cuboid([0.3; 3])))?;
    }
    for _ in 0..240 {
        world.step(1.0 / 60.0)?;
    }
    Ok(world.bodies().map(|body| body.pose()).collect())
}

fn main() -> Result<(), carom::Error> {
    assert_eq!(pile(|stages| stages.broad_phase(Grid::default()))?, pile(|stages| stages)?);
    println!("200 crates fell just as they do with the default broad phase");
    Ok(())
}
