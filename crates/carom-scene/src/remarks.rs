//! What a user should know of how a scene was read.

use std::collections::BTreeSet;

use carom_core::BodyKind;
use carom_filter::PairFlags;

use crate::format::{BodyEntry, RuleEntry, SceneFile};

#[derive(Clone, Debug, Default)]
pub(crate) struct Remarks {
    pub(crate) skipped: BTreeSet<String>,
    pub(crate) warnings: Vec<String>,
}

impl Remarks {
    /// The first of each kind of key that is sound, and yet will do nothing.
    pub(crate) fn of_json(file: &SceneFile) -> Self {
        let later = file.actions.iter().filter_map(|action| action.refilter.as_ref()?.filter.as_ref());
        let rules = file.filter.iter().chain(later.flatten());
        let has = |rule: &RuleEntry, flag| rule.flags.is_some_and(|flags| flags.0.contains(flag));
        let unmodified = rules.clone().find(|rule| rule.modify.is_some() && !has(rule, PairFlags::MODIFY_CONTACTS));
        let lacks_only_the_flag = file.ccd_passes.is_some_and(|passes| passes > 0)
            && !file.pipeline.continuous
            && !rules.clone().any(|rule| has(rule, PairFlags::DETECT_CCD_CONTACT));
        let unswept = file.bodies.iter().find(|body| body.ccd).filter(|_| lacks_only_the_flag);
        let late = file.actions.iter().find(|action| action.step > file.steps());
        let shadowed =
            file.filter.iter().skip_while(|rule| rule.between.iter().any(|selector| &**selector != "*")).nth(1);
        let is_tuned = |body: &BodyEntry| {
            let is_damped = body.linear_damping != 0.0 || body.angular_damping != 0.0;
            body.mass.is_some() || body.gravity_scale.is_some() || is_damped || !body.locked_axes.0.is_empty()
        };
        let unmoved = file.bodies.iter().find(|body| body.kind != BodyKind::Dynamic && is_tuned(body));
        let still = file.bodies.iter().find(|body| body.kind == BodyKind::Static && body.ccd);
        let idle = [
            (shadowed.map(|rule| rule.line), "this rule comes after one that matches every pair"),
            (unmoved.map(|body| body.line), "only a dynamic body uses a mass, damping, locks or a gravity scale"),
            (still.map(|body| body.line), "`ccd` does nothing on a static body"),
            (unmodified.map(|rule| rule.line), "`modify` does nothing unless the rule's `flags` have MODIFY_CONTACTS"),
            (unswept.map(|body| body.line), "`ccd` does nothing unless a rule gives the pair DETECT_CCD_CONTACT"),
            (late.map(|action| action.line), "this action comes after the scene's last step"),
        ];
        let warnings = idle.into_iter().filter_map(|(line, message)| Some(format!("line {}: {message}", line?)));
        Self { warnings: warnings.collect(), ..Self::default() }
    }
}
