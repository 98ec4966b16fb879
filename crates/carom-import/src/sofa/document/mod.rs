//! A scene's XML, as nodes and their components.

mod expand;
mod links;
mod values;

use std::fmt::Display;
use std::rc::Rc;

pub(super) use self::expand::{Expansion, expand};
pub(super) use self::links::MAX_LINKS;
pub(super) use self::values::{ValueSource, parse_bool, words};
use super::components::ElementKind;
use crate::error::{SceneError, SceneErrorKind};
use crate::model::Diagnostics;

#[derive(Debug)]
struct ElementData {
    tag: String,
    kind: ElementKind,
    /// In the scene's own file. For an element that was included, it is that of the `include`.
    line: u32,
    /// The file that it was included from, and its line there.
    origin: Option<(Rc<str>, u32)>,
    attributes: Vec<(String, String)>,
    parent: usize,
    components: Vec<usize>,
    nodes: Vec<usize>,
}

/// Element 0 is a node that holds the outermost elements. Nodes that are not `activated` are left out.
#[derive(Debug)]
pub(super) struct Document(Vec<ElementData>);

/// A node or a component.
#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    document: &'a Document,
    pub(super) index: usize,
}

impl Document {
    fn at(&self, index: usize) -> Element<'_> {
        Element { document: self, index }
    }

    /// In the file's order.
    pub(super) fn elements(&self) -> impl Iterator<Item = Element<'_>> {
        (1..self.0.len()).map(|index| self.at(index))
    }
}

impl<'a> Element<'a> {
    fn data(self) -> &'a ElementData {
        &self.document.0[self.index]
    }

    pub(super) fn tag(self) -> &'a str {
        &self.data().tag
    }

    pub(super) fn kind(self) -> ElementKind {
        self.data().kind
    }

    pub(super) fn line(self) -> u32 {
        self.data().line
    }

    pub(super) fn name(self) -> &'a str {
        self.attribute("name").unwrap_or(self.tag())
    }

    pub(super) fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.data().attributes.iter().map(|(key, value)| (&**key, &**value))
    }

    /// An attribute as it stands in the file, unless it is blank.
    pub(super) fn attribute(self, key: &str) -> Option<&'a str> {
        self.attributes()
            .find(|(other, _)| *other == key)
            .map(|(_, value)| value.trim())
            .filter(|value| !value.is_empty())
    }

    /// The node that holds it.
    pub(super) fn node(self) -> Self {
        self.document.at(self.data().parent)
    }

    /// That node, and those above it.
    pub(super) fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self.node()), |node| (node.index > 0).then(|| node.node()))
    }

    pub(super) fn components(self) -> impl Iterator<Item = Self> {
        self.data().components.iter().map(move |&index| self.document.at(index))
    }

    pub(super) fn nodes(self) -> impl Iterator<Item = Self> {
        self.data().nodes.iter().map(move |&index| self.document.at(index))
    }

    /// The first component of a kind in its own node.
    pub(super) fn sibling(self, kind: ElementKind) -> Option<Self> {
        self.node().components().find(|other| other.kind() == kind)
    }

    /// The first component of a kind in its own node, or else in the nearest node above that has one.
    pub(super) fn find_upward(self, kind: ElementKind) -> Option<Self> {
        self.ancestors().flat_map(Self::components).find(|other| other.kind() == kind)
    }

    /// The topology of its own node, or else of the nearest node above that has one.
    pub(super) fn topology(self) -> Option<Self> {
        self.ancestors().flat_map(Self::components).find(|other| other.kind().is_topology())
    }

    pub(super) fn warn(self, diagnostics: &mut Diagnostics, message: impl Display) {
        diagnostics.warnings.push(self.invalid(message).to_string());
    }

    pub(super) fn invalid(self, message: impl Display) -> SceneError {
        self.error(SceneErrorKind::Invalid, message)
    }

    pub(super) fn unsupported(self, message: impl Display) -> SceneError {
        self.error(SceneErrorKind::Unsupported, message)
    }

    fn error(self, kind: SceneErrorKind, message: impl Display) -> SceneError {
        let node = if self.node().index > 0 { format!(" in node {:?}", self.node().name()) } else { String::new() };
        let origin =
            self.data().origin.as_ref().map_or(String::new(), |(file, line)| format!(" (line {line} of {file:?})"));
        SceneError::new(kind, format_args!("{:.128}{node}{origin}: {message}", self.tag())).at_line(self.line())
    }
}
