//! A scene's XML, as nodes and their components. **No entity is ever expanded**, beyond XML's own five and numbers.

mod links;
mod values;

use std::borrow::Cow;
use std::fmt::Display;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

pub(super) use self::links::MAX_LINKS;
pub(super) use self::values::{ValueSource, parse_bool};
use super::components::ElementKind;
use crate::error::{SceneError, SceneErrorKind};
use crate::model::Diagnostics;
use crate::text::count_line_breaks;

const MAX_NESTING: usize = 64;
const MAX_ELEMENTS: usize = 1 << 20;
/// Components and attributes are found by linear search, so these two limits bound the time that a file can take.
const MAX_COMPONENTS: usize = 1024;
const MAX_ATTRIBUTES: usize = 256;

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
    fn new(start: &BytesStart<'_>, line: u32, parent: usize) -> Result<Self, SceneError> {
        let mut attributes = Vec::new();
        for attribute in start.attributes().take(MAX_ATTRIBUTES + 1) {
            let attribute = attribute.map_err(malformed)?;
            // SOFA takes the bare `&` between a response's parameters as it is.
            let value =
                quick_xml::escape::unescape(&attribute.value).map_or(attribute.value.to_string(), Cow::into_owned);
            attributes.push((attribute.key.as_ref().to_owned(), value));
        }
        check_limit("attributes on one element", attributes.len(), MAX_ATTRIBUTES)?;
        let tag = start.name().as_ref().to_owned();
        Ok(Self {
            kind: ElementKind::of(&tag),
            tag,
            line,
            attributes,
            parent,
            components: Vec::new(),
            nodes: Vec::new(),
        })
    }
}

fn malformed(error: impl Display) -> SceneError {
    SceneError::invalid(format_args!("the XML is malformed: {error}"))
}

fn check_limit(what: &str, count: usize, max: usize) -> Result<(), SceneError> {
    if count > max { Err(SceneError::invalid(format_args!("there are more than {max} {what}"))) } else { Ok(()) }
}

impl Document {
    pub(super) fn parse(text: &str) -> Result<Self, SceneError> {
        let text = text.trim_start_matches('\u{FEFF}');
        let mut reader = Reader::from_str(text);
        let mut document = Self(vec![ElementData::new(&BytesStart::new("Node"), 0, 0)?]);
        // Each open element's index, unless it is left out, and its line.
        let (mut open, mut line) = (vec![(Some(0), 0)], 1);
        loop {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|error| malformed(error).at_line(line))?;
            match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    check_limit("levels of nesting", open.len(), MAX_NESTING).map_err(|error| error.at_line(line))?;
                    let added = open[open.len() - 1].0.map(|parent| document.add(tag, line, parent)).transpose();
                    let added = added.map_err(|error| error.at_line(line))?.flatten();
                    open.extend(matches!(event, Event::Start(_)).then_some((added, line)));
                }
                Event::End(_) => open.truncate((open.len() - 1).max(1)),
                Event::DocType(declaration) if declaration.contains('[') => {
                    return Err(malformed("it declares entities, which Carom does not expand").at_line(line));
                }
                Event::Eof if open.len() > 1 => {
                    return Err(malformed("this element is never closed").at_line(open[open.len() - 1].1));
                }
                Event::Eof => return Ok(document),
                _ => {}
            }
            let read = text.as_bytes().get(start..reader.buffer_position() as usize).unwrap_or_default();
            line += count_line_breaks(read);
        }
    }

    fn add(&mut self, tag: &BytesStart<'_>, line: u32, parent: usize) -> Result<Option<usize>, SceneError> {
        let index = self.0.len();
        check_limit("elements", index, MAX_ELEMENTS)?;
        self.0.push(ElementData::new(tag, line, parent)?);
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
