//! Functions that programs link against but that have no meaning here.

use std::ffi::{c_char, c_void};

use cuda_api::{DevicePtr, Handle};

use crate::error::{Error, Result};
use crate::pointer::Pointer;
use crate::state::Driver;

macro_rules! refuse {
    ($what:literal: $($name:ident($($type:ty),*);)*) => {$(
        pub fn $name(&mut self, $(_: $type),*) -> Result {
            Err(Error::unsupported($what))
        }
    )*};
}

impl Driver {
    refuse! { "external memory":
        cuImportExternalMemory(Pointer<Handle>, Pointer<c_void>);
        cuExternalMemoryGetMappedBuffer(Pointer<DevicePtr>, Handle, Pointer<c_void>);
        cuDestroyExternalMemory(Handle);
    }

    refuse! { "building or inspecting a graph node by node; capture it from a stream":
        cuGraphCreate(Pointer<Handle>, u32);
        cuGraphAddKernelNode(Pointer<Handle>, Handle, Pointer<Handle>, usize, Pointer<c_void>);
        cuGraphDebugDotPrint(Handle, Pointer<c_char>, u32);
        cuGraphGetEdges(Handle, Pointer<Handle>, Pointer<Handle>, Pointer<usize>);
        cuGraphKernelNodeGetParams(Handle, Pointer<c_void>);
    }
}
