//! Makes the direct solver's systems for a step: the connected sets of constraints on the bodies that the
//! [triage](crate::graph::triage) has chosen, but for those that are too dense to factor.

use std::ops::Range;

use carom_core::manifold::{ConstraintEdge, Limits, Manifold, RowFlags};
use carom_core::{DenseSet, NONE};

use super::cholesky::{Cholesky, refill};
use super::members::Members;
use crate::articulation::Articulations;
use crate::graph::colours::Colours;
use crate::graph::edges::GraphEdge;
use crate::graph::islands::Islands;
use crate::graph::triage::{Symptoms, Triage};
use crate::tuning::{MAX_FACTOR_WORK, MAX_SYSTEM, SMALL_ISLAND};

/// One system, as ranges of [`Selection`]'s lists.
#[derive(Clone, Debug, Default)]
pub(crate) struct Job {
    pub(crate) bodies: Range<usize>,
    pub(crate) contacts: Range<usize>,
    pub(crate) joints: Range<usize>,
    pub(crate) articulations: Range<usize>,
    /// The first body of its island, by its index in the list of awake bodies.
    pub(crate) island: u32,
    /// Whether it shares bodies with the iterative solver.
    pub(crate) is_region: bool,
}

/// What the selection reads. Bodies are named by their index in the list of awake bodies.
pub(crate) struct Graph<'a> {
    pub(crate) awake: &'a DenseSet,
    pub(crate) symptoms: Symptoms<'a>,
    pub(crate) contacts: &'a [ConstraintEdge],
    pub(crate) manifolds: &'a [Manifold],
    pub(crate) colours: [&'a Colours; 2],
    pub(crate) articulations: &'a Articulations,
}

#[derive(Debug, Default)]
pub(crate) struct Selection {
    pub(crate) jobs: Vec<Job>,
    pub(crate) bodies: Vec<u32>,
    pub(crate) contacts: Vec<u32>,
    pub(crate) joints: Vec<u32>,
    pub(crate) articulations: Vec<u32>,
    /// For each of `bodies`, whether the iterative solver has some of its constraints.
    pub(crate) is_shared: Vec<bool>,
    /// The first bodies of the islands that have more trouble than their size allows for. One may be named twice.
    pub(crate) capped: Vec<u32>,
    pub(crate) triage: Triage,
    /// For each body, whether it has any constraints that are not taken.
    has_others: Vec<bool>,
    /// A forest over the bodies, whose trees are the systems. A body that is in none has `NONE`.
    parents: Vec<u32>,
    /// Free bodies, contacts, joints and articulations: the system's first body, the order within it, and the index.
    sorted: [Vec<[u32; 3]>; 4],
    /// In rising order, the first bodies of the systems that are too dense to factor, and of the large islands that are.
    dense_systems: Vec<u32>,
    dense_islands: Vec<u32>,
    matrix: Cholesky,
}

impl Selection {
    pub(crate) fn members(&self, job: &Job) -> Members<'_> {
        Members {
            bodies: &self.bodies[job.bodies.clone()],
            contacts: &self.contacts[job.contacts.clone()],
            joints: &self.joints[job.joints.clone()],
            articulations: &self.articulations[job.articulations.clone()],
        }
    }

    /// Chooses, and takes what it chose out of the islands' edges, so that the iterative solver leaves that alone.
    ///
    /// A `retry` comes after the iterative solver's step, and takes only whole islands, to solve them again.
    pub(crate) fn choose(&mut self, graph: &Graph<'_>, islands: &mut Islands, retry: bool) {
        self.jobs.clear();
        self.bodies.clear();
        self.contacts.clear();
        self.joints.clear();
        self.articulations.clear();
        self.is_shared.clear();
        self.dense_islands.clear();
        for is_second_choice in [false, true] {
            let Self { triage, dense_islands, capped, .. } = self;
            capped.clear();
            let any = match retry {
                true => triage.choose_again(&graph.symptoms, islands),
                false => triage.choose(&graph.symptoms, islands, dense_islands, capped),
            };
            if !any {
                return;
            }
            self.connect(graph, islands);
            self.find_dense_systems(graph, islands);
            if is_second_choice || retry || self.dense_islands.is_empty() {
                return self.make_jobs(islands, retry);
            }
        }
    }

    /// Joins the ends of every edge that has a chosen body, and lists those edges and their bodies by system.
    fn connect(&mut self, graph: &Graph<'_>, islands: &Islands) {
        let Self {
            triage: Triage { is_chosen, .. },
            has_others,
            parents,
            sorted: [bodies, contacts, joints, trees],
            ..
        } = self;
        refill(parents, is_chosen.len(), NONE);
        refill(has_others, is_chosen.len(), false);
        trees.clear();
        for (index, own, first) in
            graph.articulations.awake(graph.awake).filter(|&(.., first)| is_chosen[first as usize])
        {
            own.moving_links().for_each(|(_, body)| parents[graph.awake.position(body) as usize] = first);
            trees.push([first, index, index]);
        }
        let mut gather = |all_ends: &[[u32; 2]], list: &mut Vec<[u32; 3]>, order: &dyn Fn(usize) -> Option<u32>| {
            list.clear();
            for (index, ends) in all_ends.iter().enumerate().filter(|(_, ends)| ends[0] != NONE) {
                let ends = [ends[0], if ends[1] == NONE { ends[0] } else { ends[1] }].map(|end| end as usize);
                let Some(order) = (is_chosen[ends[0]] | is_chosen[ends[1]]).then(|| order(index)).flatten() else {
                    (has_others[ends[0]], has_others[ends[1]]) = (true, true);
                    continue;
                };
                ends.iter()
                    .for_each(|&end| parents[end] = if parents[end] == NONE { end as u32 } else { parents[end] });
                let roots = ends.map(|end| root_of(parents, end));
                parents[roots[0].max(roots[1]) as usize] = roots[0].min(roots[1]);
                list.push([ends[0] as u32, order, index as u32]);
            }
        };
        let is_link = |body: u32| graph.articulations.is_moving_link(body);
        // Oldest first, which no thread and no reload changes.
        gather(&islands.contact_ends, contacts, &|index| {
            let edge = &graph.contacts[index];
            (is_symmetric(edge, &graph.manifolds[index]) || edge.bodies.into_iter().any(is_link))
                .then(|| !graph.colours[0].age(edge))
        });
        gather(&islands.joint_ends, joints, &|index| Some(!graph.colours[1].age(graph.symptoms.joints[index].edge())));
        bodies.clear();
        let members = graph.awake.members().iter().enumerate();
        bodies.extend(
            members
                .filter(|&(slot, &body)| parents[slot] != NONE && !is_link(body))
                .map(|(slot, &body)| [slot as u32, body, slot as u32]),
        );
        for list in [bodies, contacts, joints, trees] {
            list.iter_mut().for_each(|item| item[0] = root_of(parents, item[0] as usize));
            list.sort_unstable();
        }
    }

    /// A contact that bears no load is left out of the factor until it does, so it is not counted.
    fn find_dense_systems(&mut self, graph: &Graph<'_>, islands: &Islands) {
        self.dense_systems.clear();
        self.dense_islands.clear();
        let is_large = |(_, [bodies, ..]): &(u32, [&[[u32; 3]]; 4])| bodies.len() * bodies.len() > 6 * MAX_FACTOR_WORK;
        for (first, [bodies, contacts, joints, _]) in systems(&self.sorted).filter(is_large) {
            let is_loaded = |item: &&[u32; 3]| graph.manifolds[item[2] as usize].bears_load();
            let edges = contacts.iter().filter(is_loaded).map(|item| &graph.contacts[item[2] as usize]);
            let edges = edges.chain(joints.iter().map(|item| graph.symptoms.joints[item[2] as usize].edge()));
            let place = |body| bodies.binary_search_by_key(&body, |item| item[1]).map_or(NONE, |place| place as u32);
            let pairs = edges.map(|edge| edge.bodies.map(place));
            if bodies.len() > MAX_SYSTEM || !self.matrix.analyse(bodies.len(), pairs, MAX_FACTOR_WORK * bodies.len()) {
                let root = islands.roots[first as usize];
                let is_whole = bodies.len() == islands.free_bodies(root) as usize;
                self.dense_systems.push(first);
                self.dense_islands.extend((is_whole && bodies.len() > SMALL_ISLAND as usize).then_some(root));
            }
        }
        self.dense_islands.sort_unstable();
    }

    fn make_jobs(&mut self, islands: &mut Islands, retry: bool) {
        for (first, [bodies, contacts, joints, trees]) in systems(&self.sorted) {
            let is_region = bodies.iter().any(|body| self.has_others[body[2] as usize]);
            let island = islands.roots[first as usize];
            if retry && is_region {
                continue;
            }
            // No other solver can take an articulation, so its factor leaves out what would make it dense.
            if trees.is_empty() && self.dense_systems.binary_search(&first).is_ok() {
                self.capped.push(island);
                continue;
            }
            let append = |list: &mut Vec<u32>, items: &[[u32; 3]], field: usize| {
                list.extend(items.iter().map(|item| item[field]));
                list.len() - items.len()..list.len()
            };
            self.is_shared.extend(bodies.iter().map(|body| self.has_others[body[2] as usize]));
            contacts.iter().for_each(|item| islands.contact_ends[item[2] as usize] = [NONE; 2]);
            joints.iter().for_each(|item| islands.joint_ends[item[2] as usize] = [NONE; 2]);
            self.jobs.push(Job {
                bodies: append(&mut self.bodies, bodies, 1),
                contacts: append(&mut self.contacts, contacts, 2),
                joints: append(&mut self.joints, joints, 2),
                articulations: append(&mut self.articulations, trees, 2),
                island,
                is_region,
            });
        }
    }
}

/// The first body of each system, and its part of each list.
fn systems(lists: &[Vec<[u32; 3]>; 4]) -> impl Iterator<Item = (u32, [&[[u32; 3]]; 4])> {
    let mut rest = lists.each_ref().map(Vec::as_slice);
    std::iter::from_fn(move || {
        let first = rest.iter().filter_map(|list| Some(list.first()?[0])).min()?;
        let parts = rest.each_mut().map(|rest| {
            let own;
            (own, *rest) = rest.split_at(rest.iter().take_while(|item| item[0] == first).count());
            own
        });
        Some((first, parts))
    })
}

/// A contact that scales a body's mass pushes its two bodies unequally, which no symmetric matrix can stand for.
/// On a link the scale is left out.
fn is_symmetric(edge: &ConstraintEdge, manifold: &Manifold) -> bool {
    !edge.extras.contains(RowFlags::EXTENDED_ROWS)
        || (manifold.limits.mass_scale, manifold.limits.inertia_scale)
            == (Limits::NONE.mass_scale, Limits::NONE.inertia_scale)
}

/// In a forest in which a root is its own parent. It halves the path.
pub(super) fn root_of(parents: &mut [u32], mut body: usize) -> u32 {
    while parents[body] as usize != body {
        parents[body] = parents[parents[body] as usize];
        body = parents[body] as usize;
    }
    body as u32
}
