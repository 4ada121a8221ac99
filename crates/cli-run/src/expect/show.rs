//! A comparison, as text or JSON.

use console::style;
use serde_json::{Value, json};
use util_text::format::{count, wrap};
use util_text::table;

use super::difference::Difference;
use super::map::{map, ranges};
use super::tolerance::brief;
use crate::outcome::State;
use crate::show::json_number;

const MOST_LISTED: usize = 5;
const MOST_IN_JSON: usize = 1000;

/// One sentence for each output that is wrong, if any is.
pub fn problem(differences: &[Difference]) -> Option<String> {
    let sentence = |difference: &Difference| {
        let first = difference.wrong_numbers().next()?;
        Some(format!(
            "{}. The first is {}: expected {}, got {}.",
            headline(difference),
            difference.name(first),
            difference.reference.text(first),
            got(difference, first)
        ))
    };
    let sentences = Vec::from_iter(differences.iter().filter_map(sentence));
    (!sentences.is_empty()).then(|| sentences.join("\n"))
}

/// It `lists` the first wrong numbers, unless another table will.
pub fn text(difference: &Difference, lists: bool) -> String {
    let (buffer, reference) = (difference.output.buffer, difference.reference);
    let rules = &reference.rules;
    let loosest = rules
        .iter()
        .max_by(|a, b| a.absolute.total_cmp(&b.absolute));
    let is_uniform = rules.iter().all(|rule| *rule == rules[0]);
    let tolerance = format!(
        "The tolerance is {}{}.",
        if is_uniform { "" } else { "by field, up to " },
        loosest.expect("an element has a number")
    );
    let largest = difference.largest.map(|(error, index)| {
        format!("The largest difference is {}, at [{index}]. ", brief(error))
    });
    if difference.wrong == 0 {
        let verdict = format!("`{}` matches {}", buffer.name, reference.origin);
        let verdict = style(verdict).green();
        return match largest {
            Some(largest) => format!("{verdict}.\n{}", wrap(&(largest + &tolerance))),
            None => format!("{verdict} exactly."),
        };
    }

    let mut lines = vec![style(headline(difference) + ".").red().bold().to_string()];
    lines.push(wrap(&(largest.unwrap_or_default() + &tolerance)));
    lines.push(match buffer.width() {
        Some(width) => map(difference.elements(), width, buffer.length / width),
        None => wrap(&format!("Wrong: {}.", ranges(&difference.ranges))),
    });
    let row = |number| {
        let mut row = vec![("element", difference.name(number))];
        let (index, _) = difference.place(number);
        if let Some(width) = buffer.width() {
            row.push(("row", (index / width).to_string()));
            row.push(("column", (index % width).to_string()));
        }
        row.push(("expected", reference.text(number)));
        row.push(("got", got(difference, number)));
        row
    };
    let rows = Vec::from_iter(difference.wrong_numbers().take(MOST_LISTED).map(row));
    lines.extend(lists.then(|| format!("\n{}", table::render(&rows))));
    if (difference.wrong_numbers().take(MOST_LISTED)).any(|it| reference.value(it).real().is_nan())
    {
        lines.push("The reference holds NaN, which nothing matches.".to_owned());
    }
    lines.join("\n")
}

pub fn json(difference: &Difference) -> Value {
    let (output, reference) = (difference.output, difference.reference);
    let mismatch = |number| {
        let ((index, field), (_, scalar)) = (
            difference.place(number),
            output.buffer.element.place(number),
        );
        json!({
            "index": index,
            "field": Some(field).filter(|field| !field.is_empty()),
            "expected": json_number(reference.text(number), scalar),
            "got": output.number(number).map(|text| json_number(text, scalar)),
        })
    };
    let ranges = (difference.ranges.iter()).map(|range| json!([range.start, range.end]));
    let rules = (reference.rules.iter()).map(|it| json!({"abs": it.absolute, "rel": it.relative}));
    json!({
        "name": output.buffer.name,
        "reference": reference.origin,
        "passed": difference.wrong == 0,
        "length": output.buffer.length,
        "width": output.buffer.width(),
        "differing": difference.wrong,
        "unwritten": difference.unwritten,
        "largest_difference": difference.largest.map_or(0.0, |(error, _)| error),
        "tolerance": rules.collect::<Value>(),
        "ranges": ranges.take(MOST_IN_JSON).collect::<Value>(),
        "first": difference.wrong_numbers().take(MOST_LISTED).map(mismatch).collect::<Value>(),
    })
}

fn headline(difference: &Difference) -> String {
    let buffer = difference.output.buffer;
    let unwritten = match difference.unwritten {
        0 => String::new(),
        unwritten => format!(" ({} never written)", count(unwritten)),
    };
    format!(
        "`{}` differs from {} in {} of {} elements{unwritten}",
        buffer.name,
        difference.reference.origin,
        count(difference.wrong),
        count(buffer.length)
    )
}

fn got(difference: &Difference, number: usize) -> String {
    let absent = || match difference.output.state(number) {
        State::Unwritten => "nothing".to_owned(),
        _ => "an undefined value".to_owned(),
    };
    difference.output.number(number).unwrap_or_else(absent)
}
