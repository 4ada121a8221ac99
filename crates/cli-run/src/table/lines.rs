//! A file's lines, numbered, and without their comments.

use std::fmt::Display;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: u32,
    pub text: &'a str,
}

/// The lines still to be read, which can be gone through more than once.
pub trait Lines<'a>: Iterator<Item = Line<'a>> + Clone {}

impl<'a, T: Iterator<Item = Line<'a>> + Clone> Lines<'a> for T {}

/// Every line but those that are only a comment.
pub fn lines(text: &str) -> impl Lines<'_> {
    (1..).zip(text.lines()).filter_map(|(number, whole)| {
        let text = match comment_start(whole) {
            Some(start) => Some(whole[..start].trim_end()).filter(|text| !text.is_empty())?,
            None => whole,
        };
        Some(Line { number, text })
    })
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// Whether it has delimiters alone, as a spreadsheet's unused rows do.
    pub fn is_unused(&self) -> bool {
        (self.text.chars()).all(|c| c.is_whitespace() || matches!(c, ',' | ';'))
    }

    pub fn refusal(&self, cause: impl Display) -> String {
        format!("line {}: {cause}", self.number)
    }
}

fn comment_start(line: &str) -> Option<usize> {
    if line.trim_start().starts_with('%') {
        return Some(0);
    }
    let hash = line
        .find('#')
        .filter(|&at| !is_error_value(&line[at + 1..]));
    hash.into_iter().chain(line.find("//")).min()
}

/// Whether what follows a `#` makes it a spreadsheet's missing value: `N/A`, `DIV/0!`, `WERT!`.
fn is_error_value(rest: &str) -> bool {
    let word = rest
        .split([',', ';', '\t', ' ', '"'])
        .next()
        .unwrap_or(rest);
    let is_shouted = word.contains(char::is_uppercase) && !word.contains(char::is_lowercase);
    is_shouted && (word.ends_with(['!', '?']) || word.contains('/') || ["NV", "NB"].contains(&word))
}
