//! The terminal's sentences and the user's source, made ready for the page.

use maud::{Markup, html};
use sim_report::Location;

use crate::input::Source;

/// Sets what stands between backticks as code.
pub fn prose(text: &str) -> Markup {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    html! {
        @if is_paired {
            @for (index, piece) in text.split('`').enumerate() {
                @if index % 2 == 1 { code { (piece) } } @else { (piece) }
            }
        } @else {
            (text)
        }
    }
}

/// The code at a location, without its indentation.
pub fn code_at(location: &Location, source: Source) -> Option<String> {
    let file = source(location.file.as_deref()?)?;
    let line = file.lines().nth(location.line.checked_sub(1)? as usize)?;
    Some(line.trim().to_owned())
}
