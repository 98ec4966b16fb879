//! A world's filter and its contact modifier, as `carom.filtering.Hooks` gives them.
//!
//! The engine holds that object only by a weak reference. Python's collector cannot see into the engine, so a callback that
//! refers to its own world would otherwise keep both alive for good.

use carom::filter::{FilterData, FilterFlags, FilterObject, LayerShader, Shader, Verdict};
use carom::math::Real;
use carom::{ModifiablePair, PairFlags, WorldBuilder};
use pyo3::prelude::*;
use pyo3::types::{PyWeakrefMethods, PyWeakrefReference};

use crate::arguments::get;
use crate::arrays::{Array, Vector};
use crate::errors::Result;
use crate::guard::throw;
use crate::words::{Flags, Word};

pub(crate) fn mask_of(data: FilterData) -> u32 {
    !data.words()[1]
}

/// The group is in the word that the default shader leaves free.
pub(crate) fn group_of(data: FilterData) -> u32 {
    data.words()[3]
}

pub(crate) fn with_group(data: FilterData, group: u32) -> FilterData {
    let [layers, mask, flags, _] = data.words();
    FilterData::new([layers, mask, flags, group])
}

/// A shader for shapes from Python, which all have their layers where the default shader does.
struct Layered<S>(S);

impl<S: Shader> Shader for Layered<S> {
    fn filter(&self, first: &FilterObject, second: &FilterObject) -> Verdict {
        self.0.filter(first, second)
    }

    fn has_layers(&self) -> bool {
        true
    }
}

type Rule = ([Option<u32>; 2], Flags<FilterFlags>, Flags<PairFlags>);

/// Layers come first, and then the first rule that matches. The flags that the shapes ask for are added to a rule's.
fn apply_rules(rules: &[Rule], first: &FilterObject, second: &FilterObject) -> Verdict {
    let (default, groups) =
        (LayerShader::default().filter(first, second), [first, second].map(|own| group_of(own.data())));
    let fits = |between: &[Option<u32>; 2], groups: [u32; 2]| {
        between.iter().zip(groups).all(|(own, group)| own.unwrap_or(group) == group)
    };
    match rules.iter().find(|rule| fits(&rule.0, groups) || fits(&rule.0, [groups[1], groups[0]])) {
        Some((_, action, flags)) if default.filter_flags().is_empty() => {
            let usual = if first.is_trigger() || second.is_trigger() {
                PairFlags::TRIGGER_DEFAULT
            } else {
                PairFlags::CONTACT_DEFAULT
            };
            Verdict::new(action.0, flags.0 | (default.pair_flags() - usual))
        }
        _ => default,
    }
}

/// Calls back, from any thread.
fn call<T>(hooks: &Py<PyWeakrefReference>, work: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> T {
    Python::attach(|py| work(&hooks.bind(py).upgrade().unwrap_or_else(|| py.None().into_bound(py))))
        .unwrap_or_else(|error| throw(error))
}

fn shade(hooks: &Bound<'_, PyAny>, objects: [&FilterObject; 2]) -> PyResult<Verdict> {
    let [first, second] = objects.map(|own| {
        let (data, kind) = (own.data(), Word(own.attributes().kind()));
        let notify = Flags(LayerShader::flags(data));
        (kind, own.is_trigger(), own.has_ccd(), group_of(data), LayerShader::membership(data), mask_of(data), notify)
    });
    let (action, flags): (Flags<FilterFlags>, Flags<PairFlags>) =
        hooks.call_method1("shade", (first, second))?.extract()?;
    Ok(Verdict::new(action.0, flags.0))
}

fn modify(hooks: &Bound<'_, PyAny>, pair: &mut ModifiablePair<'_>) -> PyResult<()> {
    let before = pair.points().to_vec();
    let points = Vec::from_iter(before.iter().map(|own| {
        let [position, normal, target] = [own.position(), own.normal(), own.target_velocity()].map(Array::from);
        let coefficients = (own.static_friction(), own.dynamic_friction(), own.restitution());
        (position, normal, own.separation(), target, own.max_impulse(), coefficients.0, coefficients.1, coefficients.2)
    }));
    let (bodies, shapes) = (pair.bodies().map(|own| own.id().to_bits()), pair.shapes().map(|own| own.id().to_bits()));
    let answer =
        hooks.call_method1("modify", (bodies, shapes, pair.filter_data().map(group_of), pair.is_swept(), points))?;
    // To set a value at all can change what the engine keeps, so only those that the callback changed are set.
    for ((point, old), new) in pair.points_mut().zip(&before).zip(get::<Vec<Bound<'_, PyAny>>>(&answer, "points")?) {
        let vector = |name, old: carom::math::Vec3| {
            get::<Vector>(&new, name).map(|own| Some(own.get()).filter(|own| old.as_slice() != own))
        };
        let number = |name, old: Real| get::<Real>(&new, name).map(|own| Some(own).filter(|&own| own != old));
        vector("position", old.position())?.into_iter().for_each(|own| point.set_position(own));
        vector("normal", old.normal())?.into_iter().for_each(|own| point.set_normal(own));
        vector("target_velocity", old.target_velocity())?.into_iter().for_each(|own| point.set_target_velocity(own));
        number("separation", old.separation())?.into_iter().for_each(|own| point.set_separation(own));
        number("max_impulse", old.max_impulse())?.into_iter().for_each(|own| point.set_max_impulse(own));
        number("static_friction", old.static_friction())?.into_iter().for_each(|own| point.set_static_friction(own));
        number("dynamic_friction", old.dynamic_friction())?.into_iter().for_each(|own| point.set_dynamic_friction(own));
        number("restitution", old.restitution())?.into_iter().for_each(|own| point.set_restitution(own));
        point.set_ignored(get(&new, "ignored")?);
    }
    for (name, set) in [
        ("inverse_mass_scales", ModifiablePair::set_inverse_mass_scales as fn(&mut _, _)),
        ("inverse_inertia_scales", ModifiablePair::set_inverse_inertia_scales),
    ] {
        Some(get::<[Real; 2]>(&answer, name)?)
            .into_iter()
            .filter(|&scales| scales != [1.0; 2])
            .for_each(|scales| set(pair, scales));
    }
    Ok(())
}

pub(crate) fn install(mut builder: WorldBuilder, hooks: &Bound<'_, PyAny>) -> Result<WorldBuilder> {
    let rules: Vec<Rule> = get(hooks, "rules")?;
    if get(hooks, "has_shader")? {
        let hooks = PyWeakrefReference::new(hooks)?.unbind();
        builder = builder.shader(Layered(move |first: &FilterObject, second: &FilterObject| {
            call(&hooks, |own| shade(own, [first, second]))
        }));
    } else if !rules.is_empty() {
        builder = builder
            .shader(Layered(move |first: &FilterObject, second: &FilterObject| apply_rules(&rules, first, second)));
    }
    if get(hooks, "has_modifier")? {
        let hooks = PyWeakrefReference::new(hooks)?.unbind();
        builder = builder.contact_modifier(move |pair: &mut ModifiablePair<'_>| call(&hooks, |own| modify(own, pair)));
    }
    Ok(builder)
}
