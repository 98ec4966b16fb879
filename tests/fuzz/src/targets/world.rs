//! Calls to a world, chosen by the input's bytes. Any call may be refused, and none may leave a state that is not finite.

use std::path::Path;

use carom::prelude::*;
use carom::{Articulation, Error, Link, LinkJoint, Snapshot};

use super::support::{Outcome, assert_finite};

/// Each call takes this many bytes, so that a mutation of one leaves the others as they are.
const CALL_BYTES: usize = 24;
const MAX_CALLS: usize = 160;
const KINDS_OF_CALL: u8 = 48;
/// Enough for a body to leave its new mass pending.
const MANY_SHAPES: usize = 34;
const TIMESTEP: Real = 1.0 / 60.0;
/// What the highest bytes stand for.
const EXTREMES: [Real; 8] = [0.0, 1e-30, 1e-5, 1e4, 1e9, -1e9, 3e38, Real::NAN];

/// Every kind of call, with ordinary numbers, in a few orders.
pub(super) fn seeds(_: &Path) -> Vec<Vec<u8>> {
    let seed = |order: u32| {
        let call = |index: u32| {
            let kind = if index < 8 { 0 } else { (index * (2 * order + 1)) as u8 };
            let noise =
                (1..CALL_BYTES as u32).map(move |at| crc32fast::hash(&(order << 16 | index << 8 | at).to_le_bytes()));
            [kind].into_iter().chain(noise.map(|noise| (noise % 240) as u8))
        };
        (0..72).flat_map(call).collect()
    };
    (0..6).map(seed).collect()
}

pub(super) fn run(bytes: &[u8]) -> Outcome {
    let mut world = World::builder().ccd_passes(4).sleep_threshold(0.3, 0.05).build()?;
    let ground = world.add_body(Body::fixed().position([0.0, -1.0, 0.0]).shape(Shape::plane([0.0, 1.0, 0.0])))?;
    let mut session = Session { snapshot: world.snapshot()?, world, bodies: vec![ground] };
    for call in bytes.chunks_exact(CALL_BYTES).take(MAX_CALLS) {
        let _ = session.call(&mut Arguments(call));
        assert_finite(&session.world);
    }
    Ok(())
}

/// The bytes of one call. They read as zeros when they have run out.
struct Arguments<'a>(&'a [u8]);

impl Arguments<'_> {
    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    fn choose<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(usize::from(self.byte()).checked_rem(items.len())?).cloned()
    }

    /// From -2 to 2, or an extreme.
    fn number(&mut self) -> Real {
        match self.byte() {
            byte @ 248.. => EXTREMES[usize::from(byte - 248)],
            byte => Real::from(byte) / 62.0 - 2.0,
        }
    }

    fn size(&mut self) -> Real {
        0.4 * self.number().abs()
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::from_fn(|_, _| self.number())
    }

    fn quaternion(&mut self) -> [Real; 4] {
        [(); 4].map(|()| self.number())
    }

    fn body_kind(&mut self) -> BodyKind {
        *[BodyKind::Static, BodyKind::Kinematic].get(usize::from(self.byte() % 7)).unwrap_or(&BodyKind::Dynamic)
    }

    fn geometry(&mut self) -> Result<Geometry, Error> {
        let (kind, [a, b, c]) = (self.byte() % 11, [(); 3].map(|()| self.size()));
        let corners = [[0.0; 3], [a, 0.0, 0.0], [0.0, b, 0.0], [0.0, 0.0, c]];
        Ok(match kind {
            0 => Geometry::Sphere { radius: a },
            1 => Geometry::Cuboid { half_extents: Vec3::new(a, b, c) },
            2 => Geometry::Capsule { radius: a, half_height: b },
            3 => Geometry::Cylinder { radius: a, half_height: b },
            4 => ConvexHull::new(corners)?.into(),
            5 => TriangleMesh::new(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])?.into(),
            6 => Geometry::Cone { radius: a, half_height: b },
            7 => Geometry::TaperedCapsule { bottom_radius: a, top_radius: c, half_height: b },
            8 => Geometry::RoundedCuboid { half_extents: Vec3::new(a, b, c), edge_radius: 0.2 * a },
            9 => Geometry::from(ConvexHull::new(corners)?).scaled([b, -c, 1.0])?,
            _ => HeightField::new(vec![0.0, a, b, c], 2, [2.0; 2])?.into(),
        })
    }

    fn shape(&mut self) -> Result<Shape, Error> {
        let flags = PairFlags::from_bits_truncate(u16::from_le_bytes([self.byte(), self.byte()]));
        Ok(Shape::new(self.geometry()?).position(0.1 * self.vector()).notify(flags))
    }

    fn joint(&mut self, first: BodyId, second: BodyId) -> Joint {
        let (number, anchor, axis) = (self.number(), self.vector(), self.vector());
        let joint = match self.byte() % 5 {
            0 => Joint::fixed(first, second).break_force(2000.0 * number),
            1 => Joint::spherical(first, second).cone(number, 1.0),
            2 => Joint::revolute(first, second).motor(Motor::velocity(number, 100.0)),
            3 => Joint::prismatic(first, second).limits(-number, number).collide(true),
            _ => Joint::distance(first, second).spring(Spring::new(1000.0 * number, 10.0)),
        };
        joint.anchor(anchor).axis(axis)
    }

    fn probe(&mut self) -> Result<Probe, Error> {
        let (position, direction) = (self.vector(), self.vector());
        Ok(match self.byte() % 5 {
            0 => Probe::ray(position, direction),
            1 => Probe::cast(self.geometry()?, position, direction).within(4.0),
            2 => Probe::overlap(self.geometry()?, position).rotation(self.quaternion()),
            3 => Probe::near(self.geometry()?, position).within(1.0),
            _ => Probe::point(position),
        })
    }
}

struct Session {
    world: World,
    snapshot: Snapshot,
    /// Stale handles stay, to be refused.
    bodies: Vec<BodyId>,
}

impl Session {
    fn call(&mut self, input: &mut Arguments<'_>) -> Result<(), Error> {
        let (kind, world) = (input.byte() % KINDS_OF_CALL, &mut self.world);
        let [body, other] = [(); 2].map(|()| input.choose(&self.bodies).unwrap());
        let shapes = world.body(body).map(|body| Vec::from_iter(body.shapes())).unwrap_or_default();
        match (kind, input.choose(&shapes)) {
            (0 | 1, _) => {
                let new = Body::new(input.body_kind()).position(input.vector()).rotation(input.quaternion());
                self.bodies.push(world.add_body(new.shape(input.shape()?))?);
            }
            (2, _) => world.remove_body(body)?,
            (3, _) => _ = world.body_mut(body)?.add_shape(input.shape()?)?,
            (4, _) => world.body_mut(body)?.set_kind(input.body_kind())?,
            (5, _) => world.body_mut(body)?.set_pose(input.vector(), input.quaternion())?,
            (6, _) => world.body_mut(body)?.set_velocity(30.0 * input.vector(), input.vector())?,
            (7, _) => world.body_mut(body)?.add_force_at(100.0 * input.vector(), input.vector())?,
            (8, _) => world.body_mut(body)?.set_mass(50.0 * input.size())?,
            (9, _) => world.body_mut(body)?.set_locked_axes(LockedAxes::from_bits_truncate(input.byte()))?,
            (10, _) => world.body_mut(body)?.set_force_threshold(Some(500.0 * input.size()))?,
            (11, _) => world.body_mut(body)?.set_ccd(input.byte() > 60),
            (12, _) => world.body_mut(body)?.refilter(),
            (13, Some(shape)) => world.remove_shape(shape)?,
            (14, Some(shape)) => world.shape_mut(shape)?.set_geometry(input.geometry()?)?,
            (15, Some(shape)) => world.shape_mut(shape)?.set_local_pose(input.vector(), input.quaternion())?,
            (16, Some(shape)) => world.shape_mut(shape)?.set_offsets(0.1 * input.size(), 0.01 * input.number())?,
            (17, Some(shape)) => world.shape_mut(shape)?.set_trigger(input.byte() > 127)?,
            (18, Some(shape)) => {
                let material =
                    Material::new().friction(input.size()).restitution(input.size()).rolling_resistance(input.size());
                let material = world.add_material(material)?;
                world.shape_mut(shape)?.set_material(material)?;
            }
            (19, _) => _ = world.add_joint(input.joint(body, other))?,
            (20, _) => {
                let joint = world.body(body)?.joints().min();
                joint.map_or(Ok(()), |joint| world.remove_joint(joint))?;
            }
            (21, _) => _ = CharacterController::new().drive(world, body, 5.0 * input.vector(), TIMESTEP)?,
            (22, _) => {
                let probe = input.probe()?;
                assert!(world.query().all(&probe)?.iter().all(|hit| hit.distance().is_finite()), "{probe:?}");
            }
            (23, _) => world.snapshot_into(&mut self.snapshot).unwrap(),
            (24, _) => world.restore(&self.snapshot),
            (25, _) => {
                let loaded = World::builder().load(&world.save().unwrap()).build().unwrap();
                assert_eq!(loaded.state_hash(), world.state_hash());
                *world = loaded;
            }
            (26, _) => _ = world.step(input.size())?,
            (27, _) => world.body_mut(body)?.set_enabled(input.byte() > 60)?,
            (28, Some(shape)) => world.shape_mut(shape)?.set_enabled(input.byte() > 60),
            (29, _) => world.body_mut(body)?.sleep()?,
            (30, _) => world.body_mut(body)?.set_max_speeds(Some(10.0 * input.size()), Some(10.0 * input.size()))?,
            (31, Some(shape)) => world.shape_mut(shape)?.set_density(1000.0 * input.size())?,
            (32, Some(shape)) => world.shape_mut(shape)?.set_hole([0, 0], input.byte() > 127)?,
            (33, _) if shapes.len() < MANY_SHAPES => {
                let (size, stride) = (input.size(), input.vector());
                for at in 0..MANY_SHAPES {
                    world.body_mut(body)?.add_shape(Shape::sphere(size).position(stride * at as Real))?;
                }
            }
            (34, _) => world.body_mut(body)?.apply_impulse_at(10.0 * input.vector(), input.vector())?,
            (35, _) => {
                let wheel = Wheel::new(input.vector(), input.size()).drive(100.0 * input.size());
                world.add_vehicle(body, Vehicle::new().wheel(wheel))?;
                world.vehicle_mut(body)?.set_controls(Controls::new().throttle(input.number()))?;
            }
            (36, _) => {
                let link = |name, input: &mut Arguments<'_>| {
                    Ok::<_, Error>(Link::new(
                        name,
                        Body::dynamic().position(input.vector()).shape(Shape::new(input.geometry()?)),
                    ))
                };
                let hinge = LinkJoint::hinge("hinge", input.vector().cast::<f64>());
                let robot = Articulation::new()
                    .link(link("base", input)?)
                    .link(link("arm", input)?.parent("base").joint(hinge));
                let id = world.add_articulation(robot)?;
                self.bodies.extend(world.articulation(id)?.links().map(|(_, link)| link.id()));
            }
            _ => _ = world.step(TIMESTEP).unwrap(),
        }
        Ok(())
    }
}
