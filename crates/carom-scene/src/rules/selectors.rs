//! Numbers the names that rules select by, so that a rule can be matched against a shape's filter data.
//!
//! A shape's four words of filter data are the numbers of its name, its body's name, its layer and its body's layer.
//! A word is 0 if no selector uses that name.

use std::collections::HashMap;

use carom_filter::FilterData;
use carom_import::SceneError;
use carom_import::message::unknown;
use carom_import::model::{Name, NameRef, RuleDef};

/// The number of the selector that matches every shape.
pub(super) const ANY: u32 = 0;

#[derive(Debug)]
struct Selector {
    name: NameRef,
    /// Whether some body, shape or layer has this name.
    is_matched: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Selectors {
    /// Never iterated, so its order decides nothing.
    numbers: HashMap<Name, u32>,
    /// Selector number `n` is at index `n - 1`.
    selectors: Vec<Selector>,
}

impl Selectors {
    pub(crate) fn is_empty(&self) -> bool {
        self.selectors.is_empty()
    }

    /// The number of a selector, which is new if its name is.
    pub(super) fn number(&mut self, name: &NameRef) -> u32 {
        if &**name == RuleDef::ANY {
            return ANY;
        }
        *self.numbers.entry(name.name.clone()).or_insert_with(|| {
            self.selectors.push(Selector { name: name.clone(), is_matched: false });
            self.selectors.len() as u32
        })
    }

    /// Notes that something has this name or layer. Returns the number of its selector, or 0 if there is none.
    pub(crate) fn match_label(&mut self, label: &str) -> u32 {
        let Some(&number) = self.numbers.get(label) else { return 0 };
        self.selectors[number as usize - 1].is_matched = true;
        number
    }

    /// The filter data of a shape with these names and layers.
    pub(crate) fn filter_data(&mut self, labels: [Option<&str>; 4]) -> FilterData {
        FilterData::new(labels.map(|label| label.map_or(0, |label| self.match_label(label))))
    }

    /// Refuses a selector that has matched nothing, and suggests the nearest of `labels`.
    pub(crate) fn check_all_matched<T: AsRef<str>>(&self, labels: impl Iterator<Item = T>) -> Result<(), SceneError> {
        let Some(Selector { name, .. }) = self.selectors.iter().find(|selector| !selector.is_matched) else {
            return Ok(());
        };
        Err(SceneError::invalid_in("filter", unknown("body, shape or layer", name, labels)).at_line(name.line))
    }
}
