//! Texture and surface objects.

use std::ffi::c_void;
use std::sync::Arc;

use cuda_api::{DevicePtr, Handle, ResourceDescriptor, TextureDescriptor};
use simulator::memory::Allocation;
use simulator::texture::{AddressMode, Layout, Sampler, Texture};

use super::array::{SURFACE, dense_layout};
use crate::error::{Error, Result, require, require_among};
use crate::pointer::Pointer;
use crate::resources::ImageObject;
use crate::state::Driver;

/// `CUresourcetype`
const ARRAY: u32 = 0;
const LINEAR: u32 = 2;
const PITCHED: u32 = 3;

fn sampler(descriptor: &TextureDescriptor) -> Result<Sampler> {
    const MODES: [AddressMode; 4] = [
        AddressMode::Wrap,
        AddressMode::Clamp,
        AddressMode::Mirror,
        AddressMode::Border,
    ];
    for mode in descriptor.address_mode {
        require_among("CUaddress_mode", mode, 0..=3)?;
    }
    require_among("CUfilter_mode", descriptor.filter_mode, 0..=1)?;
    Ok(Sampler {
        address_modes: descriptor.address_mode.map(|mode| MODES[mode as usize]),
        interpolates: descriptor.filter_mode == 1,
        normalized: descriptor.flags & 2 != 0,
        reads_integers: descriptor.flags & 1 != 0,
        border: descriptor.border_color.map(f32::to_bits),
    })
}

impl Driver {
    fn texels_at(
        &self,
        address: DevicePtr,
        layout: Layout,
    ) -> Result<(Arc<Allocation>, usize, Layout)> {
        let storage = self
            .simulator
            .memory()
            .find(address)
            .ok_or_else(|| Error::invalid(format!("{address:#x} is not device memory")))?;
        let offset = (address - storage.start) as usize;
        if !offset.is_multiple_of(512) {
            return Err(Error::invalid(format!(
                "a texture must begin a multiple of 512 bytes into its buffer, not {offset}"
            )));
        }
        Ok((storage, offset, layout))
    }

    pub fn cuTexObjectCreate(
        &mut self,
        handle: Pointer<u64>,
        resource: Pointer<ResourceDescriptor>,
        sampling: Pointer<TextureDescriptor>,
        view: Pointer<c_void>,
    ) -> Result {
        let context = self.current()?;
        if !view.is_null() {
            return Err(Error::unsupported("resource views"));
        }
        let (resource, mut sampler) = (resource.read()?, sampler(&sampling.read()?)?);
        let (storage, offset, layout) = match resource.kind {
            ARRAY => {
                // SAFETY: `kind` names the field in use.
                let array = self.arrays.get(unsafe { resource.resource.array })?;
                (Arc::clone(&array.storage), 0, array.layout)
            }
            LINEAR => {
                // SAFETY: `kind` names the field in use.
                let linear = unsafe { resource.resource.linear };
                let width =
                    linear.bytes / dense_layout(linear.format, linear.channels, [1; 3])?.pitch;
                // Plain memory is not filtered or addressed: outside it, a fetch reads zero.
                sampler = Sampler {
                    address_modes: [AddressMode::Border; 3],
                    interpolates: false,
                    normalized: false,
                    border: [0; 4],
                    ..sampler
                };
                self.texels_at(
                    linear.address,
                    dense_layout(linear.format, linear.channels, [width, 1, 1])?,
                )?
            }
            PITCHED => {
                // SAFETY: `kind` names the field in use.
                let rows = unsafe { resource.resource.pitch_2d };
                if !rows.pitch_bytes.is_multiple_of(32) {
                    return Err(Error::invalid(format!(
                        "a texture's pitch must be a multiple of 32 bytes, not {}",
                        rows.pitch_bytes
                    )));
                }
                let layout =
                    dense_layout(rows.format, rows.channels, [rows.width, rows.height, 1])?;
                self.texels_at(
                    rows.address,
                    Layout {
                        pitch: rows.pitch_bytes,
                        ..layout
                    },
                )?
            }
            _ => return Err(Error::unsupported("mipmapped arrays")),
        };
        let texture = Texture::new(storage, offset, layout, sampler)
            .ok_or_else(|| Error::invalid("the texture does not fit in its buffer"))?;
        let texture = Some(Arc::new(texture));
        let added = self.images.add(context, ImageObject { resource, texture });
        handle.write(added.0 as u64)
    }

    pub fn cuTexObjectDestroy(&mut self, handle: u64) -> Result {
        self.images
            .remove(Handle(handle as usize))
            .map(drop)
            .map_err(Error::about_value)
    }

    pub fn cuTexObjectGetResourceDesc(
        &mut self,
        resource: Pointer<ResourceDescriptor>,
        handle: u64,
    ) -> Result {
        resource.write(
            self.images
                .get(Handle(handle as usize))
                .map_err(Error::about_value)?
                .resource,
        )
    }

    pub fn cuSurfObjectCreate(
        &mut self,
        handle: Pointer<u64>,
        resource: Pointer<ResourceDescriptor>,
    ) -> Result {
        let (context, resource) = (self.current()?, resource.read()?);
        require(
            resource.kind == ARRAY,
            "a surface can be made only of an array",
        )?;
        // SAFETY: `kind` names the field in use.
        let array = self.arrays.get(unsafe { resource.resource.array })?;
        require(
            array.descriptor.flags & SURFACE != 0,
            "the array was not created with the flag `CUDA_ARRAY3D_SURFACE_LDST`",
        )?;
        let surface = ImageObject {
            resource,
            texture: None,
        };
        handle.write(self.images.add(context, surface).0 as u64)
    }

    pub fn cuSurfObjectDestroy(&mut self, handle: u64) -> Result {
        self.cuTexObjectDestroy(handle)
    }

    pub fn cuSurfObjectGetResourceDesc(
        &mut self,
        resource: Pointer<ResourceDescriptor>,
        handle: u64,
    ) -> Result {
        self.cuTexObjectGetResourceDesc(resource, handle)
    }
}
