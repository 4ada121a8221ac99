//! A type that the host and the kernels share, with a feature, a build script and a macro.

#![no_std]

static MASSES: [f32; 4] = include!(concat!(env!("OUT_DIR"), "/masses.rs"));
const GRAVITY: f32 = if cfg!(feature = "gravity") { 9.81 } else { 0.0 };

#[macro_export]
macro_rules! square {
    ($x:expr) => {
        $x * $x
    };
}

#[derive(Clone, Copy)]
#[cfg_attr(not(target_os = "cuda"), derive(cust_core::DeviceCopy))]
#[repr(C)]
pub struct Particle {
    pub kind: u8,
    pub height: f32,
    pub speed: f32,
}

impl Particle {
    pub fn energy(&self) -> f32 {
        MASSES[usize::from(self.kind)] * (0.5 * square!(self.speed) + GRAVITY * self.height)
    }
}
