//! The kernels: a thread follows the ray through its pixel.

use cuda_ext::constant;
use cuda_std::{kernel, thread};
use nalgebra::Vector3;

use super::optics::{Ray, Surface};
use super::scene::{Camera, Sphere, BOUNCES, MOST_SPHERES};

constant! {
    /// The host fills this by name, before it launches.
    static SPHERES: [Sphere; MOST_SPHERES] = [Sphere::NONE; MOST_SPHERES];
}

/// The first surface that `ray` meets. The spheres are tried from number `first`, round in a circle.
// Inlined, so that the compiler sees which kind of memory `spheres` is in.
#[inline(always)]
fn first_hit(ray: &Ray, spheres: &[Sphere], first: usize) -> Option<Surface> {
    let (mut nearest, mut winner) = (ray.distance_to_floor(), None);
    for turn in 0..spheres.len() {
        let i = first + turn;
        let i = if i < spheres.len() {
            i
        } else {
            i - spheres.len()
        };
        if let Some(distance) = ray.distance_to(&spheres[i]) {
            if distance < nearest {
                (nearest, winner) = (distance, Some(i));
            }
        }
    }
    match winner {
        Some(i) => Some(spheres[i].surface_at(ray.at(nearest))),
        None if nearest.is_finite() => Some(Surface::floor_at(ray.at(nearest))),
        None => None,
    }
}

/// The colour of the first thing that `ray` meets, as if nothing cast a shadow.
#[inline(always)]
fn plain_colour(ray: &Ray, spheres: &[Sphere], first: usize) -> Vector3<f32> {
    match first_hit(ray, spheres, first) {
        Some(surface) => surface.colour_seen_by(ray, true),
        None => ray.sky(),
    }
}

/// Thread (x, y) gives pixel (x, y) the colour that `trace` finds for its ray.
///
/// # Safety
///
/// The launch must be two-dimensional, and `picture` must hold a value for each of the camera's
/// pixels.
#[inline(always)]
unsafe fn draw(camera: Camera, picture: *mut [f32; 3], trace: impl Fn(Ray) -> Vector3<f32>) {
    let x = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let y = thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y();
    if x < camera.width && y < camera.height {
        let colour = trace(camera.ray_through(x, y));
        // SAFETY: the pixel is in the picture, and no other thread has it.
        unsafe { *picture.add((y * camera.width + x) as usize) = colour.into() };
    }
}

/// The spheres are in global memory, like any other slice.
///
/// # Safety
///
/// The launch must be two-dimensional, and `picture` must hold `width` × `height` values.
#[kernel]
pub unsafe fn raytrace_global(camera: Camera, spheres: &[Sphere], picture: *mut [f32; 3]) {
    // SAFETY: these are the caller's obligations.
    unsafe { draw(camera, picture, |ray| plain_colour(&ray, spheres, 0)) };
}

/// The spheres are in constant memory, and nothing else has changed.
///
/// A warp's threads all ask for one sphere, so one read of the constant cache is broadcast to them
/// all. On the first GPUs, which did not cache global memory, that saved a trip off the chip.
///
/// # Safety
///
/// As for [`raytrace_global`].
#[kernel]
pub unsafe fn raytrace_constant(camera: Camera, count: usize, picture: *mut [f32; 3]) {
    let spheres = &SPHERES[..count];
    // SAFETY: these are the caller's obligations.
    unsafe { draw(camera, picture, |ray| plain_colour(&ray, spheres, 0)) };
}

/// The threads of a warp start their search at `addresses` different spheres.
///
/// The nearest sphere is the same in any order, so neither the picture nor the arithmetic changes.
/// But constant memory must now serve each read in `addresses` turns.
///
/// # Safety
///
/// As for [`raytrace_global`].
#[kernel]
pub unsafe fn raytrace_scattered(
    camera: Camera,
    count: usize,
    addresses: u32,
    picture: *mut [f32; 3],
) {
    let spheres = &SPHERES[..count];
    let first = (cuda_ext::warp::lane_id() % addresses) as usize % count;
    // SAFETY: these are the caller's obligations.
    unsafe { draw(camera, picture, |ray| plain_colour(&ray, spheres, first)) };
}

/// Shadows and reflections: each hit sends one ray towards the sun, and one on like a mirror's.
///
/// A warp's rays soon fly apart, but its threads still go through the spheres in the same order, so
/// the reads are still broadcasts. What costs is that a warp goes on until its last ray has left.
///
/// # Safety
///
/// As for [`raytrace_global`].
#[kernel]
pub unsafe fn raytrace_reflections(camera: Camera, count: usize, picture: *mut [f32; 3]) {
    let spheres = &SPHERES[..count];
    // SAFETY: these are the caller's obligations.
    unsafe { draw(camera, picture, |ray| mirrored_colour(ray, spheres)) };
}

/// A loop in place of the usual recursion, which would need a stack for each thread.
#[inline(always)]
fn mirrored_colour(mut ray: Ray, spheres: &[Sphere]) -> Vector3<f32> {
    // `share` is how much of the pixel's colour is still to be found.
    let (mut colour, mut share) = (Vector3::zeros(), 1.0);
    for _ in 0..BOUNCES {
        let Some(surface) = first_hit(&ray, spheres, 0) else {
            break;
        };
        let to_sun = surface.ray_to_sun();
        let sunlit = spheres
            .iter()
            .all(|sphere| to_sun.distance_to(sphere).is_none());
        colour += surface.colour_seen_by(&ray, sunlit) * (share * (1.0 - surface.mirror));
        share *= surface.mirror;
        ray = surface.reflect(&ray);
    }
    colour + ray.sky() * share
}
