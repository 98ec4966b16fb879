//! Reads the triangles of a COLLADA file, where its scene puts them, in metres.
//!
//! The file's `up_axis` is not used, since ROS does not use it and robots' meshes are made to look right there.

use std::collections::BTreeMap;

use carom_math::Real;
use carom_math::nalgebra::{Matrix4, Point3, Vector3};

use super::polygon::triangulate;
use crate::error::SceneError;
use crate::model::Mesh;
use crate::text::decode;
use crate::xml::{Element, MAX_ELEMENTS, check_limit};

/// Nodes can be used again and again, so a small file could stand for a vast mesh.
const MAX_INDICES: usize = 1 << 25;
const MAX_DEPTH: usize = 256;

struct Reader<'a> {
    by_id: BTreeMap<&'a str, &'a Element>,
    mesh: Mesh,
    /// How many elements have been visited, and how many bytes of numbers read.
    visits: usize,
    work: usize,
}

pub(super) fn parse(bytes: &[u8]) -> Result<Mesh, SceneError> {
    let root = Element::parse(decode(bytes)?.lossy())?;
    let (mut reader, mut open) =
        (Reader { by_id: BTreeMap::new(), mesh: Mesh::default(), visits: 0, work: 0 }, vec![&root]);
    while let Some(element) = open.pop() {
        reader.by_id.extend(element.get("id").map(|id| (id, element)));
        open.extend(&element.children);
    }
    let unit =
        root.child("asset").and_then(|asset| asset.child("unit")).map_or(Ok(None), |unit| unit.number("meter"))?;
    let scale = Matrix4::new_scaling(unit.unwrap_or(1.0));
    let chosen = root.child("scene").and_then(|scene| scene.child("instance_visual_scene"));
    let first = root.all("library_visual_scenes").find_map(|library| library.child("visual_scene"));
    match chosen.and_then(|instance| reader.target(instance, "url").ok()).or(first) {
        Some(scene) => reader.add_node(scene, scale, 0)?,
        None => {
            let mut geometries = root.all("library_geometries").flat_map(|library| library.all("geometry"));
            geometries.try_for_each(|geometry| reader.add_geometry(geometry, &scale))?;
        }
    }
    Ok(reader.mesh)
}

impl<'a> Reader<'a> {
    fn target(&self, element: &Element, attribute: &str) -> Result<&'a Element, SceneError> {
        let url = element.require(attribute)?;
        let found = self.by_id.get(url.trim_start_matches('#')).copied();
        found.ok_or_else(|| element.invalid(format_args!("nothing has the id {url:?}")))
    }

    fn numbers(&mut self, element: &Element) -> Result<Vec<f64>, SceneError> {
        self.work += element.text.len();
        check_limit("bytes of numbers, counting each use", self.work, 16 * MAX_INDICES)
            .map_err(|error| element.locate(error))?;
        element.parse_numbers("its text", &element.text)
    }

    fn add_node(&mut self, node: &Element, mut transform: Matrix4<f64>, depth: usize) -> Result<(), SceneError> {
        self.visits += 1 + node.children.len();
        check_limit("levels of nodes", depth, MAX_DEPTH)
            .and(check_limit("elements, counting each use", self.visits, MAX_ELEMENTS))
            .map_err(|error| node.locate(error))?;
        for child in
            node.children.iter().filter(|child| ["matrix", "translate", "rotate", "scale"].contains(&&*child.tag.name))
        {
            transform *= match (&*child.tag.name, &self.numbers(child)?[..]) {
                ("matrix", all) if all.len() == 16 => Matrix4::from_row_slice(all),
                ("translate", &[x, y, z]) => Matrix4::new_translation(&Vector3::new(x, y, z)),
                ("scale", &[x, y, z]) => Matrix4::new_nonuniform_scaling(&Vector3::new(x, y, z)),
                ("rotate", &[x, y, z, degrees]) => {
                    crate::rotation::turn_about([x, y, z].into(), degrees.to_radians()).to_homogeneous()
                }
                _ => return Err(child.invalid("it has the wrong count of numbers")),
            };
        }
        node.children.iter().try_for_each(|child| match &*child.tag.name {
            "node" => self.add_node(child, transform, depth + 1),
            "instance_node" => self.add_node(self.target(child, "url")?, transform, depth + 1),
            "instance_geometry" => self.add_geometry(self.target(child, "url")?, &transform),
            _ => Ok(()),
        })
    }

    fn add_geometry(&mut self, geometry: &Element, transform: &Matrix4<f64>) -> Result<(), SceneError> {
        let Some(mesh) = geometry.child("mesh") else { return Ok(()) };
        self.visits += mesh.children.len();
        check_limit("elements, counting each use", self.visits, MAX_ELEMENTS).map_err(|error| mesh.locate(error))?;
        let vertices = mesh.require_child("vertices")?;
        let input = vertices.all("input").find(|input| input.get("semantic") == Some("POSITION"));
        let source = self.target(input.ok_or_else(|| vertices.invalid("it has no positions"))?, "source")?;
        let accessor = source.child("technique_common").and_then(|own| own.child("accessor"));
        let stride = accessor
            .map_or(Ok(None), |accessor| accessor.number("stride"))?
            .map_or(3, |stride| (stride as usize).max(3));
        let first = self.mesh.vertices.len();
        for own in self.numbers(source.require_child("float_array")?)?.chunks_exact(stride) {
            let point = transform.transform_point(&Point3::from_slice(&own[..3])).coords.cast::<Real>();
            if !point.iter().all(|part| part.is_finite()) {
                return Err(source.invalid("a vertex is not finite"));
            }
            self.mesh.vertices.push(point.into());
        }
        mesh.children.iter().try_for_each(|faces| self.add_faces(faces, first).map_err(|error| faces.locate(error)))?;
        check_limit("vertices and triangles", self.mesh.vertices.len() + self.mesh.triangles.len(), MAX_INDICES)
    }

    /// `first` is where the vertices of the faces' geometry begin.
    fn add_faces(&mut self, faces: &Element, first: usize) -> Result<(), SceneError> {
        if !["triangles", "polylist", "polygons", "trifans", "tristrips"].contains(&&*faces.tag.name) {
            return Ok(());
        }
        let (mut stride, mut offset) = (1, 0);
        for input in faces.all("input") {
            let own = input.number("offset")?.map_or(0, |own| own as u16 as usize);
            (stride, offset) =
                (stride.max(own + 1), if input.get("semantic") == Some("VERTEX") { own } else { offset });
        }
        let counts = faces.child("vcount").map(|counts| self.numbers(counts)).transpose()?.unwrap_or_default();
        for list in faces.all("p") {
            let (numbers, Mesh { vertices, triangles, .. }) = (self.numbers(list)?, &mut self.mesh);
            let index = |own: &[f64]| match own[offset] >= 0.0 && own[offset] < (vertices.len() - first) as f64 {
                true => Ok((first + own[offset] as usize) as u32),
                false => Err(list.invalid(format_args!("there is no vertex {}", own[offset]))),
            };
            let corners = numbers.chunks_exact(stride).map(index).collect::<Result<Vec<u32>, _>>()?;
            match &*faces.tag.name {
                "triangles" => triangles.extend(corners.as_chunks::<3>().0),
                "tristrips" => triangles.extend(
                    corners.array_windows().enumerate().map(
                        |(number, &[a, b, c])| {
                            if number % 2 == 0 { [a, b, c] } else { [b, a, c] }
                        },
                    ),
                ),
                _ => {
                    let (mut rest, whole) = (&corners[..], [corners.len() as f64]);
                    for &count in if faces.is("polylist") { &counts[..] } else { &whole } {
                        let own =
                            rest.split_off(..count as usize).ok_or_else(|| list.invalid("it has too few indices"))?;
                        if own.len() >= 3 {
                            triangulate(vertices, own.to_vec(), triangles)?;
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
