//! Asks the simulator where an element came from, by running the work again under a recorder.

use std::fmt::{self, Display};
use std::str::FromStr;
use std::time::Duration;

use driver::{Focus, Observation, Recording, Reports, Target};
use sim_report::story::Story;

use crate::redirect;

/// Recording is several times slower than running. Longer work is traced only on request.
pub const LONGEST_UNASKED: Duration = Duration::from_secs(5);
/// Each round records the blocks that the story so far has missed.
const MOST_ROUNDS: usize = 3;

/// An element as the user names it: `out[37]`, `out[2][5]`, `out[2, 5]` or `bodies[3].mass`.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// Empty for the output that is verified.
    pub buffer: String,
    pub row: Option<u64>,
    pub index: u64,
    /// Like `.mass`, or empty.
    pub field: String,
}

impl FromStr for Question {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let refusal = || "name one element, in quotes for the shell: 'out[37]'".to_owned();
        let text = text.replace(|c: char| c.is_whitespace() || "'\"`".contains(c), "");
        let (buffer, rest) = text.split_once('[').ok_or_else(refusal)?;
        let rest = rest.replacen("][", ",", 1);
        let (indices, field) = rest.split_once(']').ok_or_else(refusal)?;
        let number = |text: &str| text.replace('_', "").parse().map_err(|_| refusal());
        let (row, index) = match indices.split_once(',') {
            // A count is printed as `1,000`, and may be pasted so.
            Some((row, column)) if column.len() > 1 && column.starts_with('0') => {
                return Err(format!("write the index without a comma: {row}{column}"));
            }
            Some((row, column)) => (Some(number(row)?), number(column)?),
            None => (None, number(indices)?),
        };
        Ok(Self {
            buffer: buffer.to_owned(),
            row,
            index,
            field: field.to_owned(),
        })
    }
}

impl Display for Question {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = self.row.map(|row| format!("[{row}]")).unwrap_or_default();
        write!(
            formatter,
            "{}{row}[{}]{}",
            self.buffer, self.index, self.field
        )
    }
}

impl Question {
    /// Its index in a buffer that has rows of `width`, or none.
    pub fn flat_index(&self, width: Option<usize>) -> Result<u64, String> {
        match (self.row, width.map(|width| width as u64)) {
            (None, _) => Ok(self.index),
            (Some(row), Some(width)) if self.index < width => {
                Ok(row.saturating_mul(width).saturating_add(self.index))
            }
            (Some(_), Some(width)) => {
                Err(format!("a row has {width} elements, so there is no {self}"))
            }
            (Some(_), None) => Err(format!(
                "the rows of `{}` are not known: give one index",
                self.buffer
            )),
        }
    }
}

/// `again` repeats the work, and gives its recording and the element. What it prints is discarded.
/// Afterwards the simulator observes as it did before, for nobody.
pub fn investigate(
    mut again: impl FnMut(&Reports) -> Result<(Recording, Target), String>,
) -> Result<Story, String> {
    let usual = driver::observation();
    let mut focus = Focus::new();
    let mut round = || {
        let reports = driver::observe(Observation {
            recording: Some(focus.clone()),
            seed: usual.seed,
            ..Observation::default()
        });
        let (recording, target) = redirect::to_nowhere(|| again(&reports))?;
        let telling = recording.tell(&target)?;
        focus.extend(telling.missed);
        Ok(telling.story)
    };
    let mut story: Result<Story, String> = round();
    for _ in 1..MOST_ROUNDS {
        if !story.as_ref().is_ok_and(|story| story.is_cut) {
            break;
        }
        // With more in focus a recording may not fit, and then the cut story is the best there is.
        let Ok(longer) = round() else { break };
        story = Ok(longer);
    }
    driver::observe(usual);
    story
}

#[cfg(test)]
mod tests {
    use super::Question;

    #[test]
    fn an_element_is_read_as_people_type_it() {
        let flat = |text: &str| text.parse::<Question>()?.flat_index(Some(10));
        for text in [
            "out[37]",
            " 'out[ 37 ]' ",
            "out[3][7]",
            "out[3, 7]",
            "[37].x",
        ] {
            assert_eq!(flat(text), Ok(37), "{text}");
        }
        for text in [
            "out",
            "out[]",
            "out[-1]",
            "out[3][10]",
            "out[1,000]",
            "out[3",
        ] {
            assert!(flat(text).is_err(), "{text}");
        }
    }
}
