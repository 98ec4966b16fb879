//! A scene's XML, as nodes and their components.

mod links;
mod values;

use std::fmt::Display;

pub(super) use self::links::MAX_LINKS;
pub(super) use self::values::{ValueSource, parse_bool};
use super::components::ElementKind;
use crate::error::{SceneError, SceneErrorKind};
use crate::model::Diagnostics;
use crate::xml::{self, MAX_ELEMENTS, Tag, check_limit};

const MAX_NESTING: usize = 64;
/// Components are found by linear search, so this bounds the time that a file can take.
const MAX_COMPONENTS: usize = 1024;

#[derive(Debug)]
struct ElementData {
    tag: String,
    kind: ElementKind,
    line: u32,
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

impl ElementData {
    fn new(Tag { name, attributes, line }: Tag, parent: usize) -> Self {
        Self {
            kind: ElementKind::of(&name),
            tag: name,
            line,
            attributes,
            parent,
            components: Vec::new(),
            nodes: Vec::new(),
        }
    }
}

impl xml::Builder for Document {
    fn open(&mut self, tag: Tag, parent: usize) -> Result<Option<usize>, SceneError> {
        let index = self.0.len();
        check_limit("elements", index, MAX_ELEMENTS)?;
        self.0.push(ElementData::new(tag, parent));
        let (element, parent_kind) = (self.at(index), self.at(parent).kind());
        if parent_kind.is_skipped()
            || element.kind() == ElementKind::Node && !element.boolean("activated")?.unwrap_or(true)
        {
            self.0.pop();
            return Ok(None);
        } else if parent_kind != ElementKind::Node {
            return Err(element
                .unsupported(format_args!("it is inside {}, and only a Node may hold elements", self.0[parent].tag)));
        }
        let (is_node, parent) = (element.kind() == ElementKind::Node, &mut self.0[parent]);
        if is_node { &mut parent.nodes } else { &mut parent.components }.push(index);
        check_limit("components in one node", parent.components.len(), MAX_COMPONENTS).map(|()| Some(index))
    }
}

impl Document {
    pub(super) fn parse(text: &str) -> Result<Self, SceneError> {
        let mut document = Self(vec![ElementData::new(Tag { name: "Node".to_owned(), ..Tag::default() }, 0)]);
        xml::walk(text, MAX_NESTING, &mut document).map(|()| document)
    }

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
        SceneError::new(kind, format_args!("{:.128}{node}: {message}", self.tag())).at_line(self.line())
    }
}
