//! STL, as text or binary. The order of a facet's corners says which way it faces, and its normal is not read.

use super::MeshFile;
use crate::SceneError;
use crate::error::OnLine;
use crate::files::{decode_loosely, lines, numbers};
use crate::format::Vector;

const HEADER: usize = 80;
/// A normal, three corners and two spare bytes.
const FACET: usize = 50;

pub(super) fn parse(bytes: &[u8]) -> Result<MeshFile, SceneError> {
    let counted = bytes.get(HEADER..).and_then(<[u8]>::split_first_chunk);
    let counted = counted.map(|(&count, facets)| (u64::from(u32::from_le_bytes(count)), facets));
    // Many binary files start with "solid" too, so the length decides.
    let vertices = match counted {
        Some((count, facets)) if facets.len() as u64 / FACET as u64 == count => binary(facets),
        _ => text(&decode_loosely(bytes))?,
    };
    let triangles = (0..vertices.len() as u32 / 3).map(|facet| [0, 1, 2].map(|corner| 3 * facet + corner)).collect();
    Ok(MeshFile { vertices, triangles, edges: Vec::new() })
}

fn binary(facets: &[u8]) -> Vec<Vector> {
    let corners = facets.chunks_exact(FACET).flat_map(|facet| facet[12..48].as_chunks::<12>().0);
    corners.map(|corner| [0, 1, 2].map(|axis| f32::from_le_bytes(corner.as_chunks().0[axis]))).collect()
}

fn text(text: &str) -> Result<Vec<Vector>, SceneError> {
    let (mut vertices, mut whole, mut is_ended) = (Vec::new(), 0, false);
    for (number, line) in lines(text) {
        let mut words = line.split_whitespace();
        match words.next().map(str::to_ascii_lowercase).as_deref() {
            Some("vertex") => vertices.push(numbers(words).on(number)?),
            Some("endloop") if vertices.len() == whole + 3 => whole += 3,
            Some("endloop") => return Err(SceneError::malformed("a facet must have three vertices").on(number)),
            Some(word @ ("solid" | "endsolid" | "facet" | "endfacet" | "outer")) => is_ended = word == "endsolid",
            Some(_) => {
                return Err(SceneError::malformed("this is neither STL text nor a whole binary STL file").on(number));
            }
            None => {}
        }
    }
    if is_ended && vertices.len() == whole { Ok(vertices) } else { Err(SceneError::malformed("the file is cut off")) }
}
