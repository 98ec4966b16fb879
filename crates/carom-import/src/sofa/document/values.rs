//! Parses the numbers, booleans and transforms in attributes.

use carom_math::{Pose, Real, Rotation, Vec3, pose, rotation_about};

use super::Element;
use super::links::MAX_LINKS;
use crate::error::SceneError;
use crate::sofa::components::ElementKind;
use crate::text::parse_finite;

/// Where the value of an attribute comes from.
pub(in crate::sofa) enum ValueSource<'a> {
    Text(&'a str),
    /// The file of a loader or a topology.
    File(Element<'a>),
    Absent,
}

/// Scales, then rotates, then translates.
pub(in crate::sofa) struct Transform {
    scale: Vec3,
    motion: Pose,
}

impl Transform {
    pub(in crate::sofa) fn point(&self, point: Vec3) -> Vec3 {
        self.motion.rotation * point.component_mul(&self.scale) + self.motion.translation.vector
    }

    pub(in crate::sofa) fn frame(&self, position: Vec3, rotation: Rotation) -> Pose {
        pose(self.point(position), self.motion.rotation * rotation)
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_whitespace() || ",[]".contains(letter)).filter(|word| !word.is_empty())
}

pub(in crate::sofa) fn parse_bool(text: &str) -> Option<bool> {
    ["0", "false", "1", "true"].iter().position(|word| word.eq_ignore_ascii_case(text)).map(|place| place >= 2)
}

impl<'a> Element<'a> {
    /// Follows the links of an attribute to its value.
    pub(in crate::sofa) fn source(self, mut key: &'a str) -> Result<ValueSource<'a>, SceneError> {
        let mut at = self;
        for _ in 0..MAX_LINKS {
            let is_mesh_data = ["position", "edges", "triangles", "quads"].contains(&key);
            let link = match at.attribute(key) {
                Some(text) if !text.starts_with('@') => return Ok(ValueSource::Text(text)),
                Some(link) => link,
                None if at.kind() == ElementKind::OtherLoader => {
                    return Err(at.unsupported("Carom reads a scene's meshes only with MeshOBJLoader"));
                }
                None if is_mesh_data && at.attribute("filename").is_some() => return Ok(ValueSource::File(at)),
                None if is_mesh_data && at.kind() == ElementKind::ObjLoader => {
                    return Err(at.invalid("it has no `filename`"));
                }
                None => match at.attribute("src").filter(|_| is_mesh_data) {
                    Some(link) => link,
                    None => return Ok(ValueSource::Absent),
                },
            };
            let (target, field) = at.follow(link)?;
            (at, key) = (target, field.unwrap_or(key));
        }
        Err(self.invalid(format_args!("the links of `{key}` go round in a loop")))
    }

    pub(in crate::sofa) fn text(self, key: &'a str) -> Result<Option<&'a str>, SceneError> {
        Ok(if let ValueSource::Text(text) = self.source(key)? { Some(text) } else { None })
    }

    pub(in crate::sofa) fn numbers(self, key: &'a str) -> Result<Vec<Real>, SceneError> {
        let numbers = words(self.text(key)?.unwrap_or_default()).map(parse_finite).collect::<Result<_, _>>();
        numbers.map_err(|error| self.invalid(format_args!("in `{key}`, {error}")))
    }

    /// Numbers that come `N` at a time.
    pub(in crate::sofa) fn rows<const N: usize>(self, key: &'a str) -> Result<Vec<[Real; N]>, SceneError> {
        self.in_rows(key, &self.numbers(key)?)
    }

    pub(in crate::sofa) fn in_rows<T: Copy, const N: usize>(
        self,
        key: &str,
        items: &[T],
    ) -> Result<Vec<[T; N]>, SceneError> {
        match items.as_chunks() {
            (rows, []) => Ok(rows.to_vec()),
            _ => Err(self.invalid(format_args!("`{key}` has {} numbers, which is not a multiple of {N}", items.len()))),
        }
    }

    pub(in crate::sofa) fn array<const N: usize>(self, key: &'a str) -> Result<Option<[Real; N]>, SceneError> {
        let numbers = self.numbers(key)?;
        let wrong_count = |_| self.invalid(format_args!("`{key}` has {} numbers, and needs {N}", numbers.len()));
        (!numbers.is_empty()).then(|| numbers[..].try_into().map_err(wrong_count)).transpose()
    }

    pub(in crate::sofa) fn number(self, key: &'a str) -> Result<Option<Real>, SceneError> {
        Ok(self.array(key)?.map(|[number]| number))
    }

    pub(in crate::sofa) fn non_negative(self, key: &'a str, default: Real) -> Result<Real, SceneError> {
        let size = self.number(key)?.unwrap_or(default);
        if size < 0.0 { Err(self.invalid(format_args!("`{key}` must not be negative"))) } else { Ok(size) }
    }

    pub(in crate::sofa) fn integers(self, key: &'a str) -> Result<Vec<i64>, SceneError> {
        let integer = |word: &str| {
            let spelled = || word.parse::<f64>().ok().filter(|value| value.fract() == 0.0).map(|value| value as i64);
            word.parse()
                .ok()
                .or_else(spelled)
                .ok_or_else(|| self.invalid(format_args!("in `{key}`, {word:.32} is not a whole number")))
        };
        words(self.text(key)?.unwrap_or_default()).map(integer).collect()
    }

    /// Whole numbers that are all below `count`.
    pub(in crate::sofa) fn indices(self, key: &'a str, count: usize) -> Result<Vec<u32>, SceneError> {
        let index = |index: i64| {
            let known = u32::try_from(index).ok().filter(|&index| (index as usize) < count);
            known.ok_or_else(|| {
                self.invalid(format_args!("`{key}` has the index {index}, and there are {count} points"))
            })
        };
        self.integers(key)?.into_iter().map(index).collect()
    }

    pub(in crate::sofa) fn boolean(self, key: &'a str) -> Result<Option<bool>, SceneError> {
        let read =
            |text| parse_bool(text).ok_or_else(|| self.invalid(format_args!("`{key}` must be 0, 1, false or true")));
        self.text(key)?.map(read).transpose()
    }

    pub(in crate::sofa) fn transform(self) -> Result<Transform, SceneError> {
        let vector = |whole: Option<[Real; 3]>, parts: [&'a str; 3], default: Real| {
            let mut vector = Vec3::from(whole.unwrap_or([default; 3]));
            for (part, key) in vector.iter_mut().zip(parts) {
                *part = self.number(key)?.unwrap_or(*part);
            }
            Ok::<_, SceneError>(vector)
        };
        let scale = vector(self.array("scale3d")?, ["sx", "sy", "sz"], 1.0)? * self.number("scale")?.unwrap_or(1.0);
        let degrees = vector(self.array("rotation")?, ["rx", "ry", "rz"], 0.0)?;
        let [x, y, z] = [0, 1, 2].map(|axis| rotation_about(Vec3::ith(axis, degrees[axis].to_radians())));
        Ok(Transform { scale, motion: pose(vector(self.array("translation")?, ["dx", "dy", "dz"], 0.0)?, z * y * x) })
    }

    /// Whether this `MechanicalObject` holds frames, and not points.
    pub(in crate::sofa) fn is_rigid(self) -> Result<bool, SceneError> {
        match self.attribute("template").unwrap_or("Vec3") {
            "Vec3" | "Vec3d" | "Vec3f" => Ok(false),
            "Rigid" | "Rigid3" | "Rigid3d" | "Rigid3f" => Ok(true),
            _ => Err(self.unsupported("its template must be Vec3 or Rigid3")),
        }
    }
}
