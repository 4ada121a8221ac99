//! What if one instruction multiplied whole matrices?

use cust::prelude::{DeviceBuffer, Module, Stream};
use cust_ext::{Bf16, Swizzle, TensorMap, allow_shared_bytes, multiprocessors};
use kernels::tensor_cores::{Sides, THREADS, TILE};
use kernels::tensor_cores_mma::pipeline;
use kernels::tensor_cores_wgmma::outbox::C_TILE;
use kernels::tensor_cores_wgmma::stage::{A_TILE, B_TILE};
use kernels::tensor_cores_wgmma::{ring, together, tuned};
use launch::{Result, launch};

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Plain,
    Mma,
    Ldmatrix,
    Swizzle,
    Pipeline,
    Wgmma,
    Specialised,
    Tuned,
}

/// The product of `a` (m × k) and `b` (k × n), by a kernel of `module`. All three are stored row by
/// row, and n and k are multiples of 8, so that every row starts on a 16-byte boundary.
pub fn multiply(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    a: &[Bf16],
    b: &[Bf16],
    sides: Sides,
) -> Result<Vec<Bf16>> {
    let (a, b) = (DeviceBuffer::from_slice(a)?, DeviceBuffer::from_slice(b)?);
    // SAFETY: the kernel writes every element before the host reads any.
    let mut c = unsafe { DeviceBuffer::uninitialized(area(sides.m, sides.n))? };
    launch_multiply(module, stream, variant, &a, &b, &mut c, sides)?;
    stream.synchronize()?;
    Ok(c.as_host_vec()?)
}

/// Queues `c = a × b` on `stream`.
pub fn launch_multiply(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    a: &DeviceBuffer<Bf16>,
    b: &DeviceBuffer<Bf16>,
    c: &mut DeviceBuffer<Bf16>,
    sides @ Sides { m, n, k }: Sides,
) -> Result<()> {
    assert!(a.len() == area(m, k) && b.len() == area(k, n) && c.len() == area(m, n));
    assert!(n.is_multiple_of(8) && k.is_multiple_of(8));
    let (name, shared_bytes) = match variant {
        Variant::Plain => ("tensor_cores_plain", 0),
        Variant::Mma => ("tensor_cores_mma", 0),
        Variant::Ldmatrix => ("tensor_cores_ldmatrix", 0),
        Variant::Swizzle => ("tensor_cores_swizzle", 0),
        Variant::Pipeline => ("tensor_cores_pipeline", size_of::<pipeline::Shared>()),
        Variant::Wgmma => ("tensor_cores_wgmma", size_of::<together::Shared>()),
        Variant::Specialised => ("tensor_cores_specialised", size_of::<ring::Ring>()),
        Variant::Tuned => ("tensor_cores_tuned", size_of::<tuned::Shared>()),
    };
    let (kernel, shared) = (module.get_function(name)?, shared_bytes as u32);
    allow_shared_bytes(&kernel, shared)?;

    let (width, block) = match variant {
        Variant::Specialised | Variant::Tuned => (ring::WIDTH, ring::THREADS),
        _ => (TILE, THREADS),
    };
    let tiles @ (across, down) = (n.div_ceil(width as u32), m.div_ceil(TILE as u32));
    if !matches!(
        variant,
        Variant::Wgmma | Variant::Specialised | Variant::Tuned
    ) {
        // SAFETY: the buffers have the sizes in `sides`, and the launch is as the kernel asks.
        return unsafe { launch!(kernel<<<tiles, block, shared, stream>>>(a, b, c, sides)) };
    }

    let (a, b) = (map(a, [m, k], A_TILE)?, map(b, [k, n], B_TILE)?);
    if variant == Variant::Tuned {
        let (c, blocks) = (map(c, [m, n], C_TILE)?, persistent_blocks(across * down)?);
        // SAFETY: the maps and the launch are as the kernel asks.
        unsafe { launch!(kernel<<<blocks, block, shared, stream>>>(a, b, c, sides)) }
    } else {
        // SAFETY: likewise, and `c` has the size in `sides`.
        unsafe { launch!(kernel<<<tiles, block, shared, stream>>>(a, b, c, sides)) }
    }
}

/// The fewest blocks that get through `tiles` in as few rounds as the card can. More would finish no
/// sooner, and each round would touch more of A and B.
fn persistent_blocks(tiles: u32) -> Result<u32> {
    let rounds = tiles.div_ceil(multiprocessors()?);
    Ok(tiles.div_ceil(rounds))
}

/// Describes a matrix of `shape` to TMA, which will copy a `tile` of it at a time.
fn map(matrix: &DeviceBuffer<Bf16>, shape: [u32; 2], tile: [u32; 2]) -> Result<TensorMap<Bf16, 2>> {
    TensorMap::new(
        matrix,
        shape.map(|side| side as usize),
        tile,
        Swizzle::Bytes128,
    )
}

/// The kernels take no empty matrix, and none too large for 32-bit indices.
fn area(rows: u32, columns: u32) -> usize {
    let area = u64::from(rows) * u64::from(columns);
    assert!((1..=i32::MAX as u64).contains(&area));
    area as usize
}
