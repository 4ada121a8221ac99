//! What the host and the kernels share, as plain numbers.
//!
//! y points up, and the floor is y = 0. A colour is a vector of red, green and blue light.

/// At 32 bytes each, these take half of the 64 KB of constant memory.
pub const MOST_SPHERES: usize = 1024;
/// How many surfaces a ray of `raytrace_reflections` may meet.
pub const BOUNCES: u32 = 4;

pub const EYE: [f32; 3] = [0.0, 4.0, -11.5];
/// The camera's axes. It looks a little downwards.
pub const RIGHT: [f32; 3] = [1.0, 0.0, 0.0];
pub const UP: [f32; 3] = [0.0, 0.96, 0.28];
pub const FORWARD: [f32; 3] = [0.0, -0.28, 0.96];
/// The length of the picture's longer side, at a distance of 1 from the eye.
pub const FIELD_OF_VIEW: f32 = 1.3;

pub const TO_SUN: [f32; 3] = [-0.8, 0.48, -0.36];
pub const SUNLIGHT: [f32; 3] = [1.6, 1.35, 1.0];
pub const SKYLIGHT: [f32; 3] = [0.12, 0.15, 0.24];
pub const HORIZON: [f32; 3] = [0.95, 0.78, 0.62];
pub const ZENITH: [f32; 3] = [0.06, 0.22, 0.62];

/// The floor's two kinds of square.
pub const SQUARES: [[f32; 3]; 2] = [[0.8, 0.78, 0.74], [0.3, 0.32, 0.37]];
pub const FLOOR_MIRROR: f32 = 0.12;
/// This far from the middle of the scene, haze hides half of the floor's colour.
pub const HAZE_DISTANCE: f32 = 22.0;
/// A nearer hit is only the surface that the ray has just left, moved by rounding.
pub const NEAREST_HIT: f32 = 1e-3;

/// The size of the picture, in pixels.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_os = "cuda"), derive(cust_core::DeviceCopy))]
pub struct Camera {
    pub width: u32,
    pub height: u32,
}

/// The alignment lets a thread fetch the centre and the radius with one 16-byte load.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_os = "cuda"), derive(cust_core::DeviceCopy))]
pub struct Sphere {
    pub centre: [f32; 3],
    pub radius: f32,
    pub colour: [f32; 3],
    /// The share of light that it reflects like a mirror.
    pub mirror: f32,
}

impl Sphere {
    /// What fills the unused part of an array of spheres.
    pub const NONE: Self = Self {
        centre: [0.0; 3],
        radius: 0.0,
        colour: [0.0; 3],
        mirror: 0.0,
    };
}
