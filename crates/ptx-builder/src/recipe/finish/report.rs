//! An error in finished PTX, told at the Rust line that it came from.

use std::fmt::Write;

pub struct Report {
    message: String,
    /// A line of the PTX, counted from 1.
    line: Option<u32>,
    notes: Vec<(String, Option<u32>)>,
    help: &'static str,
}

impl Report {
    pub fn new(message: String, line: Option<u32>, help: &'static str) -> Self {
        Self {
            message,
            line,
            notes: Vec::new(),
            help,
        }
    }

    pub fn note(mut self, note: String, line: Option<u32>) -> Self {
        self.notes.push((note, line));
        self
    }

    /// Writes it as rustc would. `ptx` is the tidied text that its lines count in.
    pub fn render(&self, ptx: &str) -> String {
        let place = |line: Option<u32>| source_of(ptx, line?);
        let mut text = format!("error: {}\n", self.message);
        if let Some(place) = place(self.line) {
            let _ = writeln!(text, " --> {place}");
        }
        for (note, line) in &self.notes {
            let place = place(*line).map_or(String::new(), |place| format!(" ({place})"));
            let _ = writeln!(text, "  = note: {note}{place}");
        }
        let _ = writeln!(text, "  = help: {}", self.help);
        text
    }
}

/// The Rust file, line and column of a line of PTX: the last before it in its function, or else the
/// function's first.
fn source_of(ptx: &str, line: u32) -> Option<String> {
    let lines: Vec<_> = ptx.lines().collect();
    let (before, after) = lines.split_at_checked(line as usize)?;
    let in_function = |line: &&&str| **line != "}";
    let location = (before.iter().rev().take_while(in_function))
        .chain(after.iter().take_while(in_function))
        .find_map(|line| line.strip_prefix("\t.loc\t"))?;
    let (number, position) = location.split_once(' ')?;
    let directive = format!(".file {number} ");
    let file = (lines.iter()).find_map(|line| line.strip_prefix(&directive))?;
    let (file, position) = (file.trim_matches('"'), position.replace(' ', ":"));
    Some(format!("{file}:{}", position.trim_end_matches(":0")))
}
