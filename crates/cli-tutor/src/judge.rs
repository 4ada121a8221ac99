//! From an answer's source to its verdict.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Result, bail};
use ptx_builder::PtxBuilder;

use crate::missing::Missing;
use crate::verdict::{Failure, Verdict};
use crate::{Course, Exercise, Judge, compile};

/// A block that takes this many warp instructions is in an endless loop: exercises are small.
const STEP_BUDGET: &str = "1000000";
/// For host code, which has no such count.
const PATIENCE: Duration = Duration::from_secs(20);
const MOST_OUTPUT_BYTES: u64 = 1 << 16;

/// Compiles `answer` into the folder `scratch`, and tries it on `device`. An error is never the
/// answer's fault.
pub fn judge(
    course: &Course,
    exercise: &Exercise,
    answer: &Path,
    device: &str,
    scratch: &Path,
) -> Result<Verdict> {
    let (ptx, verdict_file) = (scratch.join("kernels.ptx"), scratch.join("verdict.json"));
    let refused = |diagnostics| Ok(Verdict::failed(Failure::Compile(diagnostics)));
    let mut command = match exercise.judge {
        Judge::Kernel(_) => {
            match PtxBuilder::new(answer).copy_to(&ptx).build() {
                Ok(_) => {}
                Err(ptx_builder::Error::Compile { diagnostics, .. }) => {
                    return refused(diagnostics);
                }
                Err(error @ ptx_builder::Error::Toolchain(_)) => return Err(error.into()),
                Err(error) => return refused(error.to_string()),
            }
            let mut command = Command::new(env::current_exe()?);
            command.arg("judge").arg(exercise.name());
            command
        }
        Judge::Host => {
            let (kernels, program) = (course.file(exercise, "kernels.rs"), scratch.join("judge"));
            PtxBuilder::new(kernels).copy_to(&ptx).build()?;
            if let Err(diagnostics) = compile::host_answer(course, exercise, answer, &program)? {
                return refused(diagnostics);
            }
            Command::new(program)
        }
    };
    command.args([&ptx, &verdict_file]);
    command.env(driver::DEVICE_VARIABLE, device);
    // The verdict must not depend on how the student has set up the simulator for other work.
    command.env("WARPLAB_SIM_STEPS", STEP_BUDGET);
    for variable in [
        "WARPLAB_SIM_DEVICES",
        "WARPLAB_SIM_MEMORY",
        "WARPLAB_REPORT",
        "WARPLAB_SCHEDULES",
    ] {
        command.env_remove(variable);
    }
    run(command, &verdict_file)
}

fn run(mut command: Command, verdict_file: &Path) -> Result<Verdict> {
    let (mut reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?);
    let mut child = command.stderr(writer).spawn()?;
    // It holds the pipe open.
    drop(command);

    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut output = Vec::new();
        // A failure to read only cuts the output short.
        let _ = (&mut reader)
            .take(MOST_OUTPUT_BYTES)
            .read_to_end(&mut output);
        let _ = io::copy(&mut reader, &mut io::sink());
        sender.send(String::from_utf8_lossy(&output).into_owned())
    });
    let stopped = |cause| Verdict::failed(Failure::Run { case: None, cause });
    let Ok(output) = receiver.recv_timeout(PATIENCE) else {
        child.kill()?;
        child.wait()?;
        let seconds = PATIENCE.as_secs();
        return Ok(stopped(format!(
            "It had not finished after {seconds} s. Is there a loop that never ends?"
        )));
    };
    let status = child.wait()?;
    let verdict = match fs::read(verdict_file) {
        Ok(json) => serde_json::from_slice(&json)?,
        Err(_) if status.code() == Some(3) => bail!(Missing(output.trim().to_owned())),
        Err(_) => stopped(format!("The program ended early, with {status}.")),
    };
    Ok(Verdict { output, ..verdict })
}
