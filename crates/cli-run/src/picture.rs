//! A picture as a buffer, with an element for each pixel.

use std::path::Path;

use lab::Shape;
use lab_photo::PhotoFile;

use crate::element::Element;
use crate::number::{Scalar, bits_of};

/// The number that stands for full brightness, if these elements can be pixels.
pub fn white(element: &Element) -> Result<f64, String> {
    match element
        .only_scalar()
        .filter(|_| matches!(element.lanes(), 1 | 3 | 4))
    {
        Some(Scalar::Unsigned(1)) => Ok(u8::MAX.into()),
        Some(Scalar::Unsigned(2)) => Ok(u16::MAX.into()),
        Some(scalar) if scalar.is_float() => Ok(1.0),
        _ => Err(format!(
            "a pixel is 1, 3 or 4 floats, `u8`s or `u16`s (grey, RGB or RGBA), and not {element}"
        )),
    }
}

/// Its height and its width, and its pixels as they lie in device memory.
pub fn read(path: &Path, element: &Element) -> Result<([usize; 2], Vec<u8>), String> {
    let white = white(element)?;
    let (shape, values) = PhotoFile::open(path)
        .and_then(|file| file.channels(element.lanes(), |_| Ok(())))
        .map_err(|error| error.to_string())?;
    let bytes = element.pack(values.len(), |index, scalar| match scalar.is_float() {
        true => scalar.of_real(values[index].into()),
        false => (f64::from(values[index]) * white).round() as u128,
    });
    Ok(([shape.height as usize, shape.width as usize], bytes))
}

/// A PNG file, and how many `numbers` lay outside black to white and were clamped.
pub fn file<'a>(
    element: &Element,
    shape: Shape,
    numbers: impl Iterator<Item = &'a [u8]>,
) -> lab::Result<(Vec<u8>, usize)> {
    let (white, (_, scalar)) = (white(element).map_err(lab::Error::Input)?, element.place(0));
    let mut clamped = 0;
    let samples = Vec::from_iter(numbers.map(|bytes| {
        let level = (scalar.value(bits_of(bytes)).real() / white * 255.0).round();
        clamped += usize::from(!(0.0..=255.0).contains(&level));
        level as u8
    }));
    Ok((lab_photo::png(shape, &samples)?, clamped))
}
