//! The command line of `cargo xtask learn`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser, Subcommand, value_parser};
use driver::Choice;

use crate::desk::Desk;
use crate::exercise::as_the_user_knows_it;
use crate::missing::Missing;
use crate::student::Student;
use crate::{Course, Judge, preside, show, verify, watch};

/// Opens your next exercise, and checks it whenever you save.
#[derive(Parser)]
#[command(
    bin_name = "cargo xtask learn",
    subcommand_precedence_over_arg = true,
    after_help = "Examples:
  cargo xtask learn
  cargo xtask learn coalesce
  cargo xtask learn hint
  cargo xtask learn check add-ten"
)]
struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    /// Open this exercise instead. With --verify, verify only these
    #[arg(value_name = "EXERCISE")]
    names: Vec<String>,
    /// Where your answers and progress are kept [default: my-exercises]
    #[arg(long, global = true, env = "WARPLAB_EXERCISES", hide_env_values = true)]
    dir: Option<PathBuf>,
    /// Milliseconds between looks at your file. Polling needs no change events from the file system
    #[arg(long, value_name = "MS", default_value = "200", default_missing_value = "200",
          num_args = 0..=1, allow_negative_numbers = true,
          value_parser = value_parser!(u64).range(10..=60_000))]
    poll: u64,
    /// Where answers run: sim, gpu or gpu:N. A GPU checks only the numbers, and gives no mark
    #[arg(long, global = true, default_value = "sim")]
    device: Choice,
    /// Prove that each solution passes, and each starter fails for its intended reason
    #[arg(long)]
    verify: bool,
    /// Keep what --verify compiles, to run it on a machine that has no Rust
    #[arg(long, hide = true, requires = "verify")]
    keep: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// List the exercises, and which you have passed
    #[command(after_help = "Example: cargo xtask learn list")]
    List,
    /// Show how far you are in each chapter
    #[command(after_help = "Example: cargo xtask learn progress")]
    Progress,
    /// Check your answer once. The exit status is 0 if it passes
    #[command(after_help = "Example: cargo xtask learn check add-ten")]
    Check(Which),
    /// Show one more hint
    #[command(after_help = "Example: cargo xtask learn hint add-ten")]
    Hint(Which),
    /// Print our solution
    #[command(after_help = "Example: cargo xtask learn solution add-ten")]
    Solution(Which),
    /// Go back to the starter, keeping your work in a backup
    #[command(after_help = "Example: cargo xtask learn reset add-ten")]
    Reset(Which),
    /// Be the process in which a compiled answer is tried
    #[command(hide = true)]
    Judge {
        exercise: String,
        ptx: PathBuf,
        verdict: PathBuf,
    },
}

#[derive(clap::Args)]
struct Which {
    /// [default: the one you opened last]
    exercise: Option<String>,
}

/// Runs the command line of this process, on `course`.
pub fn main(course: &'static Course) -> ExitCode {
    // SAFETY: this restores the default action, so that `learn list | head` ends quietly.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
    }
    run(course, Options::parse()).unwrap_or_else(|error| {
        show::error(&error);
        ExitCode::from(match error.downcast_ref::<ptx_builder::Error>() {
            Some(error) => error.exit_status(),
            None if error.is::<Missing>() => 3,
            None => 2,
        })
    })
}

fn run(course: &'static Course, options: Options) -> Result<ExitCode> {
    let default_folder = || as_the_user_knows_it(course.checkout().join("my-exercises"));
    let student = Student {
        course,
        desk: Desk(options.dir.unwrap_or_else(default_folder)),
        device: match options.device {
            Choice::Auto | Choice::Sim => "sim".to_owned(),
            Choice::Gpu(None) => "gpu".to_owned(),
            Choice::Gpu(Some(number)) => format!("gpu:{number}"),
        },
    };
    let definition = Options::command();
    let commands = definition
        .get_subcommands()
        .filter(|command| !command.is_hide_set());
    let commands: Vec<_> = commands.map(clap::Command::get_name).collect();
    let names = options
        .names
        .iter()
        .map(|name| course.find(name, &commands));
    let named = names.collect::<Result<Vec<_>>>()?;
    let chosen = |which: Which| match (which.exercise, named.first()) {
        (Some(name), _) => course.find(&name, &[]),
        (None, Some(&exercise)) => Ok(exercise),
        (None, None) => student.current(),
    };
    let status = |is_good: bool| ExitCode::from(u8::from(!is_good));

    match options.command {
        Some(_) if options.verify => bail!("--verify goes with exercises' names, not a command"),
        None if options.verify => {
            let all: Vec<_> = course.exercises().collect();
            let exercises = if named.is_empty() { &all } else { &named };
            let keep = options.keep.as_deref();
            return verify::run(course, exercises, &student.device, keep).map(status);
        }
        _ if named.len() > 1 => bail!("name one exercise at a time"),
        None => {
            let current = student.current()?;
            let next = student.unfinished_from(Some(current))?;
            let first = named.first().copied().or(next).unwrap_or(current);
            watch::run(&student, first, Duration::from_millis(options.poll))?;
        }
        Some(Command::List) => show::list(course, &student.desk.progress()?),
        Some(Command::Progress) => show::progress(course, &student.desk.progress()?),
        Some(Command::Check(which)) => {
            let exercise = chosen(which)?;
            student.open(exercise)?;
            return student.check(exercise).map(status);
        }
        Some(Command::Hint(which)) => student.hint(chosen(which)?)?,
        Some(Command::Solution(which)) => student.solution(chosen(which)?)?,
        Some(Command::Reset(which)) => println!("{}", student.reset(chosen(which)?)?),
        Some(Command::Judge { exercise, .. }) => match course.find(&exercise, &[])?.judge {
            Judge::Kernel(judge) => return Ok(preside(judge)),
            Judge::Host => bail!("{exercise} is judged by a program of its own"),
        },
    }
    Ok(ExitCode::SUCCESS)
}
