//! Follows links between elements, such as `@../loader.position`, and the mappings that use them.

use super::Element;
use crate::error::SceneError;
use crate::message::unknown;
use crate::sofa::components::ElementKind;

/// A longer chain of links or mappings counts as a loop.
pub(in crate::sofa) const MAX_LINKS: usize = 16;

impl<'a> Element<'a> {
    /// The element that a link leads to, and the field that it names, if any.
    pub(in crate::sofa) fn follow(self, link: &'a str) -> Result<(Self, Option<&'a str>), SceneError> {
        let path = link.trim_start_matches('@');
        // A name may have dots of its own.
        let with_field = || path.rsplit_once('.').and_then(|(path, field)| Some((self.find(path)?, Some(field))));
        self.find(path).map(|found| (found, None)).or_else(with_field).ok_or_else(|| {
            let near = self.ancestors().flat_map(Self::components).filter_map(|other| other.attribute("name"));
            self.invalid(unknown("element", path, near))
        })
    }

    fn find(self, path: &str) -> Option<Self> {
        let child = |node: Self, name: &str| node.components().chain(node.nodes()).find(|child| child.name() == name);
        let step = |at: Self, name: &str| match name {
            "" | "." => Some(at),
            ".." => (at.index > 0).then(|| at.node()),
            _ => child(at, name),
        };
        if let Some(back) = path.strip_prefix("[-").and_then(|rest| rest.strip_suffix(']')) {
            let place = self.node().components().position(|other| other.index == self.index)?;
            return self.node().components().nth(place.checked_sub(back.parse().ok()?)?);
        } else if path.starts_with('/') {
            return path.split('/').try_fold(self.ancestors().filter(|node| node.index > 0).last()?, step);
        }
        let searched = if path.starts_with('.') { 1 } else { usize::MAX };
        self.ancestors().take(searched).find_map(|node| path.split('/').try_fold(node, step))
    }

    /// Whether this mapping moves its node's `MechanicalObject`, and not something that is only drawn.
    pub(in crate::sofa) fn maps_state(self) -> bool {
        let has_state = self.sibling(ElementKind::MechanicalObject).is_some();
        match self.attribute("output").map(|link| self.follow(link)) {
            Some(Ok((output, _))) if output.kind() != ElementKind::Node => {
                has_state && output.kind() == ElementKind::MechanicalObject
            }
            _ => {
                has_state
                    && (self.sibling(ElementKind::Visual).is_none()
                        || self.input().is_ok_and(|input| input.node().index != self.node().index))
            }
        }
    }

    /// The `MechanicalObject` that this mapping follows.
    pub(in crate::sofa) fn input(self) -> Result<Self, SceneError> {
        let found = self.linked_state("input", self.node().find_upward(ElementKind::MechanicalObject))?;
        found.ok_or_else(|| self.invalid("it has no MechanicalObject as its input"))
    }

    /// The `MechanicalObject` that an attribute links to, itself or through its node.
    pub(in crate::sofa) fn linked_state(self, key: &str, default: Option<Self>) -> Result<Option<Self>, SceneError> {
        let is_state = |other: &Self| other.kind() == ElementKind::MechanicalObject;
        Ok(match self.attribute(key).map(|link| self.follow(link)).transpose()? {
            Some((node, _)) if node.kind() == ElementKind::Node => {
                node.components().find(is_state).or_else(|| node.find_upward(ElementKind::MechanicalObject))
            }
            Some((other, _)) => Some(other).filter(is_state),
            None => default,
        })
    }

    /// The mapping that moves this `MechanicalObject`.
    pub(in crate::sofa) fn mapping(self) -> Option<Self> {
        self.node().components().find(|other| other.kind().is_mapping() && other.maps_state())
    }

    /// This `MechanicalObject`, the input of its mapping, the input of that one's, and so on. A loop is cut short.
    pub(in crate::sofa) fn mapping_chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |state| state.mapping()?.input().ok()).take(MAX_LINKS)
    }
}
