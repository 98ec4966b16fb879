//! Adding and removing an articulation.

use std::collections::BTreeMap;
use std::sync::Arc;

use carom_articulation::{Description, Isometry, Tree, TreeError, TreeLink};
use carom_core::{ArticulationId, BodyKind, Handle, check};
use carom_math::{RawRotation, Vec3};
use carom_pipeline::LinkPlace;

use super::description::{Articulation, Link};
use super::links::{link_bodies, massless, precise_placement, tree_inertia};
use crate::body::lifecycle::CheckedBody;
use crate::error::Error;
use crate::world::World;

impl World {
    /// Adds an articulation, at rest at its [initial positions](carom_articulation::Tree::initial_positions).
    ///
    /// # Errors
    /// If a name is repeated or unknown, a value is out of range, or a joint moves nothing that has mass.
    pub fn add_articulation(&mut self, articulation: Articulation) -> Result<ArticulationId, Error> {
        self.ensure_not_poisoned()?;
        let Articulation { position, rotation, links, tendons, actuators, medium, exclusions } = articulation;
        let base = precise_placement(&check::placement(position, rotation.unwrap_or(RawRotation::IDENTITY))?);
        let (mut description, mut bodies, mut known) = (Description::default(), Vec::new(), BTreeMap::new());
        (description.tendons, description.actuators, description.medium) = (tendons, actuators, medium);
        for link in links {
            let is_carried = link.parent.as_ref().and_then(|parent| known.get(parent)).is_some_and(|&(_, moves)| moves);
            let (name, moves) = (link.name.clone(), is_carried || !link.joints.is_empty());
            let (own, body) =
                self.check_link(link, moves, &base).map_err(|cause| TreeError::new("link", &name, cause))?;
            known.insert(name, (bodies.len() as u32, moves));
            description.links.push(own);
            bodies.push(body);
        }
        let find = |name: &String| known.get(name).map(|link| link.0).ok_or_else(|| Error::no_such_part("link", name));
        let exclusions = exclusions.iter().map(|[first, second]| Ok([find(first)?, find(second)?]));
        let exclusions = exclusions.collect::<Result<Vec<_>, Error>>()?;
        let tree = Tree::new(description)?;

        let dynamics = &mut self.articulations.dynamics;
        dynamics.set_positions(&tree, tree.initial_positions());
        for (link, body) in bodies.iter_mut().enumerate() {
            let pose = dynamics.link_pose(&tree, link);
            body.pose = check::placement(pose.translation.vector, pose.rotation.cast::<f32>().into())?;
        }
        let bodies = Vec::from_iter(bodies.into_iter().map(|body| self.insert_body(body).index()));
        let id = self.articulations.slots.insert();
        self.put_articulation(id.index(), tree, &bodies);
        self.exclude_links(id.index(), exclusions);
        self.teleport_links(id.index());
        Ok(id)
    }

    /// Removes an articulation with all its links, as [`remove_body`](Self::remove_body) does each.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn remove_articulation(&mut self, id: ArticulationId) -> Result<(), Error> {
        self.ensure_not_poisoned()?;
        let index = self.articulation_index(id)?;
        let links = Arc::clone(&self.solver.articulations[index].links);
        for pair in &*std::mem::take(&mut self.articulations.exclusions[index as usize]) {
            self.edit_bodies().set_jointed(pair.map(|link| links[link as usize].body), false);
        }
        self.solver.articulations.remove(index);
        self.articulations.slots.remove(index);
        for link in &*links {
            self.edit_bodies().set_link(link.body, None);
            self.destroy_body(link.body);
        }
        Ok(())
    }

    pub(crate) fn articulation_index(&self, id: ArticulationId) -> Result<u32, Error> {
        self.articulations.slots.index_of(id).ok_or(Error::NoSuchArticulation(id))
    }

    fn check_link(&self, link: Link, moves: bool, base: &Isometry) -> Result<(TreeLink, CheckedBody), Error> {
        let Link { name, parent, mut body, joints } = link;
        let is_still = body.linear_velocity == Vec3::zeros() && body.angular_velocity == Vec3::zeros();
        check::that(
            is_still && body.motion.locks.is_empty(),
            "its joints decide its motion, so its body can have no velocity or lock",
        )?;
        let is_plain = body.enabled && !body.asleep && body.motion.max_speeds == [None; 2];
        check::that(is_plain, "its body cannot be disabled, start asleep or have a greatest speed")?;
        body.kind = if moves { BodyKind::Dynamic } else { BodyKind::Static };
        let body = self.check_body(body, Some(massless()))?;
        let mut own = TreeLink::new(name);
        own.pose = if parent.is_some() { precise_placement(&body.pose) } else { base * precise_placement(&body.pose) };
        (own.parent, own.joints, own.inertia) = (parent, joints, tree_inertia(&body.dynamics.inertia, body.kind));
        Ok((own, body))
    }

    /// Stores an articulation at a live index. Its links are bodies already, and are left where they are.
    pub(crate) fn put_articulation(&mut self, index: u32, tree: Tree, bodies: &[u32]) {
        // Links that are welded together are a group, which is named by its first.
        let mut groups: Vec<u32> = Vec::with_capacity(bodies.len());
        for (link, (mount, own)) in tree.mounts().iter().zip(&tree.description().links).enumerate() {
            let group = mount.parent.filter(|_| own.joints.is_empty()).map_or(link as u32, |parent| groups[parent]);
            groups.push(group);
            let parent_group = tree.mounts()[group as usize].parent.map_or(group, |parent| groups[parent]);
            self.edit_bodies().set_link(bodies[link], Some(LinkPlace { articulation: index, group, parent_group }));
        }
        let links = link_bodies(&tree, bodies.iter().copied(), &self.bodies);
        self.solver.articulations.insert(index, carom_solver::Articulation::new(Arc::new(tree), links));
        let exclusions = &mut self.articulations.exclusions;
        exclusions.resize(exclusions.len().max(index as usize + 1), Arc::default());
    }

    /// Keeps more pairs of an articulation's links from colliding.
    pub(crate) fn exclude_links(&mut self, index: u32, pairs: impl IntoIterator<Item = [u32; 2]>) {
        let mut all =
            std::collections::BTreeSet::from_iter(self.articulations.exclusions[index as usize].iter().copied());
        for pair in
            pairs.into_iter().map(|[a, b]| [a.min(b), a.max(b)]).filter(|&pair| pair[0] != pair[1] && all.insert(pair))
        {
            let bodies = pair.map(|link| self.solver.articulations[index].links[link as usize].body);
            self.edit_bodies().set_jointed(bodies, true);
        }
        self.articulations.exclusions[index as usize] = all.into_iter().collect();
    }
}
