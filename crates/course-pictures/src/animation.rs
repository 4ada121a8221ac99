//! Joins pictures into an animation.

use std::time::Duration;

use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, Frame, RgbImage};
use lab::{Error, Result};

/// How coarsely a palette is fitted to a frame, from 1 (every pixel) to 30.
const QUANTISER_SPEED: i32 = 20;

/// A GIF file that shows each frame for `frame_time`, in a loop.
///
/// A frame of at most 256 colours keeps them exactly, and is the quickest to encode.
pub fn gif(frames: impl IntoIterator<Item = RgbImage>, frame_time: Duration) -> Result<Vec<u8>> {
    let delay = Delay::from_saturating_duration(frame_time);
    let frames = frames
        .into_iter()
        .map(|picture| Frame::from_parts(DynamicImage::from(picture).into_rgba8(), 0, 0, delay));

    let mut file = Vec::new();
    let mut encoder = GifEncoder::new_with_speed(&mut file, QUANTISER_SPEED);
    encoder
        .set_repeat(Repeat::Infinite)
        .and_then(|()| encoder.encode_frames(frames))
        .map_err(|error| Error::Input(format!("cannot encode the animation: {error}")))?;
    // Dropping the encoder ends the file.
    drop(encoder);
    Ok(file)
}
