//! The kinds of file that commands write, and whether an existing file is of one.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::replace::refusal;

/// A file is judged by so many of its first bytes.
const SAMPLE_BYTES: u64 = 1 << 16;
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";
const GIF: &[u8] = b"GIF8";
const NPY: &[u8] = b"\x93NUMPY";
const GZIP: &[u8] = b"\x1f\x8b\x08";
/// Bare numbers have no signature, so they are known by lacking everyone else's.
const SIGNATURES: [&[u8]; 7] = [
    PNG,
    GIF,
    b"\xff\xd8\xff\xe0",
    b"\x7fELF",
    b"%PDF",
    b"PK\x03\x04",
    NPY,
];

/// What a command writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Png,
    Gif,
    Html,
    Gzip,
    /// Numbers as text, parted by spaces.
    Numbers,
    Csv,
    Tsv,
    /// Numbers as they lie in memory.
    Binary,
    /// NumPy's array.
    Npy,
    /// A card's figures, for estimates.
    Card,
}

impl Kind {
    /// The kind that a file's extension stands for.
    pub fn named_by(path: &Path) -> Option<Self> {
        Some(match &*path.extension()?.to_str()?.to_lowercase() {
            "png" => Self::Png,
            "gif" => Self::Gif,
            "html" => Self::Html,
            "gz" => Self::Gzip,
            "txt" => Self::Numbers,
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            "bin" | "raw" => Self::Binary,
            "json" => Self::Card,
            "npy" => Self::Npy,
            _ => return None,
        })
    }

    /// Fails if `path` is a file of another kind, or a link to one.
    pub fn may_replace(self, path: &Path) -> io::Result<()> {
        self.check(path).map_err(|error| refusal(path, &error))
    }

    pub(crate) fn check(self, path: &Path) -> io::Result<()> {
        if !path.is_file() {
            return Ok(());
        }
        let mut start = Vec::new();
        (File::open(path)?.take(SAMPLE_BYTES)).read_to_end(&mut start)?;
        let is_named_so = Self::named_by(&path.canonicalize()?) == Some(self);
        if start.is_empty() || self.describes(&start, is_named_so) {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "it exists, and is not {}. Move it away, or choose another name",
            self.in_words()
        )))
    }

    fn describes(self, start: &[u8], is_named_so: bool) -> bool {
        let text = String::from_utf8_lossy(start).to_lowercase();
        let text = text.trim_start_matches('\u{feff}').trim_start();
        let has_signature = SIGNATURES.iter().any(|mark| start.starts_with(mark));
        match self {
            // Too short for a signature and contents, so there is only its name to go by.
            _ if is_named_so && start.len() <= PNG.len() => true,
            Self::Png => start.starts_with(PNG),
            Self::Gif => start.starts_with(GIF),
            Self::Npy => start.starts_with(NPY),
            Self::Gzip => start.starts_with(GZIP),
            Self::Html => text.starts_with("<!doctype html") || text.starts_with("<html"),
            Self::Card => text.starts_with('{') && text.contains("\"compute_capability\""),
            Self::Numbers => is_numbers(text, start.len() as u64 == SAMPLE_BYTES),
            Self::Csv | Self::Tsv | Self::Binary => is_named_so && !has_signature,
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::Png => "a PNG picture",
            Self::Gif => "a GIF animation",
            Self::Html => "an HTML page",
            Self::Card => "a card's file",
            Self::Npy => "a NumPy array",
            Self::Gzip => "a gzip archive",
            Self::Numbers => "a file of numbers alone",
            Self::Csv => "a CSV table",
            Self::Tsv => "a TSV table",
            Self::Binary => "a file of binary numbers",
        }
    }
}

fn is_numbers(text: &str, is_cut_short: bool) -> bool {
    let mut words = text.split(|c: char| c.is_whitespace() || c == ',');
    if is_cut_short && text.contains(char::is_whitespace) {
        words.next_back();
    }
    words.all(|word| word.is_empty() || word.parse::<f64>().is_ok())
}
