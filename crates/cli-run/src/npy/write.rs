//! A buffer as an array that `numpy.load` reads.

use npyz::{DType, Field, WriteOptions, WriterBuilder};
use ptx_parser::signature::Half;

use crate::element::Element;
use crate::number::Scalar;

/// Why NumPy cannot hold these elements, if it cannot.
pub fn refusal(element: &Element) -> Option<String> {
    let mut scalars = (0..element.lanes()).map(|lane| element.place(lane).1);
    let wide = scalars.find(|scalar| scalar.bytes() > 8)?;
    Some(format!("NumPy has no {wide}: name it .txt or .bin"))
}

/// `numbers` has the bytes of each. Elements of one type of number get an axis of their own, and
/// mixed ones a structured dtype.
pub fn file<'a>(
    element: &Element,
    shape: &[usize],
    numbers: impl Iterator<Item = &'a [u8]>,
) -> Vec<u8> {
    let mut shape = Vec::from_iter(shape.iter().map(|&side| side as u64));
    let dtype = match element.only_scalar() {
        Some(scalar) => {
            shape.extend(Some(element.lanes() as u64).filter(|&lanes| lanes > 1));
            dtype(scalar)
        }
        None => DType::Record(Vec::from_iter((0..element.lanes()).map(|lane| Field {
            name: element.field(lane).trim_start_matches('.').to_owned(),
            dtype: dtype(element.place(lane).1),
        }))),
    };
    let options = WriteOptions::new_header_only().dtype(dtype).shape(&shape);
    let mut file =
        (options.writer(Vec::new()).write_header_only()).expect("memory takes any write");
    for (index, number) in numbers.enumerate() {
        // NumPy lacks `bf16`, which is the upper half of an `f32`.
        if element.place(index).1 == Scalar::Half(Half::BF16) {
            file.extend([0, 0]);
        }
        file.extend_from_slice(number);
    }
    file
}

fn dtype(scalar: Scalar) -> DType {
    let (letter, bytes) = match scalar {
        Scalar::Half(Half::BF16) => ('f', 4),
        Scalar::Bool => ('b', 1),
        Scalar::Signed(bytes) => ('i', bytes),
        Scalar::Unsigned(bytes) => ('u', bytes),
        float => ('f', float.bytes()),
    };
    let order = if bytes == 1 { '|' } else { '<' };
    DType::Plain(
        format!("{order}{letter}{bytes}")
            .parse()
            .expect("NumPy has this type"),
    )
}
