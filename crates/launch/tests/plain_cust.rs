//! A program of a student's own: plain `cust`, which never chooses a device.

use cust::memory::{DeviceBox, UnifiedBox, UnifiedBuffer};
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

/// A kernel that takes `x: {rust_type}`, and reports the words that it was given for it.
fn echo(rust_type: &str, role: &str) -> launch::Result<Module> {
    let (declared, length) = match role {
        "slice" | "output-slice" => (".param .u64 length,", "ld.param.u64 %length, [length];"),
        _ => ("", "mov.u64 %length, 0;"),
    };
    let ptx = format!(
        "// warplab format: 3
        // signature: echo(x: {rust_type}, words: *mut u64)
        //   x: {role} u32 size 4 align 4
        //   words: output u64 size 8 align 8
        .version 7.1
        .target sm_60
        .address_size 64
        .visible .entry echo(.param .u64 start, {declared} .param .u64 words) {{
            .reg .b64 %start, %length, %words;
            ld.param.u64 %start, [start];
            {length}
            ld.param.u64 %words, [words];
            st.u64 [%words], %start;
            st.u64 [%words+8], %length;
            ret;
        }}"
    );
    Ok(Module::from_ptx(ptx, &[])?)
}

#[test]
fn a_buffer_of_any_kind_fills_a_parameter_of_any_kind() -> launch::Result<()> {
    driver::simulate_devices(2);
    let _context = cust::quick_init()?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    let words = DeviceBuffer::from_slice(&[0_u64; 2])?;
    let mut buffer = DeviceBuffer::from_slice(&[0_u32; 5])?;
    let (boxed, floats) = (DeviceBox::new(&0_u32)?, DeviceBuffer::from_slice(&[0_f32])?);
    let (unified, unified_box) = (UnifiedBuffer::new(&0_u32, 3)?, UnifiedBox::new(0_u32)?);
    let start = buffer.as_device_ptr().as_raw();

    for (rust_type, role) in [
        ("&[u32]", "slice"),
        ("Out<u32>", "output-slice"),
        ("Atomics<u32>", "output-slice"),
        ("*const u32", "input"),
        ("*mut u32", "output"),
    ] {
        let (module, has_length) = (echo(rust_type, role)?, role.ends_with("slice"));
        macro_rules! given {
            ($($argument:expr),*) => {{
                // SAFETY: the kernel writes two words, and follows no other pointer.
                let launched = unsafe { launch!(module.echo<<<1, 1, 0, stream>>>($($argument),*, &words)) };
                launched.and_then(|()| Ok(words.as_host_vec()?)).map_err(|error| error.to_string())
            }};
        }
        let expected = |start, length| Ok(vec![start, if has_length { length } else { 0 }]);
        assert_eq!(given!(&buffer), expected(start, 5));
        assert_eq!(given!(&mut buffer), expected(start, 5));
        assert_eq!(given!(&buffer.index(1..3)), expected(start + 4, 2));
        assert_eq!(given!(&boxed), expected(boxed.as_device_ptr().as_raw(), 1));
        assert_eq!(given!(&unified), expected(unified.as_ptr() as u64, 3));
        assert_eq!(
            given!(&unified_box),
            expected(unified_box.as_unified_ptr().as_raw() as u64, 1)
        );
        assert!(
            given!(&floats)
                .unwrap_err()
                .contains("expects DevicePointer<u32>")
        );
        if has_length {
            assert_eq!(given!(buffer.as_device_ptr(), 4_usize), expected(start, 4));
            let refusal = given!(&buffer, buffer.len()).unwrap_err();
            assert!(
                refusal.contains("the length of `x` is given twice"),
                "{refusal}"
            );
            let refusal = given!(buffer.as_device_ptr()).unwrap_err();
            assert!(refusal.contains("takes `&buffer`"), "{refusal}");
        }
    }
    Ok(())
}
