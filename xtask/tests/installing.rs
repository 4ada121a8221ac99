//! The two ways to get a `warplab` that needs no checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Instant;

use serde_json::Value;
use tempfile::TempDir;

/// `cargo install` moves away the `warplab` in the target directory, which `dist` packs.
static TARGET_DIRECTORY: Mutex<()> = Mutex::new(());

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Returns the standard output.
#[track_caller]
fn expect(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    let code = output.status.code();
    assert_eq!(code, Some(status), "{command:?}\n{stdout}{stderr}");
    stdout
}

/// Runs `root/bin/warplab` in `root`, with nothing of cargo's in its environment.
#[track_caller]
fn warplab(root: &Path, arguments: &str, status: i32) -> String {
    let mut command = Command::new(root.join("bin/warplab"));
    command.args(arguments.split(' ')).current_dir(root);
    expect(command.env_clear().env("WARPLAB_DEVICE", "sim"), status)
}

fn assert_verifies(root: &Path, lesson: &str) {
    let result: Value =
        serde_json::from_str(&warplab(root, &format!("{lesson} --json"), 0)).unwrap();
    let runs = result["runs"].as_array().unwrap();
    assert!(!runs.is_empty(), "{result}");
    assert!(runs.iter().all(|run| run["verified"] == true), "{result}");
}

fn saxpy(folder: &Path) -> String {
    let source = checkout().join("xtask/template/kernels/src/lib.rs");
    let source = fs::read_to_string(source).unwrap();
    let (_, kernel) = source.split_once("use cuda_ext").unwrap();
    fs::write(folder.join("saxpy.rs"), format!("use cuda_ext{kernel}")).unwrap();
    "run saxpy.rs --grid 1 --block 2 --arg 2 --arg ramp:2 --arg fill:2:1 --arg out:2 --json --device sim"
        .to_owned()
}

#[track_caller]
fn assert_runs_saxpy(warplab: &mut Command, folder: &Path) {
    let printed = expect(
        warplab.args(saxpy(folder).split(' ')).current_dir(folder),
        0,
    );
    let result: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(result["outputs"][0]["values"], serde_json::json!([1, 3]));
    assert!(!folder.join("saxpy.ptx").exists());
}

/// The home directory of someone who has Rust and Cargo's downloads, and nothing of Warplab's.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(TempDir::with_prefix("my home ").unwrap())
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        for (name, _) in std::env::vars_os() {
            let ours = ["WARPLAB_", "XDG_", "CARGO_MANIFEST_"];
            if ours
                .iter()
                .any(|start| name.to_string_lossy().starts_with(start))
            {
                command.env_remove(name);
            }
        }
        command
            .args(arguments.split_whitespace())
            .current_dir(self.path());
        command
            .env("HOME", self.path())
            .env("USERPROFILE", self.path());
        command
    }

    /// Has Cargo compile the simulator in a fraction of the time.
    fn optimise_nothing(&self) {
        let packages = "simulator sim-estimate sim-memory-model sim-tensor ptx-lexer rustc_apfloat";
        let line = |name| format!("profile.dev.package.{name}.opt-level = 0\n");
        fs::create_dir_all(self.path().join(".cargo")).unwrap();
        let text = String::from_iter(packages.split(' ').map(line));
        fs::write(self.path().join(".cargo/config.toml"), text).unwrap();
    }
}

/// `--nocapture` shows the times.
fn timed<T>(step: &str, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    println!("{:4} s  {step}", started.elapsed().as_secs());
    result
}

/// `warplab` makes the command with the arguments that it is given.
fn assert_passes(exercise: &str, folder: &Path, warplab: &dyn Fn(&str) -> Command) {
    let check = format!("learn check {exercise}");
    expect(&mut warplab(&check), 1);
    let solution = expect(&mut warplab(&format!("learn solution {exercise}")), 0);
    fs::write(folder.join(format!("{exercise}.rs")), solution).unwrap();
    expect(&mut warplab(&check), 0);
    let progress = fs::read_to_string(folder.join("progress.json")).unwrap();
    let progress: Value = serde_json::from_str(&progress).unwrap();
    assert_eq!(progress["exercises"][exercise]["passed"], true);
}

/// Passes an exercise, checks a kernel and makes a project, whose folder it returns.
fn assert_serves_a_student(home: &Path, warplab: &dyn Fn(&str) -> Command) -> PathBuf {
    let answers = home.join("warplab-exercises");
    timed("the first exercise", || {
        assert_passes("add-ten", &answers, warplab)
    });
    timed("a kernel of one's own, and a race in it", || {
        assert_runs_saxpy(&mut warplab(""), home);
        let (arguments, file) = (saxpy(home), home.join("saxpy.rs"));
        let racy = fs::read_to_string(&file)
            .unwrap()
            .replace("write(i,", "write(i / 2,");
        fs::write(file, racy).unwrap();
        assert!(expect(&mut warplab(&arguments), 1).contains("race"));
    });
    let project = home.join("mine");
    timed("new, and build", || {
        expect(&mut warplab("new mine"), 0);
        let mut build = warplab("build --output ../../../mine.ptx");
        expect(build.current_dir(project.join("kernels/src")), 0);
    });
    let printed = expect(
        &mut warplab(&saxpy(home).replace("saxpy.rs", "mine.ptx")),
        0,
    );
    let result: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(result["outputs"][0]["values"], serde_json::json!([1, 3]));
    project
}

#[test]
#[ignore = "builds warplab again, without the kernel compiler"]
fn in_a_checkout_a_light_warplab_hands_over_what_it_lacks() {
    let _alone = TARGET_DIRECTORY.lock();
    let folder = TempDir::with_prefix("my kernels ").unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--package=host", "--manifest-path"]);
    cargo.arg(checkout().join("Cargo.toml")).arg("--");
    assert_runs_saxpy(&mut cargo, folder.path());
}

fn assert_findings_quote_the_source(root: &Path) {
    let mut command = Command::new(root.join("bin/warplab"));
    command.args("histogram --variant racy --size 1000 --check".split(' '));
    let output = command.env_clear().current_dir(root).output().unwrap();
    let printed = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{printed}");
    let (_, place) = printed
        .split_once("kernels/src/histogram.rs:")
        .expect(&printed);
    let number = place.split(|c: char| !c.is_ascii_digit()).next().unwrap();
    let source = fs::read_to_string(checkout().join("kernels/src/histogram.rs")).unwrap();
    let line = source.lines().nth(number.parse::<usize>().unwrap() - 1);
    assert!(printed.contains(line.unwrap().trim()), "{printed}");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "builds warplab and the simulator library again"]
fn the_archive_works_where_it_is_unpacked() {
    let _alone = TARGET_DIRECTORY.lock();
    let mut dist = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let printed = expect(dist.args(["dist", "--profile", "dev"]), 0);
    let archive = Path::new(printed.lines().last().unwrap());
    let elsewhere = TempDir::with_prefix("my downloads ").unwrap();
    let mut tar = Command::new("tar");
    expect(tar.arg("-xzf").arg(archive).current_dir(&elsewhere), 0);
    let name = archive.file_name().unwrap().to_str().unwrap();
    let root = &elsewhere.path().join(name.strip_suffix(".tar.gz").unwrap());

    assert_verifies(root, "vector-add --size 1000");
    // A folder with no model: only `warplab-model` can tell, and without it the status is 3.
    warplab(root, "gpt2 --model completions", 2);
    assert_findings_quote_the_source(root);
    let home = Home::new();
    let cache = ptx_toolchain::cache::directory().ok().unwrap();
    assert_serves_a_student(home.path(), &|arguments| {
        let mut command = home.command(root.join("bin/warplab"), arguments);
        // The test of `cargo install` starts with none.
        command.env("WARPLAB_CACHE", &cache);
        command
    });

    let mut python = Command::new("python3");
    python.arg(checkout().join("crates/sim-lib/examples/double.py"));
    let doubled = expect(python.env("LD_LIBRARY_PATH", root.join("lib")), 0);
    assert_eq!(doubled, "0.0 2.0 4.0 6.0 8.0 10.0 12.0 14.0\n");
    assert!(root.join("lib/libcuda.so").is_file());

    for (file, text) in [
        ("LICENSE", "MIT"),
        ("README.md", "bin/warplab"),
        ("completions/warplab.bash", "vector-add"),
        ("completions/warplab.fish", "vector-add"),
        ("completions/_warplab", "#compdef warplab"),
    ] {
        let contents = fs::read_to_string(root.join(file)).unwrap();
        assert!(contents.contains(text), "{file} lacks {text}");
    }
}

#[test]
#[ignore = "cargo compiles the workspace's crates afresh when they come from git"]
fn an_installed_warplab_outlives_its_source() {
    let _alone = TARGET_DIRECTORY.lock();
    let scratch = TempDir::with_prefix("my tools ").unwrap();
    let name = format!("warplab-install-test-{}", std::process::id());
    let home = Home::new();
    let (repository, root) = (scratch.path().join(&name), home.path().join("tools"));
    commit_working_tree(&repository);

    let url = format!("file://{}", repository.display()).replace(' ', "%20");
    let mut install = home.command(env!("CARGO"), "install --locked --debug --features full");
    install.args(["--git", &url, "host"]);
    // The registry's crates are already built there.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    install.arg("--target-dir").arg(target);
    timed("cargo install", || {
        expect(install.arg("--root").arg(&root), 0)
    });
    fs::remove_dir_all(repository).unwrap();
    remove_cargos_copies(&name);

    let lessons: Vec<Value> = serde_json::from_str(&warplab(&root, "list --json", 0)).unwrap();
    assert!(!lessons.is_empty());
    for lesson in lessons {
        assert_verifies(&root, lesson["name"].as_str().unwrap());
    }
    assert_findings_quote_the_source(&root);

    let installed = |arguments: &str| home.command(root.join("bin/warplab"), arguments);
    let project = assert_serves_a_student(home.path(), &installed);
    home.optimise_nothing();
    let answers = home.path().join("warplab-exercises");
    timed("a host exercise", || {
        assert_passes("copies", &answers, &installed)
    });

    let other = Home::new();
    fs::remove_dir_all(project.join("target")).unwrap();
    fs::rename(project, other.path().join("moved")).unwrap();
    drop(home);
    other.optimise_nothing();
    let mut run = other.command(env!("CARGO"), "run --manifest-path moved/Cargo.toml");
    let printed = timed("the moved project", || {
        expect(run.env("CARGO_TARGET_DIR", target), 0)
    });
    assert!(printed.contains("Verified"), "{printed}");
}

/// Makes a new repository whose one commit is the checkout as it stands.
fn commit_working_tree(repository: &Path) {
    expect(Command::new("git").arg("init").arg(repository), 0);
    for step in [
        "add --all",
        "commit --no-gpg-sign --no-verify --message=Test",
    ] {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        git.env("GIT_DIR", repository.join(".git"));
        git.env("GIT_WORK_TREE", checkout()).current_dir(checkout());
        expect(git.args(step.split(' ')), 0);
    }
}

/// Cargo builds from a copy in its home, named after the repository.
fn remove_cargos_copies(name: &str) {
    let home = std::env::var_os("CARGO_HOME").expect("cargo sets CARGO_HOME");
    for folder in ["git/checkouts", "git/db"] {
        let mut copies = fs::read_dir(Path::new(&home).join(folder))
            .unwrap()
            .flatten();
        let prefix = format!("{name}-");
        let ours = copies.find(|copy| copy.file_name().to_string_lossy().starts_with(&prefix));
        fs::remove_dir_all(ours.unwrap().path()).unwrap();
    }
}
