//! CUDA arrays: the opaque storage behind textures. Here they are plain rows.

use cuda_api::{Array3dDescriptor, ArrayDescriptor, Handle, status};
use ptx_parser::Type;
use simulator::memory::Kind;
use simulator::texture::Layout;

use crate::error::{Error, Result, require, require_flags};
use crate::pointer::Pointer;
use crate::resources::Array;
use crate::state::Driver;

const LAYERED: u32 = 1;
pub const SURFACE: u32 = 2;
const CUBEMAP: u32 = 4;

/// Rows with no gaps, of texels in a `CUarray_format`.
pub fn dense_layout(format: u32, channels: u32, extent: [usize; 3]) -> Result<Layout> {
    require(
        matches!(channels, 1 | 2 | 4),
        format_args!("a texel has 1, 2 or 4 channels, not {channels}"),
    )?;
    let channel = match format {
        1 => Type::U8,
        2 => Type::U16,
        3 => Type::U32,
        8 => Type::S8,
        9 => Type::S16,
        10 => Type::S32,
        16 => Type::F16,
        32 => Type::F32,
        _ => return Err(Error::unknown("CUarray_format", format)),
    };
    let layout = Layout {
        channel,
        channels: channels as usize,
        extent,
        pitch: 0,
    };
    Ok(Layout {
        pitch: extent[0].saturating_mul(layout.texel_bytes()),
        ..layout
    })
}

fn is_possible(
    &Array3dDescriptor {
        width,
        height,
        depth,
        flags,
        ..
    }: &Array3dDescriptor,
) -> bool {
    let is_layered = flags & LAYERED != 0;
    let within = |limits: [usize; 3]| {
        width > 0 && width <= limits[0] && height <= limits[1] && depth <= limits[2]
    };
    if flags & CUBEMAP != 0 {
        width == height
            && depth > 0
            && depth % 6 == 0
            && within([32_768, 32_768, if is_layered { 2046 } else { 6 }])
    } else if is_layered {
        depth > 0 && within([32_768, 32_768, 2048])
    } else {
        within([131_072, 65_536, 0]) || height > 0 && within([16_384; 3])
    }
}

impl Driver {
    fn create_array(&mut self, handle: Pointer<Handle>, descriptor: Array3dDescriptor) -> Result {
        let context = self.current()?;
        handle.require_writable()?;
        let Array3dDescriptor {
            width,
            height,
            depth,
            flags,
            ..
        } = descriptor;
        require_flags(flags, 15)?;
        require(
            is_possible(&descriptor),
            format_args!(
                "no array of this kind can be {width} × {height} × {depth}. The width must not be 0, and the limits are 131072 × 65536, or 16384 each way in 3-D; a cubemap has 6 square faces"
            ),
        )?;
        let extent = [
            descriptor.width,
            descriptor.height.max(1),
            descriptor.depth.max(1),
        ];
        let layout = dense_layout(descriptor.format, descriptor.channels, extent)?;
        let storage = self.allocate(
            layout.bytes().ok_or_else(|| {
                Error::new(
                    status::OUT_OF_MEMORY,
                    "no device holds an array of this size",
                )
            })?,
            Kind::Array,
        )?;
        handle.write(self.arrays.add(
            context,
            Array {
                descriptor,
                layout,
                storage,
            },
        ))
    }

    pub fn cuArrayCreate_v2(
        &mut self,
        handle: Pointer<Handle>,
        descriptor: Pointer<ArrayDescriptor>,
    ) -> Result {
        let ArrayDescriptor {
            width,
            height,
            format,
            channels,
        } = descriptor.read()?;
        self.create_array(
            handle,
            Array3dDescriptor {
                width,
                height,
                depth: 0,
                format,
                channels,
                flags: 0,
            },
        )
    }

    pub fn cuArray3DCreate_v2(
        &mut self,
        handle: Pointer<Handle>,
        descriptor: Pointer<Array3dDescriptor>,
    ) -> Result {
        self.create_array(handle, descriptor.read()?)
    }

    pub fn cuArray3DGetDescriptor_v2(
        &mut self,
        descriptor: Pointer<Array3dDescriptor>,
        array: Handle,
    ) -> Result {
        descriptor.write(self.arrays.get(array)?.descriptor)
    }

    pub fn cuArrayDestroy(&mut self, array: Handle) -> Result {
        let start = self.arrays.get(array)?.storage.start;
        self.release(start, &[Kind::Array])?;
        self.arrays.remove(array).map(drop)
    }
}
