//! Launches in which all blocks are on the device at once, so that they can wait for each other.

use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::function::{BlockSize, Function, GridSize};
use cust::stream::Stream;
use cust::sys;
use launch::__private::{Given, submit_by};
use launch::{Error, Result};

/// Like [`launch::launch!`], with the same checks, for a kernel that calls `cuda_ext::grid::sync`.
///
/// A grid of more than [`most_cooperative_blocks`] is refused.
///
/// # Safety
///
/// As for [`launch::launch!`].
#[macro_export]
macro_rules! launch_cooperative {
    ($module:ident . $kernel:ident <<<$grid:expr, $block:expr, $shared:expr, $stream:ident>>>($($argument:expr),* $(,)?)) => {
        match $module.get_function(::core::stringify!($kernel)) {
            ::core::result::Result::Ok(function) => {
                $crate::launch_cooperative!(function<<<$grid, $block, $shared, $stream>>>($($argument),*))
            }
            ::core::result::Result::Err(error) => {
                ::core::result::Result::Err($crate::__private::launch::Error::from(error))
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
            &[$($crate::__private::launch::__argument!($argument)),*],
        )
    };
}

/// Whether the current device and its driver take cooperative launches.
pub fn can_launch_cooperatively() -> Result<bool> {
    let attribute = sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH;
    let (device, mut answer) = (CurrentContext::get_device()?, 0);
    // SAFETY: the device exists, and `answer` can take an `int`.
    Error::check(unsafe { sys::cuDeviceGetAttribute(&mut answer, attribute, device.as_raw()) })?;
    Ok(answer != 0)
}

/// How many blocks of `function` the current device can hold at once, if each has this shape and
/// `shared_bytes` of dynamic shared memory.
pub fn most_cooperative_blocks(
    function: &Function,
    block: impl Into<BlockSize>,
    shared_bytes: u32,
) -> Result<u32> {
    let each =
        function.max_active_blocks_per_multiprocessor(block.into(), shared_bytes as usize)?;
    let device = CurrentContext::get_device()?;
    Ok(each * device.get_attribute(DeviceAttribute::MultiprocessorCount)? as u32)
}

/// Launches `function` cooperatively, if what is `given` fits its signature.
///
/// # Safety
///
/// As for [`launch::launch!`].
pub unsafe fn submit(
    function: &Function,
    grid: impl Into<GridSize>,
    block: impl Into<BlockSize>,
    shared_bytes: u32,
    stream: &Stream,
    given: &[Given],
) -> Result<()> {
    let (grid, block) = (grid.into(), block.into());
    submit_by(function, grid, block, shared_bytes, given, |addresses| {
        // SAFETY: each address is of a live value, and the driver only reads the list. The caller
        // answers for what the kernel does.
        Error::check(unsafe {
            sys::cuLaunchCooperativeKernel(
                function.to_raw(),
                grid.x,
                grid.y,
                grid.z,
                block.x,
                block.y,
                block.z,
                shared_bytes,
                stream.as_inner(),
                addresses.as_ptr().cast_mut(),
            )
        })
    })
}
