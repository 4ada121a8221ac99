//! Sets an answer's buffers beside the key's.

use cli_run::{
    Buffer, Difference, Fetched, Outcome, Reference, State, Tolerance, bits_of, first_wrong,
    problem, side_by_side,
};
use driver::Target;
use sim_report::side_by_side::SideBySide;

use crate::key::{Comparison, Contents};

const EXACT: Tolerance = Tolerance::Plain(0.0);

/// What one buffer must hold after the launch.
pub struct Expectation {
    pub reference: Reference,
    comparison: Comparison,
    /// Whether the solution leaves it as it was.
    pub is_input: bool,
}

pub struct Mismatch {
    pub text: String,
    pub side_by_side: Option<SideBySide>,
    /// The first wrong number, if it has a story.
    pub target: Option<Target>,
}

impl Expectation {
    /// For the launch's buffer number `index`. `None` if `contents` do not fit it.
    pub fn new(
        index: usize,
        buffer: &Buffer,
        contents: &Contents,
        tolerance: Option<Tolerance>,
    ) -> Option<Self> {
        let is_input = contents.after.is_none();
        let bytes = contents.after.as_ref().or(contents.before.as_ref())?;
        let values = buffer.holding(bytes.0.clone())?;
        let mut unwritten = vec![false; buffer.numbers()];
        for range in &contents.unwritten {
            unwritten.get_mut(range.clone())?.fill(true);
        }
        let (origin, tolerance, comparison) = match is_input {
            true => ("what it held before", Some(EXACT), Comparison::Each),
            false => ("the right answer", tolerance, contents.comparison),
        };
        Some(Self {
            reference: Reference::new(index, origin, values, unwritten, tolerance),
            comparison,
            is_input,
        })
    }
}

/// The first buffer that is wrong, if any is. Outputs come before inputs.
pub fn mismatch(
    expectations: &[Expectation],
    outcome: &Outcome,
    buffers: &[Buffer],
) -> Option<Mismatch> {
    let mut in_order = Vec::from_iter(expectations);
    in_order.sort_by_key(|it| it.is_input);
    in_order.into_iter().find_map(|expectation| {
        let reference = &expectation.reference;
        let fetched = &outcome.buffers[reference.output];
        // An input may hold NaN, which no comparison passes.
        if expectation.is_input && !fetched.is_changed {
            return None;
        }
        let essence = essence(fetched, expectation.comparison);
        let differences = [Difference::of(reference, &essence)];
        let mut text = problem(&differences)?;
        let [difference] = &differences;
        let (name, first) = (&fetched.buffer.name, difference.wrong_numbers().next()?);
        match expectation.comparison {
            Comparison::Sum if !fetched.has(State::Unwritten) => {
                let got = essence
                    .number(first)
                    .unwrap_or("an undefined value".to_owned());
                let expected = reference.text(first);
                text = format!("The elements of `{name}` add up to {got}, not {expected}.");
            }
            Comparison::Sum => {
                let first = fetched.elements(State::Unwritten).next()?;
                text = format!(
                    "{name}[{first}] was never written. All the elements of `{name}` are added up, so each needs a value, even if that is 0."
                );
            }
            Comparison::AnyOrder => {
                text = format!(
                    "Any order will do, so what was written is sorted here. Each gap stays in its place. {text}"
                );
            }
            Comparison::Each | Comparison::Ignore => {
                let (index, _) = difference.place(first);
                if let Some(width) = fetched.buffer.width() {
                    text += &format!(" That is row {}, column {}.", index / width, index % width);
                }
                if expectation.is_input || reference.is_unwritten(first) {
                    text += " The kernel must leave that element alone.";
                }
            }
        }
        let is_in_place = expectation.comparison == Comparison::Each;
        Some(Mismatch {
            text,
            side_by_side: match expectation.comparison {
                Comparison::Each => side_by_side(difference, buffers),
                // Once sorted, an element has nothing to do with the inputs at its index.
                Comparison::AnyOrder => side_by_side(difference, &[]),
                Comparison::Sum | Comparison::Ignore => None,
            },
            target: first_wrong(&differences)
                .filter(|_| is_in_place)
                .map(|it| it.1),
        })
    })
}

/// A buffer in the one form that all which count as equal to it share: with its written elements
/// sorted among their own places, or with its sum in its first element.
pub fn essence<'a>(fetched: &Fetched<'a>, comparison: Comparison) -> Fetched<'a> {
    let (buffer, element) = (fetched.buffer, &fetched.buffer.element);
    let lanes = element.lanes();
    let bits = |number| bits_of(fetched.bytes_of(number));
    let real = |number| element.place(number).1.value(bits(number)).real();
    let (bytes, states) = match comparison {
        Comparison::Each | Comparison::Ignore => (fetched.bytes.clone(), fetched.states.clone()),
        Comparison::AnyOrder => {
            let by_number = |a: usize, b: usize| {
                let by_state = (fetched.state(a) as u8).cmp(&(fetched.state(b) as u8));
                by_state
                    .then(real(a).total_cmp(&real(b)))
                    .then(bits(a).cmp(&bits(b)))
            };
            let is_written = |&index: &usize| {
                (0..lanes).any(|lane| fetched.state(index * lanes + lane) != State::Unwritten)
            };
            let places = Vec::from_iter((0..buffer.length).filter(is_written));
            let mut sorted = places.clone();
            sorted.sort_by(|a, b| {
                let mut fields =
                    (0..lanes).map(|lane| by_number(a * lanes + lane, b * lanes + lane));
                fields
                    .find(|it| it.is_ne())
                    .unwrap_or(std::cmp::Ordering::Equal)
            });
            let mut order = Vec::from_iter(0..buffer.length);
            for (place, index) in places.into_iter().zip(sorted) {
                order[place] = index;
            }
            let source = |number: usize| order[number / lanes] * lanes + number % lanes;
            let states = (0..buffer.numbers()).map(|number| fetched.state(source(number)));
            (
                element.pack(buffer.numbers(), |it, _| bits(source(it))),
                states.collect(),
            )
        }
        Comparison::Sum => {
            let column = |lane| (lane..buffer.numbers()).step_by(lanes);
            let sums = element.pack(buffer.numbers(), |lane, scalar| match lane < lanes {
                true if scalar.is_float() => scalar.of_real(column(lane).map(real).sum()),
                true => column(lane).map(bits).fold(0, u128::wrapping_add),
                false => 0,
            });
            let worst = fetched.states.iter().find(|&&state| state != State::Result);
            (
                sums,
                worst.map_or(Vec::new(), |&state| vec![state; buffer.numbers()]),
            )
        }
    };
    Fetched {
        bytes,
        states,
        ..*fetched
    }
}
