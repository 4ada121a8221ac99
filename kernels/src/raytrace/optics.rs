//! Rays, spheres and light. This is ordinary `nalgebra` code, with nothing of CUDA in it.

use cuda_std::GpuFloat;
use nalgebra::Vector3;

use super::scene::{self, Camera, Sphere, FIELD_OF_VIEW, FLOOR_MIRROR, HAZE_DISTANCE, NEAREST_HIT};

const EYE: Vector3<f32> = vector(scene::EYE);
const RIGHT: Vector3<f32> = vector(scene::RIGHT);
const UP: Vector3<f32> = vector(scene::UP);
const FORWARD: Vector3<f32> = vector(scene::FORWARD);
const TO_SUN: Vector3<f32> = vector(scene::TO_SUN);
const SUNLIGHT: Vector3<f32> = vector(scene::SUNLIGHT);
const SKYLIGHT: Vector3<f32> = vector(scene::SKYLIGHT);
const HORIZON: Vector3<f32> = vector(scene::HORIZON);
const ZENITH: Vector3<f32> = vector(scene::ZENITH);
const SQUARES: [Vector3<f32>; 2] = [vector(scene::SQUARES[0]), vector(scene::SQUARES[1])];

const fn vector([x, y, z]: [f32; 3]) -> Vector3<f32> {
    Vector3::new(x, y, z)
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
