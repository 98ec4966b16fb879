//! Colliders from Bevy's meshes.

use std::collections::HashMap;

use bevy_asset::{AssetEvent, AssetId, Assets};
use bevy_ecs::entity::EntityIndexSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use carom::{ConvexHull, TriangleMesh};

use crate::frames::MAX_DEPTH;
use crate::prelude::*;

/// Gives a [`Collider`] to each `Mesh3d` on this entity or below it, once that has loaded. So it serves for a whole glTF scene. Entities
/// with one mesh share one shape, which follows changes to the mesh.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MeshCollider {
    /// The triangles themselves. On a dynamic body they are made solid, and keep their hollows.
    Triangles,
    /// Their convex hull.
    Hull,
}

impl Collider {
    /// From a mesh that is a list of triangles, and is still in the main world.
    pub fn from_mesh(mesh: &Mesh, kind: MeshCollider) -> Result<Self, PhysicsError> {
        let refuse = |cause: &dyn std::fmt::Display| PhysicsError::Mesh(cause.to_string());
        let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).map_err(|error| refuse(&error))?;
        let positions = positions.as_float3().ok_or_else(|| refuse(&"its positions are not three floats each"))?;
        if kind == MeshCollider::Hull {
            return Ok(Self::new(ConvexHull::new(positions.iter().copied())?));
        }
        let corners: Vec<u32> = match mesh.try_indices_option().map_err(|error| refuse(&error))? {
            Some(indices) => indices.iter().map(|index| index as u32).collect(),
            None => (0..positions.len() as u32).collect(),
        };
        let triangles: Vec<[u32; 3]> = match mesh.primitive_topology() {
            PrimitiveTopology::TriangleList => corners.as_chunks().0.to_vec(),
            // Every other triangle of a strip is wound the other way.
            PrimitiveTopology::TriangleStrip => {
                corners.windows(3).enumerate().map(|(at, own)| [own[at % 2], own[1 - at % 2], own[2]]).collect()
            }
            _ => return Err(refuse(&"it has points or lines, and no triangles")),
        };
        Ok(Self::new(TriangleMesh::new(positions.iter().copied(), triangles)?))
    }
}

/// On an entity whose collider was made from its mesh.
#[derive(Component, Clone, Copy)]
pub(crate) struct FromMesh;

#[derive(Resource, Default)]
pub(crate) struct Cooking {
    shapes: HashMap<(AssetId<Mesh>, MeshCollider), Collider>,
    /// Entities at or below which a mesh may need a collider, or lose one.
    pending: EntityIndexSet,
    news: MessageCursor<AssetEvent<Mesh>>,
}

pub(crate) fn watch(world: &mut World) {
    world.init_resource::<Cooking>();
    world.add_observer(|removed: On<Remove, MeshCollider>, mut cooking: ResMut<Cooking>| {
        _ = cooking.pending.insert(removed.entity)
    });
}

/// A collider that a rollback has taken away is made again too.
type Unsettled = Or<(Changed<Mesh3d>, Changed<MeshCollider>, Changed<ChildOf>, (With<FromMesh>, Without<Collider>))>;

pub(crate) fn make_colliders(
    (mut commands, mut physics, mut cooking): (Commands, ResMut<Physics>, ResMut<Cooking>),
    (assets, news): (Option<Res<Assets<Mesh>>>, Option<Res<Messages<AssetEvent<Mesh>>>>),
    (unsettled, users): (Query<Entity, (Unsettled, Allow<Disabled>)>, Query<(), (With<MeshCollider>, Allow<Disabled>)>),
    all: Query<
        (Entity, Option<&Mesh3d>, Option<&MeshCollider>, Option<&ChildOf>, Option<&Children>, Has<FromMesh>),
        Allow<Disabled>,
    >,
) {
    let Cooking { shapes, pending, news: cursor } = &mut *cooking;
    for event in news.as_deref().map(|news| cursor.read(news)).into_iter().flatten() {
        if let AssetEvent::Modified { id } | AssetEvent::Removed { id } = *event
            && [MeshCollider::Triangles, MeshCollider::Hull].map(|kind| shapes.remove(&(id, kind))) != [None, None]
            && event.is_modified(id)
        {
            pending.extend(all.iter().filter(|own| own.1.is_some_and(|mesh| mesh.id() == id)).map(|own| own.0));
        }
    }
    let mut work = std::mem::take(pending);
    work.extend((!users.is_empty()).then(|| unsettled.iter()).into_iter().flatten());
    let mut done = 0;
    while let Some(&entity) = work.get_index(done) {
        done += 1;
        let Ok((_, handle, _, _, children, has_one)) = all.get(entity) else { continue };
        work.extend(children.into_iter().flatten().copied());
        let upward = std::iter::successors(all.get(entity).ok(), |own| all.get(own.3?.parent()).ok());
        let Some((handle, &kind)) = handle.zip(upward.take(MAX_DEPTH).find_map(|own| own.2)) else {
            if has_one {
                commands.entity(entity).try_remove::<(Collider, FromMesh)>();
            }
            continue;
        };
        let collider = match (shapes.get(&(handle.id(), kind)), assets.as_ref().and_then(|assets| assets.get(handle))) {
            (Some(known), _) => Some(known.clone()),
            (None, Some(mesh)) => physics.accept(entity, Collider::from_mesh(mesh, kind)),
            (None, None) => {
                pending.insert(entity);
                continue;
            }
        };
        if let Some(collider) = collider {
            shapes.insert((handle.id(), kind), collider.clone());
            commands.entity(entity).try_insert((collider, FromMesh));
        } else if has_one {
            commands.entity(entity).try_remove::<(Collider, FromMesh)>();
        }
    }
}
