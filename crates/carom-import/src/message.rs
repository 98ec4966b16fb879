//! Users' words in error messages: showing them safely, and suggesting what was meant.

use std::fmt::{self, Display, Write};

/// Names are compared by this many of their first letters, which bounds the work.
const MAX_COMPARED: usize = 64;

/// A word this few edits from a known one counts as a typo.
pub(crate) const MAX_TYPO_EDITS: usize = 2;

/// Shows text with its control characters spelled out, so that it cannot steer a terminal or break a table.
#[derive(Clone, Copy, Debug)]
pub struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| {
            let reorders = matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
            if letter.is_control() || reorders {
                letter.escape_default().fmt(formatter)
            } else {
                formatter.write_char(letter)
            }
        })
    }
}

/// The choice with the least edit distance from `word`, ignoring letter case, and that distance.
pub(crate) fn nearest<T: AsRef<str>>(word: &str, choices: impl IntoIterator<Item = T>) -> Option<(T, usize)> {
    let lowercase = |text: &str| text.chars().take(MAX_COMPARED).flat_map(char::to_lowercase).collect::<String>();
    let word = lowercase(word);
    let distances = choices.into_iter().map(|choice| {
        let distance = strsim::osa_distance(&word, &lowercase(choice.as_ref()));
        (choice, distance)
    });
    distances.min_by_key(|&(_, distance)| distance)
}

/// Says that a word is none of the choices, and which is nearest.
pub fn unknown<T: AsRef<str>>(noun: &str, word: &str, choices: impl IntoIterator<Item = T>) -> String {
    // A word that is a whole part of a choice, as `friction` is of `static_friction`, is as near as a typo.
    let rank = |choice: &T| {
        let is_part = choice.as_ref().split('_').any(|part| part.eq_ignore_ascii_case(word));
        nearest(word, [choice]).map(|(_, edits)| (if is_part { edits.min(MAX_TYPO_EDITS) } else { edits }, edits))
    };
    let hint = choices
        .into_iter()
        .min_by_key(rank)
        .map_or(String::new(), |choice| format!("; the nearest is {:?}", choice.as_ref()));
    format!("there is no {noun} {:?}{hint}", word.chars().take(4 * MAX_COMPARED).collect::<String>())
}
