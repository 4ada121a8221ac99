//! A buffer as the command line describes it: `ramp:100`, `file:data.csv`.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use lab_verify::input;
use util_text::typed::excerpt;
use util_text::{format, parse, read};

use crate::element::Element;
use crate::number::Scalar;
use crate::spelling::fields;
use crate::table;

const MOST_ELEMENTS: usize = (1 << 31) - 1;
const MOST_TEXT_BYTES: usize = 64 << 20;
const MOST_RAW_BYTES: usize = 256 << 20;

pub struct Buffer {
    pub name: String,
    pub element: Element,
    /// In elements.
    pub length: usize,
    /// The elements in a row, if it has rows.
    pub width: Option<usize>,
    /// Whether the kernel's signature lets it write here.
    pub is_mutable: bool,
    /// Something that the user should know about how it was read.
    pub note: Option<String>,
    /// The file that it was read from.
    pub file: Option<PathBuf>,
    contents: Contents,
}

/// Generated contents take no memory until the whole request is known to fit.
enum Contents {
    Zeros,
    /// The bits of each number of an element.
    Fill(Vec<u64>),
    Ramp,
    Random {
        seed: u32,
    },
    Unwritten,
    Given(Vec<u8>),
}

impl Buffer {
    /// Reads `KIND:DETAILS`. `seed` serves if the kind is `random` and names no seed.
    pub fn parse(name: String, text: &str, element: Element, seed: u32) -> Result<Self, String> {
        let (kind, details) = text.split_once(':').unwrap_or((text, ""));
        let mut buffer = Self {
            name,
            element,
            length: 0,
            width: None,
            is_mutable: false,
            note: None,
            file: matches!(kind, "file" | "raw").then(|| details.into()),
            contents: Contents::Unwritten,
        };
        if details.is_empty() {
            return Err(format!("`{kind}` needs more, as in `{}`", example(kind)));
        }
        match kind {
            "list" => buffer.take_list(details)?,
            "file" => buffer.take_text(Path::new(details))?,
            "raw" => buffer.take_raw(Path::new(details))?,
            _ => buffer.generate(kind, details, seed)?,
        }
        Ok(buffer)
    }

    pub fn bytes(&self) -> usize {
        self.length * self.element.bytes()
    }

    pub fn numbers(&self) -> usize {
        self.length * self.element.lanes()
    }

    pub fn starts_unwritten(&self) -> bool {
        matches!(self.contents, Contents::Unwritten)
    }

    /// Whether it is known to be an output before the kernel has run.
    pub fn is_output(&self) -> bool {
        self.is_mutable || self.starts_unwritten()
    }

    /// What the kernel will find in it. An `out` buffer has `filler` in every byte.
    pub fn initial_bytes(&self, filler: u8) -> Vec<u8> {
        let (element, count) = (&self.element, self.numbers());
        match self.contents {
            Contents::Zeros => vec![0; self.bytes()],
            Contents::Fill(ref bits) => element.pack(count, |i, _| bits[i % bits.len()]),
            Contents::Ramp => element.pack(count, |i, scalar| scalar.of_whole(i as u64)),
            Contents::Random { seed } => {
                let floats = LazyCell::new(|| input::floats(count, seed));
                let words = LazyCell::new(|| input::words(count, seed));
                element.pack(count, |i, scalar| match scalar.is_float() {
                    true => scalar.of_real(floats[i].into()),
                    // Small, so that sums do not overflow and the results can be checked by eye.
                    false => scalar.of_whole((words[i] >> 24).into()),
                })
            }
            Contents::Unwritten => vec![filler; self.bytes()],
            Contents::Given(ref bytes) => bytes.clone(),
        }
    }

    fn generate(&mut self, kind: &str, details: &str, seed: u32) -> Result<(), String> {
        let (size, setting) = match details.split_once(':') {
            Some((size, setting)) => (size, Some(setting)),
            None => (details, None),
        };
        self.contents = match (kind, setting) {
            ("zeros", None) => Contents::Zeros,
            ("fill", Some(value)) => {
                let bits =
                    (0..self.element.lanes()).map(|lane| self.element.place(lane).1.parse(value));
                Contents::Fill(bits.collect::<Result<_, _>>()?)
            }
            ("ramp", None) => Contents::Ramp,
            ("out", None) => Contents::Unwritten,
            ("random", None) => Contents::Random { seed },
            ("random", Some(seed)) => Contents::Random {
                seed: (Scalar::Unsigned(4).parse(seed))
                    .map_err(|cause| format!("the seed {cause}"))? as u32,
            },
            _ => return Err(format!("`{kind}` is written as in `{}`", example(kind))),
        };
        let count = |text, least| {
            parse::count(least..=MOST_ELEMENTS)(text)
                .map_err(|cause| format!("`{}` cannot be a length: {cause}", excerpt(text)))
        };
        (self.length, self.width) = match size.split_once(['x', 'X', '×']) {
            Some((width, height)) => (count(width, 1)? * count(height, 1)?, Some(count(width, 1)?)),
            None => (count(size, 0)?, None),
        };
        if self.length > MOST_ELEMENTS {
            let most = format::count(MOST_ELEMENTS);
            return Err(format!("a buffer has at most {most} elements"));
        }
        Ok(())
    }

    fn take_list(&mut self, list: &str) -> Result<(), String> {
        let (mut bytes, mut count) = (Vec::new(), 0);
        for item in fields(list) {
            let bits = self.element.place(count).1.parse(item)?;
            self.element.store(&mut bytes, count, bits);
            count += 1;
        }
        self.take_numbers(bytes, count, "the list")
    }

    fn take_text(&mut self, path: &Path) -> Result<(), String> {
        let name = path.display();
        let text = read::text(&read::bytes(path, MOST_TEXT_BYTES)?).ok_or_else(|| {
            format!("{name} is not text. If it holds bare binary numbers, write `raw:{name}`")
        })?;
        let is_spreadsheet = ["csv", "tsv"].contains(&&*read::extension(path));
        let table = table::read(&text, &self.element, is_spreadsheet)
            .map_err(|cause| format!("{name}: {cause}"))?;
        let lanes = self.element.lanes();
        self.width = (table.width)
            .filter(|width| width % lanes == 0 && *width > lanes)
            .map(|width| width / lanes);
        self.note =
            (table.heading).map(|heading| format!("{name}: `{heading}` is taken for a heading"));
        self.take_numbers(table.bytes, table.numbers, &name.to_string())
    }

    fn take_raw(&mut self, path: &Path) -> Result<(), String> {
        let name = path.display();
        let bytes = read::bytes(path, MOST_RAW_BYTES)?;
        // Any file is a fair input to a kernel that takes bytes.
        if self.element.bytes() > self.element.lanes() {
            if bytes.starts_with(b"\x93NUMPY") {
                return Err(format!(
                    "{name} begins with NumPy's header: save the array with `tofile` or `savetxt`"
                ));
            }
            if ["txt", "csv", "tsv"].contains(&&*read::extension(path)) {
                return Err(format!("{name} is named as text: write `file:{name}`"));
            }
        }
        self.take(bytes, &name.to_string())
    }

    fn take_numbers(&mut self, bytes: Vec<u8>, count: usize, origin: &str) -> Result<(), String> {
        let (element, lanes) = (&self.element, self.element.lanes());
        if !count.is_multiple_of(lanes) {
            return Err(format!(
                "{origin} gives {} numbers, which is not a whole number of {element}, at {lanes} numbers each",
                format::count(count)
            ));
        }
        self.take(bytes, origin)
    }

    fn take(&mut self, bytes: Vec<u8>, origin: &str) -> Result<(), String> {
        let (element, size) = (&self.element, self.element.bytes());
        if !bytes.len().is_multiple_of(size) {
            return Err(format!(
                "{origin} gives {} bytes, which is not a whole number of {element}, at {size} bytes each",
                format::count(bytes.len())
            ));
        }
        self.length = bytes.len() / size;
        self.contents = Contents::Given(bytes);
        Ok(())
    }
}

fn example(kind: &str) -> String {
    let details = match kind {
        "fill" => "100:2",
        "list" => "1,2,3",
        "file" => "numbers.txt",
        "raw" => "numbers.bin",
        _ => "100",
    };
    format!("{kind}:{details}")
}
