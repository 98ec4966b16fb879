//! The mass of a body with many shapes, kept so that a change to one shape costs only a logarithm of their number.
//!
//! It is a binary tree of partial sums. Nothing is ever subtracted, so a light shape keeps its precision when a heavy one goes.

use std::collections::BTreeMap;

use super::inertia::ShapeMass;

#[derive(Clone, Debug)]
pub(crate) struct MassSums {
    /// Node 1 is the root, and node `n` is the sum of `2n` and `2n + 1`. The second half are the leaves.
    nodes: Vec<ShapeMass>,
    /// Each shape's place among the leaves.
    places: BTreeMap<u32, usize>,
}

impl MassSums {
    /// From each shape's index and mass. It leaves room for as many more.
    pub(crate) fn new(shapes: Vec<(u32, ShapeMass)>) -> Self {
        let width = (2 * shapes.len()).next_power_of_two();
        let (mut nodes, mut places) = (vec![ShapeMass::ZERO; 2 * width], BTreeMap::new());
        for (place, (shape, mass)) in shapes.into_iter().enumerate() {
            nodes[width + place] = mass;
            places.insert(shape, place);
        }
        (1..width).rev().for_each(|node| nodes[node] = nodes[2 * node].joined(nodes[2 * node + 1]));
        Self { nodes, places }
    }

    fn width(&self) -> usize {
        self.nodes.len() / 2
    }

    /// The sum, with one shape left out.
    pub(crate) fn without(&self, shape: Option<u32>) -> ShapeMass {
        let Some(place) = shape.and_then(|shape| self.places.get(&shape)) else { return self.nodes[1] };
        let path = std::iter::successors(Some(self.width() + place), |node| Some(node / 2));
        path.take_while(|&node| node > 1).fold(ShapeMass::ZERO, |sum, node| sum.joined(self.nodes[node ^ 1]))
    }

    /// Sets the mass of a shape, which may be new.
    pub(crate) fn set(&mut self, shape: u32, mass: ShapeMass) {
        if self.places.len() == self.width() {
            let leaves = &self.nodes[self.width()..];
            *self = Self::new(self.places.iter().map(|(&shape, &place)| (shape, leaves[place])).collect());
        }
        let next = self.places.len();
        let mut node = self.width() + *self.places.entry(shape).or_insert(next);
        self.nodes[node] = mass;
        while node > 1 {
            node /= 2;
            self.nodes[node] = self.nodes[2 * node].joined(self.nodes[2 * node + 1]);
        }
    }
}
