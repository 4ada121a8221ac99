//! The lines of a file, numbered so that a refusal can point at one.

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn is_comment(self) -> bool {
        matches!(self.text.as_bytes(), [b'%' | b'#', ..])
    }

    pub fn refusal(self, cause: &str) -> String {
        format!("line {}: {cause}", self.number)
    }
}

/// The lines that are not blank, trimmed.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let numbered = text.lines().enumerate().map(|(index, text)| Line {
        number: index + 1,
        text: text.trim_ascii(),
    });
    numbered.filter(|line| !line.text.is_empty())
}

/// A piece of the file, short enough for a message.
pub fn quoted(piece: &str) -> String {
    let end = piece.floor_char_boundary(40);
    let more = if end < piece.len() { "..." } else { "" };
    format!("{:?}{more}", &piece[..end])
}
