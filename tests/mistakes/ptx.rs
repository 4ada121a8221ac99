//! The faulty kernels, as the build script compiled them.

pub const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/mistakes.ptx"));
