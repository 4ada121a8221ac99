//! `--output [NAME=]FILE`: checked before the launch, and written after one that went right.

use std::path::{self, Path};

use lab::{Error, Output, Result};
use util_files::{Kind, Plan};
use util_text::format;
use util_text::typed::excerpt;

use crate::buffer::Buffer;
use crate::number::Scalar;
use crate::outcome::{Fetched, Outcome, State};
use crate::show::MOST_TEXT_NUMBERS;
use crate::table;

pub struct Saves(Vec<Save>);

struct Save {
    /// Its index among the launch's buffers.
    buffer: usize,
    file: Output,
    /// What parts the numbers of a row, or `None` for binary.
    separator: Option<char>,
}

impl Saves {
    pub fn plan(typed: &[&str], buffers: &[Buffer], plan: &mut Plan) -> Result<Self> {
        let mut saves = Vec::new();
        for text in typed {
            let refuse = |cause| Error::Input(format!("--output {}: {cause}", excerpt(text)));
            let (name, path) = match text.split_once('=') {
                Some((name, path)) if !name.contains(path::is_separator) => {
                    (Some(name), Path::new(path))
                }
                _ => (None, Path::new(text)),
            };
            if path.as_os_str().is_empty() {
                return Err(refuse("the file's name is missing".to_owned()));
            }
            let buffer = choose(name, path, buffers).map_err(refuse)?;
            let (kind, separator) = encoding(path, &buffers[buffer]).map_err(refuse)?;
            let file = Output::new(plan, path, kind)?;
            saves.push(Save {
                buffer,
                file,
                separator,
            });
        }
        Ok(Self(saves))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails if a buffer that is to be saved has elements that are no numbers.
    pub fn require_written(&self, outcome: &Outcome) -> Result<()> {
        let mut buffers = self.0.iter().map(|save| &outcome.buffers[save.buffer]);
        let Some(fetched) = buffers.find(|fetched| fetched.has(State::Unwritten)) else {
            return Ok(());
        };
        if fetched.is_untouched() {
            let name = &fetched.buffer.name;
            return Err(Error::Wrong(format!(
                "nothing was saved, as `{name}` was never written"
            )));
        }
        Err(Error::Wrong(format!(
            "nothing was saved, as part of `{}` was never written: {} of its {} elements. If that \
             part is meant to stay unused, give `zeros` in place of `out`",
            fetched.buffer.name,
            format::count(fetched.elements(State::Unwritten).count()),
            format::count(fetched.buffer.length)
        )))
    }

    /// Writes the files, and gives the name of each with the index of its buffer.
    pub fn write(&self, outcome: &Outcome) -> Result<Vec<(usize, String)>> {
        let write = |save: &Save| {
            let fetched = &outcome.buffers[save.buffer];
            match save.separator {
                Some(separator) => save.file.write(as_text(fetched, separator).as_bytes())?,
                None => save.file.write(&fetched.bytes)?,
            }
            Ok((save.buffer, save.file.to_string()))
        };
        self.0.iter().map(write).collect()
    }
}

fn choose(
    name: Option<&str>,
    path: &Path,
    buffers: &[Buffer],
) -> std::result::Result<usize, String> {
    let is_meant = |&index: &usize| match name {
        Some(name) => buffers[index].name == name,
        None => buffers[index].is_output() || buffers.len() == 1,
    };
    let names: Vec<&str> = buffers.iter().map(|buffer| &*buffer.name).collect();
    match (
        &(0..buffers.len()).filter(is_meant).collect::<Vec<_>>()[..],
        names.last(),
    ) {
        ([only], _) => Ok(*only),
        (_, None) => Err("this launch has no buffer to save".to_owned()),
        (_, Some(last)) => Err(format!(
            "name one of the buffers ({}), as in `--output {last}={}`",
            names.join(", "),
            path.display()
        )),
    }
}

/// The kind of file that `path` asks for, and what parts the numbers of a row in it.
fn encoding(path: &Path, buffer: &Buffer) -> std::result::Result<(Kind, Option<char>), String> {
    let (kind, separator) = match Kind::named_by(path) {
        Some(Kind::Binary) => return Ok((Kind::Binary, None)),
        Some(Kind::Csv) => (Kind::Csv, ','),
        Some(Kind::Tsv) => (Kind::Tsv, '\t'),
        Some(Kind::Numbers) => (Kind::Numbers, ' '),
        None if path.extension().is_none() => (Kind::Numbers, ' '),
        _ => {
            return Err(
                "name it .txt, .csv or .tsv for text, or .bin or .raw for binary".to_owned(),
            );
        }
    };
    if buffer.numbers() > MOST_TEXT_NUMBERS {
        let most = format::count(MOST_TEXT_NUMBERS);
        return Err(format!(
            "text is limited to {most} numbers: name it .bin for binary"
        ));
    }
    Ok((kind, Some(separator)))
}

/// A line for each row, or for each element if there are no rows.
fn as_text(fetched: &Fetched, separator: char) -> String {
    let buffer = fetched.buffer;
    let per_line = buffer.width.unwrap_or(1) * buffer.element.lanes();
    let mut text = String::new();
    for (index, number) in fetched.numbers().enumerate() {
        text += &buffer.element.place(index).1.text(number);
        let ends_line = (index + 1).is_multiple_of(per_line);
        text.push(if ends_line { '\n' } else { separator });
    }
    if separator == ',' && table::unclear_commas(text.lines(), Scalar::F64).is_some() {
        return text.replace(',', ", ");
    }
    text
}
