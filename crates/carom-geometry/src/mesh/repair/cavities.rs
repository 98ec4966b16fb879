//! Which closed shells are cavities.
//!
//! A shell that lies wholly in the solid of another is a cavity if it was wound the other way, or if the other's winding
//! is too mixed to tell. Otherwise it is a buried part. A shell in a cavity is solid again.

use std::ops::Range;

use crate::mesh::interior::{Interior, SKEW};
use crate::mesh::sampling;
use crate::mesh::triangle::Point;

/// A shell is inside another if its extreme vertices are, and this many more.
const PROBES: usize = 16;
/// A shell must be this many times as large as another to hold it, or it may be a copy.
const LARGER: f64 = 1.0001;
/// A shell with a winding of this size was wound one way on purpose.
const CLEAR_WINDING: f64 = 0.8;
/// Shells that are left after this many tests of a triangle are solid. They are the smallest.
const MAX_WORK: u64 = 10_000_000;

pub(super) struct ClosedShell {
    pub(super) triangles: Range<usize>,
    pub(super) volume: f64,
    /// How it was given: 1 if it all faced outward, −1 if inward, and in between if it was mixed or two-sided.
    pub(super) winding: f64,
}

impl ClosedShell {
    fn could_have_cavity(&self, inner: &Self) -> bool {
        self.winding.abs() < CLEAR_WINDING || self.winding * inner.winding < 0.0
    }
}

/// Turns the triangles of the cavities inward. The shells must face outward, and be in the order of their triangles.
pub(super) fn turn_inward(interior: &mut Interior, shells: &[ClosedShell]) {
    let mut largest_first = Vec::from_iter(0..shells.len());
    largest_first.sort_by(|&a, &b| shells[b].volume.total_cmp(&shells[a].volume));
    let (mut is_cavity, work_limit) = (vec![false; shells.len()], interior.work() + MAX_WORK);
    for shell in largest_first.into_iter().take_while(|_| interior.work() < work_limit) {
        is_cavity[shell] = smallest_holder(interior, shells, &shells[shell])
            .is_some_and(|holder| !is_cavity[holder] && shells[holder].could_have_cavity(&shells[shell]));
    }
    for (shell, _) in shells.iter().zip(is_cavity).filter(|&(_, is_cavity)| is_cavity) {
        shell.triangles.clone().for_each(|triangle| interior.flip(triangle));
    }
}

fn smallest_holder(interior: &Interior, shells: &[ClosedShell], shell: &ClosedShell) -> Option<usize> {
    let vertices = interior.triangles()[shell.triangles.clone()].as_flattened();
    let extreme = |toward: Point| vertices.iter().max_by(|a, b| a.dot(&toward).total_cmp(&b.dot(&toward)));
    let extremes = (0..3).flat_map(|axis| [-1.0, 1.0].map(|side| extreme(Point::ith(axis, side)))).flatten();
    let mut probes = extremes.chain(sampling::spread(vertices, PROBES));

    let mut holders = shells_round(interior, shells, *probes.next()?);
    holders.retain(|&holder| shells[holder].volume > LARGER * shell.volume);
    for &probe in probes {
        if holders.is_empty() {
            break;
        }
        let round = shells_round(interior, shells, probe);
        holders.retain(|holder| round.binary_search(holder).is_ok());
    }
    holders.into_iter().min_by(|&a, &b| shells[a].volume.total_cmp(&shells[b].volume))
}

/// The shells that a point is inside, in rising order.
fn shells_round(interior: &Interior, shells: &[ClosedShell], point: Point) -> Vec<usize> {
    let mut steps = Vec::new();
    for crossing in interior.crossings(point, SKEW[0]) {
        let shell = shells.partition_point(|shell| shell.triangles.end <= crossing.triangle);
        if crossing.at < 0.0 && shells.get(shell).is_some_and(|shell| shell.triangles.contains(&crossing.triangle)) {
            steps.push((shell, crossing.step));
        }
    }
    steps.sort_unstable();
    let entered = steps.chunk_by(|a, b| a.0 == b.0).filter(|same| same.iter().map(|step| step.1).sum::<i32>() > 0);
    entered.map(|same| same[0].0).collect()
}
