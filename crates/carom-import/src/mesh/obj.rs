//! Wavefront OBJ: vertices, faces and lines.

use super::polygon::triangulate;
use crate::error::{AtLine, SceneError};
use crate::model::Mesh;
use crate::text::{decode, lines, parse_numbers};

/// Statements that only affect how a mesh looks.
const VISUAL_STATEMENTS: [&str; 12] =
    ["vt", "vn", "vp", "o", "g", "s", "p", "mg", "usemtl", "mtllib", "usemap", "maplib"];

pub(super) fn parse(bytes: &[u8]) -> Result<Mesh, SceneError> {
    let (text, mut mesh, mut statement) = (decode(bytes)?, Mesh::default(), String::new());
    for (number, line) in lines(text.lossy()).chain([(0, "")]) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        statement.extend([line.trim_end_matches('\\'), " "]);
        // A trailing backslash continues a statement, unless it may be the end of a Windows path.
        let is_continued = line.ends_with('\\')
            && !VISUAL_STATEMENTS.contains(&statement.split_whitespace().next().unwrap_or_default());
        if !is_continued {
            read_statement(&mut mesh, statement.split_whitespace()).at_line(number)?;
            statement.clear();
        }
    }
    Ok(mesh)
}

fn read_statement<'a>(mesh: &mut Mesh, mut words: impl Iterator<Item = &'a str>) -> Result<(), SceneError> {
    let count = mesh.vertices.len();
    match words.next() {
        Some("v") => mesh.vertices.push(parse_numbers(words)?),
        Some("f") => triangulate(&mesh.vertices, indices(words, count, 3)?, &mut mesh.triangles)?,
        Some("l") => mesh.edges.extend(indices(words, count, 2)?.array_windows()),
        Some(other) if !VISUAL_STATEMENTS.contains(&other) => {
            return Err(SceneError::invalid(format_args!("`{other:.32}` is not a statement of a polygon mesh")));
        }
        _ => {}
    }
    Ok(())
}

/// Parses vertex indices, which count from 1, or if negative back from the last of the `count` vertices so far.
fn indices<'a>(words: impl Iterator<Item = &'a str>, count: usize, min_count: usize) -> Result<Vec<u32>, SceneError> {
    let index = |word: &str| {
        let given: Option<i64> = word.split('/').next().and_then(|index| index.parse().ok());
        let index = given.map(|given| if given < 0 { given + count as i64 } else { given - 1 });
        let known = index.filter(|index| (0..count as i64).contains(index)).map(|index| index as u32);
        known.ok_or_else(|| SceneError::invalid(format_args!("`{word:.32}` is not one of the {count} vertices so far")))
    };
    let indices = words.map(index).collect::<Result<Vec<_>, _>>()?;
    if indices.len() < min_count {
        Err(SceneError::invalid(format_args!("expected at least {min_count} vertices")))
    } else {
        Ok(indices)
    }
}
