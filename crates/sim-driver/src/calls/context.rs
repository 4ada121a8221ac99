//! Contexts, primary and otherwise.

use std::ffi::c_void;

use cuda_api::{Handle, status};
use simulator::memory::Pool;

use crate::error::{Error, Result, require, require_among, require_flags};
use crate::objects::new_handle;
use crate::pointer::Pointer;
use crate::state::{Context, Driver, HEAP_LIMIT, with_context_stack};

const ALL_FLAGS: u32 = 0xff;

fn no_such_limit(limit: u32) -> Error {
    Error::new(
        status::UNSUPPORTED_LIMIT,
        format!("{limit} is not a `CUlimit` that this device has"),
    )
}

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
        device.primary_users = device.primary_users.checked_sub(1).ok_or_else(|| {
            Error::new(
                status::INVALID_CONTEXT,
                "the primary context has been released more often than it was retained",
            )
        })?;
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
        require_flags(flags, ALL_FLAGS)?;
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
        require_flags(flags, ALL_FLAGS)?;
        self.device(ordinal)?;
        let handle = new_handle();
        context.write(handle)?;
        self.contexts
            .insert(handle, Context::new(ordinal as usize, flags));
        self.cuCtxPushCurrent_v2(handle)
    }

    pub fn cuCtxCreate_v3(
        &mut self,
        context: Pointer<Handle>,
        _affinities: Pointer<c_void>,
        _count: i32,
        flags: u32,
        ordinal: i32,
    ) -> Result {
        self.cuCtxCreate_v2(context, flags, ordinal)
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
        require(context != Handle::NULL, "the context to destroy is null")?;
        if self.devices.iter().any(|device| device.primary == context) {
            return Err(Error::new(
                status::INVALID_CONTEXT,
                "a primary context is not destroyed but released, with `cuDevicePrimaryCtxRelease`",
            ));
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
        context.offer(with_context_stack(Vec::pop)?.ok_or_else(|| {
            Error::new(
                status::INVALID_CONTEXT,
                "this thread has no current context to pop",
            )
        })?)
    }

    pub fn cuCtxGetApiVersion(&mut self, context: Handle, version: Pointer<u32>) -> Result {
        self.or_current(context)?;
        // The API has had this version since CUDA 3.2.
        version.write(3020)
    }

    pub fn cuCtxGetDevice(&mut self, device: Pointer<i32>) -> Result {
        device.write(self.context()?.device as i32)
    }

    pub fn cuCtxGetDevice_v2(&mut self, device: Pointer<i32>, context: Handle) -> Result {
        let context = self.or_current(context)?;
        device.write(self.context_of(context)?.device as i32)
    }

    pub fn cuCtxSetFlags(&mut self, flags: u32) -> Result {
        require_flags(flags, ALL_FLAGS)?;
        self.context()?.flags = flags;
        Ok(())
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
                .ok_or_else(|| no_such_limit(limit))?,
        )
    }

    pub fn cuCtxSetLimit(&mut self, limit: u32, value: usize) -> Result {
        // Launches that are queued keep the limits that they were given.
        self.run_backlog()?;
        let capacity = self.pool()?.capacity();
        let context = self.context()?;
        if limit as usize == HEAP_LIMIT {
            require(
                context.heap.available() == context.heap.capacity(),
                "the heap's size cannot change while kernels hold memory from it; set it before the first launch",
            )?;
            context.heap = Pool::new(capacity.min(value as u64));
        }
        *context
            .limits
            .get_mut(limit as usize)
            .ok_or_else(|| no_such_limit(limit))? = value;
        Ok(())
    }

    pub fn cuCtxGetCacheConfig(&mut self, config: Pointer<u32>) -> Result {
        config.write(self.context()?.cache_config)
    }

    pub fn cuCtxSetCacheConfig(&mut self, config: u32) -> Result {
        require_among("CUfunc_cache", config, 0..=3)?;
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
        require_among("CUsharedconfig", config, 0..=2)
    }

    fn or_current(&mut self, context: Handle) -> Result<Handle> {
        if context == Handle::NULL {
            self.current()
        } else {
            self.context_of(context).map(|_| context)
        }
    }

    pub fn cuCtxSynchronize(&mut self) -> Result {
        self.cuCtxSynchronize_v2(Handle::NULL)
    }

    pub fn cuCtxSynchronize_v2(&mut self, context: Handle) -> Result {
        let context = self.or_current(context)?;
        self.captures.forbid_in_context(
            context,
            "a context cannot be synchronised while one of its streams is being captured; end the capture first",
        )?;
        self.host_waits(&self.order.all_of(context))?;
        self.synchronise(context)
    }

    pub fn cuCtxEnablePeerAccess(&mut self, peer: Handle, flags: u32) -> Result {
        require_flags(flags, 0)?;
        let device = self.context_of(peer)?.device;
        let context = self.context()?;
        if context.device == device {
            return Err(Error::new(
                status::PEER_ACCESS_UNSUPPORTED,
                "both contexts are on one device, and so need no peer access",
            ));
        }
        if !context.peers.insert(peer) {
            return Err(Error::new(
                status::PEER_ACCESS_ALREADY_ENABLED,
                "the current context has access to that one's memory already",
            ));
        }
        Ok(())
    }

    pub fn cuCtxDisablePeerAccess(&mut self, peer: Handle) -> Result {
        self.context_of(peer)?;
        self.run_backlog()?;
        if !self.context()?.peers.remove(&peer) {
            return Err(Error::new(
                status::PEER_ACCESS_NOT_ENABLED,
                "the current context has no access to that one's memory to give up",
            ));
        }
        Ok(())
    }
}
