//! A scene's filter rules, as a shader and a contact modifier.
//!
//! Every name that a selector uses gets a number. A shape's filter data holds the numbers of its own name, its body's,
//! its layer and its body's layer, with 0 for any that no selector uses.

use std::collections::HashMap;

use carom_filter::{FilterData, FilterObject, PairFlags, Shader, Verdict};
use carom_pipeline::{ContactModifier, ModifiablePair};
use serde::{Deserialize, Serialize};

use crate::SceneError;
use crate::error::{At, OnLine};
use crate::format::{Discard, Name, RuleEntry};
use crate::json::Word;
use crate::modify::Modify;
use crate::text::unknown;

const ANY: u32 = 0;

#[derive(Debug, Default)]
pub(crate) struct Selectors {
    /// Only looked up, never walked.
    numbers: HashMap<Name, u32>,
    /// By number, less one: each selector, and whether it has been found on some body or shape.
    all: Vec<(Word, bool)>,
    /// What a pair that no rule gives flags has beyond the usual ones.
    extra_flags: PairFlags,
}

impl Selectors {
    pub(crate) fn new(is_continuous: bool) -> Self {
        let extra_flags = if is_continuous { PairFlags::DETECT_CCD_CONTACT } else { PairFlags::empty() };
        Self { extra_flags, ..Self::default() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    fn number(&mut self, selector: &Word) -> u32 {
        if &**selector == "*" {
            return ANY;
        }
        *self.numbers.entry(selector.text.clone()).or_insert_with(|| {
            self.all.push((selector.clone(), false));
            self.all.len() as u32
        })
    }

    /// The filter data of something with these names and layers.
    pub(crate) fn data(&mut self, labels: [Option<&str>; 4]) -> FilterData {
        FilterData::new(labels.map(|label| {
            let number = label.and_then(|label| self.numbers.get(label)).copied();
            number.inspect(|&number| self.all[number as usize - 1].1 = true).unwrap_or(0)
        }))
    }

    /// `labels` are the names of all the bodies, shapes and layers.
    pub(crate) fn check_all_used<T: AsRef<str>>(&self, labels: impl Iterator<Item = T>) -> Result<(), SceneError> {
        let Some((name, _)) = self.all.iter().find(|(_, used)| !used) else { return Ok(()) };
        Err(SceneError::invalid("filter", unknown("body, shape or layer", name, labels)).on(name.line))
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Rule {
    line: u32,
    between: [u32; 2],
    /// `None` leaves the pair its default flags.
    verdict: Option<Verdict>,
    modify: Option<Modify>,
}

/// For each pair, the first rule that matches decides.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rules {
    all: Vec<Rule>,
    extra_flags: PairFlags,
    /// What every detected pair of solids reports, whatever its rule.
    pub(crate) reports: PairFlags,
}

impl Rules {
    pub(crate) fn new(entries: &[RuleEntry], selectors: &mut Selectors) -> Result<Self, SceneError> {
        let extra_flags = selectors.extra_flags;
        let mut rule = |entry: &RuleEntry| {
            let place = format_args!("the filter rule between {:?} and {:?}", entry.between[0], entry.between[1]);
            let modify = entry.modify.map(Modify::checked).transpose().at(place)?;
            let verdict = match (entry.action, entry.flags) {
                (Some(_), Some(_)) => return Err(SceneError::invalid(place, "give `flags` or `action`, not both")),
                (Some(Discard::Kill), None) => Some(Verdict::kill()),
                (Some(Discard::Suppress), None) => Some(Verdict::suppress()),
                (None, flags) => flags.map(|flags| flags.0.into()),
            };
            Ok(Rule {
                line: entry.line,
                between: entry.between.each_ref().map(|selector| selectors.number(selector)),
                verdict,
                modify,
            })
        };
        Ok(Self {
            all: entries.iter().map(|entry| rule(entry).on(entry.line)).collect::<Result<_, _>>()?,
            extra_flags,
            reports: PairFlags::empty(),
        })
    }
}

impl Rule {
    fn matches_in_order(&self, shapes: [FilterData; 2]) -> bool {
        self.between.iter().zip(shapes).all(|(selector, data)| *selector == ANY || data.words().contains(selector))
    }
}

impl Rules {
    pub(crate) fn line_for(&self, shapes: [FilterData; 2]) -> Option<u32> {
        self.first_match(shapes).map(|rule| rule.line)
    }

    fn first_match(&self, [a, b]: [FilterData; 2]) -> Option<&Rule> {
        self.all.iter().find(|rule| rule.matches_in_order([a, b]) || rule.matches_in_order([b, a]))
    }
}

impl Shader for Rules {
    fn filter(&self, first: &FilterObject, second: &FilterObject) -> Verdict {
        let has_trigger = first.is_trigger() || second.is_trigger();
        let default = if has_trigger { PairFlags::TRIGGER_DEFAULT } else { PairFlags::CONTACT_DEFAULT };
        let given = self.first_match([first.data(), second.data()]).and_then(|rule| rule.verdict);
        let verdict = given.unwrap_or((default | self.extra_flags).into());
        let mut flags = verdict.pair_flags();
        if !has_trigger && flags.intersects(PairFlags::DETECTION) {
            let unswept = if flags.contains(PairFlags::DETECT_CCD_CONTACT) {
                PairFlags::empty()
            } else {
                PairFlags::NOTIFY_TOUCH_CCD
            };
            flags |= self.reports - unswept;
        }
        Verdict::new(verdict.filter_flags(), flags)
    }
}

impl ContactModifier for Rules {
    fn modify(&self, pair: &mut ModifiablePair<'_>) {
        let Some(rule @ Rule { modify: Some(modify), .. }) = self.first_match(pair.filter_data()) else { return };
        // Where either order fits the selectors, the shape that comes earlier in the file is the first selector's.
        pair.put_first(pair.shapes()[0].id().min(pair.shapes()[1].id()));
        if rule.matches_in_order(pair.filter_data()) {
            pair.swap();
        }
        modify.apply(pair);
    }
}
