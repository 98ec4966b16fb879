//! Judging a series of readings. A number is a vector of one, and a truth value is 0 or 1.

use serde_json::Value;

use crate::trace::list;
use crate::{Verdict, require};

/// A step, and what was read in it.
pub(crate) type Reading = (u64, Vec<f64>);

/// Anything else is NaN, which fails every comparison.
pub(crate) fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::Bool(truth) => vec![f64::from(*truth)],
        _ => vec![value.as_f64().unwrap_or(f64::NAN)],
    }
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(crate) fn length(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

/// a + weight × b.
pub(crate) fn plus(a: &[f64], weight: f64, b: &[f64]) -> Vec<f64> {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a + weight * b).collect()
}

/// Between quaternions it is the angle of the turn from one to the other.
fn distance(a: &[f64], b: &[f64]) -> f64 {
    let chord = length(&plus(a, -1.0, b));
    if a.len() == 4 { 4.0 * libm::asin(chord.min(length(&plus(a, 1.0, b))) / 2.0) } else { chord }
}

fn is_near(check: &Value, value: &[f64], wanted: &Value) -> bool {
    Some(distance(value, &numbers(wanted))) <= check["within"].as_f64() && value.iter().all(|part| !part.is_nan())
}

pub(crate) fn compare(check: &Value, value: &[f64]) -> Verdict {
    let verdicts = [
        check.get("equals").map(|wanted| value == numbers(wanted)),
        check.get("near").map(|wanted| is_near(check, value, wanted)),
        check.get("at_least").map(|least| value[0] >= numbers(least)[0]),
        check.get("at_most").map(|most| value[0] <= numbers(most)[0]),
    ];
    require(verdicts.contains(&Some(true)) && !verdicts.contains(&Some(false)), || format!("{value:?} fails {check}"))
}

/// Applies `along` or `length`, then `take`, then the comparison.
pub(crate) fn judge(check: &Value, mut series: Vec<Reading>, timestep: f64) -> Verdict {
    for (_, value) in &mut series {
        if let Some(along) = check.get("along") {
            *value = vec![dot(value, &numbers(along))];
        }
        if check["length"] == true {
            *value = vec![length(value)];
        }
    }
    let (first, last) = series.first().zip(series.last()).ok_or("there is no reading")?;
    let values = || series.iter().map(|(_, value)| value);
    let zero = vec![0.0; first.1.len()];
    let weighed = |weight| values().fold(zero.clone(), |sum, value| plus(&sum, weight, value));
    let change = plus(&last.1, -1.0, &first.1);
    let taken = match check["take"].as_str().unwrap_or("each") {
        "each" => {
            return series
                .iter()
                .try_for_each(|(step, value)| compare(check, value).map_err(|why| format!("in step {step}, {why}")));
        }
        "list" => {
            let wanted = list(&check["near"]);
            let close = wanted.len() == series.len()
                && values().zip(wanted).all(|(value, wanted)| is_near(check, value, wanted));
            return require(close, || format!("{series:?} fails {check}"));
        }
        "first" => first.1.clone(),
        "last" => last.1.clone(),
        "min" => vec![values().map(|value| value[0]).fold(f64::INFINITY, f64::min)],
        "max" => vec![values().map(|value| value[0]).fold(f64::NEG_INFINITY, f64::max)],
        "sum" => weighed(1.0),
        "mean" => weighed(1.0 / series.len() as f64),
        "change" => change,
        "rate" => plus(&zero, 1.0 / ((last.0 - first.0) as f64 * timestep), &change),
        other => return Err(format!("unknown take {other}")),
    };
    compare(check, &taken)
}
