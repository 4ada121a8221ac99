//! The stand-alone library, used as the manual says.

use std::path::Path;
use std::process::Command;

#[test]
fn a_driver_api_program_runs_on_the_library() {
    let built = Command::new(env!("CARGO_BIN_EXE_xtask"))
        .arg("sim-lib")
        .output()
        .unwrap();
    assert!(
        built.status.success(),
        "{}",
        String::from_utf8_lossy(&built.stderr)
    );
    let stdout = String::from_utf8(built.stdout).unwrap();
    let library = Path::new(stdout.lines().last().unwrap());
    assert!(library.ends_with("libcuda.so.1"));

    let example = |devices: &str| {
        Command::new("python3")
            .arg(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/../crates/sim-lib/examples/double.py"
            ))
            .env("LD_LIBRARY_PATH", library.parent().unwrap())
            .env("WARPLAB_SIM_DEVICES", devices)
            .output()
            .unwrap()
    };
    assert_eq!(example("2").stdout, b"0.0 2.0 4.0 6.0 8.0 10.0 12.0 14.0\n");
    let complaint = String::from_utf8(example("many").stderr).unwrap();
    assert!(
        complaint.contains("WARPLAB_SIM_DEVICES is `many`"),
        "{complaint}"
    );
}
