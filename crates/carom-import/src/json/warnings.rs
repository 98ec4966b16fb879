//! Finds the keys of a scene that are valid, but can have no effect.

use carom_filter::PairFlags;

use super::format::{Body, BodyKind, Rule, Scene};
use crate::model::{RuleDef, Settings};

/// A warning for the first case of each kind.
pub(super) fn find(scene: &Scene) -> Vec<String> {
    let later_rules = scene.actions.iter().filter_map(|action| action.refilter.as_ref()?.filter.as_ref());
    let rules = scene.filter.iter().chain(later_rules.flatten());
    let has = |rule: &Rule, flag| rule.flags.is_some_and(|flags| flags.0.contains(flag));
    let unmodified = rules.clone().find(|rule| rule.modify.is_some() && !has(rule, PairFlags::MODIFY_CONTACTS));

    let is_specific = |rule: &&Rule| rule.between.iter().any(|selector| &*selector.0 != RuleDef::ANY);
    let shadowed = scene.filter.iter().skip_while(is_specific).nth(1);

    let lacks_only_ccd_flag = scene.ccd_passes.is_some_and(|passes| passes > 0)
        && !scene.pipeline.continuous
        && !rules.clone().any(|rule| has(rule, PairFlags::DETECT_CCD_CONTACT));
    let unswept = scene.bodies.iter().find(|body| body.ccd && lacks_only_ccd_flag);
    let static_ccd = scene.bodies.iter().find(|body| body.kind == BodyKind::Static && body.ccd);
    let not_dynamic = scene.bodies.iter().find(|body| body.kind != BodyKind::Dynamic && has_dynamic_settings(body));

    let last_step = scene.steps.unwrap_or(Settings::default().steps);
    let late = scene.actions.iter().find(|action| action.step > last_step);

    let on_its_side = scene.robots.iter().find(|robot| scene.gravity.is_none() && robot.rotation.is_none());

    let cases = [
        (
            on_its_side.map(|robot| robot.line),
            "a robot has z up, and the default gravity is along -y; give the scene a `gravity`",
        ),
        (shadowed.map(|rule| rule.line), "this rule comes after one that matches every pair"),
        (not_dynamic.map(|body| body.line), "only a dynamic body uses a mass, damping, locks or a gravity scale"),
        (static_ccd.map(|body| body.line), "`ccd` does nothing on a static body"),
        (unmodified.map(|rule| rule.line), "`modify` does nothing unless the rule's `flags` have MODIFY_CONTACTS"),
        (unswept.map(|body| body.line), "`ccd` does nothing unless a rule gives the pair DETECT_CCD_CONTACT"),
        (late.map(|action| action.line), "this action comes after the scene's last step"),
    ];
    cases.into_iter().filter_map(|(line, message)| Some(format!("line {}: {message}", line?))).collect()
}

fn has_dynamic_settings(body: &Body) -> bool {
    let is_damped = body.linear_damping != 0.0 || body.angular_damping != 0.0;
    body.mass.is_some() || body.gravity_scale.is_some() || is_damped || !body.locked_axes.0.is_empty()
}
