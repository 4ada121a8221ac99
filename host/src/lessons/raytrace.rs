//! When is constant memory faster than global memory?

use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream};
use kernels::raytrace::scene::{Camera, MOST_SPHERES, Sphere};
use launch::{Result, launch};

/// The side of a block of threads.
const TILE: u32 = 16;

/// Where a kernel reads the spheres, and in what order.
#[derive(Clone, Copy)]
pub enum Tracer {
    Global,
    Constant,
    /// Constant memory, with a warp reading this many different spheres at once.
    Scattered(u32),
    /// Constant memory, with shadows and reflections.
    Reflections,
}

/// The red, green and blue light that reaches each pixel of `camera`.
pub fn render(
    module: &Module,
    stream: &Stream,
    tracer: Tracer,
    camera: Camera,
    spheres: &[Sphere],
) -> Result<Vec<[f32; 3]>> {
    let spheres = upload(module, spheres)?;
    let pixels = camera.width as usize * camera.height as usize;
    // SAFETY: the kernel writes every pixel before the host reads any.
    let mut picture = unsafe { DeviceBuffer::uninitialized(pixels)? };
    launch_render(module, stream, tracer, camera, &spheres, &mut picture)?;
    stream.synchronize()?;
    Ok(picture.as_host_vec()?)
}

/// Copies the spheres to both kinds of memory.
pub fn upload(module: &Module, spheres: &[Sphere]) -> Result<DeviceBuffer<Sphere>> {
    // Constant memory is part of the module, and is filled by name: `cudaMemcpyToSymbol`.
    let mut padded = [Sphere::NONE; MOST_SPHERES];
    padded[..spheres.len()].copy_from_slice(spheres);
    module.get_global(c"SPHERES")?.copy_from(&padded)?;

    // Global memory is allocated, and the kernel is given its address.
    Ok(DeviceBuffer::from_slice(spheres)?)
}

/// Queues a thread for each pixel on `stream`. `spheres` is what [`upload`] gave.
pub fn launch_render(
    module: &Module,
    stream: &Stream,
    tracer: Tracer,
    camera: Camera,
    spheres: &DeviceBuffer<Sphere>,
    picture: &mut DeviceBuffer<[f32; 3]>,
) -> Result<()> {
    assert_eq!(
        picture.len(),
        camera.width as usize * camera.height as usize
    );
    let grid = (camera.width.div_ceil(TILE), camera.height.div_ceil(TILE));
    let (block, count) = ((TILE, TILE), spheres.len());
    // SAFETY: the launch is two-dimensional, and `picture` holds a colour for each pixel.
    unsafe {
        match tracer {
            Tracer::Global => launch!(module.raytrace_global<<<grid, block, 0, stream>>>(
                camera, spheres, picture
            )),
            Tracer::Constant => launch!(module.raytrace_constant<<<grid, block, 0, stream>>>(
                camera, count, picture
            )),
            Tracer::Scattered(ways) => {
                launch!(module.raytrace_scattered<<<grid, block, 0, stream>>>(
                    camera, count, ways, picture
                ))
            }
            Tracer::Reflections => launch!(module.raytrace_reflections<<<grid, block, 0, stream>>>(
                camera, count, picture
            )),
        }
    }
}
