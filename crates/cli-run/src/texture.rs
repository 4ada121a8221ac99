//! A buffer that the kernel reads through a texture object.

use cust::prelude::DeviceBuffer;
use cust_ext::{BufferTexture, Float4, Plane};
use lab::{Error, Result};
use launch::Buffer as _;

use crate::buffer::{Buffer, Sampling};

/// It owns the texture object, and the padded copy that one of two dimensions reads.
pub struct Texture {
    pub handle: u64,
    /// Of the texels that it reads.
    pub address: u64,
    _owner: Box<dyn std::any::Any>,
}

impl Texture {
    /// `None` for an ordinary buffer. The buffer's `bytes` are also `on_device`.
    pub fn new(
        buffer: &Buffer,
        bytes: &[u8],
        on_device: &DeviceBuffer<u8>,
    ) -> Result<Option<Self>> {
        let made = match buffer.sampling {
            None => return Ok(None),
            Some(Sampling::ByIndex) => Self::by_index(on_device, buffer.element.lanes()),
            Some(Sampling::ByPosition(filter)) => Self::by_position(buffer, bytes, filter),
        };
        made.map(Some).map_err(|error| {
            let name = &buffer.name;
            Error::Input(format!(
                "`{name}` cannot be a texture on this device, which limits their sides: {error}"
            ))
        })
    }

    fn by_index(texels: &DeviceBuffer<u8>, channels: usize) -> Result<Self> {
        let texture = BufferTexture::new(texels, channels as u32)?;
        Ok(Self {
            handle: texture.as_raw(),
            address: texels.as_device_ptr().as_raw(),
            _owner: Box::new(texture),
        })
    }

    fn by_position(buffer: &Buffer, bytes: &[u8], filter: cust_ext::Filter) -> Result<Self> {
        let floats = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
        let width = buffer.shape.last().copied().unwrap_or(1);
        let (width, height) = (width as u32, (buffer.length / width) as u32);
        macro_rules! texture_of {
            ($texel:ty) => {{
                let plane = Plane::<$texel>::from_slice(&floats, width, height)?;
                let texture = plane.texture_2d(filter)?;
                Self {
                    // SAFETY: a `Texture2D` is transparent, and wraps the handle.
                    handle: unsafe { std::mem::transmute_copy(&texture) },
                    address: plane.extent().0,
                    _owner: Box::new(plane),
                }
            }};
        }
        Ok(match buffer.element.lanes() {
            1 => texture_of!(f32),
            _ => texture_of!(Float4),
        })
    }
}
