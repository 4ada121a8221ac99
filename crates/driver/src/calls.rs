//! What each exported function does. Most only forward; the few defined here do more, and hide
//! the forwarder of the same name.
//!
//! Every function has the obligations that NVIDIA documents for it.

#![allow(non_snake_case, clippy::too_many_arguments)]

use std::ffi::CStr;
use std::fs;
use std::path::Path;

use cuda_api::{Device, DevicePtr, Handle, Status, c_char, c_int, c_uint, c_void, status};

use crate::selection::{Kind, Selection};
use crate::{Failure, load_failure, modules, new_memory, sim};

pub use forward::*;

type Outcome = Result<(), Failure>;

mod forward {
    use super::{Outcome, Selection, outcome};

    macro_rules! forward {
        ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {$(
            pub unsafe fn $name(driver: &Selection, $($parameter: $type),*) -> Outcome {
                // SAFETY: the caller's obligations are the driver's.
                outcome(driver, unsafe { (driver.table.$name)($($parameter),*) })
            }
        )*};
    }
    cuda_api::for_each_function!(forward);
}

/// Pairs a failing status with whatever the driver can say about it.
fn outcome(driver: &Selection, status: Status) -> Outcome {
    if status == status::SUCCESS {
        return Ok(());
    }
    let explanation = (driver.kind() == Kind::Sim)
        .then(sim::take_explanation)
        .flatten()
        .or_else(|| {
            (status == status::CONTEXT_IS_DESTROYED).then(|| status::KEEP_THE_CONTEXT.to_owned())
        });
    Err(Failure {
        status,
        explanation,
    })
}

pub unsafe fn cuDeviceGet(driver: &Selection, device: *mut Device, ordinal: c_int) -> Outcome {
    let ordinal = match ordinal {
        0 => driver.first_card,
        _ if ordinal == driver.first_card => 0,
        _ => ordinal,
    };
    // SAFETY: the caller's obligations are the driver's.
    unsafe { forward::cuDeviceGet(driver, device, ordinal) }
}

pub unsafe fn cuMemAlloc_v2(driver: &Selection, address: *mut DevicePtr, bytes: usize) -> Outcome {
    // SAFETY: the caller's obligations are the driver's, and a success wrote `address`.
    unsafe {
        forward::cuMemAlloc_v2(driver, address, bytes)?;
        outcome(driver, new_memory::fill(driver, *address, bytes))
    }
}

pub unsafe fn cuMemAllocPitch_v2(
    driver: &Selection,
    address: *mut DevicePtr,
    pitch: *mut usize,
    width: usize,
    height: usize,
    element_bytes: c_uint,
) -> Outcome {
    // SAFETY: the caller's obligations are the driver's, and a success wrote `address` and `pitch`.
    unsafe {
        forward::cuMemAllocPitch_v2(driver, address, pitch, width, height, element_bytes)?;
        outcome(driver, new_memory::fill(driver, *address, *pitch * height))
    }
}

pub unsafe fn cuModuleLoad(
    driver: &Selection,
    module: *mut Handle,
    path: *const c_char,
) -> Outcome {
    // SAFETY: the caller's obligations are the driver's, and `path` is null or a C string.
    unsafe {
        let file = (!path.is_null()).then(|| CStr::from_ptr(path).to_string_lossy());
        let file = Path::new(file.as_deref().unwrap_or_default());
        if let Some(complaint) = ptx_stamp::outdated(file, &ptx_stamp::header(file)) {
            return Err(Failure {
                status: status::INVALID_IMAGE,
                explanation: Some(complaint),
            });
        }
        let outcome = forward::cuModuleLoad(driver, module, path);
        let mut image = fs::read(file).unwrap_or_default();
        image.push(0);
        after_load(driver, outcome, module, image.as_ptr().cast())
    }
}

pub unsafe fn cuModuleLoadData(
    driver: &Selection,
    module: *mut Handle,
    image: *const c_void,
) -> Outcome {
    // SAFETY: the caller's obligations are the driver's.
    unsafe {
        after_load(
            driver,
            forward::cuModuleLoadData(driver, module, image),
            module,
            image,
        )
    }
}

pub unsafe fn cuModuleLoadDataEx(
    driver: &Selection,
    module: *mut Handle,
    image: *const c_void,
    option_count: c_uint,
    options: *mut c_uint,
    values: *mut *mut c_void,
) -> Outcome {
    // SAFETY: the caller's obligations are the driver's.
    unsafe {
        let outcome =
            forward::cuModuleLoadDataEx(driver, module, image, option_count, options, values);
        after_load(driver, outcome, module, image)
    }
}

/// Keeps the PTX of a module that loaded, and explains one that did not.
///
/// # Safety
///
/// `module` and `image` are the arguments of the load that gave `outcome`.
unsafe fn after_load(
    driver: &Selection,
    outcome: Outcome,
    module: *mut Handle,
    image: *const c_void,
) -> Outcome {
    // SAFETY: PTX ends in a NUL, and both binary formats have one in their first bytes.
    let image = (!image.is_null()).then(|| unsafe { CStr::from_ptr(image.cast()) });
    let Some(ptx) = image.filter(|image| is_text(image.to_bytes())) else {
        return outcome;
    };
    outcome.map_err(|failure| load_failure::explain(driver, failure, ptx))?;
    // SAFETY: the load succeeded, so it wrote the handle.
    modules::add_module(unsafe { *module }, &ptx.to_string_lossy());
    Ok(())
}

fn is_text(image: &[u8]) -> bool {
    const CUBIN: &[u8] = b"\x7fELF";
    const FATBIN: &[u8] = b"\x50\xed\x55\xba";
    !image.is_empty() && !image.starts_with(CUBIN) && !image.starts_with(FATBIN)
}

pub unsafe fn cuModuleUnload(driver: &Selection, module: Handle) -> Outcome {
    modules::remove_module(module);
    // SAFETY: the caller's obligations are the driver's.
    unsafe { forward::cuModuleUnload(driver, module) }
}

pub unsafe fn cuModuleGetFunction(
    driver: &Selection,
    function: *mut Handle,
    module: Handle,
    name: *const c_char,
) -> Outcome {
    // SAFETY: the caller's obligations are the driver's. A success or a search that found nothing
    // shows that `name` is a C string, and a success wrote `function`.
    unsafe {
        let name_text = || CStr::from_ptr(name).to_string_lossy();
        forward::cuModuleGetFunction(driver, function, module, name).map_err(|mut failure| {
            if failure.status == status::NOT_FOUND {
                failure.explanation = modules::explain_missing(module, &name_text());
            }
            failure
        })?;
        modules::add_function(*function, module, &name_text());
    }
    Ok(())
}
