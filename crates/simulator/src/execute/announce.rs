//! Tells the observers, if there are any, what the machine is doing.

use super::Turn;
use super::locate::Request;
use super::warp::Path;
use crate::lanes::{Mask, PerLane};
use crate::observe::{Access, At, Event};
use crate::program::Ordering;

impl Turn<'_, '_> {
    /// Announces an event of `path`'s lanes, at its instruction.
    #[inline(always)]
    pub(super) fn announce(&mut self, path: Path, event: &Event<'_>) {
        if self.resources.observers.is_some() {
            self.tell(path, event);
        }
    }

    #[cold]
    fn tell(&mut self, path: Path, event: &Event<'_>) {
        let callers = std::iter::successors(Some((path.frame, path.pc)), |&(frame, _)| {
            self.warp.frames[frame].caller
        });
        let at = At {
            block: self.block.number,
            warp: self.warp.index,
            lanes: path.lanes,
            origin: self.warp.instruction(self.grid.program, &path).origin,
            kernel_pc: callers.last().map_or(path.pc, |(_, pc)| pc),
        };
        if let Some(observers) = &mut self.resources.observers {
            observers.observe(&at, event);
        }
    }

    /// Announces an access by the instruction at `path`, which has passed its bounds check.
    #[inline(always)]
    pub(super) fn announce_access(
        &mut self,
        path: Path,
        request: Request,
        ordering: Ordering,
        addresses: impl FnOnce() -> PerLane<u64>,
    ) {
        if self.resources.observers.is_some() && request.lanes != Mask::NONE {
            let access = Access {
                intent: request.intent,
                bytes: request.bytes,
                ordering,
                addresses: &addresses(),
            };
            self.tell(
                Path {
                    lanes: request.lanes,
                    ..path
                },
                &Event::Access(access),
            );
        }
    }
}
