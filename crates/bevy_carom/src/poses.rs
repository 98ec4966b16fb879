//! From the engine's poses to `Transform`s: after a step, and between two.
//!
//! The plugin remembers what it wrote last. Anything else that it finds there is the game's own edit, which it leaves for the next step.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{Isometry3d, Quat, Vec3, Vec3A};
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use carom::{BodyId, BodyRef};

use crate::body::{AngularVelocity, LinearVelocity};
use crate::frames::{MAX_DEPTH, compose, compose_all, within};
use crate::physics::{Physics, entity_of};

/// What the plugin last wrote to a body's components, and the poses that it shows the body between.
#[derive(Component, Clone, Copy, Debug)]
#[component(clone_behavior = Ignore)]
#[require(LinearVelocity, AngularVelocity)]
pub(crate) struct Shown {
    pub(crate) id: BodyId,
    pub(crate) transform: Transform,
    pub(crate) velocities: [Vec3; 2],
    /// In the world, before the last step and after it.
    pub(crate) poses: [Isometry3d; 2],
    /// Whether it is animated, so that its `Transform` is the game's to write.
    pub(crate) is_led: bool,
}

impl Shown {
    /// Whether the game has left these components as the plugin wrote them.
    #[inline(always)]
    pub(crate) fn matches(&self, transform: &Transform, linear: Vec3, angular: Vec3) -> bool {
        (transform.rotation == self.transform.rotation)
            & is_same(transform.translation, self.transform.translation)
            & is_same(transform.scale, self.transform.scale)
            & is_same(linear, self.velocities[0])
            & is_same(angular, self.velocities[1])
    }
}

/// One SIMD comparison, where `Vec3`'s own takes three branches.
#[inline(always)]
fn is_same(a: Vec3, b: Vec3) -> bool {
    Vec3A::from(a) == Vec3A::from(b)
}

/// The bodies that the last step moved.
#[derive(Resource, Default)]
pub(crate) struct Moving {
    listed: Vec<Entity>,
    /// Whether so many moved that those with no parent are not listed, and are found by a walk through Bevy's tables.
    is_dense: bool,
}

/// A walk is the faster way once one body in this many has moved.
const DENSE: usize = 3;

impl Moving {
    pub(crate) fn clear(&mut self) {
        self.listed.clear();
        self.is_dense = false;
    }
}

#[inline(always)]
pub(crate) fn pose_of(body: BodyRef<'_>) -> Isometry3d {
    let pose = body.pose();
    Isometry3d::new(Vec3::from(pose.translation.vector), Quat::from(pose.rotation))
}

type Motion = (&'static mut Shown, &'static mut LinearVelocity, &'static mut AngularVelocity);

#[derive(SystemParam)]
pub(crate) struct Bodies<'w, 's> {
    all: Query<'w, 's, (&'static mut Transform, Option<&'static ChildOf>, Option<Motion>), Allow<Disabled>>,
    /// Bodies with a parent, and their poses. They are written last, since the parent may be on its way too.
    nested: Local<'s, Vec<(Entity, Isometry3d)>>,
}

impl Bodies<'_, '_> {
    /// Shows a body as the engine has it, and returns whether it has moved. One that `has_stepped` will be interpolated from where it was.
    fn read(&mut self, entity: Entity, engine: &carom::World, has_stepped: bool) -> bool {
        let Ok((transform, parent, Some(motion))) = self.all.get_mut(entity) else { return false };
        let taken = engine.body(motion.0.id).ok().and_then(|body| take_motion(motion, body, has_stepped));
        let Some((mut shown, pose)) = taken else { return false };
        match parent {
            Some(_) => self.nested.push((entity, pose)),
            None => write(transform, &mut shown, pose),
        }
        true
    }

    /// Shows the moving bodies at a fraction of their last step.
    fn show(&mut self, moving: &Moving, fraction: f32, physics: &Physics) {
        for &entity in &moving.listed {
            let Ok((transform, parent, Some((mut shown, ..)))) = self.all.get_mut(entity) else { continue };
            let pose = between(shown.poses, fraction);
            match parent {
                Some(_) => self.nested.push((entity, pose)),
                None => write(transform, &mut shown, pose),
            }
        }
        self.finish(physics);
    }

    fn finish(&mut self, physics: &Physics) {
        // A body that rests under one that moves must be given a new local transform, to stay where it is.
        let resting = physics
            .ledger
            .carried
            .iter()
            .filter_map(|&entity| Some((entity, self.all.get(entity).ok()?.2?.0.poses[1])));
        let mut nested = Vec::from_iter(resting.chain(self.nested.drain(..)));
        nested.sort_by_cached_key(|own| self.ancestors(own.0).count());
        for (entity, pose) in nested {
            let local = within(self.frame_above(entity), pose);
            if let Ok((transform, _, Some((mut shown, ..)))) = self.all.get_mut(entity) {
                write(transform, &mut shown, local);
            }
        }
    }

    fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let parent_of = |entity| Some(self.all.get(entity).ok()?.1?.parent());
        std::iter::successors(parent_of(entity), move |&own| parent_of(own)).take(MAX_DEPTH)
    }

    fn frame_above(&self, entity: Entity) -> Transform {
        compose_all(self.ancestors(entity).map_while(|own| Some(*self.all.get(own).ok()?.0)))
    }
}

/// Copies a body's velocities and pose, and returns the pose if that is new.
#[inline(always)]
fn take_motion<'a>(
    (mut shown, mut linear, mut angular): (Mut<'a, Shown>, Mut<'_, LinearVelocity>, Mut<'_, AngularVelocity>),
    body: BodyRef<'_>,
    has_stepped: bool,
) -> Option<(Mut<'a, Shown>, Isometry3d)> {
    let (pose, velocities) = (pose_of(body), [Vec3::from(body.linear_velocity()), Vec3::from(body.angular_velocity())]);
    let is_due = |own: Vec3, at: usize| is_same(own, shown.velocities[at]) & !is_same(own, velocities[at]);
    if is_due(linear.0, 0) {
        linear.0 = velocities[0];
    }
    if is_due(angular.0, 1) {
        angular.0 = velocities[1];
    }
    let own = &mut *shown;
    let is_new = pose != own.poses[1];
    own.velocities = velocities;
    if has_stepped || is_new {
        own.poses = [if has_stepped { own.poses[1] } else { pose }, pose];
    }
    is_new.then_some((shown, pose))
}

#[inline(always)]
fn write(mut transform: Mut<'_, Transform>, shown: &mut Shown, local: Isometry3d) {
    let written = &mut shown.transform;
    if shown.is_led {
        return;
    }
    let mut new = Isometry3d::new(transform.translation, transform.rotation);
    let old = new;
    let is_unedited = old.translation.cmpeq(written.translation.into());
    new.translation = Vec3A::select(is_unedited, local.translation, old.translation);
    written.translation = Vec3A::select(is_unedited, local.translation, written.translation.into()).into();
    if old.rotation == written.rotation {
        (new.rotation, written.rotation) = (local.rotation, local.rotation);
    }
    if new != old {
        let own = &mut *transform;
        (own.translation, own.rotation) = (new.translation.into(), new.rotation);
    }
}

#[inline(always)]
fn between([from, to]: [Isometry3d; 2], fraction: f32) -> Isometry3d {
    if fraction >= 1.0 || from == to {
        return to;
    }
    // This form of the sum keeps a coordinate that has not changed exactly as it is.
    Isometry3d::new(
        from.translation + (to.translation - from.translation) * fraction,
        from.rotation.lerp(to.rotation, fraction),
    )
}

/// Gives each animated body the velocity that takes it to its `Transform`.
pub(crate) fn follow_transforms(mut physics: ResMut<Physics>, bodies: Bodies<'_, '_>, time: Res<Time<Fixed>>) {
    for at in 0..physics.ledger.animated.len() {
        let entity = physics.ledger.animated[at];
        let (Ok(id), Ok((&transform, ..))) = (physics.body_id(entity), bodies.all.get(entity)) else { continue };
        let Transform { translation, rotation, .. } = compose(bodies.frame_above(entity), transform);
        let moved = physics
            .world
            .body_mut(id)
            .and_then(|mut body| body.move_towards(translation, rotation.to_array(), time.timestep().as_secs_f32()));
        physics.accept(entity, moved);
    }
}

type Roots<'w, 's> = Query<'w, 's, (&'static mut Transform, Motion), Without<ChildOf>>;

pub(crate) fn write_back(
    (physics, mut moving): (Res<Physics>, ResMut<Moving>),
    mut bodies: ParamSet<(Roots<'_, '_>, Bodies<'_, '_>)>,
    nested: Query<Entity, (With<Shown>, With<ChildOf>)>,
) {
    let engine = &physics.world;
    moving.clear();
    moving.is_dense = engine.moved_bodies().size_hint().1.is_none_or(|most| most > engine.body_count() / DENSE);
    if moving.is_dense {
        bodies.p0().iter_mut().for_each(|(transform, motion)| {
            let taken = engine.body(motion.0.id).ok().and_then(|body| take_motion(motion, body, true));
            if let Some((mut shown, pose)) = taken {
                write(transform, &mut shown, pose);
            }
        });
        moving.listed.extend(&nested);
    } else {
        moving.listed.extend(engine.moved_bodies().map(|body| entity_of(body.user_data())));
    }
    let mut bodies = bodies.p1();
    moving.listed.retain(|&entity| bodies.read(entity, engine, true));
    bodies.finish(&physics);
}

/// Brings the components of bodies that were edited outside a step up to date.
pub(crate) fn refresh(mut physics: ResMut<Physics>, mut bodies: Bodies<'_, '_>) {
    if !physics.touched.is_empty() {
        for entity in std::mem::take(&mut physics.touched) {
            bodies.read(entity, &physics.world, false);
        }
        bodies.finish(&physics);
    }
}

/// Systems in the fixed schedules must see true poses, or their results would depend on the frame rate.
pub(crate) fn show_current(mut showing: Showing<'_, '_>) {
    showing.at(1.0);
}

pub(crate) fn interpolate(mut showing: Showing<'_, '_>, time: Res<Time<Fixed>>) {
    showing.at(time.overstep_fraction());
}

#[derive(SystemParam)]
pub(crate) struct Showing<'w, 's> {
    physics: Res<'w, Physics>,
    moving: Res<'w, Moving>,
    bodies: ParamSet<
        'w,
        's,
        (Query<'w, 's, (&'static mut Transform, &'static mut Shown), Without<ChildOf>>, Bodies<'w, 's>),
    >,
}

impl Showing<'_, '_> {
    fn at(&mut self, fraction: f32) {
        if self.moving.is_dense {
            self.bodies.p0().iter_mut().for_each(|(transform, mut shown)| {
                if shown.poses[0] != shown.poses[1] {
                    let pose = between(shown.poses, fraction);
                    write(transform, &mut shown, pose);
                }
            });
        }
        self.bodies.p1().show(&self.moving, fraction, &self.physics);
    }
}
