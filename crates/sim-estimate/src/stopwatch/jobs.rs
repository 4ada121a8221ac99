//! When bulk copies and `wgmma`s end, and how long a warp waits for them.

use sim_events::{At, Event, Queue};

use super::Stopwatch;
use crate::bulk::BulkCopy;
use crate::model::SCHEDULERS;

impl Stopwatch<'_> {
    /// An event of work that goes on beside a warp, or of a wait for it.
    pub(super) fn asynchronous(&mut self, at: &At, event: &Event<'_>) {
        let Some(block) = self.blocks.get_mut(&at.block) else {
            return;
        };
        let (cost, usage) = &mut self.code[at.routine.0][at.pc];
        let (warp, work) = (&mut block.warps[at.warp], &mut block.phases.work);
        match *event {
            Event::Start(job) if job.queue == Queue::Warpgroup => {
                let done = warp
                    .timeline
                    .multiply_beside(cost.usage.tensor * SCHEDULERS);
                warp.products.add(job.number, done);
            }
            Event::Start(job) => {
                let copy = block.copy.insert(BulkCopy::new(job, warp.timeline.now()));
                usage.shared += copy.wavefronts();
                work.wavefronts += copy.wavefronts();
            }
            Event::Access(ref access) => {
                let Some(copy) = &mut block.copy else { return };
                let address = access.addresses[at.lanes.first()];
                let piece = copy.piece(address, access.intent, &mut self.memory, self.launch);
                *usage += &piece;
                work.link += piece.link;
                if copy.job.queue == Queue::BulkStores {
                    warp.stores.add(copy.job.number, copy.sent());
                }
            }
            Event::Signal(queue @ Queue::Mbarrier(address)) => {
                // A load signals straight after its pieces. Any other signal is an arrival.
                let time = match block.copy.take_if(|it| it.job.queue == queue) {
                    Some(load) => load.landed(&self.card.cycles),
                    None => warp.timeline.now(),
                };
                block.mbarriers.signal(address, time);
            }
            Event::PhaseEnd { mbarrier, .. } => block.mbarriers.end_phase(mbarrier),
            Event::Completion { queue, number } => {
                let done = match queue {
                    Queue::Mbarrier(address) => block.mbarriers.ended(address),
                    Queue::Warpgroup => warp.products.complete(number),
                    Queue::BulkSources | Queue::BulkStores => warp.stores.complete(number),
                };
                usage.waiting += (done[0] - warp.timeline.now()[0]).max(0.0);
                warp.timeline.resume_at(done, 0.0);
                warp.is_waiting = false;
            }
            _ => {}
        }
    }
}
