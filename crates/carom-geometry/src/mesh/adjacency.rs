//! Which triangles share an edge.

use carom_core::NONE;
use carom_math::Vec3;

/// For each edge of each `live` triangle, the far vertex of the triangle that runs along that edge the other way.
pub(super) fn far_vertices(
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
    live: impl Iterator<Item = u32>,
) -> Vec<[u32; 3]> {
    let welded = welded_indices(vertices);
    // Each edge as its lower welded vertex, its higher one, whether it runs from high to low, its triangle, and its
    // number in that.
    let mut edges: Vec<(u32, u32, bool, u32, u8)> = Vec::with_capacity(3 * triangles.len());
    for triangle in live {
        let ends = triangles[triangle as usize].map(|vertex| welded[vertex as usize]);
        for edge in 0..3 {
            let (from, to) = (ends[edge], ends[(edge + 1) % 3]);
            edges.push((from.min(to), from.max(to), from > to, triangle, edge as u8));
        }
    }
    edges.sort_unstable();

    let mut across = vec![[NONE; 3]; triangles.len()];
    for sharers in edges.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (forward, backward) = sharers.split_at(sharers.partition_point(|edge| !edge.2));
        for (side, others) in [(forward, backward), (backward, forward)] {
            for &(.., triangle, edge) in side {
                let far = |triangle: u32, edge: u8| triangles[triangle as usize][(usize::from(edge) + 2) % 3];
                let own = welded[far(triangle, edge) as usize];
                // A triangle's own back, in a two-sided mesh, is no neighbour. Two tries are enough to pass it.
                let mut candidates = others.iter().take(2).map(|&(.., other, its_edge)| far(other, its_edge));
                let neighbour = candidates.find(|&vertex| welded[vertex as usize] != own);
                across[triangle as usize][usize::from(edge)] = neighbour.unwrap_or(NONE);
            }
        }
    }
    across
}

/// For each vertex, the lowest index of a vertex at the same position.
fn welded_indices(vertices: &[Vec3]) -> Vec<u32> {
    let key = |vertex: u32| <[f32; 3]>::from(vertices[vertex as usize] + Vec3::zeros()).map(f32::to_bits);
    let mut order: Vec<u32> = (0..vertices.len() as u32).collect();
    order.sort_unstable_by_key(|&vertex| (key(vertex), vertex));
    let mut welded = vec![0; vertices.len()];
    for same in order.chunk_by(|&a, &b| key(a) == key(b)) {
        same.iter().for_each(|&vertex| welded[vertex as usize] = same[0]);
    }
    welded
}
