//! Says what is wrong with an access that has been refused.

use sim_events::Space;
use sim_report::Kind;

use super::Turn;
use super::fault::Fault;
use super::window::{Request, Window};
use crate::memory::address;

impl Turn<'_, '_> {
    #[cold]
    pub(super) fn bad_access(
        &self,
        address: u64,
        window: Option<Window>,
        lane: usize,
        request: &Request,
    ) -> Box<Fault> {
        let verb = request.intent.verb();
        let access = format!(
            "{verb} {} byte{}",
            request.bytes,
            if request.bytes == 1 { "" } else { "s" }
        );
        let variables = &self.grid.launch.module.variables;
        let slot = address::slot_at(address as u32).unwrap_or_default();
        let (name, start, bytes, is_freed) = match (
            window.as_ref().map(|window| (window.space, window)),
            variables.memory.nearest(address),
        ) {
            (Some((Space::Shared, window)), _) => (
                self.grid.launch.name_shared(slot),
                window.start,
                window.bytes,
                false,
            ),
            (Some((Space::Constant, window)), _) => (
                format!("the constant {}", variables.constants[slot].kind),
                window.start,
                window.bytes,
                false,
            ),
            (Some((Space::Local, window)), _) => (
                "the thread's local memory".to_owned(),
                window.start,
                window.bytes,
                false,
            ),
            (Some((Space::Param, window)), _) => (
                "the kernel's parameters".to_owned(),
                window.start,
                window.bytes,
                false,
            ),
            (_, Some(extent)) => (
                self.grid
                    .launch
                    .name_global(&extent.kind, extent.start, extent.bytes),
                extent.start,
                extent.bytes,
                extent.is_freed,
            ),
            (_, None) => return stray_access(address, lane, &access),
        };

        let action = format!(
            "{access} at offset {} of {name}, which has {bytes} bytes",
            address.wrapping_sub(start) as i64
        );
        let (kind, message, help) = if is_freed {
            (
                Kind::OutOfBounds,
                "use of freed memory",
                "keep the buffer alive until the stream has been synchronised",
            )
        } else if self.grid.launch.foreign.contains(&start) {
            (
                Kind::OutOfBounds,
                "use of another device's memory without peer access",
                "allocate the buffer while this device's context is current and copy the data into it, or call `cuCtxEnablePeerAccess`",
            )
        } else if !window
            .as_ref()
            .is_some_and(|window| window.holds(address, request.bytes))
        {
            (
                Kind::OutOfBounds,
                "out-of-bounds access",
                "guard the access with a test of the index, and check the size of the allocation",
            )
        } else if !address.is_multiple_of(request.bytes.into()) {
            (
                Kind::Misaligned,
                "misaligned access",
                "an access of N bytes needs an address that is a multiple of N",
            )
        } else if request.is_global {
            (
                Kind::OutOfBounds,
                "a global access to another state space",
                "use a generic instruction, or the one for the space that the pointer leads to",
            )
        } else if window.is_some_and(|window| window.space == Space::Local) {
            (
                Kind::OutOfBounds,
                "an atomic on local memory",
                "atomics work only on global and shared memory: no other thread can see a local variable, so read and write it plainly",
            )
        } else {
            (
                Kind::OutOfBounds,
                "write to read-only memory",
                "only the host can change constant memory and a kernel's parameters",
            )
        };
        Fault::new(kind, lane, message, action, help)
    }
}

/// An access that is near nothing the device knows.
fn stray_access(address: u64, lane: usize, access: &str) -> Box<Fault> {
    let (message, help) = if address < 1 << 16 {
        (
            "null pointer access",
            "allocate the buffer before the launch, and pass its device pointer",
        )
    } else if address < 1 << 48
        && !address::GLOBAL.contains(&address)
        && address::space_of(address) == Space::Global
    {
        (
            "the address is not device memory",
            "a kernel cannot use a host pointer: copy the data into a device buffer, and pass that",
        )
    } else {
        (
            "out-of-bounds access",
            "the address is far from every allocation: look for an index that is negative, huge or never set",
        )
    };
    Fault::new(
        Kind::OutOfBounds,
        lane,
        message,
        format!("{access} at address {address:#x}"),
        help,
    )
}
