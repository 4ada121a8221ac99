//! A program of a student's own: plain `cust`, which never chooses a device.

use cust::prelude::{Device, DeviceBuffer, Module, Stream, StreamFlags};
use launch::launch;

const PTX: &str = "
    .version 7.1
    .target sm_60
    .address_size 64
    .visible .entry store(.param .u64 address, .param .u32 value) {
        .reg .b64 %address;
        .reg .b32 %value;
        ld.param.u64 %address, [address];
        ld.param.u32 %value, [value];
        st.u32 [%address], %value;
        ret;
    }";

#[test]
fn runs_unconfigured_and_is_checked_by_parameter_sizes() -> launch::Result<()> {
    driver::simulate_devices(2);
    let _context = cust::quick_init()?;
    if Device::get_device(0)?.name()?.contains("simulator") {
        assert_eq!(Device::num_devices()?, 2);
    }
    let module = Module::from_ptx(PTX, &[])?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    let cell = DeviceBuffer::from_slice(&[0_u32])?;

    // SAFETY: the kernel writes one `u32`, and `cell` holds one.
    let (right, too_wide) = unsafe {
        (
            launch!(module.store<<<1, 1, 0, stream>>>(cell.as_device_ptr(), 7_u32)),
            launch!(module.store<<<1, 1, 0, stream>>>(cell.as_device_ptr(), 8_u64)),
        )
    };
    right?;
    assert!(
        too_wide
            .unwrap_err()
            .to_string()
            .contains("`value` expects 4 bytes")
    );
    assert_eq!(cell.as_host_vec()?, [7]);
    Ok(())
}
