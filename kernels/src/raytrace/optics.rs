//! Rays, spheres and light. This is ordinary `nalgebra` code, with nothing of CUDA in it.
//!
//! y points up, and the floor is y = 0. A colour is a vector of red, green and blue light.

use cuda_std::GpuFloat;
use nalgebra::Vector3;

pub const EYE: Vector3<f32> = Vector3::new(0.0, 4.0, -11.5);
/// The camera's axes. It looks a little downwards.
pub const RIGHT: Vector3<f32> = Vector3::new(1.0, 0.0, 0.0);
pub const UP: Vector3<f32> = Vector3::new(0.0, 0.96, 0.28);
pub const FORWARD: Vector3<f32> = Vector3::new(0.0, -0.28, 0.96);
/// The length of the picture's longer side, at a distance of 1 from the eye.
pub const FIELD_OF_VIEW: f32 = 1.3;

pub const TO_SUN: Vector3<f32> = Vector3::new(-0.8, 0.48, -0.36);
pub const SUNLIGHT: Vector3<f32> = Vector3::new(1.6, 1.35, 1.0);
pub const SKYLIGHT: Vector3<f32> = Vector3::new(0.12, 0.15, 0.24);
pub const HORIZON: Vector3<f32> = Vector3::new(0.95, 0.78, 0.62);
pub const ZENITH: Vector3<f32> = Vector3::new(0.06, 0.22, 0.62);

/// The floor's two kinds of square.
pub const SQUARES: [Vector3<f32>; 2] =
    [Vector3::new(0.8, 0.78, 0.74), Vector3::new(0.3, 0.32, 0.37)];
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

pub(super) struct Ray {
    origin: Vector3<f32>,
    /// Of length 1.
    direction: Vector3<f32>,
}

/// The place where a ray has met something.
pub(super) struct Surface {
    point: Vector3<f32>,
    normal: Vector3<f32>,
    colour: Vector3<f32>,
    pub mirror: f32,
}

impl Camera {
    /// The ray through the middle of pixel (x, y).
    pub(super) fn ray_through(self, x: u32, y: u32) -> Ray {
        let pixel = FIELD_OF_VIEW / self.width.max(self.height) as f32;
        let across = (x as f32 + 0.5 - self.width as f32 / 2.0) * pixel;
        let down = (y as f32 + 0.5 - self.height as f32 / 2.0) * pixel;
        Ray {
            origin: EYE,
            direction: (FORWARD + RIGHT * across - UP * down).normalize(),
        }
    }
}

impl Sphere {
    /// What fills the unused part of an array of spheres.
    pub const NONE: Self = Self {
        centre: [0.0; 3],
        radius: 0.0,
        colour: [0.0; 3],
        mirror: 0.0,
    };

    #[inline(always)]
    pub(super) fn surface_at(&self, point: Vector3<f32>) -> Surface {
        Surface {
            point,
            normal: (point - Vector3::from(self.centre)).normalize(),
            colour: self.colour.into(),
            mirror: self.mirror,
        }
    }
}

impl Ray {
    pub fn at(&self, distance: f32) -> Vector3<f32> {
        self.origin + self.direction * distance
    }

    /// How far the ray goes before it enters `sphere`, if it does.
    #[inline(always)]
    pub fn distance_to(&self, sphere: &Sphere) -> Option<f32> {
        // The ray comes closest to the centre after going `along`, and there misses it by `miss`.
        let to_centre = Vector3::from(sphere.centre) - self.origin;
        let along = to_centre.dot(&self.direction);
        let miss = to_centre - self.direction * along;
        let half_chord_squared = sphere.radius * sphere.radius - miss.dot(&miss);
        if half_chord_squared < 0.0 {
            return None;
        }
        let distance = along - GpuFloat::sqrt(half_chord_squared);
        (distance > NEAREST_HIT).then_some(distance)
    }

    /// Infinite, unless the ray points downwards.
    pub fn distance_to_floor(&self) -> f32 {
        if self.direction.y < 0.0 {
            -self.origin.y / self.direction.y
        } else {
            f32::INFINITY
        }
    }

    /// What the ray sees if it meets nothing.
    pub fn sky(&self) -> Vector3<f32> {
        let height = self.direction.y.max(0.0);
        HORIZON.lerp(&ZENITH, height / (height + 0.12))
    }
}

impl Surface {
    /// A chessboard, turned a little. Far away it mirrors more and more of the sky, and so fades.
    pub fn floor_at(point: Vector3<f32>) -> Self {
        let row = GpuFloat::floor(0.6 * point.x + 0.3 * point.z + 0.25) as i32;
        let column = GpuFloat::floor(0.6 * point.z - 0.3 * point.x + 0.25) as i32;
        let far = point.norm_squared() / (HAZE_DISTANCE * HAZE_DISTANCE);
        Self {
            point,
            normal: Vector3::new(0.0, 1.0, 0.0),
            colour: if (row ^ column) & 1 == 0 {
                SQUARES[0]
            } else {
                SQUARES[1]
            },
            mirror: 1.0 - (1.0 - FLOOR_MIRROR) / (1.0 + far * far),
        }
    }

    pub fn ray_to_sun(&self) -> Ray {
        Ray {
            origin: self.point,
            direction: TO_SUN,
        }
    }

    pub fn reflect(&self, ray: &Ray) -> Ray {
        Ray {
            origin: self.point,
            direction: ray.direction - self.normal * (2.0 * ray.direction.dot(&self.normal)),
        }
    }

    /// Light from the sky, and if the sun reaches here, its light and its glint.
    pub fn colour_seen_by(&self, ray: &Ray, sunlit: bool) -> Vector3<f32> {
        let facing_sun = if sunlit {
            self.normal.dot(&TO_SUN).max(0.0)
        } else {
            0.0
        };
        // Six squarings make the 64th power, which is near 0 unless the sun is mirrored here.
        let towards_sun = self.reflect(ray).direction.dot(&TO_SUN).max(0.0);
        let glint = (0..6).fold(towards_sun, |power, _| power * power);
        let sunlight = SUNLIGHT * facing_sun;
        self.colour.component_mul(&(SKYLIGHT + sunlight)) + sunlight * (2.0 * glint)
    }
}
