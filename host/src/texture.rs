//! Texture objects, which `cust` lacks, and the padded rows of memory that they read.
//!
//! A [`Texture`] copies nothing. It is a second way to read a [`Plane`], so one launch can write
//! the plane through a pointer and the next can read it through the texture.

use std::marker::PhantomData;
use std::{mem, ptr};

use cuda_ext::{Texel, Texture1D, Texture2D};
use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::memory::{DeviceBuffer, DeviceCopy, DevicePointer};
use cust::sys;

use crate::poison::poisoned;
use crate::{Error, Result, Shape};

/// Rows start on a cache line. That also satisfies a 2-D texture, which asks for 32 bytes.
const ROW_ALIGNMENT: usize = 128;
const FLOAT: sys::CUarray_format = sys::CUarray_format::CU_AD_FORMAT_FLOAT;

/// A rectangle of `f32` or `Float4` in device memory, with aligned rows: `cudaMallocPitch`.
///
/// The host sees it as plain floats, row after row, with no padding.
pub struct Plane<T> {
    floats: DeviceBuffer<f32>,
    shape: Shape,
    texel: PhantomData<T>,
}

impl<T: Texel + DeviceCopy> Plane<T> {
    const CHANNELS: usize = size_of::<T>() / size_of::<f32>();

    /// The texels from one row's start to the next, in a plane of this shape.
    pub fn pitch(shape: Shape) -> u32 {
        let alignment = ROW_ALIGNMENT / size_of::<T>();
        shape.width.next_multiple_of(alignment as u32)
    }

    /// The device memory that a plane of this shape takes.
    pub fn bytes(shape: Shape) -> usize {
        Self::pitch(shape) as usize * shape.height as usize * size_of::<T>()
    }

    /// A plane for a kernel to fill.
    pub fn poisoned(shape: Shape) -> Result<Self> {
        let floats = poisoned(Self::bytes(shape) / size_of::<f32>())?;
        Ok(Self {
            floats,
            shape,
            texel: PhantomData,
        })
    }

    /// A copy of `values`. The padding is NaN, which spoils any result that uses it.
    pub fn upload(values: &[f32], shape: Shape) -> Result<Self> {
        assert_eq!(values.len(), shape.area() * Self::CHANNELS);
        let (used, whole) = Self::floats_in_row(shape);
        let mut padded = vec![f32::NAN; whole * shape.height as usize];
        for (padded, row) in padded.chunks_mut(whole).zip(values.chunks(used)) {
            padded[..used].copy_from_slice(row);
        }
        let floats = DeviceBuffer::from_slice(&padded)?;
        Ok(Self {
            floats,
            shape,
            texel: PhantomData,
        })
    }

    pub fn download(&self) -> Result<Vec<f32>> {
        let (used, whole) = Self::floats_in_row(self.shape);
        let mut values = self.floats.as_host_vec()?;
        for row in 1..self.shape.height as usize {
            values.copy_within(row * whole..row * whole + used, row * used);
        }
        values.truncate(used * self.shape.height as usize);
        Ok(values)
    }

    pub fn as_device_ptr(&self) -> DevicePointer<T> {
        DevicePointer::from_raw(self.floats.as_device_ptr().as_raw())
    }

    /// The number of texels, padding included.
    pub fn len(&self) -> usize {
        self.floats.len() / Self::CHANNELS
    }

    /// A texture that fetches by index, padding included: `y * pitch + x`.
    pub fn texture_1d(&self) -> Result<Texture<'_, Texture1D<T>>> {
        // SAFETY: zeros are a valid description.
        let mut resource: sys::CUDA_RESOURCE_DESC = unsafe { mem::zeroed() };
        resource.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_LINEAR;
        resource.res.linear.devPtr = self.as_device_ptr().as_raw();
        resource.res.linear.format = FLOAT;
        resource.res.linear.numChannels = Self::CHANNELS as u32;
        resource.res.linear.sizeInBytes = Self::bytes(self.shape);
        let object = create(&resource, Filter::Nearest)?;
        // SAFETY: it has one dimension and `T`'s channels. Each launch vouches for the rest.
        let handle = unsafe { Texture1D::from_raw(object) };
        Ok(Texture {
            object,
            handle,
            plane: PhantomData,
        })
    }

    /// A texture that samples by position. Beyond an edge, the edge's texel repeats.
    pub fn texture_2d(&self, filter: Filter) -> Result<Texture<'_, Texture2D<T>>> {
        // SAFETY: zeros are a valid description.
        let mut resource: sys::CUDA_RESOURCE_DESC = unsafe { mem::zeroed() };
        resource.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_PITCH2D;
        resource.res.pitch2D.devPtr = self.as_device_ptr().as_raw();
        resource.res.pitch2D.format = FLOAT;
        resource.res.pitch2D.numChannels = Self::CHANNELS as u32;
        resource.res.pitch2D.width = self.shape.width as usize;
        resource.res.pitch2D.height = self.shape.height as usize;
        resource.res.pitch2D.pitchInBytes = Self::pitch(self.shape) as usize * size_of::<T>();
        let object = create(&resource, filter)?;
        // SAFETY: it has two dimensions and `T`'s channels. Each launch vouches for the rest.
        let handle = unsafe { Texture2D::from_raw(object) };
        Ok(Texture {
            object,
            handle,
            plane: PhantomData,
        })
    }

    /// Without the padding, and with it.
    fn floats_in_row(shape: Shape) -> (usize, usize) {
        let floats = |texels: u32| texels as usize * Self::CHANNELS;
        (floats(shape.width), floats(Self::pitch(shape)))
    }
}

/// The most texels that [`Plane::texture_1d`] can cover on the current device.
pub fn longest_1d() -> Result<usize> {
    let device = CurrentContext::get_device()?;
    Ok(device.get_attribute(DeviceAttribute::MaximumTexture1DLinearWidth)? as usize)
}

/// What a sample between texels' centres reads.
#[derive(Clone, Copy)]
pub enum Filter {
    /// The texel that it falls in.
    Nearest,
    /// A blend of the texels around it.
    Linear,
}

/// A texture object, which cannot outlive its plane. `H` is what a kernel takes.
pub struct Texture<'plane, H> {
    object: sys::CUtexObject,
    handle: H,
    plane: PhantomData<&'plane ()>,
}

impl<H: Copy> Texture<'_, H> {
    /// The launch argument. Like a device pointer, it is good only while its owner lives, and the
    /// launch that reads through it must not write the plane.
    pub fn handle(&self) -> H {
        self.handle
    }
}

impl<H> Drop for Texture<'_, H> {
    fn drop(&mut self) {
        // SAFETY: the object is this value's own. A failure here leaves nothing to be done.
        unsafe { sys::cuTexObjectDestroy(self.object) };
    }
}

fn create(resource: &sys::CUDA_RESOURCE_DESC, filter: Filter) -> Result<sys::CUtexObject> {
    let settings = sys::CUDA_TEXTURE_DESC {
        addressMode: [sys::CUaddress_mode::CU_TR_ADDRESS_MODE_CLAMP; 3],
        filterMode: match filter {
            Filter::Nearest => sys::CUfilter_mode::CU_TR_FILTER_MODE_POINT,
            Filter::Linear => sys::CUfilter_mode::CU_TR_FILTER_MODE_LINEAR,
        },
        // SAFETY: zeros are valid settings.
        ..unsafe { mem::zeroed() }
    };
    let mut object = 0;
    // SAFETY: the three references are valid, and the view may be null.
    match unsafe { sys::cuTexObjectCreate(&mut object, resource, &settings, ptr::null()) } {
        sys::CUresult::CUDA_SUCCESS => Ok(object),
        status => Err(Error::Missing(format!(
            "this device cannot make the texture: {status:?}"
        ))),
    }
}
