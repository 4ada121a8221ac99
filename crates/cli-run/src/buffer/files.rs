//! A buffer's contents from a file: text, bare binary, a NumPy array or a picture.

use std::path::Path;

use ptx_parser::signature::Half;
use util_text::{format, read};

use super::Buffer;
use crate::element::Element;
use crate::npy::{self, Array};
use crate::number::{Scalar, bits_of};
use crate::{picture, table};

const MOST_TEXT_BYTES: usize = 64 << 20;
const MOST_RAW_BYTES: usize = 256 << 20;

impl Buffer {
    /// The same numbers, as another type of element.
    pub fn converted(mut self, element: Element) -> Result<Self, String> {
        if self.element == element || self.starts_unwritten() {
            return Ok(self);
        }
        let (bytes, count) = (self.initial_bytes(0), self.numbers());
        let old = std::mem::replace(&mut self.element, element);
        let mut shape = std::mem::take(&mut self.shape);
        shape.extend((!shape.is_empty() && old.lanes() > 1).then_some(old.lanes()));
        self.take_converted(count, "it", |index| {
            let (offset, scalar) = old.place(index);
            (scalar, bits_of(&bytes[offset..][..scalar.bytes()]))
        })?;
        self.take_shape(shape, 1, "it")?;
        Ok(self)
    }

    pub(super) fn take_file(&mut self, path: &Path) -> Result<(), String> {
        let is_named_so = ["npy", "npz"].contains(&&*read::extension(path));
        let limit = if is_named_so {
            MOST_RAW_BYTES
        } else {
            MOST_TEXT_BYTES
        };
        let file = read::bytes(path, limit)?;
        match is_named_so || npy::is_npy(&file) {
            true => self.take_array(&file, &path.display().to_string()),
            false => self.take_text(&file, path),
        }
    }

    fn take_array(&mut self, file: &[u8], name: &str) -> Result<(), String> {
        let scalar = self.element.only_scalar();
        let array = Array::new(file, scalar == Some(Scalar::Half(Half::BF16)))
            .map_err(|cause| format!("{name}: {cause}"))?;
        let (element, in_item) = (&self.element, array.numbers_in_item());
        if !element.lanes().is_multiple_of(in_item) {
            return Err(format!(
                "{name} has {in_item} numbers in each item, and an element here is {element}"
            ));
        }
        match scalar
            .filter(|_| element.lanes() == 1)
            .and_then(|it| array.as_bytes_of(it))
        {
            Some(bytes) => self.take(bytes.to_vec(), name)?,
            None => self.take_converted(array.numbers(), name, |index| array.number(index))?,
        }
        self.take_shape(array.shape, in_item, name)
    }

    /// `shape` is of items that have `in_item` numbers. Its last axes make up an element.
    fn take_shape(
        &mut self,
        mut shape: Vec<usize>,
        in_item: usize,
        name: &str,
    ) -> Result<(), String> {
        let (whole, mut items) = (shape.clone(), self.element.lanes() / in_item);
        while items > 1 && shape.len() > 1 && self.length > 0 {
            let last = shape.pop().unwrap_or(1);
            if items.is_multiple_of(last) {
                items /= last;
            } else if last.is_multiple_of(items) {
                shape.push(last / std::mem::replace(&mut items, 1));
            } else {
                let element = &self.element;
                return Err(format!(
                    "{name} has the shape {whole:?}, whose rows are not whole elements of {element}"
                ));
            }
        }
        if shape.len() > 1 && self.length > 0 {
            self.shape = shape;
        }
        Ok(())
    }

    /// A number that does not fit is refused, and a float that is rounded gets a note.
    fn take_converted(
        &mut self,
        count: usize,
        origin: &str,
        number: impl Fn(usize) -> (Scalar, u128),
    ) -> Result<(), String> {
        let (mut bytes, mut rounded, mut first) = (Vec::new(), 0, None);
        for index in 0..count {
            let ((from, bits), (_, to)) = (number(index), self.element.place(index));
            let (bits, is_rounded) = match from == to {
                true => (bits, false),
                false => to.convert(from.value(bits)).map_err(|cause| {
                    let value = from.text(&bits.to_le_bytes()[..from.bytes()]);
                    format!("{origin} holds {from}, and its number [{index}], {value}, {cause}")
                })?,
            };
            rounded += usize::from(is_rounded);
            first = first.or(is_rounded.then_some((from, to)));
            self.element.store(&mut bytes, index, bits);
        }
        self.rounding = first.map(|(from, to)| {
            let [rounded, count] = [rounded, count].map(format::count);
            format!("{origin} holds {from}: {rounded} of its {count} numbers are rounded to {to}")
        });
        self.take_numbers(bytes, count, origin)
    }

    pub(super) fn take_picture(&mut self, path: &Path) -> Result<(), String> {
        let (shape, bytes) = picture::read(path, &self.element)?;
        self.shape = shape.into();
        self.take(bytes, &path.display().to_string())
    }

    fn take_text(&mut self, file: &[u8], path: &Path) -> Result<(), String> {
        let name = path.display();
        let text = read::text(file).ok_or_else(|| {
            format!("{name} is not text. If it holds bare binary numbers, write `raw:{name}`")
        })?;
        let is_spreadsheet = ["csv", "tsv"].contains(&&*read::extension(path));
        let table = table::read(&text, &self.element, is_spreadsheet)
            .map_err(|cause| format!("{name}: {cause}"))?;
        let lanes = self.element.lanes();
        if let Some(width) = table
            .width
            .filter(|width| width % lanes == 0 && *width > lanes)
        {
            self.shape = vec![table.numbers / width, width / lanes];
        }
        self.note =
            (table.heading).map(|heading| format!("{name}: `{heading}` is taken for a heading"));
        self.take_numbers(table.bytes, table.numbers, &name.to_string())
    }

    pub(super) fn take_raw(&mut self, path: &Path) -> Result<(), String> {
        let name = path.display();
        let bytes = read::bytes(path, MOST_RAW_BYTES)?;
        // Any file is a fair input to a kernel that takes bytes.
        if self.element.bytes() > self.element.lanes() {
            if npy::is_npy(&bytes) {
                return Err(format!(
                    "{name} begins with NumPy's header: write `file:{name}`"
                ));
            }
            if ["txt", "csv", "tsv"].contains(&&*read::extension(path)) {
                return Err(format!("{name} is named as text: write `file:{name}`"));
            }
        }
        self.take(bytes, &name.to_string())
    }
}

/// The type of the numbers in a NumPy array. A pipe is left alone, as it can be read only once.
pub fn type_in_file(path: &Path) -> Option<Scalar> {
    let file = read::bytes(Some(path).filter(|path| path.is_file())?, MOST_RAW_BYTES).ok()?;
    let array = Array::new(&file, false).ok()?;
    (array.numbers_in_item() == 1).then(|| array.first_type())
}
