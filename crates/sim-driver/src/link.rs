//! A link in progress, and the caller's log of it.

use std::ffi::{CString, c_char, c_void};

use crate::error::Result;
use crate::pointer::Pointer;

pub struct Link {
    pub texts: Vec<String>,
    pub image: CString,
    pub log: JitLog,
}

/// The caller's buffer for error messages, given among the JIT options.
#[derive(Default)]
pub struct JitLog(Option<(Pointer<c_char>, usize)>);

impl JitLog {
    pub fn among(count: u32, options: Pointer<u32>, values: Pointer<*mut c_void>) -> Result<Self> {
        const INFO_BUFFER: u32 = 3;
        const ERROR_BUFFER: u32 = 5;
        let options = (0..count as usize)
            .map(|index| options.at(index).read())
            .collect::<Result<Vec<_>>>()?;
        let value = |option: u32| {
            options
                .iter()
                .position(|&given| given == option)
                .map(|index| values.at(index))
        };
        // The option after each buffer's is its size.
        let buffer = |option: u32| {
            let (buffer, capacity) = (
                value(option)?.follow::<c_char>().ok()?,
                value(option + 1)?.read().ok()? as usize,
            );
            buffer
                .write_text("", capacity)
                .ok()
                .map(|_| (buffer, capacity))
        };
        buffer(INFO_BUFFER);
        Ok(Self(buffer(ERROR_BUFFER)))
    }

    pub fn record<T>(&self, result: Result<T>) -> Result<T> {
        if let (Some((buffer, capacity)), Err(error)) = (self.0, &result) {
            buffer.write_text(&error.explanation, capacity)?;
        }
        result
    }
}
