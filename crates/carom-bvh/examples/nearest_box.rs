//! Finds the order in which a ray meets three boxes.

use carom_bvh::{BoxLanes, SweptBox, visit_nearest_first};
use carom_math::{Aabb, Vec3, splat};

fn main() {
    let mut boxes = BoxLanes::EMPTY;
    for (lane, x) in [9.0, 3.0, 6.0].into_iter().enumerate() {
        boxes.set(lane, &Aabb::around(Vec3::x() * x, splat(0.5)));
    }
    let (items, ray) = ([0, 1, 2, 3, 4, 5, 6, 7], SweptBox::new(&Aabb::around(splat(0.0), splat(0.0)), Vec3::x()));

    let mut order = Vec::new();
    visit_nearest_first(
        (0, 0),
        |_| (&boxes, &items),
        &ray,
        100.0,
        |item| {
            order.push(item);
            100.0
        },
    );
    println!("the ray meets the boxes in the order {order:?}");
    assert_eq!(order, [1, 2, 0]);
}
