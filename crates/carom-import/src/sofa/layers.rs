//! Turns what SOFA goes by to decide whether two collision models meet into layers, and the filter rules between those.

use std::collections::{BTreeMap, BTreeSet};

use carom_core::ResponseKind;
use carom_filter::{PairFlags, Verdict};

use super::responses::Responses;
use crate::error::SceneError;
use crate::model::{Name, RuleDef};

/// The most pairs of layers that may need a rule.
const MAX_PAIRS: usize = 1 << 20;

/// The flags of a pair whose response is `nullptr`.
const ONLY_DETECTED: PairFlags =
    PairFlags::DETECT_DISCRETE_CONTACT.union(PairFlags::NOTIFY_TOUCH_FOUND).union(PairFlags::NOTIFY_TOUCH_LOST);

/// What a shape stands for. A penalty response has a spring for each pair of a mesh's elements, and any other takes the mesh whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Whole,
    /// A mesh that the vertices of other meshes press on.
    Faces,
    Vertex,
    Edge,
}

/// Shapes that are alike in all this are one layer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Layer {
    /// Models in two nodes that share one do not collide.
    pub(super) groups: BTreeSet<i64>,
    /// Where a node has several bodies, its index, and whether the model has `selfCollision`.
    pub(super) node: Option<(usize, bool)>,
    pub(super) is_simulated: bool,
    /// Its class among the [`Responses`].
    pub(super) class: usize,
    pub(super) part: Part,
}

impl Layer {
    /// With none, the pair has its default flags.
    fn verdict(&self, other: &Self, responses: &Responses<'_>) -> Option<Verdict> {
        let response = responses.between([self.class, other.class]);
        let may_meet = match (self.node, other.node) {
            (Some((node, first)), Some((other_node, second))) if node == other_node => first && second,
            _ => self.groups.is_disjoint(&other.groups),
        };
        let has_springs = response == Some(ResponseKind::Penalty);
        let do_parts_meet = match (self.part.min(other.part), self.part.max(other.part)) {
            (Part::Faces, Part::Vertex) | (Part::Edge, Part::Edge) => has_springs,
            (Part::Faces, Part::Faces) => !has_springs,
            (_, last) => last <= Part::Faces,
        };
        if may_meet && do_parts_meet && (self.is_simulated || other.is_simulated) {
            response.is_none().then(|| ONLY_DETECTED.into())
        } else {
            Some(Verdict::suppress())
        }
    }
}

#[derive(Default)]
pub(super) struct Layers(BTreeMap<Layer, usize>);

/// XML cannot hold a null, so no node has such a name.
fn name(layer: usize) -> Name {
    format!("\0{layer}").into()
}

impl Layers {
    pub(super) fn name_of(&mut self, layer: Layer) -> Name {
        let next = self.0.len();
        name(*self.0.entry(layer).or_insert(next))
    }

    /// A rule for each pair of layers that does not have the default flags.
    pub(super) fn rules(&self, responses: &Responses<'_>) -> Result<Vec<RuleDef>, SceneError> {
        /// What two layers must share for there to be a rule between them, unless one has a rule with nearly all.
        #[derive(PartialEq, Eq, PartialOrd, Ord)]
        enum Shared {
            Group(i64),
            Node(usize),
            Unsimulated,
        }

        let (layers, may_lack_response) = (Vec::from_iter(&self.0), responses.all().any(|response| response.is_none()));
        let (mut members, mut pairs) = (BTreeMap::<Shared, Vec<usize>>::new(), BTreeSet::new());
        for (place, (layer, _)) in layers.iter().enumerate() {
            let shared = layer
                .groups
                .iter()
                .map(|&group| Shared::Group(group))
                .chain(layer.node.map(|node| Shared::Node(node.0)));
            for shared in shared.chain((!layer.is_simulated).then_some(Shared::Unsimulated)) {
                let others = members.entry(shared).or_default();
                others.push(place);
                pairs.extend(others.iter().map(|&other| [other, place]));
            }
            if may_lack_response || layer.part != Part::Whole {
                pairs.extend((0..layers.len()).map(|other| [other.min(place), other.max(place)]));
            }
            if pairs.len() > MAX_PAIRS {
                return Err(SceneError::invalid(format_args!(
                    "more than {MAX_PAIRS} pairs of kinds of collision model need a rule"
                )));
            }
        }
        let rules = pairs.into_iter().filter_map(|places| {
            let [(first, a), (second, b)] = places.map(|place| layers[place]);
            let verdict = Some(first.verdict(second, responses)?);
            Some(RuleDef { line: 0, between: [name(*a).into(), name(*b).into()], verdict, modify: None })
        });
        Ok(rules.collect())
    }
}
