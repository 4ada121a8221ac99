//! Reads a user's photo into floats that can be blended, and writes such floats as a PNG.

use std::fmt::Display;
use std::io::Cursor;
use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageError, ImageReader, RgbaImage,
};

use lab::{Error, Result, Shape};
use util_text::format;
use util_text::read;

const LARGEST_FILE: usize = 256 << 20;
const LONGEST_SIDE: u32 = 1 << 15;
const MOST_PIXELS: usize = 1 << 27;

/// Red, green, blue and opacity for each pixel, from 0 to 1, row after row.
///
/// Colours are multiplied by their opacity. Otherwise the colour of clear pixels, usually black,
/// would bleed into their neighbours when blended.
pub struct Photo {
    pub shape: Shape,
    pub values: Vec<f32>,
}

impl Photo {
    /// An 8-bit PNG file, with an alpha channel only if it needs one.
    pub fn into_png(self) -> Result<Vec<u8>> {
        let mut picture = RgbaImage::new(self.shape.width, self.shape.height);
        for (pixel, &[red, green, blue, opacity]) in
            picture.pixels_mut().zip(self.values.as_chunks().0)
        {
            // A clear pixel gives 0 / 0, which the cast makes 0.
            pixel.0 = [red / opacity, green / opacity, blue / opacity, opacity]
                .map(|value| (value * 255.0 + 0.5) as u8);
        }
        let is_opaque = picture.pixels().all(|pixel| pixel[3] == u8::MAX);
        let mut picture = DynamicImage::from(picture);
        if is_opaque {
            picture = picture.into_rgb8().into();
        }
        png(self.shape, picture.as_bytes())
    }
}

/// A file that should hold a picture. Its contents decide its format, whatever its name says.
pub struct PhotoFile<'a> {
    path: &'a Path,
    bytes: Vec<u8>,
}

impl<'a> PhotoFile<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let bytes = read::bytes_if_any(path, LARGEST_FILE).map_err(Error::Input)?;
        if bytes.is_empty() {
            return Err(refusal(path, "it is empty"));
        }
        Ok(Self { path, bytes })
    }

    /// The photo, the right way up. `require_room` may refuse its size before any pixel is decoded.
    pub fn decode(self, require_room: impl FnOnce(Shape) -> Result<()>) -> Result<Photo> {
        let (shape, mut values) = self.channels(4, require_room)?;
        for [red, green, blue, opacity] in values.as_chunks_mut().0 {
            for colour in [red, green, blue] {
                *colour *= *opacity;
            }
        }
        Ok(Photo { shape, values })
    }

    /// The same as the file has it, from 0 to 1: grey if `count` is 1, RGB if it is 3, or else RGBA.
    pub fn channels(
        self,
        count: usize,
        require_room: impl FnOnce(Shape) -> Result<()>,
    ) -> Result<(Shape, Vec<f32>)> {
        let picture = self.picture(Box::new(require_room))?;
        Ok(floats(picture, count))
    }

    fn picture(
        self,
        require_room: Box<dyn FnOnce(Shape) -> Result<()> + '_>,
    ) -> Result<DynamicImage> {
        let path = self.path;
        let explain = |error| match error {
            ImageError::Unsupported(_) => refusal(
                path,
                format!("it is not a PNG or JPEG picture that can be decoded ({error})"),
            ),
            ImageError::Limits(_) => refusal(path, format!("it is too large ({error})")),
            _ => refusal(
                path,
                format!("it is damaged ({})", error.to_string().trim()),
            ),
        };
        let mut decoder = ImageReader::new(Cursor::new(&self.bytes))
            .with_guessed_format()
            .map_err(ImageError::from)
            .and_then(ImageReader::into_decoder)
            .map_err(explain)?;

        let (width, height) = decoder.dimensions();
        let stored = Shape::new(width, height);
        if stored.area() == 0 || width.max(height) > LONGEST_SIDE || stored.area() > MOST_PIXELS {
            let (side, all) = (
                format::count(LONGEST_SIDE as usize),
                format::count(MOST_PIXELS),
            );
            return Err(refusal(
                path,
                format!(
                    "it is {stored} pixels, and the limits are 1 to {side} a side and {all} in all"
                ),
            ));
        }
        require_room(stored)
            .map_err(|error| refusal(path, error.to_string().replace("--size", "picture")))?;
        if is_jpeg_cut_short(&self.bytes) {
            return Err(refusal(
                path,
                "it is damaged (the end of the picture is missing)",
            ));
        }

        let orientation = decoder.orientation().map_err(explain)?;
        let mut picture = DynamicImage::from_decoder(decoder).map_err(explain)?;
        picture.apply_orientation(orientation);
        Ok(picture)
    }
}

fn floats(picture: DynamicImage, channels: usize) -> (Shape, Vec<f32>) {
    let shape = Shape::new(picture.width(), picture.height());
    let is_grey = !picture.color().has_color();
    let values = picture.into_rgba32f().into_raw();
    let pixels = values.as_chunks::<4>().0.iter();
    let values = match channels {
        1 if is_grey => pixels.map(|pixel| pixel[0]).collect(),
        // The weights of Rec. 709, whose primaries sRGB has.
        1 => (pixels.map(|[red, green, blue, _]| 0.2126 * red + 0.7152 * green + 0.0722 * blue))
            .collect(),
        3 => pixels.flat_map(|pixel| &pixel[..3]).copied().collect(),
        _ => values,
    };
    (shape, values)
}

/// A PNG file of 8-bit `samples`: grey if there is 1 for each pixel, RGB if 3, or else RGBA.
pub fn png(shape: Shape, samples: &[u8]) -> Result<Vec<u8>> {
    let colour = match samples.len() / shape.area().max(1) {
        1 => ExtendedColorType::L8,
        3 => ExtendedColorType::Rgb8,
        _ => ExtendedColorType::Rgba8,
    };
    let mut file = Vec::new();
    PngEncoder::new(&mut file)
        .write_image(samples, shape.width, shape.height, colour)
        .map_err(|error| Error::Input(format!("cannot encode the picture: {error}")))?;
    Ok(file)
}

/// Whether a JPEG file lacks its end marker. The decoder would fill in the rest with grey.
fn is_jpeg_cut_short(file: &[u8]) -> bool {
    const START: [u8; 2] = [0xff, 0xd8];
    const END: [u8; 2] = [0xff, 0xd9];
    let Some(mut rest) = file.strip_prefix(&START) else {
        return false;
    };
    // Step over the headers, which may hold a thumbnail with an end marker of its own.
    while let &[0xff, 0xc0..=0xfe, high, low, ..] = rest {
        let length = usize::from(u16::from_be_bytes([high, low]));
        rest = rest.get(2 + length..).unwrap_or_default();
    }
    !rest.windows(2).any(|pair| pair == END)
}

fn refusal(path: &Path, cause: impl Display) -> Error {
    Error::Input(read::refusal(path, cause))
}
