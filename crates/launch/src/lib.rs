//! `cust`'s [`launch!`] macro, checking the arguments against the kernel's signature first.
//!
//! The driver copies a launch's arguments as raw bytes, so a `3.0` (an `f64`) given to an `f32`
//! parameter silently becomes 0. This macro refuses such a launch. Using the crate also links the
//! `driver` crate, so the program runs on a GPU or on the simulator.
//!
//! ```no_run
//! use cust::prelude::*;
//! use launch::launch;
//!
//! fn main() -> launch::Result<()> {
//!     let _context = cust::quick_init()?;
//!     let module = Module::from_file("add_numbers.ptx")?;
//!     let stream = Stream::new(StreamFlags::DEFAULT, None)?;
//!     let sum = DeviceBuffer::from_slice(&[0])?;
//!     // SAFETY: the kernel writes one `i32`, and `sum` holds one.
//!     unsafe { launch!(module.add_numbers<<<1, 1, 0, stream>>>(2, 7, &sum))? };
//!     assert_eq!(sum.as_host_vec()?, [9]);
//!     Ok(())
//! }
//! ```

mod argument;
mod check;
mod error;
mod given;
mod limits;
mod residence;
mod slot;
mod submit;

pub use error::{Error, Result};
pub use given::Buffer;

/// What `warplab run` needs to launch a kernel that it meets only at run time. Not for other use.
#[doc(hidden)]
pub mod describe {
    pub use crate::limits::exceeded;
}

/// What [`launch!`] expands to. Not for direct use.
#[doc(hidden)]
pub mod __private {
    pub use crate::argument::Probe;
    pub use crate::given::{Given, Plain, Sorter};
    pub use crate::submit::{submit, submit_by};
}

/// Launches a kernel: `launch!(module.kernel<<<grid, block, shared_bytes, stream>>>(arguments))`.
///
/// In place of `module.kernel`, a variable holding a `Function` will do. `&buffer` fills whatever
/// the kernel declares: a slice, an output or a pointer. So do `cust`'s device pointer and, for a
/// parameter with a length, a `usize` after it. Arguments are checked against
/// the Rust signature that the PTX builder recorded, or in other PTX against the parameters' sizes.
/// A struct must be `#[repr(C)]` on both sides.
///
/// # Safety
///
/// The kernel's own obligations must be met, and the memory that it uses must stay allocated until
/// it has finished.
#[macro_export]
macro_rules! launch {
    ($module:ident . $kernel:ident <<<$grid:expr, $block:expr, $shared:expr, $stream:ident>>>($($argument:expr),* $(,)?)) => {
        match $module.get_function(::core::stringify!($kernel)) {
            ::core::result::Result::Ok(function) => {
                $crate::launch!(function<<<$grid, $block, $shared, $stream>>>($($argument),*))
            }
            ::core::result::Result::Err(error) => {
                ::core::result::Result::Err($crate::Error::from(error))
            }
        }
    };
    ($function:ident <<<$grid:expr, $block:expr, $shared:expr, $stream:ident>>>($($argument:expr),* $(,)?)) => {
        $crate::__private::submit(
            &$function,
            $grid,
            $block,
            $shared,
            &$stream,
            &[$($crate::__argument!($argument)),*],
        )
    };
}

/// One of [`launch!`]'s arguments, with what can be found out here, where its type is known.
#[doc(hidden)]
#[macro_export]
macro_rules! __argument {
    ($argument:expr) => {
        match &$argument {
            value => $crate::__private::Sorter($crate::__private::Plain(value))
                .given($crate::__private::Probe(value).pointee_bytes()),
        }
    };
}
