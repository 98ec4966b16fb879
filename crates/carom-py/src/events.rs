//! Events and contacts as the rows of structured arrays. The dtypes of `carom.events` name the columns, in the same order.

use carom::events::{ContactPoint, FrictionAnchor, ItemSet, JointEnding, Velocities};
use carom::math::{Real, Vec3};
use carom::{BodyRef, BodyTag, ShapeTag};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::errors::Result;
use crate::world::World;

crate::words::python_classes! {
    Events "carom.events" "Events";
    Contacts "carom.events" "Contacts";
    Records "carom.typing" "Records";
}

/// Rows of 64-bit integers and doubles.
#[derive(Default)]
pub(crate) struct Table {
    bytes: Vec<u8>,
    rows: i64,
}

impl Table {
    pub(crate) fn row(&mut self) -> &mut Self {
        self.rows += 1;
        self
    }

    pub(crate) fn integers(&mut self, values: impl IntoIterator<Item = i64>) -> &mut Self {
        self.bytes.extend(values.into_iter().flat_map(i64::to_ne_bytes));
        self
    }

    pub(crate) fn reals<'a>(&mut self, values: impl IntoIterator<Item = &'a Real>) -> &mut Self {
        self.bytes.extend(values.into_iter().flat_map(|&value| f64::from(value).to_ne_bytes()));
        self
    }

    fn pair(&mut self, bodies: [BodyTag; 2], shapes: [ShapeTag; 2]) -> &mut Self {
        self.integers(bodies.map(|own| own.id().to_bits() as i64)).integers(shapes.map(|own| own.id().to_bits() as i64))
    }

    fn points(&mut self, owner: i64, points: impl Iterator<Item = ContactPoint>) {
        for point in points {
            self.row().integers([owner]).reals(&point.position()).reals(&point.normal()).reals(&[point.separation()]);
            self.reals(&point.impulse()).integers(point.triangles().map(|own| own.map_or(-1, i64::from)));
            self.integers(point.materials().map(|own| own.to_bits() as i64));
        }
    }

    fn anchors(&mut self, owner: i64, anchors: impl Iterator<Item = FrictionAnchor>) {
        anchors.for_each(|anchor| _ = self.row().integers([owner]).reals(&anchor.position()).reals(&anchor.impulse()));
    }

    /// What was not asked for is NaN.
    fn extra(&mut self, report: i64, set: &ItemSet<'_>) {
        let missing = [Vec3::repeat(Real::NAN); 2];
        self.row().integers([report, set.pass().into()]).reals(&[set.time()]);
        for both in [set.pre_solver_velocity(), set.post_solver_velocity()] {
            let parts = [Velocities::linear, Velocities::angular].map(|part| both.as_ref().map_or(missing, part));
            self.reals(parts.iter().flatten().flatten());
        }
        let positions = set.pose().map_or(missing, |poses| poses.map(|pose| pose.translation.vector));
        let rotations = set.pose().map_or([[Real::NAN; 4]; 2], |poses| poses.map(|pose| pose.rotation.coords.into()));
        self.reals(positions.iter().flatten()).reals(rotations.iter().flatten());
    }

    pub(crate) fn into_bytes(self, py: Python<'_>) -> Bound<'_, PyByteArray> {
        PyByteArray::new(py, &self.bytes)
    }
}

pub(crate) fn event_tables(events: &carom::Events) -> [Table; 6] {
    let [mut entries, mut points, mut anchors, mut extra, mut triggers, mut joints]: [Table; 6] = Default::default();
    for (number, report) in (0..).zip(events.contacts()) {
        let mut sets = vec![-1; report.entries().len()];
        for set in report.item_sets() {
            sets[set.index().into()..][..set.entries().len()].fill(extra.rows);
            extra.extra(number, &set);
        }
        for (entry, set) in report.entries().zip(sets) {
            points.points(entries.rows, entry.points());
            anchors.anchors(entries.rows, entry.anchors());
            entries.row().integers([number]).pair(report.bodies(), entry.shapes());
            entries.integers([
                entry.events().bits().into(),
                entry.flags().bits().into(),
                report.flags().bits().into(),
                set,
            ]);
            entries.reals(&entry.normal_impulse()).reals(&entry.friction_impulse());
        }
    }
    for event in events.triggers() {
        triggers.row().pair([event.trigger_body(), event.other_body()], [event.trigger(), event.other()]);
        triggers.integers([event.event().bits().into(), event.flags().bits().into()]);
    }
    for event in events.joints() {
        joints
            .row()
            .integers([event.joint().id().to_bits() as i64])
            .integers(event.bodies().map(|own| own.id().to_bits() as i64));
        joints.integers([(event.ending() == JointEnding::Broke).into()]).reals(&event.force()).reals(&event.torque());
    }
    [entries, points, anchors, extra, triggers, joints]
}

pub(crate) fn contact_tables(body: BodyRef<'_>) -> [Table; 2] {
    let [mut contacts, mut points]: [Table; 2] = Default::default();
    for contact in body.contacts() {
        points.points(contacts.rows, contact.points());
        contacts.row().pair(contact.bodies(), contact.shapes()).reals(&contact.force());
    }
    [contacts, points]
}

/// Hands tables to a class or a function of `carom.events`.
fn read<const N: usize>(name: &str, world: &Bound<'_, World>, tables: [Table; N]) -> Result<Py<PyAny>> {
    let tables = tables.map(|table| table.into_bytes(world.py()));
    Ok(world.py().import("carom.events")?.call_method1(name, (world, tables))?.unbind())
}

pub(crate) fn events(world: &Bound<'_, World>, tables: [Table; 6]) -> Result<Events> {
    read("Events", world, tables).map(Events)
}

pub(crate) fn contacts(world: &Bound<'_, World>, tables: [Table; 2]) -> Result<Contacts> {
    read("_contacts", world, tables).map(Contacts)
}
