//! The worlds of a `carom.Batch`, and the one call that resets, writes, steps and reads them.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use carom::math::Real;
use carom::scene::Run;
use carom::{BodyId, Field, SavedWorld};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::{Array, Numbers, check_size};
use crate::errors::{Failure, Result, invalid};
use crate::guard::{POLL_PERIOD, Watch, lock};
use crate::reader::Reader;
use crate::threads::Threads;
use crate::world::World;

/// The most bodies in all the copies together.
const MAX_BODIES: usize = 1 << 24;

/// Reading the clock for every copy would be felt where a step takes a few microseconds.
const POLL_STRIDE: usize = 8;

struct State {
    template: Run,
    worlds: Vec<carom::World>,
    /// What a reset goes back to, for each copy that has parameters of its own.
    starts: Vec<Mutex<Option<Box<carom::World>>>>,
    batch: carom::Batch,
    threads: Threads,
}

/// Private. Use `Batch`.
#[pyclass(module = "carom._native", frozen)]
pub(crate) struct Copies {
    hooks: Py<PyAny>,
    state: Mutex<State>,
}

/// One field's new values: a row for all the copies, or one for each that is selected.
struct Edit<'a> {
    field: Field,
    bodies: &'a [BodyId],
    values: Vec<f64>,
    width: usize,
}

impl Edit<'_> {
    fn row(&self, row: usize) -> &[f64] {
        if self.values.len() == self.width { &self.values } else { &self.values[row * self.width..][..self.width] }
    }

    /// Whether a value that one copy takes might be refused by another.
    fn depends_on_copy(&self) -> bool {
        self.field.is_of_bodies() || self.field == Field::Friction
    }

    /// Whether it outlasts a reset.
    fn is_parameter(&self) -> bool {
        use Field::*;
        matches!(self.field, Masses | Friction | Restitution | Gravity | Stiffness | Damping | MaxForces)
    }
}

struct Call<'a> {
    /// For each copy, its row in the arrays if it is selected.
    rows: Vec<Option<usize>>,
    resets: bool,
    edits: Vec<Edit<'a>>,
    duration: Real,
    steps: u64,
    /// Each with the shape of its array for one copy.
    readers: Vec<(&'a Reader, Vec<usize>)>,
}

type SavedCopy<'py> = (Bound<'py, PyBytes>, Option<Bound<'py, PyBytes>>);
type Outcome<T> = std::result::Result<T, carom::Error>;

fn in_copy(copy: usize, what: &str, error: &carom::Error) -> Failure {
    invalid(format!("{what}, in copy {copy}: {error}"))
}

impl State {
    /// Nothing is changed until every value has been checked.
    fn check(&mut self, call: &Call<'_>, first_copy: usize) -> Result<()> {
        let Self { template, worlds, starts, batch, .. } = self;
        let fault = |copy: usize, world: &carom::World, of_bodies: bool| {
            let (row, mut edits) =
                (call.rows[copy]?, call.edits.iter().filter(|own| own.depends_on_copy() == of_bodies));
            edits.find_map(|own| {
                Some(Box::new((copy, (own.field, world.check_field(own.field, own.bodies, own.row(row)).err()?))))
            })
        };
        // Only what a body or a material may be given depends on the copy, so the other checks leave the copies out of the cache.
        let mut faults = vec![(0..worlds.len()).find_map(|copy| fault(copy, template.world(), false))];
        if call.edits.iter().any(Edit::depends_on_copy) {
            faults.extend(batch.map_selected(
                worlds,
                |copy| call.rows[copy].is_some(),
                |copy, world| {
                    let start = starts[copy].lock().unwrap_or_else(PoisonError::into_inner);
                    fault(copy, if call.resets { start.as_deref().unwrap_or(template.world()) } else { world }, true)
                },
            ));
        }
        let first = faults.into_iter().flatten().next().map(|fault| *fault);
        first.map_or(Ok(()), |(copy, (field, error))| Err(in_copy(first_copy + copy, field.name(), &error)))
    }

    /// Resets and edits the copies if this `is_first`, steps them, and reads them if this `is_last`.
    fn pass(
        &mut self,
        call: &Call<'_>,
        steps: u64,
        [is_first, is_last]: [bool; 2],
        watch: &Watch,
    ) -> Vec<Outcome<Vec<f64>>> {
        let Self { template, worlds, starts, batch, .. } = self;
        let sizes = Vec::from_iter(call.readers.iter().map(|(_, shape)| shape.iter().product::<usize>()));
        batch.map_selected(
            worlds,
            |copy| call.rows[copy].is_some(),
            |copy, world| {
                if is_first {
                    let (mut start, row) = (
                        starts[copy].lock().unwrap_or_else(PoisonError::into_inner),
                        call.rows[copy].unwrap_or_default(),
                    );
                    if call.resets {
                        world.clone_from(start.as_deref().unwrap_or(template.world()));
                    }
                    for own in &call.edits {
                        world.write_field(own.field, own.bodies, own.row(row))?;
                        if own.is_parameter() {
                            let start = start.get_or_insert_with(|| template.world().clone().into());
                            start.write_field(own.field, own.bodies, own.row(row))?;
                        }
                    }
                }
                (0..steps).try_for_each(|_| world.step_untimed(call.duration).map(drop))?;
                // After Ctrl-C the rest of the copies still take these steps, so that all stay level, but are not read.
                if call.rows[copy].unwrap_or_default().is_multiple_of(POLL_STRIDE) && watch.poll()
                    || watch.is_stopped()
                    || !is_last
                {
                    return Ok(Vec::new());
                }
                let mut values = vec![0.0; sizes.iter().sum()];
                let mut rest = &mut values[..];
                for ((reader, _), &size) in call.readers.iter().zip(&sizes) {
                    let own;
                    (own, rest) = rest.split_at_mut(size);
                    reader.read(world, own)?;
                }
                Ok(values)
            },
        )
    }

    fn run(&mut self, call: &Call<'_>, first_copy: usize) -> Result<Vec<Array>> {
        if self.threads.renew()? {
            self.batch = carom::Batch::with_executor(self.threads.executor());
        }
        if !call.edits.is_empty() {
            self.check(call, first_copy)?;
        }
        // Several steps in one pass keep a world in the cache, but only the end of a pass can be the end of the call.
        let (watch, mut left, mut stride) = (Watch::new(), call.steps, 1);
        let rows = loop {
            let (steps, began) = (stride.min(left), Instant::now());
            let rows = self.pass(call, steps, [left == call.steps, steps == left], &watch);
            left -= steps;
            if left == 0 || watch.poll() {
                break rows.into_iter().collect::<Outcome<Vec<_>>>()?;
            }
            stride *= if began.elapsed() < POLL_PERIOD { 4 } else { 1 };
        };
        watch.finish()?;
        let mut first = 0;
        let arrays = call.readers.iter().map(|(_, shape)| {
            let size: usize = shape.iter().product();
            let mut values = Vec::with_capacity(rows.len() * size);
            rows.iter().for_each(|row| values.extend_from_slice(&row[first..first + size]));
            first += size;
            Array::new(values, [&[rows.len()], &shape[..]].concat())
        });
        Ok(arrays.collect())
    }
}

#[pymethods]
impl Copies {
    #[new]
    fn new(py: Python<'_>, world: &World, count: usize, threads: usize) -> Result<Self> {
        if world.has_callbacks {
            return Err(invalid(
                "a batch runs without the GIL, so its world can have filter rules but no Python callback",
            ));
        }
        let mut template = world.with(|run| Ok(run.clone()))?;
        if template.has_actions() {
            return Err(invalid("a batch cannot follow a scene's actions, and this scene has some to come"));
        }
        let bodies = count.saturating_mul(template.world().body_count().max(1));
        if !(1..=MAX_BODIES).contains(&bodies) {
            return Err(invalid(format!("a batch must have from 1 to {MAX_BODIES} bodies in all, not {bodies}")));
        }
        crate::world::move_to(&mut template, &Threads::new(1)?)?;
        let (threads, watch) = (Threads::new(threads)?, Watch::new());
        let worlds =
            py.detach(|| Vec::from_iter((0..count).take_while(|_| !watch.poll()).map(|_| template.world().clone())));
        watch.finish()?;
        let (starts, batch) =
            ((0..count).map(|_| Mutex::default()).collect(), carom::Batch::with_executor(threads.executor()));
        Ok(Self {
            hooks: world.hooks.clone_ref(py),
            state: Mutex::new(State { template, worlds, starts, batch, threads }),
        })
    }

    /// The shape of what a reader gives for one copy. It is tried on the template, so that it cannot fail after a step.
    fn shape(&self, reader: &Reader) -> Result<Vec<usize>> {
        let state = lock(&self.state, "batch")?;
        let shape = reader.shape(state.template.world());
        reader.read(state.template.world(), &mut vec![0.0; shape.iter().product()])?;
        Ok(shape)
    }

    #[expect(clippy::too_many_arguments, reason = "one call does all, so that each world is visited once")]
    fn run(
        &self,
        py: Python<'_>,
        mask: Option<&[u8]>,
        resets: bool,
        edits: Vec<(Py<Reader>, Numbers)>,
        duration: Real,
        steps: u64,
        readers: Vec<Py<Reader>>,
        first_copy: usize,
    ) -> Result<Vec<Array>> {
        let state = &mut *lock(&self.state, "batch")?;
        carom::World::check_duration(duration)?;
        let (mut count, template) = (0, state.template.world());
        let is_selected = |copy: &usize| mask.is_none_or(|mask| mask.get(*copy).is_some_and(|&own| own != 0));
        let rows =
            Vec::from_iter((0..state.worlds.len()).map(|copy| is_selected(&copy).then(|| (count, count += 1).0)));
        let edits = edits.iter().map(|(reader, numbers)| {
            let ((field, bodies), width) = (reader.get().as_field()?, reader.get().shape(template).iter().product());
            let values = match numbers.values.len() {
                _ if numbers.shape.is_empty() => reader.get().values(template, numbers.clone())?,
                length if length == width || length == width * count => numbers.values.clone(),
                _ => return Err(numbers.wrong_shape(field.name(), "a row for each copy")),
            };
            Ok(Edit { field, bodies, values, width })
        });
        let readers = Vec::from_iter(readers.iter().map(|own| (own.get(), own.get().shape(template))));
        check_size(readers.iter().map(|(_, shape)| shape.iter().product::<usize>().saturating_mul(count)).sum())?;
        let call = Call { rows, resets, edits: edits.collect::<Result<_>>()?, duration, steps, readers };
        py.detach(|| state.run(&call, first_copy))
    }

    fn state_hashes(&self) -> Result<Vec<u64>> {
        Ok(lock(&self.state, "batch")?.worlds.iter().map(carom::World::state_hash).collect())
    }

    fn world(&self, py: Python<'_>, copy: usize) -> Result<World> {
        let state = lock(&self.state, "batch")?;
        let mut run = state.template.clone();
        run.world_mut().clone_from(state.worlds.get(copy).ok_or_else(|| invalid("there is no such copy"))?);
        World::from_run(run, self.hooks.bind(py), Threads::new(1)?)
    }

    /// Each copy and its own start, if it has one, without the geometry that they share with the template.
    fn save<'py>(&self, py: Python<'py>) -> Result<Vec<SavedCopy<'py>>> {
        let state = lock(&self.state, "batch")?;
        let save = |world: &carom::World| -> Result<_> {
            py.check_signals()?;
            Ok(PyBytes::new(py, &world.save_beside(state.template.world())?.to_bytes()?))
        };
        let each = state.worlds.iter().zip(&state.starts).map(|(world, start)| {
            Ok((save(world)?, start.lock().unwrap_or_else(PoisonError::into_inner).as_deref().map(save).transpose()?))
        });
        each.collect()
    }

    fn load(&self, py: Python<'_>, copies: Vec<SavedCopy<'_>>) -> Result<()> {
        let state = &mut *lock(&self.state, "batch")?;
        if copies.len() != state.worlds.len() {
            return Err(invalid(format!(
                "the snapshot has {} copies, and the batch {}",
                copies.len(),
                state.worlds.len()
            )));
        }
        let script = state.template.save()?;
        let load = |bytes: &Bound<'_, PyBytes>| -> Result<_> {
            py.check_signals()?;
            let saved = SavedWorld::from_bytes(bytes.as_bytes())?.beside(state.template.world());
            let builder = crate::hooks::install(carom::World::builder(), self.hooks.bind(py))?;
            let run = carom::scene::Scene::from_saved(saved.with_attachment(script.attachment()))?.start(builder)?;
            Ok(run.world().clone())
        };
        let each = copies
            .iter()
            .map(|(world, start)| Ok((load(world)?, Mutex::new(start.as_ref().map(load).transpose()?.map(Box::new)))));
        (state.worlds, state.starts) = each.collect::<Result<_>>()?;
        Ok(())
    }

    fn __traverse__(&self, visit: pyo3::PyVisit<'_>) -> std::result::Result<(), pyo3::PyTraverseError> {
        visit.call(&self.hooks)
    }
}
