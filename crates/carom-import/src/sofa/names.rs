//! Makes names unique, which SOFA does not ask of a scene.

use std::collections::BTreeMap;

use crate::model::Name;

/// Each name that is taken, and the last suffix that was tried after it.
#[derive(Default)]
pub(super) struct UniqueNames(BTreeMap<String, usize>);

impl UniqueNames {
    /// A name that is taken gets the suffix `#2`, `#3` and so on.
    pub(super) fn take(&mut self, name: &str) -> Name {
        let mut unique = name.to_owned();
        while self.0.contains_key(&unique) {
            unique = format!("{name}#{}", self.0.entry(name.to_owned()).and_modify(|last| *last += 1).or_default());
        }
        self.0.insert(unique.clone(), 1);
        unique.into()
    }
}
