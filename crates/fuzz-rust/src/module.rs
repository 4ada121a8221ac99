//! A module of kernels on disk: `NAME.rs`, `NAME.ptx`, and the functions with their values in
//! `NAME.json`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::Function;
use crate::function::shared_source;

/// The files of one module.
pub struct Module {
    pub ptx: PathBuf,
}

impl Module {
    /// Writes all but the PTX, under a name made of the first and last seeds.
    pub(crate) fn write(folder: &Path, functions: &[Function]) -> Result<Self> {
        let (first, last) = functions
            .first()
            .zip(functions.last())
            .context("a module needs a function")?;
        let module = Self {
            ptx: folder.join(format!("{:06}-{:06}.ptx", first.seed, last.seed)),
        };
        fs::write(module.source(), kernel_source(functions))?;
        fs::write(module.values(), serde_json::to_vec(functions)?)?;
        Ok(module)
    }

    /// The modules that were kept in `folder`.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let entries =
            fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
        let mut paths = entries
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "ptx"));
        ensure!(!paths.is_empty(), "{} holds no modules", folder.display());
        paths.sort();
        Ok(paths.into_iter().map(|ptx| Self { ptx }).collect())
    }

    pub fn functions(&self) -> Result<Vec<Function>> {
        let read = || anyhow::Ok(serde_json::from_slice(&fs::read(self.values())?)?);
        read().with_context(|| format!("cannot read {}", self.values().display()))
    }

    pub(crate) fn source(&self) -> PathBuf {
        self.ptx.with_extension("rs")
    }

    fn values(&self) -> PathBuf {
        self.ptx.with_extension("json")
    }

    pub(crate) fn remove(self) -> Result<()> {
        let files = [self.source(), self.values(), self.ptx];
        Ok(files
            .iter()
            .filter(|file| file.exists())
            .try_for_each(fs::remove_file)?)
    }
}

fn kernel_source(functions: &[Function]) -> String {
    let kernels = functions.iter().map(|Function { seed, .. }| {
        format!(
            "\n#[kernel]\n\
            pub unsafe fn kernel{seed}(input: *const u128, table: &[u32], output: *mut u128) {{\n    \
            call{seed}(thread::thread_idx_x() as usize, input, table, output);\n}}\n"
        )
    });
    format!(
        "{}\nuse cuda_std::{{GpuFloat, kernel, thread}};\n{}",
        shared_source(functions),
        kernels.collect::<String>()
    )
}
