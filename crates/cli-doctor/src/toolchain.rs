//! Looks for what the PTX builder needs, in the places where it will look.

use std::env;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Check;

const RUST_SRC: &str = "lib/rustlib/src/rust/library";
const LIBDEVICE: &str = "libdevice.10.bc";

pub fn checks() -> Vec<Check> {
    if !cfg!(target_os = "linux") {
        return vec![Check::gap(
            "system",
            env::consts::OS,
            "compile kernels under Linux or WSL2",
        )];
    }
    let cache = cache_directory();
    let cache = cache.as_deref();
    let (rustc, sysroot) = rustc();
    let mut checks = vec![rustc];
    // Installing the right release brings these two, so without it they are no gaps of their own.
    if let Some(sysroot) = sysroot {
        checks.extend([llvm(&sysroot), rust_src(&sysroot, cache)]);
    }
    checks.extend([libdevice(cache), writable(cache)]);
    checks
}

/// The one release of Rust that the builder works with.
fn release() -> &'static str {
    (include_str!("../../../rust-toolchain.toml").lines())
        .find_map(|line| line.strip_prefix("channel")?.split('"').nth(1))
        .expect("rust-toolchain.toml names a channel")
}

/// The compiler, with its sysroot if it is the right one.
fn rustc() -> (Check, Option<PathBuf>) {
    let release = release();
    let install = format!("rustup toolchain install {release} --component rust-src");
    let get_rustup = format!("install rustup, then run: {install}");
    let gap = |found: &str, fix: &str| (Check::gap("rustc", found, fix), None);
    let Some(mut rustc) = on_path("rustc") else {
        return gap("not on the PATH", &get_rustup);
    };
    // Asking rustup's proxy could start a download, so go straight to what it has installed.
    let has_rustup = rustc.with_file_name("rustup").exists();
    if has_rustup {
        let home = variable("RUSTUP_HOME").or_else(|| Some(env::home_dir()?.join(".rustup")));
        match home.and_then(|home| entry(&home.join("toolchains"), &format!("{release}-"))) {
            Some(toolchain) => rustc = toolchain.join("bin/rustc"),
            None => return gap(&format!("rustup has no Rust {release}"), &install),
        }
    }
    let fix = if has_rustup { &install } else { &get_rustup };
    let answers = answer(&rustc, &["--version"]).zip(answer(&rustc, &["--print=sysroot"]));
    match answers {
        Some((version, sysroot)) if version.split(' ').nth(1) == Some(release) => {
            (Check::ready("rustc", version), Some(sysroot.into()))
        }
        Some((version, _)) => gap(&format!("{version}, and kernels need {release}"), fix),
        None => gap(&format!("{} does not run", rustc.display()), fix),
    }
}

fn llvm(sysroot: &Path) -> Check {
    let lib = sysroot.join("lib");
    match entry(&lib, "libLLVM.so.") {
        Some(library) => Check::ready("LLVM", library.display()),
        None => Check::gap(
            "LLVM",
            format!("no libLLVM in {}", lib.display()),
            format!(
                "use Rust's official build: rustup toolchain install {}",
                release()
            ),
        ),
    }
}

fn rust_src(sysroot: &Path, cache: Option<&Path>) -> Check {
    let cached = cache.map(|cache| cache.join(format!("rust-src-{}", release())));
    let mut places = [sysroot.join(RUST_SRC)].into_iter().chain(cached);
    match places.find(|place| place.exists()) {
        Some(place) => Check::ready("rust-src", place.display()),
        None if on_path("micromamba").is_some() => {
            Check::pending("rust-src", "the first build will fetch it with micromamba")
        }
        None => Check::gap(
            "rust-src",
            "not installed, and there is no micromamba to fetch it",
            format!("rustup component add rust-src --toolchain {}", release()),
        ),
    }
}

/// A toolkit's copy serves only if its checksum is right, so it is not counted on here.
fn libdevice(cache: Option<&Path>) -> Check {
    if let Some(given) = variable("WARPLAB_LIBDEVICE") {
        return match given.exists() {
            true => Check::ready("libdevice", given.display()),
            false => Check::gap(
                "libdevice",
                format!("{} does not exist", given.display()),
                "correct or unset WARPLAB_LIBDEVICE",
            ),
        };
    }
    let cached = cache.map(|cache| cache.join("libdevice").join(LIBDEVICE));
    let can_fetch =
        || answer("python3", &["-c", "import pip"]).is_some() || on_path("micromamba").is_some();
    match cached.filter(|file| file.exists()) {
        Some(file) => Check::ready("libdevice", file.display()),
        None if can_fetch() => {
            Check::pending("libdevice", "the first kernel that calls it will fetch it")
        }
        None => Check::gap(
            "libdevice",
            "there is neither pip nor micromamba to fetch it",
            "install pip (Debian and Ubuntu: sudo apt install python3-pip)",
        ),
    }
}

fn cache_directory() -> Option<PathBuf> {
    variable("WARPLAB_CACHE")
        .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("warplab")))
        .or_else(|| Some(env::home_dir()?.join(".cache/warplab")))
        .and_then(|path| std::path::absolute(path).ok())
}

fn writable(cache: Option<&Path>) -> Check {
    let fix = "set WARPLAB_CACHE to a directory that you can write to";
    let Some(cache) = cache else {
        return Check::gap("cache", "there is no home directory to keep it in", fix);
    };
    let place = cache.display();
    let nearest = cache.ancestors().find(|path| path.exists());
    match tempfile::tempfile_in(nearest.unwrap_or(cache)) {
        Ok(_) if cache.exists() => Check::ready("cache", place),
        Ok(_) => Check::pending("cache", format!("the first build will make {place}")),
        Err(error) => Check::gap("cache", format!("cannot write to {place}: {error}"), fix),
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|path| !path.is_empty())
        .map(PathBuf::from)
}

fn on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| path.is_file())
}

/// Something in `folder` whose name begins with `prefix`.
fn entry(folder: &Path, prefix: &str) -> Option<PathBuf> {
    (fs::read_dir(folder).ok()?.flatten())
        .find(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|entry| entry.path())
}

/// What a program printed, if it succeeded.
fn answer(program: impl AsRef<OsStr>, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new(program);
    let output = command.args(arguments).stdin(Stdio::null()).output().ok()?;
    (output.status.success()).then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
