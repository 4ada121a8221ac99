//! Loading and linking modules. The simulator runs PTX alone, so a "linked image" is PTX too.

use std::ffi::{CString, c_char, c_void};
use std::fs::File;
use std::io::Read;
use std::sync::Arc;

use cuda_api::{DevicePtr, Handle, status};
use simulator::Module;

use crate::error::{Error, Result};
use crate::link::{JitLog, Link};
use crate::pointer::Pointer;
use crate::state::Driver;

/// Stands between the texts of a linked image.
const NEXT_UNIT: &str = "\n// warplab: next linked unit\n";
/// `CUjitInputType`
const PTX_INPUT: u32 = 1;

fn machine_code() -> Error {
    Error::new(
        status::NO_BINARY_FOR_GPU,
        "this is a cubin or a fatbin, and the simulator runs only PTX; build it with `nvcc -ptx`",
    )
}

impl Driver {
    fn compile(&mut self, image: &str) -> Result<Module> {
        let pool = self.pool()?;
        // The magic numbers of ELF and of a fatbin, the latter as lossy UTF-8.
        if image.starts_with("\x7fELF") || image.starts_with("P\u{fffd}U\u{fffd}") {
            return Err(machine_code());
        }
        if !image.contains(".version") {
            return Err(Error::new(
                status::INVALID_IMAGE,
                "this is not PTX: it has no `.version` line",
            ));
        }
        let texts = Vec::from_iter(image.split(NEXT_UNIT));
        Ok(sim_loader::load(&self.simulator, &texts, &pool)?)
    }

    fn load(&mut self, handle: Pointer<Handle>, image: &str) -> Result {
        handle.require_writable()?;
        let (module, context) = (self.compile(image)?, self.current()?);
        handle.write(self.modules.add(context, Arc::new(module)))
    }

    pub fn cuModuleLoad(&mut self, module: Pointer<Handle>, path: Pointer<c_char>) -> Result {
        let path = path.read_text()?;
        let mut bytes = Vec::new();
        let read = File::open(&path).and_then(|file| {
            file.take(ptx_parser::MAX_BYTES as u64 + 1)
                .read_to_end(&mut bytes)
        });
        read.map_err(|error| {
            Error::new(
                status::FILE_NOT_FOUND,
                format!("cannot read {path}: {error}"),
            )
        })?;
        self.load(
            module,
            String::from_utf8_lossy(&bytes).trim_end_matches('\0'),
        )
    }

    pub fn cuModuleLoadData(&mut self, module: Pointer<Handle>, image: Pointer<c_void>) -> Result {
        self.load(module, &image.cast().read_text()?)
    }

    pub fn cuModuleLoadDataEx(
        &mut self,
        module: Pointer<Handle>,
        image: Pointer<c_void>,
        count: u32,
        options: Pointer<u32>,
        values: Pointer<*mut c_void>,
    ) -> Result {
        JitLog::among(count, options, values)?.record(self.cuModuleLoadData(module, image))
    }

    pub fn cuModuleUnload(&mut self, handle: Handle) -> Result {
        self.settle(self.modules.owner(handle)?)?;
        let module = self.modules.remove(handle)?;
        self.functions
            .retain(|function| !Arc::ptr_eq(&function.module, &module));
        Ok(())
    }

    pub fn cuModuleGetGlobal_v2(
        &mut self,
        address: Pointer<DevicePtr>,
        bytes: Pointer<usize>,
        module: Handle,
        name: Pointer<c_char>,
    ) -> Result {
        let name = name.read_text()?;
        let variable = self.modules.get(module)?.variable(&name);
        let variable = variable.ok_or_else(|| {
            Error::new(
                status::NOT_FOUND,
                format!("the module has no variable `{name}`"),
            )
        })?;
        address.offer(variable.start)?;
        bytes.offer(variable.bytes as usize)
    }

    pub fn cuLinkCreate_v2(
        &mut self,
        count: u32,
        options: Pointer<u32>,
        values: Pointer<*mut c_void>,
        link: Pointer<Handle>,
    ) -> Result {
        let (context, log) = (self.current()?, JitLog::among(count, options, values)?);
        link.write(self.links.add(
            context,
            Link {
                texts: Vec::new(),
                image: CString::default(),
                log,
            },
        ))
    }

    pub fn cuLinkAddData_v2(
        &mut self,
        link: Handle,
        input_type: u32,
        data: Pointer<c_void>,
        bytes: usize,
        _name: Pointer<c_char>,
        _count: u32,
        _options: Pointer<u32>,
        _values: Pointer<*mut c_void>,
    ) -> Result {
        let link = self.links.get(link)?;
        if input_type != PTX_INPUT {
            return link.log.record(Err(machine_code()));
        }
        let bytes = data
            .cast()
            .read_bytes(bytes.min(ptx_parser::MAX_BYTES + 1))?;
        let text = String::from_utf8_lossy(&bytes)
            .trim_end_matches('\0')
            .to_owned();
        link.log.record(
            ptx_parser::parse(&text).map_err(|error| simulator::LoadError::from(error).into()),
        )?;
        link.texts.push(text);
        Ok(())
    }

    pub fn cuLinkComplete(
        &mut self,
        link: Handle,
        image: Pointer<*mut c_void>,
        bytes: Pointer<usize>,
    ) -> Result {
        let joined = self.links.get(link)?.texts.join(NEXT_UNIT);
        let trial = self.compile(&joined);
        let link = self.links.get(link)?;
        link.log.record(trial)?;
        link.image = CString::new(joined).map_err(|_| {
            Error::new(status::INVALID_PTX, "the PTX has a NUL byte before its end")
        })?;
        image.write(link.image.as_ptr().cast_mut().cast())?;
        bytes.offer(link.image.as_bytes_with_nul().len())
    }

    pub fn cuLinkDestroy(&mut self, link: Handle) -> Result {
        self.links.remove(link).map(drop)
    }
}
