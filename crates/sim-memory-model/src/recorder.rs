//! Enters a warp's access in a shadow, lane by lane.

use crate::access::{Access, Memory, Operation, Ordering, Scope, Strength, bits};
use crate::blocks::Blocks;
use crate::history::Visit;
use crate::message::Message;
use crate::order::Order;
use crate::race::Exhausted;
use crate::record::{Class, Record};
use crate::shadow::{Aftermath, Shadow};

pub struct Recorder<'a> {
    pub order: &'a mut Order,
    pub blocks: &'a Blocks,
    pub aftermath: &'a mut Aftermath,
}

impl Recorder<'_> {
    #[inline(always)]
    fn visit(
        &mut self,
        shadow: &mut Shadow,
        (record, class, operation): (Record, Class, Operation),
        offset: u64,
        bytes: u32,
    ) -> Result<(), Exhausted> {
        let visit = Visit {
            record,
            class,
            operation,
            order: self.order,
            blocks: self.blocks,
        };
        let place = shadow.place(offset, bytes)?;
        shadow.visit(place, &visit, self.aftermath)
    }

    /// A weak read. Neighbouring lanes that read one address go in together.
    #[inline]
    pub fn read(
        &mut self,
        shadow: &mut Shadow,
        (record, operation): (Record, Operation),
        bytes: u32,
        offset: impl Fn(usize) -> u64,
    ) -> Result<(), Exhausted> {
        let mut lanes = bits(record.lanes).peekable();
        while let Some(first) = lanes.next() {
            let mut run = 1 << first;
            while let Some(lane) = lanes.next_if(|&lane| offset(lane) == offset(first)) {
                run |= 1 << lane;
            }
            let read = (record.with_lanes(run), Class::WEAK_READ, operation);
            self.visit(shadow, read, offset(first), bytes)?;
        }
        Ok(())
    }

    /// A weak write.
    #[inline]
    pub fn write(
        &mut self,
        shadow: &mut Shadow,
        record: Record,
        bytes: u32,
        offset: impl Fn(usize) -> u64,
    ) -> Result<(), Exhausted> {
        for lane in bits(record.lanes) {
            let write = (
                record.with_lanes(1 << lane),
                Class::WEAK_WRITE,
                Operation::Write,
            );
            self.visit(shadow, write, offset(lane), bytes)?;
        }
        Ok(())
    }

    /// One lane of a strong access: it acquires, then touches the location, then releases.
    #[inline]
    pub fn strong(
        &mut self,
        shadow: &mut Shadow,
        access: &Access<'_>,
        record: Record,
        (ordering, scope): (Ordering, Scope),
        offset: u64,
    ) -> Result<(), Exhausted> {
        let Access {
            operation, bytes, ..
        } = *access;
        let reach = match access.memory {
            Memory::Global(_) => scope,
            // Every scope holds all the threads that can touch it.
            Memory::Shared(_) => Scope::Device,
        };
        let class = Class::new(operation.writes(), Strength::Strong(ordering, reach), bytes);
        let (block, thread) = (record.block, record.thread());
        let address = access.addresses[record.lanes.trailing_zeros() as usize];
        let place = shadow.place(offset, bytes)?;

        if operation.observes() {
            for message in shadow.messages(place) {
                let reaches = message.reaches(block, class);
                self.order.receive(thread, address, message, reaches);
            }
        }
        if ordering.acquires() && operation != Operation::Write {
            self.order.acquire(thread, address, scope);
        }
        self.visit(shadow, (record, class, operation), offset, bytes)?;
        if !operation.writes() {
            return Ok(());
        }
        if ordering.releases() {
            self.order.release(thread, address, scope, record.time + 1);
        }
        let released = self.order.released(thread, address);
        if released.is_empty() && shadow.messages(place).next().is_none() {
            return Ok(());
        }
        shadow.change_messages(place, self.order, |message| {
            message.take_if(|old| operation == Operation::Write || !old.reaches(block, class));
            if message.is_some() || !released.is_empty() {
                let message = message.get_or_insert_with(|| Box::new(Message::new(block, class)));
                message.extend(block, class, &released);
            }
        })
    }
}
