//! Checks a launch and hands it to the driver.

use std::cell::RefCell;
use std::ffi::c_void;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use cuda_api::Handle;
use cust::function::{BlockSize, Function, GridSize};
use cust::stream::Stream;
use driver::Kernel;
use ptx_parser::signature::Signature;

use crate::argument::{Argument, Identity};
use crate::given::{self, Given};
use crate::slot::Slot;
use crate::{Error, Result, check, limits, residence};

/// Launches `function` if what is `given` fits its signature.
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
    given: &[Given],
) -> Result<()> {
    let (grid, block) = (grid.into(), block.into());
    submit_by(function, grid, block, shared_bytes, given, |addresses| {
        // SAFETY: each address is of a live value, and the caller answers for what the kernel does.
        Ok(unsafe { stream.launch(function, grid, block, shared_bytes, addresses) }?)
    })
}

/// Calls `launch` with the addresses of the arguments, if what is `given` fits `function`.
pub fn submit_by(
    function: &Function,
    grid: GridSize,
    block: BlockSize,
    shared_bytes: u32,
    given: &[Given],
    launch: impl FnOnce(&[*mut c_void]) -> Result<()>,
) -> Result<()> {
    let arguments = match driver::kernel(Handle(function.to_raw().addr())) {
        Some(kernel) => {
            let name = &kernel.name;
            let Expected {
                signature,
                slots,
                accepted,
            } = &*expected_by(&kernel).map_err(Error::refused)?;
            let arguments = given::arguments(given, slots);
            let types = Vec::from_iter(arguments.iter().map(Argument::identity));
            if accepted.borrow().as_ref() != Some(&types) {
                check::check(name, signature, slots, &arguments).map_err(Error::refused)?;
                accepted.replace(Some(types));
            }
            residence::check(name, slots, &arguments).map_err(Error::refused)?;
            arguments
        }
        None => given::arguments(given, &[]),
    };
    let addresses: Vec<*mut c_void> = arguments.iter().map(|argument| argument.address).collect();
    launch(&addresses).map_err(|error| {
        error.explained_by(|| limits::exceeded(function, grid, block, shared_bytes))
    })
}

/// What a kernel's arguments are checked against.
struct Expected {
    signature: String,
    slots: Vec<Slot>,
    /// The types that last passed. Checking them takes longer than a short kernel runs.
    accepted: RefCell<Option<Vec<Identity>>>,
}

/// Searching the PTX takes longer than a launch, so it is done once for each kernel.
fn expected_by(kernel: &Arc<Kernel>) -> std::result::Result<Rc<Expected>, String> {
    thread_local! {
        static KNOWN: RefCell<Vec<(Weak<Kernel>, Rc<Expected>)>> = const { RefCell::new(Vec::new()) };
    }
    KNOWN.with_borrow_mut(|known| {
        if let Some((_, expected)) = known
            .iter()
            .find(|(seen, _)| seen.as_ptr() == Arc::as_ptr(kernel))
        {
            return Ok(Rc::clone(expected));
        }
        known.retain(|(seen, _)| seen.strong_count() > 0);
        let signature = Signature::find(&kernel.ptx, &kernel.name)
            .map_err(|error| format!("cannot launch `{}`: in its PTX, {error}", kernel.name))?;
        let expected = Rc::new(Expected {
            signature: signature.to_string(),
            slots: Slot::all(&signature),
            accepted: RefCell::default(),
        });
        known.push((Arc::downgrade(kernel), Rc::clone(&expected)));
        Ok(expected)
    })
}
