//! Decides whether a thread's stack has room for another call.
//!
//! A GPU's driver gives a kernel all the stack that it needs, if that is known before it runs. With
//! recursion it is not, and each thread gets the context's limit.

use sim_events::RoutineId;
use sim_report::Kind;

use super::fault::{Fault, Result};
use super::turn::Turn;
use super::warp::{Frame, Path};
use crate::card;
use crate::program::Routine;

/// The simulator's own limit: each call in progress holds registers for a whole warp.
const MAX_CALL_DEPTH: u32 = 4096;
/// A GPU also saves registers, but how many is up to its compiler.
const RETURN_ADDRESS_BYTES: u32 = 8;

impl Frame {
    pub fn call_bytes_with(&self, callee: &Routine) -> u32 {
        (self.call_bytes + RETURN_ADDRESS_BYTES).saturating_add(callee.local_bytes)
    }
}

impl Turn<'_, '_> {
    /// For a call from `path`, after which the simulator's stack would end at `stack_top`.
    pub(super) fn check_stack(&self, callee: RoutineId, stack_top: u32, path: Path) -> Result<()> {
        let (launch, frames) = (self.grid.launch, &self.warp.frames);
        let caller = &frames[path.frame];
        let needed = caller.call_bytes_with(&self.grid.program.routines[callee.0]);
        let limit = launch.limits.stack_bytes;
        // Recursion through a pointer shows only as it happens.
        let mut chain = std::iter::successors(Some(caller), |it| Some(&frames[it.caller?.0]));
        let (message, help) = if needed > limit
            && (launch.kernel.recurses || chain.any(|it| it.routine == callee))
        {
            (
                format!("stack overflow: a thread's stack has a limit of {limit} bytes"),
                "a kernel that can recurse gets only that much, and so can `core` when it sorts or formats. Unless the recursion is endless, raise the limit before the launch: `CurrentContext::set_resource_limit(ResourceLimit::StackSize, bytes)`, which is `cuCtxSetLimit`, or `warplab run --stack BYTES`",
            )
        } else if stack_top > card::LOCAL_BYTES_PER_THREAD {
            let most = card::LOCAL_BYTES_PER_THREAD;
            (
                format!("stack overflow: no thread can have more than {most} bytes of stack"),
                "check that any recursion reaches its base case, and keep large arrays in a buffer",
            )
        } else if caller.depth == MAX_CALL_DEPTH {
            (
                format!("stack overflow: the simulator's limit is {MAX_CALL_DEPTH} nested calls"),
                "check that the recursion reaches its base case, or turn it into a loop",
            )
        } else {
            return Ok(());
        };
        let action = format!(
            "makes a call {} deep, which takes the stack to at least {needed} bytes",
            caller.depth + 1
        );
        let mut fault = Fault::new(
            Kind::StackOverflow,
            path.lanes.first(),
            message,
            action,
            help,
        );
        // The library's functions have no source lines, so the call that led into them is shown.
        let calls = std::iter::successors(Some((path.frame, path.pc)), |it| frames[it.0].caller);
        let program = self.grid.program;
        fault.location = calls
            .map(|(frame, pc)| program.routines[frames[frame].routine.0].code[pc].origin)
            .find(|origin| origin.source.is_some())
            .map(|origin| program.locate(origin));
        Err(fault)
    }
}
