//! A scene's filter rules, as a shader and a contact modifier. For each pair, the first rule that matches decides.

mod modify;
mod selectors;

use std::sync::Arc;

use carom_filter::{FilterData, FilterObject, PairFlags, Shader, Verdict};
use carom_import::SceneError;
use carom_import::error::{AtLine, Context};
use carom_import::model::{ModifyDef, RuleDef};
use carom_pipeline::{ContactModifier, ModifiablePair};

use self::selectors::ANY;
pub(crate) use self::selectors::Selectors;

/// A model's [`RuleDef`], with the numbers of its selectors in place of their names.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    pub(crate) line: u32,
    pub(crate) between: [u32; 2],
    /// With none, a pair keeps its default flags.
    pub(crate) verdict: Option<Verdict>,
    pub(crate) modify: Option<ModifyDef>,
}

#[derive(Clone, Debug)]
pub(crate) struct Rules {
    list: Arc<[Rule]>,
    /// For each pair of selectors, the lower first, the index of its first rule. It is sorted.
    firsts: Arc<[([u32; 2], u32)]>,
    has_modifier: bool,
    /// Added to the default flags of a pair that no rule gives a verdict.
    pub(crate) extra_default_flags: PairFlags,
    /// Added to the flags of every detected pair of solids, whatever its rule.
    pub(crate) reports: PairFlags,
}

impl Rule {
    fn new(def: &RuleDef, selectors: &mut Selectors) -> Result<Self, SceneError> {
        let modify = def.modify.map(|changes| modify::validated(changes).context(def.subject())).transpose()?;
        let between = def.between.each_ref().map(|name| selectors.number(name));
        Ok(Self { line: def.line, between, verdict: def.verdict, modify })
    }

    fn matches_in_order(&self, shapes: [FilterData; 2]) -> bool {
        self.between.iter().zip(shapes).all(|(selector, data)| *selector == ANY || data.words().contains(selector))
    }
}

impl Rules {
    /// If the pipeline `is_continuous`, pairs are swept by default.
    pub(crate) fn new(defs: &[RuleDef], is_continuous: bool, selectors: &mut Selectors) -> Result<Self, SceneError> {
        let list = defs.iter().map(|def| Rule::new(def, selectors).at_line(def.line)).collect::<Result<_, _>>()?;
        let extra_default_flags = if is_continuous { PairFlags::DETECT_CCD_CONTACT } else { PairFlags::empty() };
        Ok(Self::from_list(list, extra_default_flags, PairFlags::empty()))
    }

    pub(crate) fn from_list(list: Arc<[Rule]>, extra_default_flags: PairFlags, reports: PairFlags) -> Self {
        let mut firsts = Vec::from_iter(list.iter().zip(0..).map(|(rule, index)| (sorted(rule.between), index)));
        firsts.sort_unstable();
        firsts.dedup_by_key(|first| first.0);
        let mut verdicts = list.iter().filter_map(|rule| rule.verdict);
        let has_modifier = verdicts.any(|verdict| verdict.pair_flags().contains(PairFlags::MODIFY_CONTACTS));
        Self { list, firsts: firsts.into(), has_modifier, extra_default_flags, reports }
    }

    pub(crate) fn list(&self) -> &[Rule] {
        &self.list
    }

    /// A shape matches at most five selectors, so this does not go through the rules.
    pub(crate) fn first_match(&self, [a, b]: [FilterData; 2]) -> Option<&Rule> {
        let selectors = |data: FilterData| data.words().into_iter().filter(|&word| word != ANY).chain([ANY]);
        let pairs = selectors(a).flat_map(|first| selectors(b).map(move |second| sorted([first, second])));
        let found = pairs.filter_map(|pair| self.firsts.binary_search_by_key(&pair, |first| first.0).ok());
        found.map(|at| self.firsts[at].1).min().map(|index| &self.list[index as usize])
    }
}

fn sorted([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

impl Shader for Rules {
    fn filter(&self, first: &FilterObject, second: &FilterObject) -> Verdict {
        let has_trigger = first.is_trigger() || second.is_trigger();
        let default = if has_trigger { PairFlags::TRIGGER_DEFAULT } else { PairFlags::CONTACT_DEFAULT };
        let given = self.first_match([first.data(), second.data()]).and_then(|rule| rule.verdict);
        let verdict = given.unwrap_or((default | self.extra_default_flags).into());
        let mut flags = verdict.pair_flags();
        if !has_trigger && flags.intersects(PairFlags::DETECTION) {
            let is_swept = flags.contains(PairFlags::DETECT_CCD_CONTACT);
            flags |= if is_swept { self.reports } else { self.reports - PairFlags::NOTIFY_TOUCH_CCD };
        }
        Verdict::new(verdict.filter_flags(), flags)
    }
}

impl ContactModifier for Rules {
    fn modify(&self, pair: &mut ModifiablePair<'_>) {
        let Some(rule @ Rule { modify: Some(changes), .. }) = self.first_match(pair.filter_data()) else { return };
        // Where either order fits the selectors, the shape that comes earlier in the file is the first selector's.
        pair.put_first(pair.shapes()[0].id().min(pair.shapes()[1].id()));
        if rule.matches_in_order(pair.filter_data()) {
            pair.swap();
        }
        modify::apply(changes, pair);
    }

    fn is_unused(&self) -> bool {
        !self.has_modifier
    }
}
