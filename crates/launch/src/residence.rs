//! Catches a host address passed as a buffer, which a GPU reports only as "illegal address".

use cust::sys::{CUpointer_attribute, CUresult, cuPointerGetAttribute};

use crate::argument::Argument;
use crate::slot::Slot;

/// Takes arguments whose types are already known to fit the signature.
pub fn check(kernel: &str, slots: &[Slot], arguments: &[Argument]) -> Result<(), String> {
    for (slot, argument) in slots.iter().zip(arguments) {
        if !slot.is_pointer || argument.bytes != size_of::<u64>() {
            continue;
        }
        // SAFETY: the argument is a live pointer or `u64`, of eight bytes.
        let address = unsafe { argument.address.cast::<u64>().read_unaligned() };
        // An empty buffer is null, and an empty slice may point just past its buffer.
        if address != 0 && is_foreign(address) && is_foreign(address - 1) {
            return Err(format!(
                "cannot launch `{kernel}`: {} is {address:#x}, which is not device memory. It is a \
                 host address, or its buffer has been freed. Copy the data into a `DeviceBuffer`, \
                 keep that alive, and pass its `.as_device_ptr()`",
                slot.label
            ));
        }
    }
    Ok(())
}

fn is_foreign(address: u64) -> bool {
    let mut memory_type = 0_u32;
    let attribute = CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    // SAFETY: this attribute is one `u32`.
    let status =
        unsafe { cuPointerGetAttribute((&raw mut memory_type).cast(), attribute, address) };
    status == CUresult::CUDA_ERROR_INVALID_VALUE
}
