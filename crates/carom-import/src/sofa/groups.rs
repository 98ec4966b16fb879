//! Turns SOFA's collision groups into layers, and the filter rules between those.

use std::collections::{BTreeMap, BTreeSet};

use carom_filter::Verdict;

use crate::error::SceneError;
use crate::model::{Name, RuleDef};

/// Each new pair of shapes is tried against every rule, so very many would stall a step.
const MAX_RULES: usize = 1 << 16;

/// Shapes that share one of these do not collide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    Given(i64),
    /// The bodies of one node without `selfCollision`.
    Node(usize),
}

/// One layer for each distinct set of groups.
#[derive(Default)]
pub(super) struct Layers(BTreeMap<BTreeSet<Group>, usize>);

/// XML cannot hold a null, so no node has such a name.
fn name(layer: usize) -> Name {
    format!("\0{layer}").into()
}

impl Layers {
    pub(super) fn layer_for(&mut self, groups: BTreeSet<Group>) -> Option<Name> {
        let next = self.0.len();
        (!groups.is_empty()).then(|| name(*self.0.entry(groups).or_insert(next)))
    }

    /// A rule that suppresses each pair of layers which share a group.
    pub(super) fn rules(&self) -> Result<Vec<RuleDef>, SceneError> {
        let (mut members, mut pairs) = (BTreeMap::<Group, Vec<usize>>::new(), BTreeSet::new());
        for (groups, &layer) in &self.0 {
            for &group in groups {
                let layers = members.entry(group).or_default();
                layers.push(layer);
                pairs.extend(layers.iter().map(|&other| [other, layer]));
                if pairs.len() > MAX_RULES {
                    return Err(SceneError::invalid(format_args!(
                        "more than {MAX_RULES} pairs of sets of groups overlap"
                    )));
                }
            }
        }
        let rule = |layers: [usize; 2]| RuleDef {
            line: 0,
            between: layers.map(|layer| name(layer).into()),
            verdict: Some(Verdict::suppress()),
            modify: None,
        };
        Ok(pairs.into_iter().map(rule).collect())
    }
}
