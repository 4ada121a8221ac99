//! Checks a launch and hands it to the driver.

use std::cell::RefCell;
use std::ffi::c_void;
use std::sync::{Arc, Weak};

use cuda_api::Handle;
use cust::function::{BlockSize, Function, GridSize};
use cust::stream::Stream;
use driver::Kernel;

use crate::argument::Argument;
use crate::signature::Signature;
use crate::{Error, Result, check, limits, residence};

/// Launches `function` if `arguments` fit its signature.
///
/// # Safety
///
/// As for [`launch!`](crate::launch).
pub unsafe fn submit(
    function: &Function,
    grid: impl Into<GridSize>,
    block: impl Into<BlockSize>,
    shared_bytes: u32,
    stream: &Stream,
    arguments: &[Argument],
) -> Result<()> {
    if let Some(kernel) = driver::kernel(Handle(function.to_raw().addr()))
        && let Some(signature) = signature_of(&kernel)
    {
        check::check(&kernel.name, &signature, arguments).map_err(Error::refused)?;
        residence::check(&kernel.name, &signature, arguments).map_err(Error::refused)?;
    }
    let (grid, block) = (grid.into(), block.into());
    let addresses: Vec<*mut c_void> = arguments.iter().map(|argument| argument.address).collect();
    // SAFETY: each address is of a live value, and the caller answers for what the kernel does.
    unsafe { stream.launch(function, grid, block, shared_bytes, &addresses) }.map_err(|error| {
        Error::from(error).explained_by(|| limits::exceeded(function, grid, block, shared_bytes))
    })
}

/// Searching the PTX takes longer than a launch, so it is done once for each kernel.
fn signature_of(kernel: &Arc<Kernel>) -> Option<Arc<Signature>> {
    type Entry = (Weak<Kernel>, Option<Arc<Signature>>);
    thread_local! {
        static KNOWN: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) };
    }
    KNOWN.with_borrow_mut(|known| {
        if let Some((_, signature)) = known
            .iter()
            .find(|(seen, _)| seen.as_ptr() == Arc::as_ptr(kernel))
        {
            return signature.clone();
        }
        known.retain(|(seen, _)| seen.strong_count() > 0);
        let signature = Signature::find(&kernel.ptx, &kernel.name).map(Arc::new);
        known.push((Arc::downgrade(kernel), signature.clone()));
        signature
    })
}
