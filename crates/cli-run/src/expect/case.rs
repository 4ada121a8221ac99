//! A small failing case, for the table of inputs, expected and got.

use sim_report::side_by_side::{Compared, Input, SideBySide};

use super::difference::Difference;
use crate::buffer::Buffer;

/// `None` if the output is right, or is not small.
pub fn side_by_side(difference: &Difference, buffers: &[Buffer]) -> Option<SideBySide> {
    let is_small = |buffer: &Buffer| buffer.numbers() <= SideBySide::MOST_ELEMENTS;
    let (output, reference) = (difference.output, difference.reference);
    if difference.wrong == 0 || !is_small(output.buffer) {
        return None;
    }
    let mut elements = Vec::from_iter((0..output.buffer.length).map(|index| Compared {
        expected: whole(output.buffer, index, |it| Some(reference.text(it))).unwrap_or_default(),
        got: whole(output.buffer, index, |it| output.number(it)),
        is_wrong: false,
    }));
    (difference.elements()).for_each(|index| elements[index].is_wrong = true);
    let input = |buffer: &Buffer| {
        let bytes = buffer.initial_bytes(0);
        let text = |number| {
            let (offset, scalar) = buffer.element.place(number);
            Some(scalar.text(&bytes[offset..][..scalar.bytes()]))
        };
        Input {
            name: buffer.name.clone(),
            values: (0..buffer.length)
                .filter_map(|it| whole(buffer, it, text))
                .collect(),
        }
    };
    let inputs = buffers
        .iter()
        .filter(|it| is_small(it) && !it.starts_unwritten());
    Some(SideBySide {
        inputs: inputs.map(input).collect(),
        output: output.buffer.name.clone(),
        elements,
        row_length: output.buffer.width(),
    })
}

/// An element, if each of its numbers has a `text`.
fn whole(buffer: &Buffer, index: usize, text: impl Fn(usize) -> Option<String>) -> Option<String> {
    let lanes = buffer.element.lanes();
    let numbers: Vec<_> = (index * lanes..(index + 1) * lanes)
        .map(text)
        .collect::<Option<_>>()?;
    Some(match &numbers[..] {
        [only] => only.clone(),
        _ => format!("({})", numbers.join(", ")),
    })
}
