//! A scene of spheres, and a ray tracer in `f64`.

mod reference;
mod scene;
mod vector;

pub use reference::{Lighting, Reference};
pub use scene::sunflower;
