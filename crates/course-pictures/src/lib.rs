//! Turns lessons' results into pictures.

pub mod animation;
pub mod crowd;
pub mod heat;
pub mod julia;
pub mod rainbow;
pub mod raytrace;
pub mod sunset;

pub use lab_photo as photo;

use image::RgbImage;
use image::codecs::png::PngEncoder;
use lab::{Error, Result};

/// Red, green and blue, from 0 to 255.
type Colour = [f32; 3];

/// The colour `position` of the way, from 0 to 1, along evenly spaced `stops`.
fn gradient(stops: &[Colour], position: f32) -> Colour {
    let position = position.clamp(0.0, 1.0) * (stops.len() - 1) as f32;
    let below = (position as usize).min(stops.len() - 2);
    let (from, to, share) = (stops[below], stops[below + 1], position - below as f32);
    [0, 1, 2].map(|channel| from[channel] + share * (to[channel] - from[channel]))
}

fn png(picture: &RgbImage) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    picture
        .write_with_encoder(PngEncoder::new(&mut file))
        .map_err(|error| Error::Input(format!("cannot encode the picture: {error}")))?;
    Ok(file)
}
