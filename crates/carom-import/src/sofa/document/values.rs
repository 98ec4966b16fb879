//! Parses the numbers, booleans and transforms in attributes.

use carom_math::{Pose, Real, Rotation, Vec3, pose, rotation_about};

use super::Element;
use super::links::MAX_LINKS;
use crate::error::SceneError;
use crate::sofa::components::ElementKind;
use crate::text::parse_finite;

/// A topology's other names for its attributes.
const OLD_KEYS: [(&str, &str); 3] = [("position", "points"), ("edges", "lines"), ("filename", "fileTopology")];
/// The most numbers that the ranges of one list may stand for.
const MAX_RANGED: usize = 1 << 24;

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
    fn new(scale: Vec3, degrees: Vec3, translation: Vec3) -> Self {
        let [x, y, z] = [0, 1, 2].map(|axis| rotation_about(Vec3::ith(axis, degrees[axis].to_radians())));
        Self { scale, motion: pose(translation, z * y * x) }
    }

    pub(in crate::sofa) fn point(&self, point: Vec3) -> Vec3 {
        self.motion.rotation * point.component_mul(&self.scale) + self.motion.translation.vector
    }

    pub(in crate::sofa) fn frame(&self, position: Vec3, rotation: Rotation) -> Pose {
        pose(self.point(position), self.motion.rotation * rotation)
    }
}

pub(in crate::sofa) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_whitespace() || ",[]".contains(letter)).filter(|word| !word.is_empty())
}

/// The numbers of `first-last` or `first-last-stride`, up or down.
fn range(word: &str) -> Option<impl ExactSizeIterator<Item = i64>> {
    let parts = word.splitn(3, '-').map(|part| part.parse::<i32>().ok().map(i64::from)).collect::<Option<Vec<_>>>()?;
    let (first, last, stride) = match parts[..] {
        [first, last] => (first, last, 1),
        [first, last, stride] if stride != 0 => (first, last, stride.abs()),
        _ => return None,
    };
    let count = ((last - first).abs() / stride) as u32 + 1;
    Some((0..count).map(move |at| first + (last - first).signum() * stride * i64::from(at)))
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
            let old_key = OLD_KEYS.iter().find(|(new, _)| *new == key && at.kind() == ElementKind::Topology);
            let link = match at.attribute(key).or_else(|| at.attribute(old_key?.1)) {
                Some(text) if !text.starts_with('@') => return Ok(ValueSource::Text(text)),
                Some(link) => link,
                None if matches!(at.kind(), ElementKind::OtherSource | ElementKind::OtherTopology) => {
                    let message = "a body needs what this gives, and Carom takes that only from attributes and from OBJ and STL files";
                    return Err(at.unsupported(message));
                }
                None if is_mesh_data && at.attribute("filename").or(at.attribute("fileTopology")).is_some() => {
                    return Ok(ValueSource::File(at));
                }
                None if is_mesh_data && at.kind() == ElementKind::MeshLoader => {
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

    /// Whole numbers, among which `2-5` stands for 2, 3, 4 and 5, and `2-6-2` for 2, 4 and 6.
    pub(in crate::sofa) fn integers(self, key: &'a str) -> Result<Vec<i64>, SceneError> {
        let mut all = Vec::new();
        for word in words(self.text(key)?.unwrap_or_default()) {
            let spelled = || word.parse::<f64>().ok().filter(|value| value.fract() == 0.0).map(|value| value as i64);
            match (word.parse().ok().or_else(spelled), range(word)) {
                (Some(number), _) => all.push(number),
                (None, Some(range)) if all.len() + range.len() <= MAX_RANGED => all.extend(range),
                (None, Some(_)) => {
                    return Err(self.invalid(format_args!("`{key}` stands for more than {MAX_RANGED} numbers")));
                }
                (None, None) => {
                    return Err(self.invalid(format_args!("in `{key}`, {word:.32} is not a whole number or a range")));
                }
            }
        }
        Ok(all)
    }

    /// One whole number below `count`, which is 0 if none is given.
    pub(in crate::sofa) fn index(self, key: &'a str, count: usize) -> Result<usize, SceneError> {
        match self.indices(key, count)?[..] {
            [] => Ok(0),
            [index] => Ok(index as usize),
            _ => Err(self.invalid(format_args!("`{key}` must be one number"))),
        }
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

    /// A switch that is off unless it is given.
    pub(in crate::sofa) fn is_on(self, key: &'a str) -> Result<bool, SceneError> {
        Ok(self.boolean(key)?.unwrap_or(false))
    }

    fn vector(self, key: &'a str, default: Real) -> Result<Vec3, SceneError> {
        Ok(self.array(key)?.unwrap_or([default; 3]).into())
    }

    /// On a loader, `scale` multiplies `scale3d`.
    pub(in crate::sofa) fn loader_transform(self) -> Result<Transform, SceneError> {
        let scale = self.vector("scale3d", 1.0)? * self.first_number("scale")?.unwrap_or(1.0);
        Ok(Transform::new(scale, self.vector("rotation", 0.0)?, self.vector("translation", 0.0)?))
    }

    /// On a `MechanicalObject`, `scale` replaces `scale3d`, and any of `dx`, `dy` and `dz` replaces all of `translation`, and so on.
    pub(in crate::sofa) fn state_transform(self) -> Result<Transform, SceneError> {
        let vector = |whole: Vec3, keys: [&'a str; 3], default: Real| {
            let parts = [self.number(keys[0])?, self.number(keys[1])?, self.number(keys[2])?];
            Ok::<_, SceneError>(if parts == [None; 3] {
                whole
            } else {
                parts.map(|part| part.unwrap_or(default)).into()
            })
        };
        let offset = |key, keys| vector(self.vector(key, 0.0)?, keys, 0.0);
        let scale = self.first_number("scale")?.map_or(self.vector("scale3d", 1.0), |all| Ok(Vec3::repeat(all)))?;
        let scale = vector(scale, ["sx", "sy", "sz"], 1.0)?;
        let first =
            Transform::new(scale, offset("rotation", ["rx", "ry", "rz"])?, offset("translation", ["dx", "dy", "dz"])?);
        let second = Transform::new(
            scale,
            offset("rotation2", ["rx2", "ry2", "rz2"])?,
            offset("translation2", ["dx2", "dy2", "dz2"])?,
        );
        Ok(Transform {
            scale,
            motion: if second.motion == Pose::identity() { first.motion } else { second.motion * first.motion },
        })
    }

    /// A number that files often write three times over.
    fn first_number(self, key: &'a str) -> Result<Option<Real>, SceneError> {
        match self.numbers(key)?[..] {
            [x, y, z] if x == y && y == z => Ok(Some(x)),
            _ => self.number(key),
        }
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
