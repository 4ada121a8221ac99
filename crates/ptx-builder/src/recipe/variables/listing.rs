//! The instructions of each function in LLVM's PTX, and whether two functions have the same.

use std::collections::HashMap;

use crate::recipe::prologue::read_size_first;
use crate::recipe::tidy::without_remark;

pub struct Body<'a> {
    pub name: &'a str,
    pub lines: Vec<Line<'a>>,
}

/// A label, an instruction or a declaration, other than of registers.
pub struct Line<'a> {
    pub code: String,
    /// Its place in the text.
    pub index: usize,
    /// The line of the `.loc` that holds for it.
    pub row: Option<usize>,
    /// The remarks on variables just above it, as names and places.
    pub remarks: Vec<(&'a str, &'a str)>,
}

impl<'a> Body<'a> {
    pub fn all(ptx: &'a str) -> Vec<Self> {
        let (mut bodies, mut name) = (Vec::new(), "");
        let mut lines = ptx.lines().enumerate();
        while let Some((_, line)) = lines.next() {
            if line.contains(".entry ") || line.contains(".func ") {
                let head = without_remark(line).trim_end_matches(['(', ')']);
                name = head.rsplit(' ').next().unwrap_or_default();
            } else if line == "{" {
                let inside = lines.by_ref().take_while(|(_, line)| *line != "}");
                bodies.push(Self::new(name, inside));
            }
        }
        bodies
    }

    fn new(name: &'a str, text: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let (mut lines, mut row, mut remarks) = (Vec::new(), None, Vec::new());
        for (index, line) in text {
            let code = without_remark(line).trim();
            if let Some(remark) = line.trim().strip_prefix("//DEBUG_VALUE: ") {
                remarks.extend(remark.trim_start_matches("f:").split_once(" <- "));
            } else if let Some(place) = code.strip_prefix(".loc\t") {
                let stated = place.split(' ').nth(1).and_then(|it| it.parse().ok());
                row = stated.filter(|&it| it != 0).or(row);
            } else if !(code.is_empty()
                || code.starts_with(".reg ") && code.ends_with(">;")
                || ["//", "$L__tmp", "$L__func_"]
                    .iter()
                    .any(|it| code.starts_with(it)))
            {
                lines.push(Line {
                    code: code.to_owned(),
                    index,
                    row,
                    remarks: std::mem::take(&mut remarks),
                });
            }
        }
        let mut body = Self { name, lines };
        body.read_size_first();
        body
    }

    /// Makes the exchanges that the finished PTX has. A remark between the two waits for both.
    fn read_size_first(&mut self) {
        let text = String::from_iter(self.lines.iter().flat_map(|it| [&it.code, "\n"]));
        let (mut waiting, mut was_moved) = (Vec::new(), false);
        for (line, code) in self.lines.iter_mut().zip(read_size_first(&text).lines()) {
            waiting.append(&mut line.remarks);
            let is_moved = line.code != code;
            if !(is_moved && was_moved) {
                line.remarks.append(&mut waiting);
            }
            (line.code, was_moved) = (code.to_owned(), is_moved);
        }
    }

    /// What `other` calls each register, if it is the same code but for those names.
    pub fn renaming_to<'b>(&'b self, other: &'b Body) -> Option<HashMap<&'b str, &'b str>> {
        let (mut there, mut back) = (HashMap::new(), HashMap::new());
        (self.lines.len() == other.lines.len()).then_some(())?;
        for (ours, theirs) in self.lines.iter().zip(&other.lines) {
            let [ours, theirs] = [ours, theirs].map(|line| Vec::from_iter(words(&line.code)));
            (ours.len() == theirs.len()).then_some(())?;
            for (our, their) in ours.into_iter().zip(theirs) {
                let agrees = match (register_bits(our), register_bits(their)) {
                    (None, None) => our == their,
                    (one, another) => {
                        one == another
                            && *there.entry(our).or_insert(their) == their
                            && *back.entry(their).or_insert(our) == our
                    }
                };
                agrees.then_some(())?;
            }
        }
        Some(there)
    }
}

/// Names, numbers and single marks.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    let is_mark = |letter: char| !(letter.is_ascii_alphanumeric() || "%$_.".contains(letter));
    let pieces = code.split_inclusive(is_mark).flat_map(move |piece| {
        let word = piece.trim_end_matches(is_mark);
        [word, piece[word.len()..].trim()]
    });
    pieces.filter(|piece| !piece.is_empty())
}

/// The width of one of LLVM's registers, by its name.
pub fn register_bits(name: &str) -> Option<u32> {
    let prefix = name.trim_end_matches(|last: char| last.is_ascii_digit());
    let widths = [
        ("%p", 1),
        ("%rs", 16),
        ("%r", 32),
        ("%rd", 64),
        ("%rq", 128),
    ];
    let (_, bits) = widths
        .into_iter()
        .find(|it| it.0 == prefix && prefix != name)?;
    Some(bits)
}
