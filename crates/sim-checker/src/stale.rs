//! Finds reads through the read-only or texture cache of bytes that the same launch has written.
//!
//! Those caches are not kept in step with the launch's writes, so no barrier or fence helps.

use sim_events::{Access, At, Intent, Route};
use sim_report::Kind;

use crate::buffers::{Touched, action};
use crate::findings::{Culprit, Findings, Wording};

/// By the buffer's number, a bit for each byte that this launch has written; or nothing, if none.
#[derive(Default)]
pub struct StaleReads(Vec<Vec<u16>>);

impl StaleReads {
    #[inline]
    pub fn access(
        &mut self,
        at: &At,
        access: &Access<'_>,
        Touched { buffer, number }: &Touched,
        findings: &mut Findings<'_>,
    ) {
        // An access is aligned to its size, so it lies within one group of 16 bytes.
        let bits_of = |lane: usize| {
            let address = access.addresses[lane];
            let group = (address / 16 - buffer.start / 16) as usize;
            (
                group,
                (((1_u32 << access.bytes) - 1) << (address % 16)) as u16,
            )
        };
        if access.intent != Intent::Read {
            self.0.resize(self.0.len().max(number + 1), Vec::new());
            let groups = &mut self.0[*number];
            if groups.is_empty() {
                *groups = vec![0; buffer.bytes as usize / 16 + 2];
            }
            for (group, bits) in at.lanes.lanes().map(bits_of) {
                groups[group] |= bits;
            }
        } else if matches!(access.route, Route::ReadOnlyCache | Route::Texture)
            && let Some(groups) = self.0.get(*number).filter(|it| !it.is_empty())
        {
            for lane in at.lanes.lanes() {
                let (group, bits) = bits_of(lane);
                if groups[group] & bits != 0 {
                    let address = access.addresses[lane];
                    findings.add(Kind::StaleRead, Culprit::at(at, lane), None, || {
                        wording(
                            access.route,
                            action(buffer, Intent::Read, address, access.bytes),
                        )
                    });
                }
            }
        }
    }
}

#[cold]
fn wording(route: Route, action: String) -> Wording {
    match route {
        Route::Texture => Wording::new(
            "a texture fetch of memory that this launch has written",
            action,
            "the texture cache may still hold the old value, even after a barrier: write to a second buffer, and swap the two between launches",
        ),
        _ => Wording::new(
            "a read-only load of memory that this launch has written",
            action,
            "a `&[T]` or `const __restrict__` parameter promises that nothing writes its memory during the launch, and `ld.global.nc` may give the old value: use separate buffers, or read through the pointer that writes",
        ),
    }
}
