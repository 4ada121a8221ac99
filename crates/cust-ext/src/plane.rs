//! Padded rows of device memory, and the textures that read them.

use std::marker::PhantomData;

use cuda_ext::{Texel, Texture1D, Texture2D};
use cust::memory::{DeviceBuffer, DeviceCopy};
use cust::sys::{CUarray_format, CUresourcetype};
use launch::{Buffer, Result};

use crate::texture::{Filter, Texture};

/// Rows start on a cache line. That also satisfies a 2-D texture, which asks for 32 bytes.
const ROW_ALIGNMENT: usize = 128;
const FLOAT: CUarray_format = CUarray_format::CU_AD_FORMAT_FLOAT;

/// A rectangle of `f32` or `Float4` in device memory, with aligned rows: `cudaMallocPitch`.
///
/// The host sees it as plain floats, row after row, with no padding. In `launch!`, `&plane` is a
/// buffer with texel (x, y) at `y * pitch + x`.
///
/// A texture copies nothing. It is a second way to read the plane, so one launch can write the
/// plane as a buffer and the next can read it as a texture. Like a device pointer, a texture's
/// handle is good only while its plane lives.
#[derive(Debug)]
pub struct Plane<T> {
    /// Dropped before the textures, because freeing memory waits for the kernels that use it.
    floats: DeviceBuffer<f32>,
    width: u32,
    height: u32,
    by_index: Texture,
    /// One for each [`Filter`].
    by_position: [Texture; 2],
    texel: PhantomData<T>,
}

impl<T: Texel + DeviceCopy> Plane<T> {
    const CHANNELS: usize = size_of::<T>() / size_of::<f32>();

    /// The device memory that a plane of this extent takes.
    pub fn bytes(width: u32, height: u32) -> usize {
        (Self::floats_in_row(width).1 * size_of::<f32>()).saturating_mul(height as usize)
    }

    /// A plane for a kernel to fill.
    ///
    /// # Safety
    ///
    /// No texel may be read before it is written.
    pub unsafe fn uninitialized(width: u32, height: u32) -> Result<Self> {
        let count = Self::bytes(width, height) / size_of::<f32>();
        // SAFETY: the caller answers for the texels, and the padding is never handed out.
        let floats = unsafe { DeviceBuffer::uninitialized(count)? };
        Ok(Self::new(floats, width, height))
    }

    /// A copy of `values`. The padding is NaN, which spoils any result that uses it.
    ///
    /// # Panics
    ///
    /// Unless there is one value for each channel of each texel.
    pub fn from_slice(values: &[f32], width: u32, height: u32) -> Result<Self> {
        let ((used, whole), rows) = (Self::floats_in_row(width), height as usize);
        assert!(
            used.checked_mul(rows) == Some(values.len()),
            "{} values do not make {height} rows of {used}",
            values.len()
        );
        let mut padded = vec![0.0; whole * rows];
        for y in 0..rows {
            let (texels, padding) = padded[y * whole..][..whole].split_at_mut(used);
            texels.copy_from_slice(&values[y * used..][..used]);
            padding.fill(f32::NAN);
        }
        Ok(Self::new(DeviceBuffer::from_slice(&padded)?, width, height))
    }

    /// Copies the texels to the host.
    pub fn as_host_vec(&self) -> Result<Vec<f32>> {
        let (used, whole) = Self::floats_in_row(self.width);
        let mut values = self.floats.as_host_vec()?;
        for y in 1..self.height as usize {
            values.copy_within(y * whole..y * whole + used, y * used);
        }
        values.truncate(used * self.height as usize);
        Ok(values)
    }

    /// The width and the height, in texels.
    pub fn size(&self) -> (u32, u32) {
        (self.width, self.height)
    }

    /// The texels from one row's start to the next.
    pub fn pitch(&self) -> usize {
        Self::floats_in_row(self.width).1 / Self::CHANNELS
    }

    /// A texture that fetches by index: `y * pitch + x`. The launch that reads through it must not
    /// write the plane.
    pub fn texture_1d(&self) -> Result<Texture1D<T>> {
        let object = self.by_index.object(Filter::Nearest, |resource| {
            resource.resType = CUresourcetype::CU_RESOURCE_TYPE_LINEAR;
            resource.res.linear.devPtr = self.floats.as_device_ptr().as_raw();
            resource.res.linear.format = FLOAT;
            resource.res.linear.numChannels = Self::CHANNELS as u32;
            resource.res.linear.sizeInBytes = Self::bytes(self.width, self.height);
        })?;
        // SAFETY: it has one dimension and `T`'s channels. Each launch vouches for the rest.
        Ok(unsafe { Texture1D::from_raw(object) })
    }

    /// A texture that samples by position. Beyond an edge, the edge's texel repeats. The launch
    /// that reads through it must not write the plane.
    pub fn texture_2d(&self, filter: Filter) -> Result<Texture2D<T>> {
        let object = self.by_position[filter as usize].object(filter, |resource| {
            resource.resType = CUresourcetype::CU_RESOURCE_TYPE_PITCH2D;
            resource.res.pitch2D.devPtr = self.floats.as_device_ptr().as_raw();
            resource.res.pitch2D.format = FLOAT;
            resource.res.pitch2D.numChannels = Self::CHANNELS as u32;
            resource.res.pitch2D.width = self.width as usize;
            resource.res.pitch2D.height = self.height as usize;
            resource.res.pitch2D.pitchInBytes = self.pitch() * size_of::<T>();
        })?;
        // SAFETY: it has two dimensions and `T`'s channels. Each launch vouches for the rest.
        Ok(unsafe { Texture2D::from_raw(object) })
    }

    fn new(floats: DeviceBuffer<f32>, width: u32, height: u32) -> Self {
        Self {
            floats,
            width,
            height,
            by_index: Texture::default(),
            by_position: Default::default(),
            texel: PhantomData,
        }
    }

    /// Without the padding, and with it.
    fn floats_in_row(width: u32) -> (usize, usize) {
        let used = width as usize * Self::CHANNELS;
        (
            used,
            used.next_multiple_of(ROW_ALIGNMENT / size_of::<f32>()),
        )
    }
}

impl<T: Texel + DeviceCopy> Buffer for Plane<T> {
    type Element = T;

    fn extent(&self) -> (u64, usize) {
        let address = self.floats.as_device_ptr().as_raw();
        (address, self.floats.len() / Self::CHANNELS)
    }
}
