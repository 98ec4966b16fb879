//! Builds a world from a model, or from a saved world. **All that can be checked is checked before the first step.**

mod actions;
mod bodies;
mod geometry;
mod joints;
mod materials;
mod robots;

use carom_core::{ArticulationId, Handle, check};
use carom_import::error::{AtLine, Context};
use carom_import::model::RobotDef;
use carom_import::{Model, SceneError};
use carom_math::{PreciseVec3, RawRotation};
use carom_world::{Error, SavedWorld, World, WorldBuilder};

use self::actions::ActionResolver;
use self::materials::Materials;
use crate::names::Names;
use crate::pipeline::PipelineSettings;
use crate::rules::{Rules, Selectors};
use crate::saved;
use crate::script::Script;
use crate::timeline::{Edit, Timeline};

pub(crate) fn from_model(mut model: Model, builder: WorldBuilder) -> Result<(World, Script), SceneError> {
    let (settings, pipeline) = (model.settings, PipelineSettings(model.pipeline));
    let timestep = check::duration("the timestep", settings.timestep).context("timestep")?;
    let names = Names::take_from(&mut model.bodies, &mut model.joints, &model.robots)?;
    let mut selectors = Selectors::default();
    let rules = Rules::new(&model.rules, pipeline.is_continuous(), &mut selectors)?;

    let builder = settings.bounce_threshold.into_iter().fold(builder, WorldBuilder::bounce_threshold);
    let mut world = configure(builder, &pipeline, Some(&rules))?
        .gravity(settings.gravity)
        .substeps(settings.substeps)
        .ccd_passes(settings.ccd_passes)
        .sleep(settings.sleep)
        .sweeps(settings.sweeps)
        .pool_static_forces(settings.pool_static_forces)
        .build()
        .context("the settings")?;
    let materials = Materials::add_all(model.materials, &mut world)?;

    // An action's rules may have selectors of their own, which must be known before the shapes get their filter data.
    let resolver = ActionResolver::new(
        &names,
        (&model.bodies, &model.robots),
        &model.joints,
        &materials,
        pipeline.is_continuous(),
    );
    model.actions.sort_by_key(|action| action.step);
    let actions = resolver.resolve_all(&model.actions, &mut selectors)?;

    bodies::add_all(model.bodies, &model.robots, &names, &materials, selectors, &mut world)?;
    for (index, joint) in (0..).zip(&model.joints) {
        joints::add(joint, index, &names, &mut world).at_line(joint.line)?;
    }
    for (index, placed) in (0..).zip(&model.robots) {
        let closed = robots::close_loops(&placed.robot, ArticulationId::from_parts(index, 0), &mut world);
        closed.context(format_args!("robot {:?}", placed.name)).at_line(placed.line)?;
    }
    // A command is checked by trying it on a copy.
    let mut copy = None;
    for (action, def) in actions.iter().zip(&model.actions) {
        actions::check_motor(action, &mut world).at_line(def.line)?;
        if let Edit::Command { robot, name, command } = &action.edit {
            let tried = crate::command::apply(*robot, name, command, copy.get_or_insert_with(|| world.clone()));
            tried.context(carom_import::model::ActionDef::subject(action.step)).at_line(def.line)?;
        }
    }

    let timeline = Timeline { pending: actions.into_iter().rev().collect(), rules: Some(rules), ..Timeline::default() };
    let steps_planned = settings.steps;
    Ok((world, Script { about: model.about, names, timeline, pipeline, timestep, steps_planned, steps_done: 0 }))
}

/// Adds a robot to a world that is built in code.
pub(crate) fn robot_alone(
    robot: &RobotDef,
    pose: (PreciseVec3, RawRotation),
    world: &mut World,
) -> Result<ArticulationId, SceneError> {
    let materials = Materials::add_all(robot.materials.clone(), world)?;
    let id = robots::add_links(robot, bodies::of_robot(robot, &materials)?, pose, world)?;
    robots::close_loops(robot, id, world).context("the robot").map(|()| id)
}

pub(crate) fn from_saved(saved: &SavedWorld, script: &Script, builder: WorldBuilder) -> Result<World, SceneError> {
    match configure(builder, &script.pipeline, script.timeline.rules.as_ref())?.load(saved).build() {
        Err(Error::Saved(error)) => Err(saved::scene_error(error)),
        built => built.context("the settings"),
    }
}

/// Gives a builder what a saved world cannot hold: the stages, the shader and the contact modifier.
fn configure(
    builder: WorldBuilder,
    pipeline: &PipelineSettings,
    rules: Option<&Rules>,
) -> Result<WorldBuilder, SceneError> {
    let builder = builder.try_stages(|stages| pipeline.apply(stages))?;
    Ok(match rules {
        Some(rules) => builder.shader(rules.clone()).contact_modifier(rules.clone()),
        None => builder,
    })
}
