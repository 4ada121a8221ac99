//! `--output [NAME=]FILE`: checked before the launch, and written after one that went right.

use std::path::{self, Path};

use lab::{Error, Output, Result, Shape};
use util_files::{Kind, Plan};
use util_text::format;
use util_text::typed::excerpt;
use view_text::stderr::warn;

use crate::buffer::{Buffer, choose};
use crate::number::Scalar;
use crate::outcome::{Fetched, Outcome, State};
use crate::show::MOST_TEXT_NUMBERS;
use crate::{npy, picture, table};

pub struct Saves(Vec<Save>);

struct Save {
    /// Its index among the launch's buffers.
    buffer: usize,
    file: Output,
    kind: Kind,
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
            let buffer =
                choose(buffers, name, "--output", &path.to_string_lossy()).map_err(refuse)?;
            let kind = kind_of(path, &buffers[buffer]).map_err(refuse)?;
            let file = Output::new(plan, path, kind)?;
            saves.push(Save { buffer, file, kind });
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
            save.write(&outcome.buffers[save.buffer])?;
            Ok((save.buffer, save.file.to_string()))
        };
        self.0.iter().map(write).collect()
    }
}

/// The kind of file that `path` asks for, if it can hold the buffer.
fn kind_of(path: &Path, buffer: &Buffer) -> std::result::Result<Kind, String> {
    let kind = Kind::named_by(path).or(path.extension().is_none().then_some(Kind::Numbers));
    let refusal = match kind {
        Some(Kind::Binary) => None,
        Some(Kind::Npy) => npy::refusal(&buffer.element),
        Some(Kind::Png) if buffer.width().is_none() => {
            Some("a picture needs rows: give the buffer's size as WIDTHxHEIGHT".to_owned())
        }
        Some(Kind::Png) => picture::white(&buffer.element).err(),
        Some(Kind::Csv | Kind::Tsv | Kind::Numbers) => {
            (buffer.numbers() > MOST_TEXT_NUMBERS).then(|| {
                let most = format::count(MOST_TEXT_NUMBERS);
                format!("text is limited to {most} numbers: name it .npy, or .bin for binary")
            })
        }
        _ => Some(
            "name it .txt, .csv or .tsv for text, .bin or .raw for binary, .npy or .png".to_owned(),
        ),
    };
    refusal.map_or_else(|| Ok(kind.expect("an unknown kind is refused")), Err)
}

impl Save {
    fn write(&self, fetched: &Fetched) -> Result<()> {
        let (buffer, file) = (fetched.buffer, &self.file);
        match self.kind {
            Kind::Binary => file.write(&fetched.bytes),
            Kind::Npy => {
                let flat = [buffer.length];
                let shape = if buffer.shape.is_empty() {
                    &flat[..]
                } else {
                    &buffer.shape
                };
                file.write(&npy::file(&buffer.element, shape, fetched.numbers()))
            }
            Kind::Png => {
                let width = buffer.width().expect("a picture has rows");
                let shape = Shape::new(width as u32, (buffer.length / width) as u32);
                let (png, clamped) = picture::file(&buffer.element, shape, fetched.numbers())?;
                if clamped > 0 {
                    let count = format::count(clamped);
                    warn(format!(
                        "{file}: {count} numbers are not from 0 to 1, and are clamped"
                    ));
                }
                file.write(&png)
            }
            Kind::Csv => file.write(as_text(fetched, ',').as_bytes()),
            Kind::Tsv => file.write(as_text(fetched, '\t').as_bytes()),
            _ => file.write(as_text(fetched, ' ').as_bytes()),
        }
    }
}

/// A line for each row, or for each element if there are no rows.
fn as_text(fetched: &Fetched, separator: char) -> String {
    let buffer = fetched.buffer;
    let per_line = buffer.width().unwrap_or(1) * buffer.element.lanes();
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
