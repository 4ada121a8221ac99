//! Asks NVIDIA's driver about itself and its cards.
//!
//! `cust` cannot do this: when no card is usable, which is when the answers matter, its calls go to
//! the simulator.

use std::ffi::{CStr, c_char, c_int};

use cuda_api::{Status, status};
use cust::device::DeviceAttribute;
use libloading::Library;

use super::Check;

const LIBRARY: &str = if cfg!(windows) {
    "nvcuda.dll"
} else {
    "libcuda.so.1"
};
const OLDEST_CUDA: (c_int, c_int) = (11, 1);
const OLDEST_CARD: (c_int, c_int) = (6, 0);
const COMPUTE_MODE_PROHIBITED: c_int = 2;

const INSTALL: &str = "if this machine has an NVIDIA card, install NVIDIA's driver for it (under \
                       WSL2, in Windows); no toolkit is needed";
const REVIVE: &str = "run nvidia-smi, which must list the card: restart after a driver update, \
                      start a container with --gpus all, and unset CUDA_VISIBLE_DEVICES";

/// The driver, then each card.
pub fn checks() -> Vec<Check> {
    // SAFETY: loading runs the library's initialisers, and the system's driver is trusted.
    let Ok(library) = (unsafe { Library::new(LIBRARY) }) else {
        let found = format!("{LIBRARY} could not be loaded");
        return vec![Check::gap("driver", found, INSTALL)];
    };
    // The driver has threads of its own, so it must stay loaded.
    let driver = Driver(Box::leak(Box::new(library)));
    let mut checks = vec![driver.version()];
    match driver.card_count() {
        Ok(0) => checks.push(Check::gap("cards", "the driver lists none", REVIVE)),
        Ok(count) => checks.extend((0..count).map(|number| {
            let name = format!("GPU {number}");
            (driver.card(&name, number)).unwrap_or_else(|cause| Check::gap(&name, cause, REVIVE))
        })),
        Err(cause) => checks.push(Check::gap("cards", cause, REVIVE)),
    }
    checks
}

struct Driver(&'static Library);

impl Driver {
    fn version(&self) -> Check {
        let version = match self.number("cuDriverGetVersion") {
            Ok(version) => version,
            Err(cause) => return Check::gap("driver", cause, INSTALL),
        };
        let (major, minor) = (version / 1000, version % 1000 / 10);
        let found = format!("supports CUDA {major}.{minor}");
        if (major, minor) >= OLDEST_CUDA {
            return Check::ready("driver", found);
        }
        let (major, minor) = OLDEST_CUDA;
        let fix = format!("update NVIDIA's driver to one for CUDA {major}.{minor} or later");
        Check::gap("driver", found, fix)
    }

    fn card_count(&self) -> Result<c_int, String> {
        type Init = extern "C" fn(u32) -> Status;
        // SAFETY: that is the function's signature.
        succeeded(unsafe { self.function::<Init>("cuInit") }?(0))?;
        self.number("cuDeviceGetCount")
    }

    fn card(&self, name: &str, card: c_int) -> Result<Check, String> {
        let major = self.attribute(DeviceAttribute::ComputeCapabilityMajor, card)?;
        let minor = self.attribute(DeviceAttribute::ComputeCapabilityMinor, card)?;
        let found = format!("{}, compute capability {major}.{minor}", self.name(card)?);
        Ok(if (major, minor) < OLDEST_CARD {
            let (major, minor) = OLDEST_CARD;
            let fix = format!(
                "use a card of compute capability {major}.{minor} or later, or the simulator"
            );
            Check::gap(name, found, fix)
        } else if self.attribute(DeviceAttribute::ComputeMode, card)? == COMPUTE_MODE_PROHIBITED {
            let fix = "have its administrator run: nvidia-smi --compute-mode=DEFAULT";
            Check::gap(name, found + ", set to refuse compute work", fix)
        } else {
            Check::ready(name, found)
        })
    }

    fn name(&self, card: c_int) -> Result<String, String> {
        type Name = unsafe extern "C" fn(*mut c_char, c_int, c_int) -> Status;
        let mut name = [0_u8; 256];
        let (text, room) = (name.as_mut_ptr().cast(), name.len() as c_int - 1);
        // SAFETY: that is the function's signature, and `text` has `room` and a final zero.
        succeeded(unsafe { self.function::<Name>("cuDeviceGetName")?(text, room, card) })?;
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default();
        Ok(name.to_string_lossy().into_owned())
    }

    fn attribute(&self, attribute: DeviceAttribute, card: c_int) -> Result<c_int, String> {
        type Attribute = extern "C" fn(&mut c_int, u32, c_int) -> Status;
        // SAFETY: that is the function's signature.
        let get = unsafe { self.function::<Attribute>("cuDeviceGetAttribute") }?;
        let mut value = 0;
        succeeded(get(&mut value, attribute as u32, card)).map(|()| value)
    }

    fn number(&self, function: &str) -> Result<c_int, String> {
        // SAFETY: both callers name a function that takes one pointer to an integer.
        let get = unsafe { self.function::<extern "C" fn(&mut c_int) -> Status>(function) }?;
        let mut value = 0;
        succeeded(get(&mut value)).map(|()| value)
    }

    /// # Safety
    ///
    /// `F` must be the signature of the driver's function `name`.
    unsafe fn function<F: Copy>(&self, name: &str) -> Result<F, String> {
        // SAFETY: the caller gives the right type, and the library is never unloaded.
        let symbol = unsafe { self.0.get::<F>(name.as_bytes()) };
        (symbol.map(|symbol| *symbol)).map_err(|_| format!("{LIBRARY} has no {name}"))
    }
}

fn succeeded(outcome: Status) -> Result<(), String> {
    match status::description(outcome) {
        _ if outcome == status::SUCCESS => Ok(()),
        Some(cause) => Err(cause.to_string_lossy().into_owned()),
        None => Err(format!("the driver failed with error {outcome}")),
    }
}
