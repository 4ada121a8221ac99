//! How handles lead to the driver's objects.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use cuda_api::{Handle, status};

use crate::error::{Error, Result};

pub fn new_handle() -> Handle {
    // Small numbers are taken: they name the default streams.
    static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
    Handle(NEXT.fetch_add(16, Ordering::Relaxed))
}

/// The objects of one kind, each with the context that owns it. A handle is never used twice.
pub struct Objects<T> {
    /// What to call one.
    noun: &'static str,
    live: HashMap<Handle, (Handle, T)>,
}

fn missing(noun: &str, handle: Handle) -> Error {
    let cause = match handle {
        Handle::NULL => format!("the {noun} is null: it was never created"),
        Handle(number) => format!(
            "{number:#x} is no live {noun}: it has been destroyed, or its context or module has. Keep those alive for as long as it is used"
        ),
    };
    Error::new(status::INVALID_HANDLE, cause)
}

impl<T> Objects<T> {
    pub fn new(noun: &'static str) -> Self {
        Self {
            noun,
            live: HashMap::new(),
        }
    }

    pub fn add(&mut self, context: Handle, object: T) -> Handle {
        let handle = new_handle();
        self.live.insert(handle, (context, object));
        handle
    }

    pub fn get(&mut self, handle: Handle) -> Result<&mut T> {
        Ok(&mut self
            .live
            .get_mut(&handle)
            .ok_or_else(|| missing(self.noun, handle))?
            .1)
    }

    pub fn owner(&self, handle: Handle) -> Result<Handle> {
        Ok(self
            .live
            .get(&handle)
            .ok_or_else(|| missing(self.noun, handle))?
            .0)
    }

    pub fn remove(&mut self, handle: Handle) -> Result<T> {
        Ok(self
            .live
            .remove(&handle)
            .ok_or_else(|| missing(self.noun, handle))?
            .1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.live
            .iter()
            .map(|(&handle, (_, object))| (handle, object))
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.live.retain(|_, (_, object)| keep(object));
    }

    pub fn drop_context(&mut self, context: Handle) {
        self.live.retain(|_, (owner, _)| *owner != context);
    }
}
