//! The five kinds of assertion.

use serde_json::{Value, json};

use crate::readings::{Reading, compare, judge, numbers, plus};
use crate::trace::{Entry, Trace, item_sets, list, span, step_of, text};
use crate::{Verdict, require};

pub(crate) fn check(trace: &Trace<'_>, check: &Value) -> Verdict {
    match text(&check["check"]) {
        "events" => events(trace, check),
        "count" => compare(check, &[trace.picked(check).len() as f64]),
        "report" => report(trace, check),
        "contact" => judge(check, contact_readings(trace, check), trace.timestep),
        "state" => judge(check, state_readings(trace, check)?, trace.timestep),
        other => Err(format!("unknown check {other}")),
    }
}

fn wanted_events(entry: &Entry<'_>, check: &Value) -> Vec<&'static str> {
    entry
        .events()
        .into_iter()
        .filter(|name| check.get("only").is_none_or(|only| list(only).contains(&json!(name))))
        .collect()
}

fn events(trace: &Trace<'_>, check: &Value) -> Verdict {
    let entries = trace.picked(check);
    let seen: Vec<_> = entries
        .iter()
        .flat_map(|entry| {
            wanted_events(entry, check).into_iter().map(|name| (name, step_of(entry.line), entry.removed(entry.pair)))
        })
        .collect();
    let expect = |holds| require(holds, || format!("expected {}, and saw {seen:?}", check["are"]));
    let (wanted, window) = (list(&check["are"]), trace.window(check));
    let (mut rest, mut next_step) = (seen.iter().peekable(), *window.start());
    for (number, item) in wanted.iter().enumerate() {
        if let Some(each) = item["every_step"].as_str() {
            while rest.next_if(|(name, step, _)| (*name, *step) == (each, next_step)).is_some() {
                next_step += 1;
            }
            let until =
                rest.peek().filter(|_| number + 1 < wanted.len()).map_or(window.end() + 1, |(_, step, _)| *step);
            expect(next_step == until)?;
        } else {
            let Some((name, step, removed)) = rest.next() else { return expect(false) };
            let in_time = span(&item["steps"]).is_some_and(|steps| steps.contains(step));
            expect(
                item["event"] == *name && in_time && removed == item.get("removed").unwrap_or(&json!([false, false])),
            )?;
            next_step = step + 1;
        }
    }
    expect(rest.next().is_none())
}

fn report(trace: &Trace<'_>, check: &Value) -> Verdict {
    let picked = trace.picked_lines(check);
    require(!picked.is_empty(), || "there is no report".into())?;
    for entry in picked {
        let pairs = Entry::all_of(entry.line, entry.side)
            .map(|pair| json!({ "shapes": pair.shapes(), "events": wanted_events(&pair, check) }));
        for (key, actual) in
            [("pairs", pairs.collect()), ("sets", item_sets(entry.line).into()), ("removed", entry.removed(entry.line))]
        {
            require(check.get(key).is_none_or(|wanted| *wanted == actual), || {
                format!("{key} are {actual}, not {}", check[key])
            })?;
        }
    }
    Ok(())
}

fn contact_readings(trace: &Trace<'_>, check: &Value) -> Vec<Reading> {
    let (entries, read) = (trace.picked(check), text(&check["read"]));
    let directed = |entry: &Entry<'_>, vector: &Value| plus(&[0.0; 3], [1.0, -1.0][entry.side], &numbers(vector));
    match read.split_once('.').unwrap_or((read, "")) {
        ("impulse" | "force" | "friction_force", _) => {
            let (spots, scale) = (
                if read == "friction_force" { "anchors" } else { "points" },
                if read == "impulse" { 1.0 } else { 1.0 / trace.timestep },
            );
            let total = |step| {
                let in_step = entries.iter().filter(|entry| step_of(entry.line) == step);
                let impulses = in_step
                    .flat_map(|entry| list(&entry.pair[spots]).iter().map(|spot| directed(entry, &spot["impulse"])));
                impulses.fold(vec![0.0; 3], |sum, impulse| plus(&sum, scale, &impulse))
            };
            trace.window(check).map(|step| (step, total(step))).collect()
        }
        ("points", _) => {
            entries.iter().map(|entry| (step_of(entry.line), vec![list(&entry.pair["points"]).len() as f64])).collect()
        }
        ("point", field) => {
            let value = |entry, point: &Value| {
                if ["normal", "impulse"].contains(&field) {
                    directed(entry, &point[field])
                } else {
                    numbers(&point[field])
                }
            };
            entries
                .iter()
                .flat_map(|entry| {
                    list(&entry.pair["points"]).iter().map(move |point| (step_of(entry.line), value(entry, point)))
                })
                .collect()
        }
        (kind, field) => {
            let readings = trace.picked_lines(check).into_iter().flat_map(|entry| {
                let items = list(&entry.line["extra"]).iter().filter(|item| item["item"] == kind);
                items.map(move |item| {
                    (
                        step_of(entry.line),
                        numbers(if kind == "index" { &item[field] } else { &item[field][entry.side] }),
                    )
                })
            });
            readings.collect()
        }
    }
}

fn state_readings(trace: &Trace<'_>, check: &Value) -> Result<Vec<Reading>, String> {
    let steps = span(&check["steps"]).unwrap_or(trace.steps..=trace.steps);
    let states = trace.of_type(&["state"]).filter(|state| steps.contains(&step_of(state)));
    let series: Vec<Reading> = states
        .map(|state| {
            let read = |name: &Value| {
                list(&state["bodies"])
                    .iter()
                    .find(|body| body["name"] == *name)
                    .map(|body| numbers(&body[text(&check["read"])]))
            };
            let value = read(&check["body"]).expect("the body has a state");
            (step_of(state), read(&check["minus"]).map_or(value.clone(), |other| plus(&value, -1.0, &other)))
        })
        .collect();
    let sampled = series.first().zip(series.last()).is_some_and(|(first, last)| (first.0..=last.0) == steps);
    require(sampled, || format!("steps {steps:?} are not sampled at both ends")).map(|()| series)
}
