//! Links between elements (rule P43), and the mappings that they make.

use super::components::Kind;
use super::document::Element;
use crate::SceneError;
use crate::text::unknown;

impl<'a> Element<'a> {
    /// The element that a link leads to, and the field that it names, if any.
    pub(super) fn follow(self, link: &'a str) -> Result<(Self, Option<&'a str>), SceneError> {
        let path = link.trim_start_matches('@');
        // A name may have dots of its own.
        let with_field = || path.rsplit_once('.').and_then(|(path, field)| Some((self.find(path)?, Some(field))));
        self.find(path).map(|found| (found, None)).or_else(with_field).ok_or_else(|| {
            let near = self.ancestors().flat_map(Self::components).filter_map(|other| other.written("name"));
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
    pub(super) fn maps_state(self) -> bool {
        let has_state = self.beside(Kind::State).is_some();
        match self.written("output").map(|link| self.follow(link)) {
            Some(Ok((output, _))) if output.kind() != Kind::Node => has_state && output.kind() == Kind::State,
            _ => {
                has_state
                    && (self.beside(Kind::Visual).is_none()
                        || self.input().is_ok_and(|input| input.node().index != self.node().index))
            }
        }
    }

    /// The `MechanicalObject` that this mapping follows.
    pub(super) fn input(self) -> Result<Self, SceneError> {
        let found = match self.written("input").map(|link| self.follow(link)).transpose()? {
            Some((node, _)) if node.kind() == Kind::Node => {
                node.components().find(|other| other.kind() == Kind::State).or_else(|| node.around(Kind::State))
            }
            Some((other, _)) => Some(other).filter(|other| other.kind() == Kind::State),
            None => self.node().around(Kind::State),
        };
        found.ok_or_else(|| self.invalid("it has no MechanicalObject as its input"))
    }

    /// The mapping that moves this `MechanicalObject`.
    pub(super) fn mapping(self) -> Option<Self> {
        self.node().components().find(|other| other.kind().is_mapping() && other.maps_state())
    }

    /// This `MechanicalObject`, and each that it follows. A loop is cut short.
    pub(super) fn leaders(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |state| state.mapping()?.input().ok()).take(super::values::MAX_LINKS)
    }
}
