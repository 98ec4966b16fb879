//! Decides the response between two collision models: their own, a rule's, or the contact manager's.

use std::collections::{BTreeMap, BTreeSet};

use carom_core::{ResponseKind, Stick};

use super::components::ElementKind;
use super::document::{Document, Element, parse_bool};
use crate::error::SceneError;
use crate::message::unknown;
use crate::model::{Diagnostics, PipelineDef};
use crate::text::parse_finite;
use crate::xml::check_limit;

/// The friction coefficient of an `LCPConstraintSolver` that gives none.
const DEFAULT_SOLVER_MU: f32 = 0.6;
/// Each collision model is tried against every rule.
const MAX_RULES: usize = 1024;

/// With none, a pair is detected and nothing pushes it apart.
pub(super) type Response = Option<ResponseKind>;

/// Each response's name, with its default parameters.
const RESPONSES: [(&str, Response); 7] = [
    ("FrictionContactConstraint", Some(ResponseKind::Friction(PipelineDef::DEFAULT_MU))),
    ("PenalityContactForceField", Some(ResponseKind::Penalty)),
    ("StickContactConstraint", Some(ResponseKind::Stick(Stick::ForGood))),
    ("nullptr", None),
    ("FrictionContact", Some(ResponseKind::Friction(PipelineDef::DEFAULT_MU))),
    ("default", Some(ResponseKind::Penalty)),
    ("null", None),
];

/// What decides a collision model's responses. Models that are alike in this are one class.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct ClassKey<'a> {
    own: Option<&'a str>,
    /// For each rule, which of its two sides the model matches.
    sides: Vec<[bool; 2]>,
}

struct Class<'a> {
    key: ClassKey<'a>,
    own: Option<Response>,
}

pub(super) struct Responses<'a> {
    manager: Option<Element<'a>>,
    solver: Option<Element<'a>>,
    /// The manager's own.
    pub(super) usual: Response,
    /// Two selectors, each a model's name, a group or `*`.
    rules: Vec<([&'a str; 2], Response)>,
    classes: Vec<Class<'a>>,
    class_numbers: BTreeMap<ClassKey<'a>, usize>,
}

impl<'a> Responses<'a> {
    pub(super) fn new(document: &'a Document, diagnostics: &mut Diagnostics) -> Result<Self, SceneError> {
        let manager = document.elements().find(|element| element.kind() == ElementKind::Response);
        let solver = document.elements().find(|element| element.tag() == "LCPConstraintSolver");
        let (rules, classes, class_numbers) = Default::default();
        let mut all = Self { manager, solver, usual: Some(ResponseKind::Penalty), rules, classes, class_numbers };
        let Some(manager) = manager else {
            diagnostics.warnings.push("there is no CollisionResponse, so PenalityContactForceField is used".into());
            return Ok(all);
        };
        let name = manager.text("response")?.unwrap_or_else(|| {
            manager.warn(diagnostics, "it names no response, so PenalityContactForceField is used");
            "default"
        });
        let parameters = manager.text("responseParams")?.unwrap_or_default();
        let text = format!("{name}{}{parameters}", if name.contains('?') { '&' } else { '?' });
        all.usual = all.parse(manager, &all.with_variables(&text)?, diagnostics)?;

        let words = Vec::from_iter(manager.text("rules")?.unwrap_or_default().split_whitespace());
        let (rules, rest) = words.as_chunks();
        check_limit("rules", rules.len(), MAX_RULES).map_err(|error| manager.invalid(error))?;
        if !words.is_empty() && (!rest.is_empty() || !all.is_rule_based()) {
            manager.warn(
                diagnostics,
                "some of `rules` has no effect: a RuleBasedContactManager takes two selectors and a response for each",
            );
        }
        for &[first, second, response] in rules.iter().take(if all.is_rule_based() { MAX_RULES } else { 0 }) {
            all.rules.push(([first, second], all.parse(manager, &all.with_variables(response)?, diagnostics)?));
        }
        Ok(all)
    }

    /// The line of the contact manager, or 0.
    pub(super) fn line(&self) -> u32 {
        self.manager.map_or(0, Element::line)
    }

    pub(super) fn is_rule_based(&self) -> bool {
        self.manager.is_some_and(|manager| manager.tag().starts_with("RuleBased"))
    }

    /// Replaces each `$name$` with the manager's attribute of that name.
    fn with_variables(&self, text: &str) -> Result<String, SceneError> {
        let Some(manager) = self.manager else { return Ok(text.to_owned()) };
        let parts = text.split('$').enumerate().map(|(place, part)| match manager.attribute(part) {
            _ if place % 2 == 0 => Ok(part),
            Some(value) if value.len() <= MAX_RULES => Ok(value),
            _ => Err(manager
                .invalid(format_args!("the variable {part:.64} has no value; give it as an attribute of that name"))),
        });
        parts.collect()
    }

    /// The response that an element names in `text`. Parameters may follow the name, after a `?`.
    fn parse(&self, element: Element<'_>, text: &str, diagnostics: &mut Diagnostics) -> Result<Response, SceneError> {
        let (name, parameters) = text.split_once('?').unwrap_or((text, ""));
        let known = RESPONSES.into_iter().find(|(known, _)| *known == name).map(|(_, response)| response);
        let mut response =
            known.ok_or_else(|| element.invalid(unknown("response", name, RESPONSES.map(|(name, _)| name))))?;

        let mut has_mu = false;
        for parameter in parameters.split('&').map(str::trim).filter(|parameter| !parameter.is_empty()) {
            match (&mut response, parameter.split_once('=').map(|(key, value)| (key.trim(), value.trim()))) {
                (Some(ResponseKind::Friction(mu)), Some(("mu", value))) => {
                    (*mu, has_mu) = (parse_finite(value).map_err(|error| element.invalid(error))?, true);
                }
                (Some(ResponseKind::Stick(stick)), Some(("keepAlive", value))) => {
                    let keep_alive =
                        parse_bool(value).ok_or_else(|| element.invalid("`keepAlive` must be 0, 1, false or true"))?;
                    *stick = if keep_alive { Stick::ForGood } else { Stick::WhileTouching };
                }
                _ => element.warn(diagnostics, format_args!("{parameter:?} has no effect on {name}")),
            }
        }
        if let (Some(solver), Some(ResponseKind::Friction(mu))) = (self.solver, &mut response) {
            let solver_mu = solver.non_negative("mu", DEFAULT_SOLVER_MU)?;
            if has_mu && *mu != solver_mu {
                element.warn(
                    diagnostics,
                    format_args!("its `mu` gives way to the LCPConstraintSolver's, which is {solver_mu}"),
                );
            }
            *mu = solver_mu;
        }
        Ok(response)
    }

    /// The number of the class of a collision model, which is in these groups.
    pub(super) fn classify(
        &mut self,
        model: Element<'a>,
        groups: &BTreeSet<i64>,
        diagnostics: &mut Diagnostics,
    ) -> Result<usize, SceneError> {
        let matches = |selector: &str| match selector.parse() {
            Ok(group) => groups.contains(&group),
            Err(_) => selector == "*" || selector == model.name(),
        };
        let key = ClassKey {
            own: model.text("contactResponse")?,
            sides: self.rules.iter().map(|rule| rule.0.map(matches)).collect(),
        };
        if let Some(&number) = self.class_numbers.get(&key) {
            return Ok(number);
        }
        let own = key.own.map(|text| self.parse(model, text, diagnostics)).transpose()?;
        self.class_numbers.insert(key.clone(), self.classes.len());
        self.classes.push(Class { key, own });
        Ok(self.classes.len() - 1)
    }

    /// The response that the models of a class name themselves.
    pub(super) fn own(&self, class: usize) -> Option<Response> {
        self.classes[class].own
    }

    /// Every response that some pair of models may have.
    pub(super) fn all(&self) -> impl Iterator<Item = Response> {
        self.classes
            .iter()
            .filter_map(|class| class.own)
            .chain(self.rules.iter().map(|rule| rule.1))
            .chain([self.usual])
    }

    pub(super) fn between(&self, [a, b]: [usize; 2]) -> Response {
        let [first, second] = [&self.classes[a.min(b)], &self.classes[a.max(b)]];
        let mut sides = first.key.sides.iter().zip(&second.key.sides);
        let rule = sides.position(|(first, second)| first[0] && second[1] || first[1] && second[0]);
        match (first.own, second.own) {
            (Some(one), Some(other)) if one != other && !self.is_rule_based() => self.usual,
            (one, other) => one.or(other).unwrap_or(rule.map_or(self.usual, |rule| self.rules[rule].1)),
        }
    }
}
