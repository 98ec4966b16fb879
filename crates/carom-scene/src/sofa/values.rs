//! The numbers and switches in attributes.

use carom_math::{Pose, Real, Rotation, Vec3, pose, rotation_about};

use super::components::Kind;
use super::document::Element;
use crate::SceneError;
use crate::files::finite;

/// A longer chain of links is taken to be a loop.
pub(super) const MAX_LINKS: usize = 16;

/// Where the value of an attribute comes from.
pub(super) enum Source<'a> {
    Text(&'a str),
    /// The file of a loader or a topology.
    File(Element<'a>),
    Absent,
}

/// Scales, then turns, then moves (rule P40).
pub(super) struct Transform {
    scale: Vec3,
    motion: Pose,
}

impl Transform {
    pub(super) fn point(&self, point: Vec3) -> Vec3 {
        self.motion.rotation * point.component_mul(&self.scale) + self.motion.translation.vector
    }

    pub(super) fn frame(&self, position: Vec3, rotation: Rotation) -> Pose {
        pose(self.point(position), self.motion.rotation * rotation)
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_whitespace() || ",[]".contains(letter)).filter(|word| !word.is_empty())
}

pub(super) fn switch(text: &str) -> Option<bool> {
    ["0", "false", "1", "true"].iter().position(|word| word.eq_ignore_ascii_case(text)).map(|place| place >= 2)
}

impl<'a> Element<'a> {
    pub(super) fn source(self, mut key: &'a str) -> Result<Source<'a>, SceneError> {
        let mut at = self;
        for _ in 0..MAX_LINKS {
            let is_mesh_data = ["position", "edges", "triangles", "quads"].contains(&key);
            let link = match at.written(key) {
                Some(text) if !text.starts_with('@') => return Ok(Source::Text(text)),
                Some(link) => link,
                None if at.kind() == Kind::OtherLoader => {
                    return Err(at.refused("Carom reads a scene's meshes only with MeshOBJLoader"));
                }
                None if is_mesh_data && at.written("filename").is_some() => return Ok(Source::File(at)),
                None if is_mesh_data && at.kind() == Kind::ObjLoader => return Err(at.invalid("it has no `filename`")),
                None => match at.written("src").filter(|_| is_mesh_data) {
                    Some(link) => link,
                    None => return Ok(Source::Absent),
                },
            };
            let (target, field) = at.follow(link)?;
            (at, key) = (target, field.unwrap_or(key));
        }
        Err(self.invalid(format_args!("the links of `{key}` go round in a loop")))
    }

    pub(super) fn text(self, key: &'a str) -> Result<Option<&'a str>, SceneError> {
        Ok(if let Source::Text(text) = self.source(key)? { Some(text) } else { None })
    }

    pub(super) fn numbers(self, key: &'a str) -> Result<Vec<Real>, SceneError> {
        let numbers = words(self.text(key)?.unwrap_or_default()).map(finite).collect::<Result<_, _>>();
        numbers.map_err(|error| self.invalid(format_args!("in `{key}`, {error}")))
    }

    /// Numbers that come `N` at a time.
    pub(super) fn rows<const N: usize>(self, key: &'a str) -> Result<Vec<[Real; N]>, SceneError> {
        self.in_rows(key, &self.numbers(key)?)
    }

    pub(super) fn in_rows<T: Copy, const N: usize>(self, key: &str, items: &[T]) -> Result<Vec<[T; N]>, SceneError> {
        match items.as_chunks() {
            (rows, []) => Ok(rows.to_vec()),
            _ => Err(self.invalid(format_args!("`{key}` has {} numbers, which is not a multiple of {N}", items.len()))),
        }
    }

    pub(super) fn array<const N: usize>(self, key: &'a str) -> Result<Option<[Real; N]>, SceneError> {
        let numbers = self.numbers(key)?;
        let wrong_count = |_| self.invalid(format_args!("`{key}` has {} numbers, and needs {N}", numbers.len()));
        (!numbers.is_empty()).then(|| numbers[..].try_into().map_err(wrong_count)).transpose()
    }

    pub(super) fn number(self, key: &'a str) -> Result<Option<Real>, SceneError> {
        Ok(self.array(key)?.map(|[number]| number))
    }

    pub(super) fn size(self, key: &'a str, default: Real) -> Result<Real, SceneError> {
        let size = self.number(key)?.unwrap_or(default);
        if size < 0.0 { Err(self.invalid(format_args!("`{key}` must not be negative"))) } else { Ok(size) }
    }

    pub(super) fn integers(self, key: &'a str) -> Result<Vec<i64>, SceneError> {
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
    pub(super) fn indices(self, key: &'a str, count: usize) -> Result<Vec<u32>, SceneError> {
        let index = |index: i64| {
            let known = u32::try_from(index).ok().filter(|&index| (index as usize) < count);
            known.ok_or_else(|| {
                self.invalid(format_args!("`{key}` has the index {index}, and there are {count} points"))
            })
        };
        self.integers(key)?.into_iter().map(index).collect()
    }

    pub(super) fn switch(self, key: &'a str) -> Result<Option<bool>, SceneError> {
        let read = |text| switch(text).ok_or_else(|| self.invalid(format_args!("`{key}` must be 0, 1, false or true")));
        self.text(key)?.map(read).transpose()
    }

    pub(super) fn transform(self) -> Result<Transform, SceneError> {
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
    pub(super) fn is_rigid(self) -> Result<bool, SceneError> {
        match self.written("template").unwrap_or("Vec3") {
            "Vec3" | "Vec3d" | "Vec3f" => Ok(false),
            "Rigid" | "Rigid3" | "Rigid3d" | "Rigid3f" => Ok(true),
            _ => Err(self.refused("its template must be Vec3 or Rigid3")),
        }
    }
}
