//! STL, as text or binary. The order of a facet's corners says which way it faces, and its normal is not read.

use super::trimmed;
use crate::error::{AtLine, SceneError};
use crate::model::{Mesh, Vector};
use crate::text::{decode, lines, parse_numbers};

const HEADER_BYTES: usize = 80;
/// A normal, three corners and two spare bytes.
const FACET_BYTES: usize = 50;

pub(super) fn parse(bytes: &[u8]) -> Result<Mesh, SceneError> {
    let vertices = match binary_facets(bytes)? {
        Some(facets) => parse_binary(facets),
        None => parse_text(decode(bytes).map_err(|_| not_stl(1))?.lossy())?,
    };
    let triangles = (0..vertices.len() as u32 / 3).map(|facet| [0, 1, 2].map(|corner| 3 * facet + corner)).collect();
    Ok(Mesh { vertices, triangles, edges: Vec::new() })
}

/// The facets of a binary file. Many start with "solid" too, so the count decides: in a text it would be more than any file holds.
fn binary_facets(bytes: &[u8]) -> Result<Option<&[u8]>, SceneError> {
    let Some((&count, rest)) = bytes.get(HEADER_BYTES..).and_then(<[u8]>::split_first_chunk) else { return Ok(None) };
    let (count, whole) = (u32::from_le_bytes(count) as usize, rest.len() / FACET_BYTES);
    if count > whole {
        return Ok(None);
    }
    // Padding is one byte again and again.
    let is_padding = |facet: &&[u8]| facet.iter().all(|&byte| byte == facet[0]);
    let filled = whole - rest[count * FACET_BYTES..].chunks_exact(FACET_BYTES).rev().take_while(is_padding).count();
    // An exporter that cannot go back to the header leaves the count at zero.
    if count != 0 && count != filled {
        return Err(SceneError::invalid(format_args!("the header counts {count} facets, and the file holds {filled}")));
    }
    Ok(Some(&rest[..filled * FACET_BYTES]))
}

fn not_stl(line: u32) -> SceneError {
    SceneError::invalid("this is neither STL text nor a whole binary STL file").at_line(line)
}

fn parse_binary(facets: &[u8]) -> Vec<Vector> {
    let corners = facets.chunks_exact(FACET_BYTES).flat_map(|facet| facet[12..48].as_chunks::<12>().0);
    corners.map(|corner| [0, 1, 2].map(|axis| f32::from_le_bytes(corner.as_chunks().0[axis]))).collect()
}

fn parse_text(text: &str) -> Result<Vec<Vector>, SceneError> {
    let (mut vertices, mut complete_vertices, mut is_ended) = (Vec::new(), 0, false);
    for (number, line) in lines(text) {
        let mut words = trimmed(line).split_whitespace();
        let mut keyword = words.next().map(str::to_ascii_lowercase);
        if let Some(end) = keyword.as_mut().filter(|word| *word == "end") {
            end.extend(words.next().map(str::to_ascii_lowercase));
        }
        match keyword.as_deref() {
            Some("vertex") => vertices.push(parse_numbers(words).at_line(number)?),
            Some("endloop") if vertices.len() == complete_vertices + 3 => complete_vertices += 3,
            Some("endloop") => return Err(SceneError::invalid("a facet must have three vertices").at_line(number)),
            Some(word @ ("solid" | "endsolid" | "facet" | "endfacet" | "outer" | "color")) => {
                is_ended = word == "endsolid"
            }
            Some(_) => return Err(not_stl(number)),
            None => {}
        }
    }
    if is_ended && vertices.len() == complete_vertices {
        Ok(vertices)
    } else {
        Err(SceneError::invalid("the file is cut off"))
    }
}
