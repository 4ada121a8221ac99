//! Contexts, primary and otherwise.

use std::ffi::c_void;

use cuda_api::{Handle, status};
use simulator::memory::Pool;

use crate::error::{Result, require};
use crate::pointer::Pointer;
use crate::state::{Context, Driver, HEAP_LIMIT, new_handle, with_context_stack};

const ALL_FLAGS: u32 = 0xff;

impl Driver {
    pub fn cuDevicePrimaryCtxRetain(&mut self, context: Pointer<Handle>, ordinal: i32) -> Result {
        let device = self.device(ordinal)?;
        context.write(device.primary)?;
        device.primary_users += 1;
        let (handle, flags) = (device.primary, device.primary_flags);
        self.contexts
            .entry(handle)
            .or_insert_with(|| Context::new(ordinal as usize, flags));
        Ok(())
    }

    pub fn cuDevicePrimaryCtxRelease_v2(&mut self, ordinal: i32) -> Result {
        let device = self.device(ordinal)?;
        device.primary_users = device
            .primary_users
            .checked_sub(1)
            .ok_or(status::INVALID_CONTEXT)?;
        if device.primary_users == 0 {
            self.cuDevicePrimaryCtxReset_v2(ordinal)
        } else {
            Ok(())
        }
    }

    pub fn cuDevicePrimaryCtxReset_v2(&mut self, ordinal: i32) -> Result {
        let handle = self.device(ordinal)?.primary;
        if self.contexts.contains_key(&handle) {
            self.destroy_context(handle)
        } else {
            Ok(())
        }
    }

    pub fn cuDevicePrimaryCtxSetFlags_v2(&mut self, ordinal: i32, flags: u32) -> Result {
        require(flags <= ALL_FLAGS)?;
        let device = self.device(ordinal)?;
        device.primary_flags = flags;
        let handle = device.primary;
        self.contexts
            .entry(handle)
            .and_modify(|context| context.flags = flags);
        Ok(())
    }

    pub fn cuDevicePrimaryCtxGetState(
        &mut self,
        ordinal: i32,
        flags: Pointer<u32>,
        active: Pointer<i32>,
    ) -> Result {
        let device = self.device(ordinal)?;
        flags.write(device.primary_flags)?;
        let handle = device.primary;
        active.write(self.contexts.contains_key(&handle).into())
    }

    pub fn cuCtxCreate_v2(&mut self, context: Pointer<Handle>, flags: u32, ordinal: i32) -> Result {
        require(flags <= ALL_FLAGS)?;
        self.device(ordinal)?;
        let handle = new_handle();
        context.write(handle)?;
        self.contexts
            .insert(handle, Context::new(ordinal as usize, flags));
        self.cuCtxPushCurrent_v2(handle)
    }

    pub fn cuCtxCreate_v4(
        &mut self,
        context: Pointer<Handle>,
        _affinity: Pointer<c_void>,
        flags: u32,
        ordinal: i32,
    ) -> Result {
        self.cuCtxCreate_v2(context, flags, ordinal)
    }

    pub fn cuCtxDestroy_v2(&mut self, context: Handle) -> Result {
        require(context != Handle::NULL)?;
        if self.devices.iter().any(|device| device.primary == context) {
            return Err(status::INVALID_CONTEXT.into());
        }
        self.destroy_context(context)?;
        with_context_stack(|stack| stack.pop_if(|top| *top == context)).map(drop)
    }

    pub fn cuCtxGetCurrent(&mut self, context: Pointer<Handle>) -> Result {
        context.write(with_context_stack(|stack| stack.last().copied())?.unwrap_or_default())
    }

    pub fn cuCtxSetCurrent(&mut self, context: Handle) -> Result {
        let new = if context == Handle::NULL {
            None
        } else {
            self.context_of(context).map(|_| Some(context))?
        };
        with_context_stack(|stack| {
            stack.pop();
            stack.extend(new);
        })
    }

    pub fn cuCtxPushCurrent_v2(&mut self, context: Handle) -> Result {
        self.context_of(context)?;
        with_context_stack(|stack| stack.push(context))
    }

    pub fn cuCtxPopCurrent_v2(&mut self, context: Pointer<Handle>) -> Result {
        context.offer(with_context_stack(Vec::pop)?.ok_or(status::INVALID_CONTEXT)?)
    }

    pub fn cuCtxGetApiVersion(&mut self, context: Handle, version: Pointer<u32>) -> Result {
        if context == Handle::NULL {
            self.context()?
        } else {
            self.context_of(context)?
        };
        // The API has had this version since CUDA 3.2.
        version.write(3020)
    }

    pub fn cuCtxGetDevice(&mut self, device: Pointer<i32>) -> Result {
        device.write(self.context()?.device as i32)
    }

    pub fn cuCtxGetFlags(&mut self, flags: Pointer<u32>) -> Result {
        flags.write(self.context()?.flags)
    }

    pub fn cuCtxGetLimit(&mut self, value: Pointer<usize>, limit: u32) -> Result {
        value.write(
            *self
                .context()?
                .limits
                .get(limit as usize)
                .ok_or(status::UNSUPPORTED_LIMIT)?,
        )
    }

    pub fn cuCtxSetLimit(&mut self, limit: u32, value: usize) -> Result {
        let capacity = self.pool()?.capacity();
        let context = self.context()?;
        if limit as usize == HEAP_LIMIT {
            require(context.heap.available() == context.heap.capacity())?;
            context.heap = Pool::new(capacity.min(value as u64));
        }
        *context
            .limits
            .get_mut(limit as usize)
            .ok_or(status::UNSUPPORTED_LIMIT)? = value;
        Ok(())
    }

    pub fn cuCtxGetCacheConfig(&mut self, config: Pointer<u32>) -> Result {
        config.write(self.context()?.cache_config)
    }

    pub fn cuCtxSetCacheConfig(&mut self, config: u32) -> Result {
        require(config <= 3)?;
        self.context()?.cache_config = config;
        Ok(())
    }

    /// Banks are four bytes wide, whatever was asked for.
    pub fn cuCtxGetSharedMemConfig(&mut self, config: Pointer<u32>) -> Result {
        self.current()?;
        config.write(1)
    }

    pub fn cuCtxSetSharedMemConfig(&mut self, config: u32) -> Result {
        self.current()?;
        require(config <= 2)
    }

    pub fn cuCtxSynchronize(&mut self) -> Result {
        let context = self.current()?;
        self.context_of(context)?.order.host_waits(None);
        self.synchronise(context)
    }
}
