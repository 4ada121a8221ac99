//! The same pictures traced on the CPU, in `f64`, and the rule that compares the device's with them.

use kernels::raytrace::scene::{
    BOUNCES, Camera, EYE, FIELD_OF_VIEW, FLOOR_MIRROR, FORWARD, HAZE_DISTANCE, HORIZON,
    NEAREST_HIT, RIGHT, SKYLIGHT, SQUARES, SUNLIGHT, Sphere, TO_SUN, UP, ZENITH,
};
use lab_verify::cores;
use lab_verify::verify::{self, Verdict};

use super::vector::Vector;

/// How far a channel may be out, where 1 is white.
const TOLERANCE: f64 = 1e-3;
/// The furthest that a ray is nudged, in radians: a 68th of a pixel in a picture 1,920 wide.
const LARGEST_NUDGE: f64 = 1e-5;
const NUDGES: i32 = 200;
/// At most one pixel in this many may need nudging.
const PIXELS_PER_EXCUSE: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Lighting {
    Plain,
    /// With shadows and reflections.
    Mirrored,
}

/// A scene, and the CPU's picture of it.
pub struct Reference {
    camera: Camera,
    spheres: Vec<Ball>,
    lighting: Lighting,
    picture: Vec<[f32; 3]>,
}

/// A [`Sphere`] in `f64`.
struct Ball {
    centre: Vector,
    radius: f64,
    colour: Vector,
    mirror: f64,
}

impl Reference {
    pub fn trace(camera: Camera, spheres: &[Sphere], lighting: Lighting) -> Self {
        let widen = |sphere: &Sphere| Ball {
            centre: sphere.centre.into(),
            radius: sphere.radius.into(),
            colour: sphere.colour.into(),
            mirror: sphere.mirror.into(),
        };
        let mut reference = Self {
            camera,
            spheres: spheres.iter().map(widen).collect(),
            lighting,
            picture: Vec::new(),
        };
        reference.picture =
            cores::tabulate(camera.width as usize * camera.height as usize, |pixel| {
                reference.pixel(pixel, [0.0; 2]).into()
            });
        reference
    }

    /// The rule: each channel of each pixel must be within `TOLERANCE` of the CPU's.
    ///
    /// Where a ray grazes an edge, the last bit decides what it hits, and the device rounds
    /// differently: it works in `f32`, and fuses `a * b + c`. So a pixel that differs is traced
    /// again with its ray nudged every way, and must lie within the range of those colours. Away
    /// from an edge that range is a single colour, and one wrong pixel fails.
    pub fn check(&self, picture: &[[f32; 3]]) -> Verdict {
        let mut excuses = self.picture.len().div_ceil(PIXELS_PER_EXCUSE);
        verify::by_rule(picture, &self.picture, |pixel, actual, expected| {
            let (actual, expected) = (Vector::from(actual), Vector::from(expected));
            let is_between = |low: Vector, high: Vector| {
                let ([low, high], actual) = ([low, high].map(Vector::to_array), actual.to_array());
                (0..3).all(|i| (low[i] - TOLERANCE..=high[i] + TOLERANCE).contains(&actual[i]))
            };
            if is_between(expected, expected) {
                return true;
            }
            if excuses == 0 {
                return false;
            }
            excuses -= 1;
            let (low, high) = nudges()
                .map(|nudge| self.pixel(pixel, nudge))
                .fold((expected, expected), |(low, high), colour| {
                    (low.zip(colour, f64::min), high.zip(colour, f64::max))
                });
            is_between(low, high)
        })
        .in_rows_of(self.camera.width)
    }

    fn pixel(&self, pixel: usize, nudge: [f64; 2]) -> Vector {
        let (width, height) = (self.camera.width as usize, self.camera.height as usize);
        let offset = |at: usize, extent: usize| {
            let pixels = at as f64 - (extent - 1) as f64 / 2.0;
            f64::from(FIELD_OF_VIEW) * pixels / width.max(height) as f64
        };
        let direction = Vector::from(FORWARD)
            + Vector::from(RIGHT) * (offset(pixel % width, width) + nudge[0])
            - Vector::from(UP) * (offset(pixel / width, height) + nudge[1]);
        self.colour(Vector::from(EYE), direction.normalize(), BOUNCES)
    }

    fn colour(&self, origin: Vector, direction: Vector, bounces: u32) -> Vector {
        let hit = (bounces > 0).then(|| self.first_hit(origin, direction));
        let Some((point, normal, paint, mirror)) = hit.flatten() else {
            let height = direction.y.max(0.0);
            return Vector::from(HORIZON).lerp(ZENITH.into(), height / (height + 0.12));
        };
        let to_sun = Vector::from(TO_SUN);
        let onward = direction - normal * (2.0 * direction.dot(normal));
        let is_mirrored = self.lighting == Lighting::Mirrored;

        let mut own = paint * Vector::from(SKYLIGHT);
        if !(is_mirrored && self.nearest_ball(point, to_sun).is_some()) {
            let sunlight = Vector::from(SUNLIGHT) * normal.dot(to_sun).max(0.0);
            let glint = 2.0 * onward.dot(to_sun).max(0.0).powi(64);
            own = own + (paint + Vector::splat(glint)) * sunlight;
        }
        if is_mirrored {
            own.lerp(self.colour(point, onward, bounces - 1), mirror)
        } else {
            own
        }
    }

    /// The point that a ray meets, with the normal, the colour and the share mirrored there.
    fn first_hit(
        &self,
        origin: Vector,
        direction: Vector,
    ) -> Option<(Vector, Vector, Vector, f64)> {
        // No sphere reaches below the floor, so the floor never hides one.
        if let Some((distance, ball)) = self.nearest_ball(origin, direction) {
            let point = origin + direction * distance;
            let normal = (point - ball.centre).normalize();
            return Some((point, normal, ball.colour, ball.mirror));
        }
        (direction.y < 0.0).then(|| {
            let point = origin - direction * (origin.y / direction.y);
            let row = (0.6 * point.x + 0.3 * point.z + 0.25).floor();
            let column = (0.6 * point.z - 0.3 * point.x + 0.25).floor();
            let square = SQUARES[usize::from((row + column) % 2.0 != 0.0)];
            let haze = (point.norm() / f64::from(HAZE_DISTANCE)).powi(4);
            let mirror = (f64::from(FLOOR_MIRROR) + haze) / (1.0 + haze);
            (point, Vector::from([0.0, 1.0, 0.0]), square.into(), mirror)
        })
    }

    /// Solves |origin + t · direction − centre| = radius for t, by the quadratic formula.
    fn nearest_ball(&self, origin: Vector, direction: Vector) -> Option<(f64, &Ball)> {
        let mut nearest = None;
        for ball in &self.spheres {
            let from_centre = origin - ball.centre;
            let half_b = from_centre.dot(direction);
            let c = from_centre.dot(from_centre) - ball.radius * ball.radius;
            let discriminant = half_b * half_b - c;
            if discriminant >= 0.0 {
                let t = -half_b - discriminant.sqrt();
                if t > f64::from(NEAREST_HIT) && nearest.is_none_or(|(best, _)| t < best) {
                    nearest = Some((t, ball));
                }
            }
        }
        nearest
    }
}

/// A spiral that closes in from [`LARGEST_NUDGE`] to the size of one rounding.
fn nudges() -> impl Iterator<Item = [f64; 2]> {
    (0..NUDGES).map(|i| {
        let (sin, cos) = (2.4 * f64::from(i)).sin_cos();
        [cos, sin].map(|part| part * LARGEST_NUDGE * 0.97_f64.powi(i))
    })
}

#[cfg(test)]
mod tests {
    use super::{Camera, Lighting, Reference, Sphere, TOLERANCE};
    use crate::raytrace::scene;

    const WIDTH: usize = 160;
    const CAMERA: Camera = Camera {
        width: WIDTH as u32,
        height: 90,
    };

    fn sunflower(count: usize) -> Vec<Sphere> {
        scene::sunflower(count, |turn| [255.0 * turn, 200.0, 255.0 * (1.0 - turn)])
    }

    fn trace(spheres: &[Sphere]) -> Reference {
        Reference::trace(CAMERA, spheres, Lighting::Mirrored)
    }

    #[test]
    fn a_ray_may_fall_on_the_other_side_of_an_edge() {
        let reference = trace(&sunflower(64));
        let nudged: Vec<[f32; 3]> = (0..reference.picture.len())
            .map(|pixel| reference.pixel(pixel, [3e-6, 0.0]).into())
            .collect();
        let channels = nudged
            .as_flattened()
            .iter()
            .zip(reference.picture.as_flattened());
        let largest_change = channels.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(f64::from(largest_change) > 10.0 * TOLERANCE);
        assert!(reference.check(&nudged).is_right());
    }

    #[test]
    fn a_wrong_pixel_row_or_tile_fails() {
        let reference = trace(&sunflower(64));
        let verdict = |spoil: &dyn Fn(&mut [[f32; 3]])| {
            let mut picture = reference.picture.clone();
            spoil(&mut picture);
            reference.check(&picture)
        };
        assert!(verdict(&|_| ()).is_right());
        assert!(!verdict(&|picture| picture[7000][1] += 0.01).is_right());
        assert!(!verdict(&|picture| picture[7000][1] = f32::NAN).is_right());
        let repeated_row =
            verdict(&|picture| picture.copy_within(50 * WIDTH..51 * WIDTH, 51 * WIDTH));
        assert!(!repeated_row.is_right());
        let shifted_tile = verdict(&|picture| {
            for start in (48..64).map(|row| row * WIDTH + 32) {
                picture.copy_within(start + 1..start + 17, start);
            }
        });
        assert!(!shifted_tile.is_right());
        let poisoned = verdict(&|picture| picture[7000] = [f32::from_bits(0xcdcd_cdcd); 3]);
        assert!(!poisoned.is_right());
    }

    #[test]
    fn a_wrong_scene_fails() {
        let spheres = sunflower(64);
        let passes = |other: Reference| trace(&spheres).check(&other.picture).is_right();
        let mut swollen = spheres.clone();
        swollen[40].radius *= 1.01;
        assert!(!passes(trace(&swollen)));
        assert!(!passes(trace(&spheres[..63])));
        assert!(!passes(Reference::trace(CAMERA, &spheres, Lighting::Plain)));
    }
}
