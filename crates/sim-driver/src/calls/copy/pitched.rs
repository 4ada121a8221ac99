//! 2-D and 3-D copies. A 2-D copy is a 3-D copy of one slice.

use cuda_api::{DevicePtr, Handle, Memcpy2d, Memcpy3d};

use super::rows::{Place, Side};
use crate::error::{Error, Result, require};
use crate::pointer::Pointer;
use crate::state::Driver;

/// How the API describes one side of a 3-D copy.
struct Described {
    memory_type: u32,
    host: u64,
    device: DevicePtr,
    array: Handle,
    corner: [usize; 3],
    pitch: usize,
    height: usize,
}

fn one_slice(copy: Memcpy2d) -> Memcpy3d {
    Memcpy3d {
        src_x_bytes: copy.src_x_bytes,
        src_y: copy.src_y,
        src_memory_type: copy.src_memory_type,
        src_host: copy.src_host,
        src_device: copy.src_device,
        src_array: copy.src_array,
        src_pitch: copy.src_pitch,
        dst_x_bytes: copy.dst_x_bytes,
        dst_y: copy.dst_y,
        dst_memory_type: copy.dst_memory_type,
        dst_host: copy.dst_host,
        dst_device: copy.dst_device,
        dst_array: copy.dst_array,
        dst_pitch: copy.dst_pitch,
        width_bytes: copy.width_bytes,
        height: copy.height,
        depth: 1,
        ..Memcpy3d::default()
    }
}

impl Driver {
    fn side(&mut self, described: Described, [width, rows, _]: [usize; 3]) -> Result<Side> {
        let Described {
            corner: [x, y, z],
            mut pitch,
            mut height,
            ..
        } = described;
        let place = match described.memory_type {
            1 => Place::Host(described.host),
            2 => Place::Device(described.device),
            3 => {
                let array = self.arrays.get(described.array)?;
                (pitch, height) = (array.layout.pitch, array.layout.extent[1]);
                require(
                    x.saturating_add(width) <= pitch && y.saturating_add(rows) <= height,
                    format_args!(
                        "{rows} rows of {width} bytes, from byte {x} of row {y}, do not fit in an array with {height} rows of {pitch} bytes"
                    ),
                )?;
                Place::Device(array.storage.start)
            }
            4 => Place::Unified(described.device),
            other => return Err(Error::unknown("CUmemorytype", other)),
        };
        let slice = pitch.saturating_mul(height);
        Ok(Side {
            place,
            offset: slice
                .saturating_mul(z)
                .saturating_add(pitch.saturating_mul(y))
                .saturating_add(x),
            pitch,
            slice,
        })
    }

    fn copy_3d(&mut self, copy: Memcpy3d, stream: Option<Handle>) -> Result {
        let to = Described {
            memory_type: copy.dst_memory_type,
            host: copy.dst_host as u64,
            device: copy.dst_device,
            array: copy.dst_array,
            corner: [copy.dst_x_bytes, copy.dst_y, copy.dst_z],
            pitch: copy.dst_pitch,
            height: copy.dst_height.max(copy.height),
        };
        let from = Described {
            memory_type: copy.src_memory_type,
            host: copy.src_host as u64,
            device: copy.src_device,
            array: copy.src_array,
            corner: [copy.src_x_bytes, copy.src_y, copy.src_z],
            pitch: copy.src_pitch,
            height: copy.src_height.max(copy.height),
        };
        let extent = [copy.width_bytes, copy.height, copy.depth];
        let (to, from) = (self.side(to, extent)?, self.side(from, extent)?);
        self.copy_box(&to, &from, extent, stream)
    }

    pub fn cuMemcpy2D_v2(&mut self, copy: Pointer<Memcpy2d>) -> Result {
        self.copy_3d(one_slice(copy.read()?), None)
    }

    pub fn cuMemcpy2DAsync_v2(&mut self, copy: Pointer<Memcpy2d>, stream: Handle) -> Result {
        self.copy_3d(one_slice(copy.read()?), Some(stream))
    }

    pub fn cuMemcpy3DAsync_v2(&mut self, copy: Pointer<Memcpy3d>, stream: Handle) -> Result {
        self.copy_3d(copy.read()?, Some(stream))
    }

    pub fn cuMemcpy3D_v2(&mut self, copy: Pointer<Memcpy3d>) -> Result {
        self.copy_3d(copy.read()?, None)
    }
}
