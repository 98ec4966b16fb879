//! Collision groups (rule P13), as layers and the filter rules between them.

use std::collections::{BTreeMap, BTreeSet};

use crate::SceneError;
use crate::format::{Discard, Name, RuleEntry};

/// Each new pair is tried against every rule.
const MAX_RULES: usize = 1 << 16;

/// Shapes that share one of these do not collide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    Given(i64),
    /// The bodies of one node without `selfCollision`.
    Node(usize),
}

#[derive(Default)]
pub(super) struct Layers(BTreeMap<BTreeSet<Group>, usize>);

/// XML cannot hold a null, so no node has such a name.
fn name(layer: usize) -> Name {
    format!("\0{layer}").into()
}

impl Layers {
    pub(super) fn of(&mut self, groups: BTreeSet<Group>) -> Option<Name> {
        let next = self.0.len();
        (!groups.is_empty()).then(|| name(*self.0.entry(groups).or_insert(next)))
    }

    pub(super) fn rules(&self) -> Result<Vec<RuleEntry>, SceneError> {
        let (mut members, mut pairs) = (BTreeMap::<Group, Vec<usize>>::new(), BTreeSet::new());
        for (groups, &layer) in &self.0 {
            for &group in groups {
                let sharers = members.entry(group).or_default();
                sharers.push(layer);
                pairs.extend(sharers.iter().map(|&other| [other, layer]));
                if pairs.len() > MAX_RULES {
                    return Err(SceneError::malformed(format_args!(
                        "more than {MAX_RULES} pairs of sets of groups overlap"
                    )));
                }
            }
        }
        let rule = |layers: [usize; 2]| RuleEntry {
            line: 0,
            between: layers.map(|layer| name(layer).into()),
            flags: None,
            action: Some(Discard::Suppress),
            modify: None,
        };
        Ok(pairs.into_iter().map(rule).collect())
    }
}
