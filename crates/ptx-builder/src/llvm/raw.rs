//! Rust's values from the pointers of a C interface, and back.

use std::ffi::{CStr, CString, c_char};
use std::slice;

use super::api::{Api, Ref};

/// Copies a message and frees it.
///
/// # Safety
///
/// `message` must be null, or a string that LLVM has handed over.
pub unsafe fn take_message(api: &Api, message: *mut c_char) -> String {
    if message.is_null() {
        return String::new();
    }
    // SAFETY: as the caller promised.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        (api.DisposeMessage)(message);
        text
    }
}

/// Copies `len` bytes.
///
/// # Safety
///
/// Unless `len` is 0, they must be readable.
pub unsafe fn copy_bytes(start: *const u8, len: usize) -> Vec<u8> {
    if len == 0 {
        return Vec::new();
    }
    // SAFETY: as the caller promised.
    unsafe { slice::from_raw_parts(start, len) }.to_vec()
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

pub fn non_null(raw: Ref) -> Option<Ref> {
    (!raw.is_null()).then_some(raw)
}

/// Collects one of LLVM's linked lists.
///
/// # Safety
///
/// `first` must be null or a live element of the kind that `next` takes.
pub unsafe fn list(first: Ref, next: unsafe extern "C" fn(Ref) -> Ref) -> Vec<Ref> {
    // SAFETY: each element comes from the one before.
    std::iter::successors(non_null(first), |&raw| non_null(unsafe { next(raw) })).collect()
}
