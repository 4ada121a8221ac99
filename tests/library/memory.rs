//! Shared and constant memory, asynchronous copies and textures.

use std::{mem, ptr};

use cuda_ext::{Float4, Texture1D, Texture2D};
use cust::memory::CopyDestination;
use cust::prelude::DeviceBuffer;
use cust::sys;

use crate::{AMPERE, Device, PASCAL, download, upload};

#[test]
fn shared_arrays_are_aligned_and_the_host_fills_constants() {
    let device = Device::load(PASCAL);
    let check = |weights: [u32; 4]| {
        let out = upload(&[u32::MAX; 64 * 6]);
        run!(device.memories<<<1, 64, 262>>>(out.as_device_ptr()));
        for (i, row) in (0..).zip(download(&out).chunks(6)) {
            let weight = weights[i as usize % 4];
            assert_eq!(row, [i % 8 * 8 + i / 8, 163 - i, 65, 0, weight, weights[1]]);
        }
    };
    check([1, 2, 3, 4]);
    let mut weights = device.module.get_global::<[u32; 4]>(c"WEIGHTS").unwrap();
    weights.copy_from(&[9, 8, 7, 6]).unwrap();
    check([9, 8, 7, 6]);
}

#[test]
fn each_memory_is_reached_by_its_own_instructions() {
    for opcode in [
        "ld.shared",
        "st.shared",
        "ld.const",
        "atom.shared.add.f32",
        "atom.global.add.f64",
    ] {
        assert!(PASCAL.contains(opcode), "{opcode}");
    }
    let is_generic = |line: &&str| !line.contains(".shared.") && !line.contains(".global.");
    assert_eq!(
        PASCAL
            .lines()
            .filter(|line| line.contains("\tatom."))
            .find(is_generic),
        None
    );
}

#[test]
fn asynchronous_copies_arrive_by_their_wait() {
    let device = Device::load(AMPERE);
    let values: Vec<f32> = (1..=128_u8).map(f32::from).collect();
    let (source, out) = (upload(&values), upload(&[[f32::NAN; 3]; 32]));
    run!(device.copies<<<1, 32, 0>>>(source.as_device_ptr(), source.len(), out.as_device_ptr()));
    for (i, row) in download(&out).into_iter().enumerate() {
        let guarded = if i < 20 { values[i] } else { 0.0 };
        assert_eq!(row, [values[(31 - i) * 4 + 3], guarded, values[2 * i + 1]]);
    }
}

#[test]
fn textures_fetch_filter_and_clamp() {
    let device = Device::load(PASCAL);
    let values: Vec<f32> = (1..=16_u8).map(f32::from).collect();
    let (source, out) = (upload(&values), upload(&[f32::NAN; 16]));
    // SAFETY: each texture has the shape of its handle, and lasts as long as the context.
    let (linear, wide, line, plane, colours) = unsafe {
        (
            Texture1D::<f32>::from_raw(over_buffer(&source, 1)),
            Texture1D::<Float4>::from_raw(over_buffer(&source, 4)),
            Texture1D::<f32>::from_raw(over_array(&values, 16, 0, 1)),
            Texture2D::<f32>::from_raw(over_array(&values, 4, 4, 1)),
            Texture2D::<Float4>::from_raw(over_array(&values, 2, 2, 4)),
        )
    };
    run!(device.textures<<<1, 1, 0>>>(linear, wide, line, plane, colours, out.as_device_ptr()));
    let expected = [
        [4.0, 0.0, 0.0, 3.25],
        [5.0, 6.0, 7.0, 8.0],
        [10.0, 8.5, 1.0, 16.0],
        [11.0, 12.0, 13.0, 14.0],
    ];
    assert_eq!(download(&out), expected.as_flattened());
}

const FLOAT: sys::CUarray_format = sys::CUarray_format::CU_AD_FORMAT_FLOAT;
const SUCCESS: sys::CUresult = sys::CUresult::CUDA_SUCCESS;

fn over_buffer(buffer: &DeviceBuffer<f32>, channels: u32) -> u64 {
    // SAFETY: zeros are a valid description.
    let mut resource: sys::CUDA_RESOURCE_DESC = unsafe { mem::zeroed() };
    resource.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear.devPtr = buffer.as_device_ptr().as_raw();
    resource.res.linear.format = FLOAT;
    resource.res.linear.numChannels = channels;
    resource.res.linear.sizeInBytes = buffer.len() * 4;
    texture(&resource, sys::CUfilter_mode::CU_TR_FILTER_MODE_POINT)
}

/// A filtered texture of all the `values`. A `height` of 0 makes it one-dimensional.
fn over_array(values: &[f32], width: usize, height: usize, channels: u32) -> u64 {
    let shape = sys::CUDA_ARRAY_DESCRIPTOR {
        Width: width,
        Height: height,
        Format: FLOAT,
        NumChannels: channels,
    };
    let row_bytes = width * channels as usize * 4;
    assert_eq!(row_bytes * height.max(1), size_of_val(values));
    let mut array = ptr::null_mut();
    // SAFETY: the copy covers `values` and the new array exactly, and zeros are a valid description.
    let mut resource: sys::CUDA_RESOURCE_DESC = unsafe {
        assert_eq!(sys::cuArrayCreate_v2(&mut array, &shape), SUCCESS);
        let copy = sys::CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: sys::CUmemorytype::CU_MEMORYTYPE_HOST,
            srcHost: values.as_ptr().cast(),
            srcDevice: 0,
            srcArray: ptr::null_mut(),
            srcPitch: row_bytes,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: sys::CUmemorytype::CU_MEMORYTYPE_ARRAY,
            dstHost: ptr::null_mut(),
            dstDevice: 0,
            dstArray: array,
            dstPitch: 0,
            WidthInBytes: row_bytes,
            Height: height.max(1),
        };
        assert_eq!(sys::cuMemcpy2D_v2(&copy), SUCCESS);
        mem::zeroed()
    };
    resource.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = array;
    texture(&resource, sys::CUfilter_mode::CU_TR_FILTER_MODE_LINEAR)
}

fn texture(resource: &sys::CUDA_RESOURCE_DESC, filter: sys::CUfilter_mode) -> u64 {
    let mut object = 0;
    // SAFETY: zeros are valid settings, and the view may be null.
    let status = unsafe {
        let settings = sys::CUDA_TEXTURE_DESC {
            addressMode: [sys::CUaddress_mode::CU_TR_ADDRESS_MODE_CLAMP; 3],
            filterMode: filter,
            ..mem::zeroed()
        };
        sys::cuTexObjectCreate(&mut object, resource, &settings, ptr::null())
    };
    assert_eq!(status, SUCCESS);
    object
}

#[test]
fn streaming_loads_have_three_widths() {
    let device = Device::load(AMPERE);
    let source = upload(&Vec::from_iter((0..128).map(|i| i as f32)));
    let out = upload(&[[f32::NAN; 3]; 32]);
    run!(device.streams<<<1, 32, 0>>>(source.as_device_ptr(), source.len(), out.as_device_ptr()));
    let expected = (0..32).map(|i| [i, 2 * i + 1, 4 * i + 2].map(|index| index as f32));
    assert_eq!(download(&out), Vec::from_iter(expected));
}
