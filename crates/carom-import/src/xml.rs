//! Reads XML, and keeps the line of each element. **No entity is ever expanded**, beyond XML's own five and numbers.

use std::borrow::Cow;
use std::fmt::Display;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::error::{AtLine, SceneError, SceneErrorKind};
use crate::text::count_line_breaks;

pub(crate) const MAX_ELEMENTS: usize = 1 << 20;
/// Attributes are found by linear search, so this bounds the time that a file can take.
pub(crate) const MAX_ATTRIBUTES: usize = 256;
/// Each link of a chain is one level deeper in an MJCF file. Readers recurse, so this also bounds their stack.
const MAX_NESTING: usize = 256;

/// The opening tag of an element.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tag {
    pub(crate) name: String,
    pub(crate) attributes: Vec<(String, String)>,
    pub(crate) line: u32,
}

fn malformed(error: impl Display) -> SceneError {
    SceneError::invalid(format_args!("the XML is malformed: {error}"))
}

pub(crate) fn check_limit(what: &str, count: usize, max: usize) -> Result<(), SceneError> {
    if count > max { Err(SceneError::invalid(format_args!("there are more than {max} {what}"))) } else { Ok(()) }
}

impl Tag {
    fn new(start: &BytesStart<'_>, line: u32) -> Result<Self, SceneError> {
        let mut attributes = Vec::new();
        for attribute in start.attributes().take(MAX_ATTRIBUTES + 1) {
            let attribute = attribute.map_err(malformed)?;
            // SOFA takes the bare `&` between a response's parameters as it is.
            let value =
                quick_xml::escape::unescape(&attribute.value).map_or(attribute.value.to_string(), Cow::into_owned);
            attributes.push((attribute.key.as_ref().to_owned(), value));
        }
        check_limit("attributes on one element", attributes.len(), MAX_ATTRIBUTES)?;
        Ok(Self { name: start.name().as_ref().to_owned(), attributes, line })
    }
}

/// Each element of a text in order, with the number of its parent. Element 0 holds the outermost.
fn walk(text: &str, max_nesting: usize) -> Result<Vec<(Element, usize)>, SceneError> {
    let text = text.trim_start_matches('\u{FEFF}');
    let mut reader = Reader::from_str(text);
    // Each open element's number and its line.
    let (mut all, mut open, mut line) = (vec![(Element::default(), 0)], vec![(0, 0)], 1);
    loop {
        let (start, (parent, parent_line)) = (reader.buffer_position() as usize, open[open.len() - 1]);
        let event = reader.read_event().map_err(|error| malformed(error).at_line(line))?;
        let read = text.get(start..reader.buffer_position() as usize).unwrap_or_default();
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                check_limit("levels of nesting", open.len(), max_nesting).at_line(line)?;
                check_limit("elements", all.len(), MAX_ELEMENTS).at_line(line)?;
                open.extend(matches!(event, Event::Start(_)).then_some((all.len(), line)));
                all.push((Element { tag: Tag::new(tag, line).at_line(line)?, ..Element::default() }, parent));
            }
            Event::End(_) => open.truncate((open.len() - 1).max(1)),
            Event::Text(_) if !read.trim().is_empty() => all[parent].0.text.extend([" ", read]),
            Event::DocType(declaration) if declaration.contains('[') => {
                return Err(malformed("it declares entities, which Carom does not expand").at_line(line));
            }
            Event::Eof if open.len() > 1 => return Err(malformed("this element is never closed").at_line(parent_line)),
            Event::Eof => return Ok(all),
            _ => {}
        }
        line += count_line_breaks(read.as_bytes());
    }
}

/// The name of the outermost element, if the text gets as far as one.
pub(crate) fn root_name(text: &str) -> Option<String> {
    let mut reader = Reader::from_str(text.trim_start_matches('\u{FEFF}'));
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => return Some(tag.name().as_ref().to_owned()),
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// An element with all that it holds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Element {
    pub(crate) tag: Tag,
    pub(crate) text: String,
    pub(crate) children: Vec<Element>,
    /// The file that it came from, if that was included by another.
    pub(crate) file: Option<std::sync::Arc<std::path::Path>>,
}

impl Element {
    /// The outermost element of a text.
    pub(crate) fn parse(text: &str) -> Result<Self, SceneError> {
        match <[Self; 1]>::try_from(Self::parse_all(text, MAX_NESTING)?) {
            Ok([root]) => Ok(root),
            Err(roots) => {
                Err(malformed("it must have one outermost element")
                    .at_line(roots.last().map_or(1, |last| last.tag.line)))
            }
        }
    }

    /// All the outermost elements of a text.
    pub(crate) fn parse_all(text: &str, max_nesting: usize) -> Result<Vec<Self>, SceneError> {
        let mut all = walk(text, max_nesting)?;
        while let Some((mut own, parent)) = all.pop_if(|(own, _)| own.tag.line > 0) {
            own.children.reverse();
            all[parent].0.children.push(own);
        }
        Ok(all.swap_remove(0).0.children.into_iter().rev().collect())
    }

    pub(crate) fn is(&self, name: &str) -> bool {
        self.tag.name == name
    }

    pub(crate) fn all<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a Self> + Clone {
        self.children.iter().filter(move |child| child.is(name))
    }

    pub(crate) fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.is(name))
    }

    pub(crate) fn get(&self, attribute: &str) -> Option<&str> {
        self.tag.attributes.iter().find(|(key, _)| key == attribute).map(|(_, value)| value.as_str())
    }

    pub(crate) fn require(&self, attribute: &str) -> Result<&str, SceneError> {
        self.get(attribute).ok_or_else(|| self.invalid(format_args!("it needs the attribute {attribute:?}")))
    }

    pub(crate) fn require_child(&self, name: &str) -> Result<&Self, SceneError> {
        self.child(name).ok_or_else(|| self.invalid(format_args!("it needs a <{name}>")))
    }

    /// The numbers of an attribute, or of its text. None is NaN.
    pub(crate) fn parse_numbers(&self, what: &str, text: &str) -> Result<Vec<f64>, SceneError> {
        let number = |word: &str| {
            let number = word.parse().ok().filter(|number: &f64| !number.is_nan());
            number.ok_or_else(|| self.invalid(format_args!("{what}: {word:.32} is not a number")))
        };
        text.split_whitespace().map(number).collect()
    }

    /// An attribute that has just so many numbers, if it is there.
    pub(crate) fn numbers<const N: usize>(&self, attribute: &str) -> Result<Option<[f64; N]>, SceneError> {
        let Some(text) = self.get(attribute) else { return Ok(None) };
        let numbers = self.parse_numbers(attribute, text)?.try_into();
        numbers
            .map(Some)
            .map_err(|all: Vec<f64>| self.invalid(format_args!("{attribute} needs {N} numbers, not {}", all.len())))
    }

    pub(crate) fn number(&self, attribute: &str) -> Result<Option<f64>, SceneError> {
        Ok(self.numbers(attribute)?.map(|[number]| number))
    }

    /// Gives an error this element's line and file, unless it has its own.
    pub(crate) fn locate(&self, error: SceneError) -> SceneError {
        self.file.iter().fold(error.at_line(self.tag.line), |error, file| error.in_file(file))
    }

    fn fault(&self, kind: SceneErrorKind, cause: impl Display) -> SceneError {
        let name = self.get("name").map_or(String::new(), |name| format!(" {name:?}"));
        self.locate(SceneError::new(kind, format_args!("{}{name}: {cause}", self.tag.name)))
    }

    pub(crate) fn invalid(&self, cause: impl Display) -> SceneError {
        self.fault(SceneErrorKind::Invalid, cause)
    }

    pub(crate) fn unsupported(&self, what: impl Display) -> SceneError {
        self.fault(SceneErrorKind::Unsupported, format_args!("{what} would change the motion, and is not supported"))
    }
}
