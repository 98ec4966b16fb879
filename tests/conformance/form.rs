//! What every trace must obey, whatever its case.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::readings::{dot, length, numbers};
use crate::trace::{Entry, Trace, item_sets, list, step_of, text};
use crate::{Verdict, require};

/// JSON has no NaN, so one is written as null.
fn is_finite(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Array(items) => items.iter().all(is_finite),
        Value::Object(fields) => fields.values().all(is_finite),
        _ => true,
    }
}

pub(crate) fn check(trace: &Trace<'_>) -> Verdict {
    let (summary, lines) = trace.lines.split_last().ok_or("the trace is empty")?;
    let entries = trace.reports().flat_map(|line| Entry::all_of(line, 0)).count();
    let sums_up = summary["type"] == "summary" && summary["steps"] == trace.steps && summary["reports"] == entries;
    require(sums_up, || format!("{summary} does not sum up {} steps and {entries} reports", trace.steps))?;
    let in_run = |line| is_finite(line) && (1..=trace.steps).contains(&step_of(line));
    require(lines.iter().all(in_run) && lines.is_sorted_by_key(step_of), || {
        "a line is out of order or not finite".into()
    })?;

    for state in trace.of_type(&["state"]) {
        let done = list(&trace.case["actions"]).iter().filter(|action| step_of(action) <= step_of(state));
        let gone: Vec<_> = done.map(|action| &action["remove_body"]).collect();
        let moving = list(&trace.case["bodies"])
            .iter()
            .filter(|body| body["kind"] != "static" && !gone.contains(&&body["name"]));
        let names =
            |bodies: Vec<&Value>| bodies.iter().map(|body| text(&body["name"]).to_owned()).collect::<BTreeSet<_>>();
        require(names(moving.collect()) == names(list(&state["bodies"]).iter().collect()), || {
            format!("wrong bodies in {state}")
        })?;
    }

    let mut seen = BTreeSet::new();
    for line in trace.reports() {
        if let Some(trigger) = line["trigger"].as_str() {
            require(trace.shapes[trigger].1, || format!("{line} does not name a trigger first"))?;
        } else {
            let bodies: BTreeSet<_> = list(&line["bodies"]).iter().map(text).collect();
            require(seen.insert((step_of(line), bodies)), || format!("{line} is its bodies' second in the step"))?;
            check_contact(trace, line).map_err(|complaint| format!("{complaint} in {line}"))?;
        }
    }
    Ok(())
}

fn check_contact(trace: &Trace<'_>, line: &Value) -> Verdict {
    require(!list(&line["pairs"]).is_empty(), || "no entry".into())?;
    for entry in Entry::all_of(line, 0) {
        let solids = list(&line["bodies"]).iter().map(|body| (text(body), false));
        require(entry.shapes().map(|shape| trace.shapes[shape]).into_iter().eq(solids), || {
            "a trigger, or shapes out of order".into()
        })?;
        require(!entry.events().is_empty() && entry.events().len() == list(&entry.pair["events"]).len(), || {
            "unknown events".into()
        })?;
        for point in list(&entry.pair["points"]) {
            let (normal, impulse) = (numbers(&point["normal"]), numbers(&point["impulse"]));
            let push = dot(&impulse, &normal);
            let along = (length(&normal) - 1.0).abs() < 1e-3 && length(&impulse) - push <= 1e-5 + 1e-3 * push.abs();
            require(along, || "an impulse that does not push along a unit normal".into())?;
        }
    }
    let sets = item_sets(line);
    let indices: Vec<_> =
        sets.iter().map(|set| set["index"].as_u64()).chain([Some(list(&line["pairs"]).len() as u64)]).collect();
    require(indices[0].is_some() && indices.is_sorted_by(|a, b| a < b), || {
        "indices that do not rise within the entries".into()
    })?;
    let sound = |items: &[Value]| !items.is_empty() && items.windows(2).all(|pair| pair[0] != pair[1]);
    require(sets.iter().all(|set| sound(list(&set["items"]))), || "a set that is empty or has an item twice".into())
}
