//! Turns a scene's XML into a [`Document`], with each `include` replaced by what it names.
//!
//! An `include`'s own attributes override those of the components that it brings: `dx="1"` wherever there is a `dx` already, and
//! `box__dx="1"` only in the component named `box`. An included node named `Group` gives its contents, and is no node itself.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Document, ElementData};
use crate::error::{AtLine, SceneError};
use crate::files::{FileLoader, MAX_BYTES};
use crate::sofa::components::ElementKind;
use crate::text::decode;
use crate::xml::{self, MAX_ELEMENTS, check_limit};

/// It counts each `include` too, so it also ends a file that includes itself.
const MAX_NESTING: usize = 64;
/// Components are found by linear search, so this bounds the time that a file can take.
const MAX_COMPONENTS: usize = 1024;

pub(in crate::sofa) struct Expansion {
    pub(in crate::sofa) document: Document,
    /// The first `include` that could not be read, and was left out. A scene that is deformable is refused for that first.
    pub(in crate::sofa) failure: Option<SceneError>,
    pub(in crate::sofa) warnings: Vec<String>,
}

/// With no `files`, each `include` is left out.
pub(in crate::sofa) fn expand(text: &str, files: Option<&mut FileLoader<'_>>) -> Result<Expansion, SceneError> {
    let top = ElementData::new("Node", Vec::new(), 0);
    let mut expander = Expander {
        document: Document(vec![top]),
        files,
        parsed: BTreeMap::new(),
        work: [0; 2],
        failure: None,
        warnings: Vec::new(),
    };
    for element in xml::Element::parse_all(text, MAX_NESTING)? {
        expander.add(&element, 0, Context::default())?;
    }
    Ok(Expansion { document: expander.document, failure: expander.failure, warnings: expander.warnings })
}

struct Expander<'a, 'f> {
    document: Document,
    files: Option<&'a mut FileLoader<'f>>,
    parsed: BTreeMap<PathBuf, Rc<xml::Element>>,
    /// The elements and the bytes of attributes so far. Files that include each other many times over can multiply both.
    work: [usize; 2],
    failure: Option<SceneError>,
    warnings: Vec<String>,
}

/// Where an element is.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    depth: usize,
    /// The innermost `include` that it is under.
    include: Option<&'a Include<'a>>,
    /// Whether it is the outermost element of that one's file.
    is_included_root: bool,
}

struct Include<'a> {
    element: &'a xml::Element,
    href: Rc<str>,
    path: PathBuf,
    outer: Option<&'a Include<'a>>,
    /// For each of its attributes, whether a component has one that it overrides.
    matched: Vec<Cell<bool>>,
}

impl<'a> Context<'a> {
    fn includes(self) -> impl Iterator<Item = &'a Include<'a>> {
        std::iter::successors(self.include, |include| include.outer)
    }

    /// An element's line in the scene's own file.
    fn line_of(self, element: &xml::Element) -> u32 {
        self.includes().last().map_or(element, |include| include.element).tag.line
    }

    /// What the includes round a component give one of its attributes. The last word is the outermost's.
    fn override_of(self, name: Option<&str>, key: &str) -> Option<&'a str> {
        let applies =
            |given: &str| given.split_once("__").map_or(given == key, |parts| Some(parts) == name.zip(Some(key)));
        let all = self.includes().flat_map(|include| include.element.tag.attributes.iter().zip(&include.matched));
        let matching = all.filter(|((given, _), _)| !matches!(key, "name" | "href") && applies(given));
        matching.inspect(|(_, matched)| matched.set(true)).last().map(|((_, value), _)| value.as_str())
    }
}

impl ElementData {
    fn new(tag: &str, attributes: Vec<(String, String)>, parent: usize) -> Self {
        let (kind, components, nodes) = (ElementKind::of(tag), Vec::new(), Vec::new());
        Self { tag: tag.to_owned(), kind, line: 0, origin: None, attributes, parent, components, nodes }
    }
}

impl Expander<'_, '_> {
    fn add(&mut self, element: &xml::Element, parent: usize, context: Context<'_>) -> Result<(), SceneError> {
        let line = context.line_of(element);
        self.work[0] += 1;
        check_limit("elements", self.work[0], MAX_ELEMENTS).at_line(line)?;
        check_limit("levels of nesting, with those of the files that are included", context.depth, MAX_NESTING)
            .at_line(line)?;
        if element.is("include") {
            return self.include(element, parent, context);
        }
        let given_name =
            context.include.filter(|_| context.is_included_root).and_then(|include| include.element.get("name"));
        let inside = Context { depth: context.depth + 1, is_included_root: false, ..context };
        let is_group = |name: Option<&str>| context.is_included_root && matches!(name, Some("Group" | "_Group_"));
        if is_group(element.get("name")) || is_group(given_name) {
            return element.children.iter().try_for_each(|child| self.add(child, parent, inside));
        }

        let data = data_of(element, given_name, parent, context);
        self.work[1] += data.attributes.iter().map(|(key, value)| key.len() + value.len()).sum::<usize>();
        check_limit("bytes of attributes", self.work[1], MAX_BYTES as usize).at_line(line)?;
        let (index, kind) = (self.document.0.len(), data.kind);
        self.document.0.push(data);
        let added = self.document.at(index);
        if context.is_included_root && [element.get("name"), given_name].contains(&Some("_Merge_")) {
            return Err(added.unsupported("an include that merges nodes is not supported"));
        } else if kind == ElementKind::Node && !added.boolean("activated")?.unwrap_or(true) {
            self.document.0.pop();
            return Ok(());
        }
        let parent = &mut self.document.0[parent];
        if kind == ElementKind::Node { &mut parent.nodes } else { &mut parent.components }.push(index);
        check_limit("components in one node", parent.components.len(), MAX_COMPONENTS).at_line(line)?;
        check_limit("attributes on one element", self.document.0[index].attributes.len(), xml::MAX_ATTRIBUTES)
            .at_line(line)?;
        let mut children = element.children.iter().filter(|child| !child.is("Attribute"));
        match kind {
            ElementKind::Node => children.try_for_each(|child| self.add(child, index, inside)),
            _ if kind.is_skipped() || kind == ElementKind::Deformable => Ok(()),
            _ => children.next().map_or(Ok(()), |child| {
                let message = format_args!("it holds {:.128}, and only a Node may hold elements", child.tag.name);
                Err(self.document.at(index).unsupported(message))
            }),
        }
    }

    fn include(&mut self, element: &xml::Element, parent: usize, context: Context<'_>) -> Result<(), SceneError> {
        let href = element.get("href").unwrap_or_default().trim();
        match self.read(href, context.include.and_then(|outer| outer.path.parent())) {
            Ok(Some((path, root))) => {
                let matched = vec![Cell::new(false); element.tag.attributes.len()];
                let include = Include { element, href: href.into(), path, outer: context.include, matched };
                let inside = Context { depth: context.depth + 1, include: Some(&include), is_included_root: true };
                self.add(&root, parent, inside)?;
                let keys = element.tag.attributes.iter().map(|(key, _)| key.as_str()).zip(&include.matched);
                let mut idle = keys.filter(|(key, matched)| !matched.get() && !matches!(*key, "name" | "href"));
                if let Some((key, _)) = idle.next().filter(|_| context.include.is_none()) {
                    let message =
                        format_args!("include: `{key:.64}` has no effect, since no component of {href:?} writes it");
                    self.warnings.push(SceneError::invalid(message).at_line(element.tag.line).to_string());
                }
                Ok(())
            }
            Ok(None) => Ok(()),
            Err(error) => {
                // The search for each further file that is missing would only take time.
                (self.failure, self.files) = (Some(error.at_line(context.line_of(element))), None);
                Ok(())
            }
        }
    }

    /// The path and the outermost element of a file, which is sought in `folder` first.
    fn read(&mut self, href: &str, folder: Option<&Path>) -> Result<Option<(PathBuf, Rc<xml::Element>)>, SceneError> {
        let Some(files) = &mut self.files else { return Ok(None) };
        let beside = folder.map(|folder| folder.join(href)).filter(|path| path.is_file());
        let path = beside.map_or_else(|| files.find(href), Ok)?;
        if !self.parsed.contains_key(&path) {
            let root = files.load_path(&path, |bytes| xml::Element::parse(decode(bytes)?.lossy()))?;
            self.parsed.insert(path.clone(), Rc::new(root));
        }
        Ok(self.parsed.get(&path).cloned().map(|root| (path, root)))
    }
}

/// Old files write a component as `<Object type="…">`, and may write an attribute as `<Attribute type="…"><Data value="…"/>`.
fn data_of(element: &xml::Element, given_name: Option<&str>, parent: usize, context: Context<'_>) -> ElementData {
    let tag = element.get("type").filter(|_| element.is("Object")).unwrap_or(&element.tag.name);
    let written_out =
        element.all("Attribute").filter_map(|own| Some((own.get("type")?, own.child("Data")?.get("value")?)));
    let plain = element.tag.attributes.iter().map(|(key, value)| (&**key, &**value)).filter(|&(key, _)| key != "type");
    let name = given_name.or(element.get("name"));
    let attributes =
        name.map(|name| ("name", name)).into_iter().chain(plain.chain(written_out).filter(|&(key, _)| key != "name"));
    let attributes = attributes.map(|(key, value)| {
        let given = if tag == "Node" { None } else { context.override_of(name, key) };
        (key.to_owned(), given.unwrap_or(value).to_owned())
    });
    let origin = context.include.map(|include| (Rc::clone(&include.href), element.tag.line));
    ElementData { line: context.line_of(element), origin, ..ElementData::new(tag, attributes.collect(), parent) }
}
