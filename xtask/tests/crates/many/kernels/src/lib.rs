//! One function for each crate. The CPU calls it, and so does a kernel, once in each thread.

#![no_std]

use cuda_std::{kernel, thread};
use glam::{Mat3, Quat, Vec3};
use half::{bf16, f16};
use num_complex::Complex32;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use sha2::{Digest, Sha256};
use shared::Particle;

pub fn with_glam(i: u32) -> f32 {
    let turn = Mat3::from_quat(Quat::from_rotation_y(i as f32 * 0.1));
    let direction = (turn.inverse() * Vec3::new(1.0, 2.0, i as f32)).normalize();
    direction.cross(Vec3::X).dot(Vec3::ONE)
}

pub fn with_libm(i: u32) -> f32 {
    let x = i as f32 * 0.05;
    libm::sinf(x) + libm::expf(-x) + libm::atan2f(x, 2.0) + libm::cbrt(x.into()) as f32
}

pub fn with_num_complex(i: u32) -> f32 {
    let z = Complex32::from_polar(1.5, i as f32 * 0.02);
    (z.exp() / z.powu(3)).norm()
}

pub fn with_half(i: u32) -> u32 {
    let x = i as f32 * 0.37;
    let product = f16::from_f32(x) * f16::from_f32(1.7);
    u32::from(product.to_bits()) << 16 | u32::from(bf16::from_f32(x).to_bits())
}

/// Hashes `i` bytes, so that some messages take a second block.
pub fn with_sha2(i: u32) -> u32 {
    let message = [i as u8; 128];
    let digest = Sha256::digest(&message[..i as usize % message.len()]);
    (digest.iter()).fold(0, |word, &byte| word.rotate_left(5) ^ u32::from(byte))
}

pub fn with_rand_xoshiro(i: u32) -> u32 {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(i.into());
    random.jump();
    random.next_u32()
}

macro_rules! kernels {
    ($($name:ident = $function:ident -> $output:ty;)*) => {$(
        /// # Safety
        ///
        /// The launch must be one-dimensional, and `out` must hold `count` elements.
        #[kernel]
        pub unsafe fn $name(count: u32, out: *mut $output) {
            let i = thread::index_1d();
            if i < count {
                *out.add(i as usize) = $function(i);
            }
        }
    )*};
}

kernels! {
    use_glam = with_glam -> f32;
    use_libm = with_libm -> f32;
    use_num_complex = with_num_complex -> f32;
    use_half = with_half -> u32;
    use_sha2 = with_sha2 -> u32;
    use_rand_xoshiro = with_rand_xoshiro -> u32;
}

/// # Safety
///
/// The launch must be one-dimensional, and `out` must be as long as `particles`.
#[kernel]
pub unsafe fn use_shared(particles: &[Particle], origin: Particle, out: *mut f32) {
    let i = thread::index_1d() as usize;
    if i < particles.len() {
        *out.add(i) = particles[i].energy() - shared::square!(origin.speed);
    }
}
