//! A small case that went wrong: its inputs, what was expected, and what the kernel gave.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A table this short is shown whole.
const MOST_ROWS: usize = 16;
/// Of a longer one, so many rows are shown, from a few before the first that is wrong.
const WINDOW: usize = 10;
const LEAD: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SideBySide {
    pub inputs: Vec<Input>,
    /// The name of the buffer that was compared.
    pub output: String,
    /// All of its elements.
    pub elements: Vec<Compared>,
    pub row_length: Option<usize>,
}

/// A buffer as the kernel was given it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub values: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Compared {
    pub expected: String,
    /// Absent if it was never written.
    pub got: Option<String>,
    pub is_wrong: bool,
}

/// What the terminal and the page both show of a case.
pub struct Excerpt {
    pub caption: String,
    /// The index, each input, what was expected, and what was got.
    pub headings: Vec<String>,
    pub rows: Vec<Row>,
    /// A line for each input whose elements do not pair with the output's.
    pub other_inputs: Vec<String>,
}

pub struct Row {
    pub cells: Vec<String>,
    pub is_wrong: bool,
}

impl SideBySide {
    /// A buffer with more elements than this is not small, and is left out.
    pub const MOST_ELEMENTS: usize = 4096;

    pub fn excerpt(&self) -> Excerpt {
        let (output, length) = (&self.output, self.elements.len());
        let (paired, others): (Vec<_>, Vec<_>) =
            (self.inputs.iter()).partition(|input| input.values.len() == length);
        let names = paired.iter().map(|input| self.name_of(input));
        let outputs = [format!("expected {output}"), format!("got {output}")];
        let row = |index: usize| {
            let element = &self.elements[index];
            let mut cells = vec![self.index(index)];
            cells.extend(paired.iter().map(|input| input.values[index].clone()));
            cells.push(element.expected.clone());
            cells.push(element.got.as_deref().unwrap_or("never written").to_owned());
            let is_wrong = element.is_wrong;
            Row { cells, is_wrong }
        };
        let shown = self.shown();
        let caption = match shown.len() == length {
            true => format!("All of {output}"),
            false => format!("{output}[{shown:?}], of {length} elements"),
        };
        let headings = ["index".to_owned()].into_iter().chain(names).chain(outputs);
        Excerpt {
            caption,
            headings: headings.collect(),
            rows: shown.map(row).collect(),
            other_inputs: others.into_iter().map(|it| self.listed(it)).collect(),
        }
    }

    fn shown(&self) -> Range<usize> {
        let length = self.elements.len();
        if length <= MOST_ROWS {
            return 0..length;
        }
        let first = self.elements.iter().position(|it| it.is_wrong).unwrap_or(0);
        let start = first.saturating_sub(LEAD).min(length - WINDOW);
        start..start + WINDOW
    }

    fn index(&self, index: usize) -> String {
        match self.row_length {
            Some(width @ 1..) => format!("{index} = [{}][{}]", index / width, index % width),
            _ => index.to_string(),
        }
    }

    fn name_of(&self, input: &Input) -> String {
        match input.name == self.output {
            true => format!("{} before", input.name),
            false => input.name.clone(),
        }
    }

    fn listed(&self, input: &Input) -> String {
        let (name, length) = (self.name_of(input), input.values.len());
        match length {
            ..=MOST_ROWS => format!("{name} = [{}]", input.values.join(", ")),
            _ => {
                let first = input.values[..WINDOW].join(", ");
                format!("{name} = [{first}, …], {length} elements")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Compared, Input, SideBySide};

    fn case(length: usize, wrong: usize) -> SideBySide {
        let input = |name: &str, length: usize| Input {
            name: name.to_owned(),
            values: (0..length).map(|it| it.to_string()).collect(),
        };
        let element = |index: usize| Compared {
            expected: (2 * index).to_string(),
            got: (index != wrong).then(|| (2 * index).to_string()),
            is_wrong: index == wrong,
        };
        SideBySide {
            inputs: vec![input("x", length), input("weights", 2)],
            output: "out".to_owned(),
            elements: (0..length).map(element).collect(),
            row_length: None,
        }
    }

    #[test]
    fn a_short_case_is_shown_whole() {
        let excerpt = case(3, 2).excerpt();
        assert_eq!(excerpt.headings, ["index", "x", "expected out", "got out"]);
        assert_eq!(excerpt.rows[2].cells, ["2", "2", "4", "never written"]);
        assert_eq!(excerpt.other_inputs, ["weights = [0, 1]"]);
    }

    #[test]
    fn a_longer_one_is_shown_around_its_first_wrong_element() {
        for (wrong, range) in [(0, "0..10"), (50, "47..57"), (99, "90..100")] {
            let excerpt = case(100, wrong).excerpt();
            assert_eq!(excerpt.caption, format!("out[{range}], of 100 elements"));
            assert_eq!(excerpt.rows.iter().filter(|it| it.is_wrong).count(), 1);
        }
    }
}
