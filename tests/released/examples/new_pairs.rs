use carom_broadphase::{PairFinder, Proxy};
use carom_math::{Aabb, Vec3, splat};
use carom_tasks::Serial;

fn main() {
    let cube = |id, x| Proxy { id, bounds: Aabb::around(Vec3::new(x, 0.0, 0.0), splat(1.0)), is_static: false };
    let (mut finder, mut pairs) = (PairFinder::default(), Vec::new());
    finder.place(&[cube(0, 0.0), cube(1, 1.5), cube(2, 9.0)]);
    finder.find_new_pairs(&Serial, &mut pairs);
    assert_eq!(pairs, [[0, 1]]);

    finder.place(&[cube(2, 3.0)]);
    finder.find_new_pairs(&Serial, &mut pairs);
    println!("moving the third box made {pairs:?}");
    assert_eq!(pairs, [[1, 2]]);
}
