//! A trace, and picking entries from it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde_json::{Value, json};

/// Several events in one entry count as happening in this order.
pub(crate) const CONTACT_EVENTS: [&str; 7] = [
    "TOUCH_FOUND",
    "TOUCH_PERSISTS",
    "TOUCH_CCD",
    "THRESHOLD_FORCE_FOUND",
    "THRESHOLD_FORCE_PERSISTS",
    "THRESHOLD_FORCE_LOST",
    "TOUCH_LOST",
];

/// A list that may be left out.
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

pub(crate) fn step_of(line: &Value) -> u64 {
    line["step"].as_u64().expect("a step")
}

pub(crate) fn span(steps: &Value) -> Option<RangeInclusive<u64>> {
    Some(steps[0].as_u64()?..=steps[1].as_u64()?)
}

/// A pair of shapes in a contact line, or a trigger line, seen from an assertion's first selector.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) line: &'a Value,
    pub(crate) pair: &'a Value,
    /// Where the first selector's shape stands in the line's lists of two.
    pub(crate) side: usize,
}

impl<'a> Entry<'a> {
    pub(crate) fn all_of(line: &'a Value, side: usize) -> impl Iterator<Item = Self> {
        let pairs = if line["type"] == "trigger" { std::slice::from_ref(line) } else { list(&line["pairs"]) };
        pairs.iter().map(move |pair| Self { line, pair, side })
    }

    pub(crate) fn events(&self) -> Vec<&'static str> {
        match self.line["event"].as_str() {
            Some("TOUCH_FOUND") => vec!["TRIGGER_FOUND"],
            Some("TOUCH_LOST") => vec!["TRIGGER_LOST"],
            _ => CONTACT_EVENTS.into_iter().filter(|name| list(&self.pair["events"]).contains(&json!(name))).collect(),
        }
    }

    pub(crate) fn shapes(&self) -> [&'a str; 2] {
        let both = match self.line["trigger"].as_str() {
            Some(trigger) => [trigger, text(&self.line["other"])],
            None => [0, 1].map(|side| text(&self.pair["shapes"][side])),
        };
        [both[self.side], both[1 - self.side]]
    }

    /// The `removed` marks of the entry or of its line.
    pub(crate) fn removed(&self, holder: &Value) -> Value {
        json!([self.side, 1 - self.side].map(|side| holder["removed"][side] == true))
    }
}

pub(crate) struct Trace<'a> {
    pub(crate) case: &'a Value,
    pub(crate) steps: u64,
    pub(crate) timestep: f64,
    pub(crate) lines: Vec<Value>,
    /// Each shape's body, and whether it is a trigger.
    pub(crate) shapes: BTreeMap<String, (&'a str, bool)>,
}

impl<'a> Trace<'a> {
    pub(crate) fn new(case: &'a Value, lines: &str) -> Self {
        let shapes = list(&case["bodies"]).iter().flat_map(|body| {
            list(&body["shapes"]).iter().enumerate().map(|(index, shape)| {
                let name =
                    shape["name"].as_str().map_or_else(|| format!("{}/{index}", text(&body["name"])), str::to_owned);
                (name, (text(&body["name"]), shape["trigger"] == true))
            })
        });
        Self {
            case,
            steps: case["steps"].as_u64().unwrap_or(60),
            timestep: case["timestep"].as_f64().unwrap_or(1.0 / 60.0),
            lines: lines.lines().map(|line| serde_json::from_str(line).expect("a line of JSON")).collect(),
            shapes: shapes.collect(),
        }
    }

    pub(crate) fn of_type(&self, types: &[&str]) -> impl Iterator<Item = &Value> {
        self.lines.iter().filter(move |line| types.contains(&text(&line["type"])))
    }

    pub(crate) fn reports(&self) -> impl Iterator<Item = &Value> {
        self.of_type(&["contact", "trigger"])
    }

    pub(crate) fn window(&self, check: &Value) -> RangeInclusive<u64> {
        span(&check["steps"]).unwrap_or(1..=self.steps)
    }

    /// The entries picked by `between`, `steps` and `event`, in trace order.
    pub(crate) fn picked(&self, check: &Value) -> Vec<Entry<'_>> {
        let selects = |selector: &Value, shape: &str| ["*", shape, self.shapes[shape].0].contains(&text(selector));
        let matches = |entry: &Entry<'_>| {
            list(&check["between"]).iter().zip(entry.shapes()).all(|(selector, shape)| selects(selector, shape))
        };
        let lines = self.reports().filter(|line| self.window(check).contains(&step_of(line)));
        let entries = lines.flat_map(|line| Entry::all_of(line, 0));
        let turned = entries.filter_map(|entry| [0, 1].map(|side| Entry { side, ..entry }).into_iter().find(matches));
        turned.filter(|entry| check["event"].as_str().is_none_or(|event| entry.events().contains(&event))).collect()
    }

    /// One picked entry for each line that has any.
    pub(crate) fn picked_lines(&self, check: &Value) -> Vec<Entry<'_>> {
        let mut entries = self.picked(check);
        entries.dedup_by(|a, b| std::ptr::eq(a.line, b.line));
        entries
    }
}

/// The extra stream cut at each index item: the index, and the sorted names of the items.
pub(crate) fn item_sets(line: &Value) -> Vec<Value> {
    let sets = list(&line["extra"]).chunk_by(|_, next| next["item"] != "index").map(|set| {
        let mut items: Vec<_> = set[1..].iter().map(|item| text(&item["item"])).collect();
        items.sort_unstable();
        json!({ "index": set[0]["index"], "items": items })
    });
    sets.collect()
}
