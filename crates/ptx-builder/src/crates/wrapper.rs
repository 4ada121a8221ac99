//! Cargo's `RUSTC_WRAPPER`: compiles each crate for the GPU to unoptimised bitcode.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;
use std::{env, fs, io};

use ptx_stamp::Record;

use super::old_header::Mirror;
use crate::recipe::Library;
use crate::recipe::rustc::{self, LIBRARY_PATH};
use crate::{Error, Result};

/// The name under which the program acts as the wrapper.
pub const NAME: &str = "warplab-rustc";
/// Names the folder that holds the program under that name.
pub const FOLDER_VARIABLE: &str = "WARPLAB_BACK_END";
pub const LIBRARY_VARIABLE: &str = "WARPLAB_LIBRARY";
const CUDA_STD_VERSION: &str = "0.2.2";
/// What `#[kernel]` and `asm!` need.
const FEATURES: [&str; 2] = ["const_type_name", "asm_experimental_arch"];

/// What is left in the target directory for one crate.
pub struct Files {
    /// The `.rmeta`, beside which lie the others.
    pub metadata: PathBuf,
}

impl Files {
    pub fn bitcode(&self) -> PathBuf {
        self.sibling("bc")
    }

    /// LLVM assembly that describes every type. Only a crate that can hold kernels has it.
    pub fn types(&self) -> PathBuf {
        self.sibling("types")
    }

    /// The same as bitcode.
    pub fn described(&self) -> PathBuf {
        self.sibling("described")
    }

    /// The files that it was compiled from and that the user can edit. `None` if one has changed.
    pub fn sources(&self) -> Option<Vec<Record>> {
        let list = self.sibling("sources");
        let records = Record::all(&list, &fs::read_to_string(&list).ok()?);
        records.iter().all(Record::is_unchanged).then_some(records)
    }

    /// How long the longest chain of crates below it is, itself included.
    pub fn height(&self) -> u32 {
        let text = fs::read_to_string(self.sibling("height")).unwrap_or_default();
        text.parse().unwrap_or(0)
    }

    fn sibling(&self, extension: &str) -> PathBuf {
        let stem = self
            .metadata
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let stem = stem.strip_prefix("lib").unwrap_or(&stem);
        self.metadata.with_file_name(format!("{stem}.{extension}"))
    }
}

/// Cargo's command for one crate.
struct Invocation {
    program: OsString,
    arguments: Vec<String>,
}

/// Returns rustc's exit status.
pub fn run() -> Result<i32> {
    let mut arguments = env::args_os().skip(1);
    let mut invocation = Invocation {
        program: arguments.next().unwrap_or_default(),
        arguments: arguments
            .map(|each| each.to_string_lossy().into_owned())
            .collect(),
    };
    let is_for_gpu = invocation.value_of("--target") == Some(rustc::TARGET);
    let status = match invocation.files().filter(|_| is_for_gpu) {
        Some(files) => invocation.compile(&files),
        // A build script or a macro for the host, or a question about the compiler.
        None => invocation
            .command()
            .status()
            .map(|status| status.code().unwrap_or(1)),
    };
    status.map_err(|error| Error::Toolchain(format!("cannot compile for the GPU: {error}")))
}

impl Invocation {
    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command
    }

    fn value_of(&self, option: &str) -> Option<&str> {
        let pair = self.arguments.windows(2).find(|pair| pair[0] == option)?;
        Some(&pair[1])
    }

    fn setting(&self, start: &str) -> Option<&str> {
        self.arguments
            .iter()
            .find_map(|argument| argument.strip_prefix(start))
    }

    fn files(&self) -> Option<Files> {
        let name = format!(
            "lib{}{}.rmeta",
            self.value_of("--crate-name")?,
            self.setting("extra-filename=")?
        );
        Some(Files {
            metadata: Path::new(self.value_of("--out-dir")?).join(name),
        })
    }

    fn height(&self) -> u32 {
        let externs = (self.arguments.windows(2)).filter(|pair| pair[0] == "--extern");
        let used = externs.filter_map(|pair| Some(pair[1].split_once('=')?.1.into()));
        let heights = used.map(|metadata| Files { metadata }.height());
        1 + heights.max().unwrap_or(0)
    }

    fn compile(&mut self, files: &Files) -> io::Result<i32> {
        let started = SystemTime::now();
        fs::write(files.sibling("height"), self.height().to_string())?;
        let package = env::var("CARGO_PKG_NAME").unwrap_or_default();
        let position = self
            .arguments
            .iter()
            .position(|argument| argument.ends_with(".rs"));
        let position =
            position.ok_or_else(|| io::Error::other("the crate's root is not a .rs file"))?;
        let mut root = PathBuf::from(&self.arguments[position]);
        let mut extra = self.gpu_flags();
        if package == "cuda_std" {
            root = adapted_cuda_std(&mut extra)?;
        }

        // Cargo spares the crates of a registry their lints. Findings name the line that calls them.
        let is_foreign = self.value_of("--cap-lints").is_some();
        let is_library = is_foreign || package.starts_with("cuda-ext");
        let folder = root.with_file_name("");
        let name = if is_library {
            format!("{LIBRARY_PATH}/{package}")
        } else {
            folder.display().to_string()
        };
        let generated = env::var_os("OUT_DIR").map(PathBuf::from);
        extra.push(rustc::remap(&env::current_dir()?, ""));
        extra.extend(
            generated
                .iter()
                .map(|folder| rustc::remap(folder, LIBRARY_PATH)),
        );
        extra.extend(is_library.then(|| rustc::remap(&folder, &name)));

        let text = fs::read_to_string(&root).unwrap_or_default();
        let mirror = Mirror::if_needed(&root, &text)?;
        extra.extend(
            mirror
                .iter()
                .map(|mirror| rustc::remap(&mirror.root.with_file_name(""), &name)),
        );
        self.arguments[position] = mirror
            .as_ref()
            .map_or(&root, |mirror| &mirror.root)
            .display()
            .to_string();
        let holds_kernels = package != "cuda-ext"
            && ["cuda_std=", "cuda_ext="]
                .iter()
                .any(|name| self.setting(name).is_some());
        if holds_kernels {
            let missing = FEATURES.iter().filter(|feature| !text.contains(**feature));
            extra.extend(missing.map(|feature| format!("-Zcrate-attr=feature({feature})").into()));
            extra.extend(["-Aunused_features".into(), "-Aunknown_lints".into()]);
        }

        let is_build = self
            .setting("--emit=")
            .is_some_and(|kinds| kinds.contains("link"));
        let mut describing = (holds_kernels && is_build)
            .then(|| self.describe_types(&extra, files).spawn())
            .transpose()?;
        let mut command = self.command();
        command
            .env("RUSTC_BOOTSTRAP", "1")
            .args(&extra)
            .arg(rustc::LINES);
        let status = command.args(is_build.then_some("--emit=llvm-bc")).status();
        describing
            .iter_mut()
            .try_for_each(|child| child.wait().map(drop))?;
        let status = status?.code().unwrap_or(1);

        let mut dependencies = fs::read_to_string(files.sibling("d")).unwrap_or_default();
        if let Some(mirror) = &mirror {
            dependencies = mirror.restore_paths(&dependencies);
            fs::write(files.sibling("d"), &dependencies)?;
        }
        let mut read = rustc::files_read(&dependencies);
        // The kernel library counts only in the workspace that it belongs to.
        let is_editable = !is_foreign && (!is_library || root.is_relative());
        read.retain(|path| {
            is_editable
                && generated
                    .as_ref()
                    .is_none_or(|folder| !path.starts_with(folder))
        });
        if status == 0 {
            save_sources(files, &read, started)?;
        }
        Ok(status)
    }

    fn gpu_flags(&self) -> Vec<OsString> {
        // rustc would take these from the level of optimisation, which is about to be raised.
        let is_debug =
            self.setting("opt-level=").is_none() && self.setting("debug-assertions=").is_none();
        let flags = rustc::FLAGS
            .iter()
            .copied()
            .chain(is_debug.then_some("-Cdebug-assertions=on"));
        flags.map(OsString::from).collect()
    }

    /// The same compilation, but with full debug information and no other output.
    fn describe_types(&self, extra: &[OsString], files: &Files) -> Command {
        let mut command = Command::new(&self.program);
        let mut arguments = self.arguments.iter().peekable();
        while let Some(argument) = arguments.next() {
            let is_dropped =
                |value: &&String| argument == "--cap-lints" || value.starts_with("incremental=");
            if arguments.next_if(is_dropped).is_none() && !argument.starts_with("--emit=") {
                command.arg(argument);
            }
        }
        for (kind, file) in [("llvm-ir", files.types()), ("llvm-bc", files.described())] {
            let mut emit = OsString::from(format!("--emit={kind}="));
            emit.push(file);
            command.arg(emit);
        }
        command
            .env("RUSTC_BOOTSTRAP", "1")
            .args(extra)
            .args(rustc::DESCRIBE);
        // Its temporary files must not take the names of the other run's.
        let suffix = self.setting("extra-filename=").unwrap_or_default();
        command.arg(format!("-Cextra-filename={suffix}-types"));
        command.stdout(Stdio::null()).stderr(Stdio::null());
        command
    }
}

/// The root of the `cuda_std` that is compiled in place of the published one.
fn adapted_cuda_std(flags: &mut Vec<OsString>) -> io::Result<PathBuf> {
    let version = env::var("CARGO_PKG_VERSION").unwrap_or_default();
    if version != CUDA_STD_VERSION {
        return Err(io::Error::other(format!(
            "cuda_std {version} is not supported; depend on `cuda_std = \"={CUDA_STD_VERSION}\"`"
        )));
    }
    let library = Library(env::var_os(LIBRARY_VARIABLE).unwrap_or_default().into());
    let externs = library
        .extern_arguments()
        .map_err(io::Error::other)?
        .into_iter();
    flags.extend(externs.filter(|flag| {
        flag.to_string_lossy()
            .starts_with("--extern=cuda_ext_macros=")
    }));
    Ok(library.cuda_std_root())
}

/// Leaves no list if a file was saved meanwhile, and so has the crate compiled again.
fn save_sources(files: &Files, read: &[PathBuf], started: SystemTime) -> io::Result<()> {
    let list = files.sibling("sources");
    let _ = fs::remove_file(&list);
    let Some(records) = rustc::record(read, started)? else {
        return Ok(());
    };
    let lines = records
        .iter()
        .map(|record| Ok(record.comment(None)? + "\n"));
    fs::write(list, lines.collect::<io::Result<String>>()?)
}
