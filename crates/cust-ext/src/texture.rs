//! The driver's texture objects.

use std::cell::Cell;
use std::{mem, ptr};

use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::memory::{DeviceBuffer, DeviceCopy};
use cust::sys::{self, CUDA_RESOURCE_DESC, CUtexObject};
use launch::{Error, Result};

/// What a sample between texels' centres reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// The texel that it falls in.
    Nearest,
    /// A blend of the texels around it.
    Linear,
}

/// The most texels that [`Plane::texture_1d`](crate::Plane::texture_1d) can cover on the current
/// device, padding included.
pub fn longest_1d_texture() -> Result<usize> {
    let device = CurrentContext::get_device()?;
    Ok(device.get_attribute(DeviceAttribute::MaximumTexture1DLinearWidth)? as usize)
}

/// A texture that fetches a buffer's texels by index, and 0 beyond its ends. Like a device pointer,
/// its handle is good only while both it and the buffer live.
#[derive(Debug)]
pub struct BufferTexture(Texture);

impl BufferTexture {
    /// Reads the bytes of `buffer` as texels of 1, 2 or 4 `f32`s.
    pub fn new<T: DeviceCopy>(buffer: &DeviceBuffer<T>, channels: u32) -> Result<Self> {
        let texture = Texture::default();
        texture.object(Filter::Nearest, |resource| {
            resource.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_LINEAR;
            resource.res.linear.devPtr = buffer.as_device_ptr().as_raw();
            resource.res.linear.format = sys::CUarray_format::CU_AD_FORMAT_FLOAT;
            resource.res.linear.numChannels = channels;
            resource.res.linear.sizeInBytes = buffer.len() * size_of::<T>();
        })?;
        Ok(Self(texture))
    }

    /// For `Texture1D::from_raw`.
    pub fn as_raw(&self) -> CUtexObject {
        self.0.0.get().expect("`new` made the object")
    }
}

/// A texture object that is made when it is first asked for.
#[derive(Debug, Default)]
pub(crate) struct Texture(Cell<Option<CUtexObject>>);

impl Texture {
    /// The object. The first call decides what it reads, and how.
    pub(crate) fn object(
        &self,
        filter: Filter,
        describe: impl FnOnce(&mut CUDA_RESOURCE_DESC),
    ) -> Result<CUtexObject> {
        if let Some(object) = self.0.get() {
            return Ok(object);
        }
        // SAFETY: zeros are a valid description.
        let mut resource: CUDA_RESOURCE_DESC = unsafe { mem::zeroed() };
        describe(&mut resource);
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
        Error::check(unsafe {
            sys::cuTexObjectCreate(&mut object, &resource, &settings, ptr::null())
        })?;
        self.0.set(Some(object));
        Ok(object)
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        if let Some(object) = self.0.get() {
            // SAFETY: the object is this value's own. A failure here leaves nothing to be done.
            unsafe { sys::cuTexObjectDestroy(object) };
        }
    }
}
