//! A launch and its outputs, as text or JSON.

use console::style;
use lab::Card;
use serde_json::{Number, Value, json};
use util_text::format;
use util_text::format::wrap;

use crate::execute::Launch;
use crate::number::Scalar;
use crate::outcome::{Fetched, Outcome, State};

const UNWRITTEN_MARK: &str = "_";
const UNDEFINED_MARK: &str = "?";
/// The most numbers of one buffer that are printed or saved as text.
pub const MOST_TEXT_NUMBERS: usize = 1 << 24;
const MOST_JSON_NUMBERS: usize = 1 << 20;

const LINE_WIDTH: usize = 100;
/// An abridged buffer keeps so many lines at each end.
const LINES_KEPT: usize = 8;
/// So many numbers from each end of a buffer decide how many fit on a line.
const SAMPLE: usize = 128;

/// The buffers that went to files, by index, with the files' names.
pub type Saved = [(usize, String)];

pub fn heading(launch: &Launch, card: &Card) -> String {
    let device = wrap(&format!("{}: {}.", card.name, card.choice));
    format!("{}\n{}\n", style(launch.kernel).bold(), style(device).dim())
}

pub fn text(
    launch: &Launch,
    card: &Card,
    outcome: &Outcome,
    saved: &Saved,
    in_full: bool,
) -> String {
    let mut paragraphs = Vec::new();
    for (index, fetched) in shown(outcome, saved) {
        let buffer = fetched.buffer;
        let size = match buffer.width() {
            Some(width) => format!("{width}x{}", buffer.length / width),
            None => format::count(buffer.length),
        };
        let mut lines = vec![format!(
            "{}: {size} of {}",
            style(&buffer.name).bold(),
            buffer.element
        )];
        lines.push(match file_of(index, saved) {
            Some(file) => format!("Wrote {}", style(file).bold()),
            None => table(fetched, in_full && buffer.numbers() <= MOST_TEXT_NUMBERS),
        });
        lines.extend(note(
            fetched,
            State::Unwritten,
            "Never written",
            UNWRITTEN_MARK,
        ));
        lines.extend(note(fetched, State::Undefined, "Undefined", UNDEFINED_MARK));
        paragraphs.push(lines.join("\n"));
    }
    paragraphs.extend(absent_axis(launch, outcome).map(|axis| {
        let note = format!(
            "The kernel reads a {axis} index, which is always 0, as the launch has no {axis}. \
                 Give --grid and --block an extent for each axis, as in 16x16 or 8x8x4."
        );
        style(wrap(&note)).yellow().to_string()
    }));
    if launch.kernel.stores_nothing() && outcome.buffers.iter().any(Fetched::is_untouched) {
        let note = "The compiled kernel has no store at all. A compiler removes one whose value is \
                    undefined: look for a local variable that is read before it is written, or \
                    after its function has returned.";
        paragraphs.push(style(wrap(note)).yellow().to_string());
    }
    if paragraphs.is_empty() && !outcome.buffers.is_empty() {
        paragraphs.push("The kernel changed no buffer.".to_owned());
    }
    let (grid, block, time) = (launch.grid, launch.block, outcome.time);
    let clock = if card.peak.is_some() {
        "for one launch, with no warm-up"
    } else {
        "of CPU time (simulating)"
    };
    paragraphs.push(format!("Grid {grid}, block {block}: {time} {clock}."));
    paragraphs.join("\n\n")
}

/// If outputs are unwritten, an axis on which the kernel reads an index and the launch has one thread.
fn absent_axis(launch: &Launch, outcome: &Outcome) -> Option<char> {
    (outcome.buffers.iter()).find(|each| each.has(State::Unwritten))?;
    let is_absent = |&(axis, letter): &(usize, char)| {
        let reads = |register| launch.kernel.mentions(&format!("%{register}.{letter}"));
        launch.grid.0[axis] == 1 && launch.block.0[axis] == 1 && (reads("tid") || reads("ctaid"))
    };
    let (_, letter) = "xyz".chars().enumerate().skip(1).find(is_absent)?;
    Some(letter)
}

/// `outcome` is absent if the kernel did not finish.
pub fn json(launch: &Launch, card: &Card, outcome: Option<&Outcome>, saved: &Saved) -> Value {
    let outputs = outcome
        .into_iter()
        .flat_map(|outcome| shown(outcome, saved));
    let outputs = outputs.map(|(index, fetched)| {
        let (buffer, file) = (fetched.buffer, file_of(index, saved));
        let numbers = 0..buffer.numbers().min(MOST_JSON_NUMBERS);
        let values = numbers.map(|index| match fetched.number(index) {
            Some(text) => json_number(text, buffer.element.place(index).1),
            None => Value::Null,
        });
        json!({
            "name": buffer.name,
            "type": buffer.element.to_string(),
            "length": buffer.length,
            "unwritten": buffer.starts_unwritten().then(|| fetched.elements(State::Unwritten).count()),
            "undefined": fetched.elements(State::Undefined).count(),
            "file": file,
            "abridged": file.is_none() && buffer.numbers() > MOST_JSON_NUMBERS,
            "values": file.is_none().then(|| values.collect::<Value>()),
        })
    });
    json!({
        "kernel": launch.kernel.name,
        "device": {"kind": card.kind_name(), "name": card.name},
        "grid": launch.grid.0,
        "block": launch.block.0,
        "absent_axis": outcome.and_then(|outcome| absent_axis(launch, outcome)),
        "ms": outcome.map(|outcome| outcome.time.milliseconds()),
        "outputs": outputs.collect::<Value>(),
    })
}

/// JSON has no numbers for NaN and the infinities, and its readers round an integer beyond 64 bits.
/// Those are strings.
pub fn json_number(text: String, scalar: Scalar) -> Value {
    match text.parse::<Number>() {
        Ok(number) if scalar.is_float() || !number.is_f64() => Value::Number(number),
        _ => Value::String(text),
    }
}

fn shown<'a>(
    outcome: &'a Outcome,
    saved: &'a Saved,
) -> impl Iterator<Item = (usize, &'a Fetched<'a>)> {
    let buffers = outcome.buffers.iter().enumerate();
    buffers.filter(|(index, fetched)| fetched.is_output() || file_of(*index, saved).is_some())
}

fn file_of(buffer: usize, saved: &Saved) -> Option<&str> {
    let (_, file) = saved.iter().find(|(index, _)| *index == buffer)?;
    Some(file)
}

/// Each line begins with the index of its first element or, if the buffer has rows, of its row.
fn table(fetched: &Fetched, in_full: bool) -> String {
    let buffer = fetched.buffer;
    let (count, lanes) = (buffer.numbers(), buffer.element.lanes());
    let cell = |index| {
        let mark = || match fetched.state(index) {
            State::Unwritten => UNWRITTEN_MARK.to_owned(),
            _ => UNDEFINED_MARK.to_owned(),
        };
        fetched.number(index).unwrap_or_else(mark)
    };
    let sample = kept(count, SAMPLE, false).flatten();
    let widest = sample.map(|index| cell(index).len()).max().unwrap_or(1);
    let room = LINE_WIDTH / (widest + 2);
    let columns_kept = (room / 2).max(4);
    let per_line = match buffer.width() {
        Some(width) => width * lanes,
        None if lanes > 1 => lanes,
        None => 1 << room.clamp(4, 16).ilog2(),
    };
    let lines = count.div_ceil(per_line);
    let cells = |line: usize| {
        let columns = kept(per_line.min(count - line * per_line), columns_kept, in_full);
        columns.map(move |column| {
            column.map_or_else(|| "…".to_owned(), |column| cell(line * per_line + column))
        })
    };
    let label = |line: usize| match buffer.width() {
        Some(_) => format!("row {line}"),
        None => format!("[{}]", line * per_line / lanes),
    };
    let all_cells = kept(lines, LINES_KEPT, in_full).flatten().flat_map(cells);
    let width = all_cells
        .map(|cell| cell.chars().count())
        .max()
        .unwrap_or(1);
    let margin = label(lines.saturating_sub(1)).len();

    let mut text = String::new();
    for line in kept(lines, LINES_KEPT, in_full) {
        let label = format!("{:>margin$}", line.map_or_else(|| "…".to_owned(), label));
        text += &format!("  {}", style(label).dim());
        text.extend(
            line.into_iter()
                .flat_map(cells)
                .map(|cell| format!("  {cell:>width$}")),
        );
        text.push('\n');
    }
    if !in_full && (lines > 2 * LINES_KEPT || per_line > 2 * columns_kept) {
        let remedy = if count <= MOST_TEXT_NUMBERS {
            "--all prints, and --output FILE saves,"
        } else {
            "--output FILE.bin saves"
        };
        text += &style(format!("Abridged: {remedy} every element."))
            .dim()
            .to_string();
    }
    text.truncate(text.trim_end().len());
    text
}

/// `0..count`; or, if that is long, `each_end` from each end with `None` between.
fn kept(count: usize, each_end: usize, in_full: bool) -> impl Iterator<Item = Option<usize>> {
    let is_abridged = !in_full && count > 2 * each_end;
    let (head, tail) = if is_abridged {
        (each_end, count - each_end)
    } else {
        (count, count)
    };
    ((0..head).map(Some))
        .chain(is_abridged.then_some(None))
        .chain((tail..count).map(Some))
}

/// Says how many elements are in this `state`, if any are.
fn note(fetched: &Fetched, state: State, title: &str, mark: &str) -> Option<String> {
    let mut indices = fetched.elements(state);
    let first = indices.next()?;
    let buffer = fetched.buffer;
    let place = match buffer.width() {
        Some(width) => format!("row {}, column {}", first / width, first % width),
        None => format!("[{first}]"),
    };
    let note = format!(
        "{title} ({mark}): {} of {}, first at {place}.",
        format::count(1 + indices.count()),
        format::count(buffer.length)
    );
    Some(style(wrap(&note)).yellow().to_string())
}
