//! Wavefront OBJ: vertices, faces and lines.

use super::polygon::triangulate;
use super::trimmed;
use crate::error::{AtLine, SceneError};
use crate::model::{Mesh, Vector};
use crate::text::{decode, lines, parse_numbers};

/// Statements that only affect how a mesh looks.
const VISUAL_STATEMENTS: &str =
    "vt vn vp vc o g s p mg usemtl mtllib usemap maplib bevel c_interp d_interp lod shadow_obj trace_obj ctech stech";

fn is_visual(statement: &str) -> bool {
    VISUAL_STATEMENTS.split(' ').any(|known| known == statement)
}

/// A face, or else a line through some vertices. Those may come later in the file.
struct Polygon {
    line: u32,
    is_face: bool,
    corners: Vec<u32>,
}

pub(super) fn parse(bytes: &[u8]) -> Result<Mesh, SceneError> {
    let (text, mut statement) = (decode(bytes)?, String::new());
    let (mut vertices, mut polygons) = (Vec::<Vector>::new(), Vec::new());
    for (number, line) in lines(text.lossy()).chain([(0, "")]) {
        let line = trimmed(line.split('#').next().unwrap_or_default());
        statement.extend([line.trim_end_matches('\\'), " "]);
        let mut words = statement.split_whitespace();
        match words.next() {
            // A trailing backslash continues a statement, unless it may be the end of a Windows path.
            first if line.ends_with('\\') && !first.is_some_and(is_visual) => continue,
            Some("v") => vertices.push(parse_numbers(words).at_line(number)?),
            Some(first @ ("f" | "l")) => {
                let corners =
                    words.map(|word| index(word, vertices.len())).collect::<Result<_, _>>().at_line(number)?;
                polygons.push(Polygon { line: number, is_face: first == "f", corners });
            }
            Some(other) if !is_visual(other) => {
                let message = format_args!("`{other:.32}` is not a statement of a polygon mesh");
                return Err(SceneError::invalid(message).at_line(number));
            }
            _ => {}
        }
        statement.clear();
    }
    assemble(vertices, polygons)
}

fn assemble(vertices: Vec<Vector>, polygons: Vec<Polygon>) -> Result<Mesh, SceneError> {
    let (mut mesh, mut loose_edges) = (Mesh { vertices, ..Mesh::default() }, Vec::new());
    for Polygon { line, is_face, corners } in polygons {
        if let Some(corner) = corners.iter().find(|&&corner| corner as usize >= mesh.vertices.len()) {
            return Err(not_a_vertex(&(u64::from(*corner) + 1).to_string(), mesh.vertices.len()).at_line(line));
        }
        match (is_face, corners.len()) {
            (true, 3..) => triangulate(&mesh.vertices, corners, &mut mesh.triangles).at_line(line)?,
            (true, _) => loose_edges.extend(corners.array_windows::<2>()),
            (false, _) => mesh.edges.extend(corners.array_windows()),
        }
    }
    // Exporters write an edge as a face of two corners. Beside real faces it is a leftover.
    if mesh.triangles.is_empty() {
        mesh.edges.append(&mut loose_edges);
    }
    Ok(mesh)
}

/// Parses a vertex's index, which counts from 1, or if negative back from the last of the `count` vertices so far.
fn index(word: &str, count: usize) -> Result<u32, SceneError> {
    let given: Option<i64> = word.split('/').next().and_then(|index| index.parse().ok());
    let index = given.map(|given| if given < 0 { given + count as i64 } else { given - 1 });
    index.and_then(|index| index.try_into().ok()).ok_or_else(|| not_a_vertex(word, count))
}

fn not_a_vertex(word: &str, count: usize) -> SceneError {
    SceneError::invalid(format_args!("`{word:.32}` is not one of the {count} vertices"))
}
