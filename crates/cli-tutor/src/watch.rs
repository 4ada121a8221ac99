//! Checks an exercise whenever it is saved, and takes commands in between.
//!
//! It notices a save by reading the answers every so often, and never by change events or times of
//! modification. So it works alike on shared folders, on network drives and under WSL.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail};
use console::{Term, style};

use crate::exercise::Exercise;
use crate::show;
use crate::student::Student;

/// An editor may empty or move a file on its way to saving it.
const SETTLING: Duration = Duration::from_millis(50);
const COMMANDS: &str = "h hint, n next, l list, s solution, reset, q quit, or a name";

const WORDS: [&str; 8] = [
    "check", "hint", "list", "next", "progress", "quit", "reset", "solution",
];
const LONGEST_LINE: usize = 4096;

struct Watch<'a> {
    student: &'a Student,
    exercise: &'static Exercise,
    /// Every answer as it was when last looked at, in the course's order.
    answers: Vec<Option<Vec<u8>>>,
}

pub fn run(student: &Student, first: &'static Exercise, interval: Duration) -> Result<()> {
    let mut watch = Watch {
        student,
        exercise: first,
        answers: read_answers(student),
    };
    watch.check(first)?;
    watch.prompt()?;
    let lines = typed_lines();
    loop {
        let outcome = match lines.recv_timeout(interval) {
            Ok(line) if line.len() > LONGEST_LINE => {
                bail!("a line of input is longer than the limit of {LONGEST_LINE} bytes")
            }
            Ok(line) if matches!(line.trim(), "q" | "quit" | "exit") => return Ok(()),
            Ok(line) => watch.obey(line.trim()),
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            Err(RecvTimeoutError::Timeout) => match watch.saved() {
                Some(exercise) => watch.check(exercise),
                None => continue,
            },
        };
        if let Err(error) = outcome {
            show::error(&error);
        }
        watch.prompt()?;
    }
}

impl Watch<'_> {
    fn obey(&mut self, command: &str) -> Result<()> {
        let (student, exercise) = (self.student, self.exercise);
        match command {
            "" | "c" | "check" => self.check(exercise),
            "h" | "hint" => student.hint(exercise),
            "s" | "solution" => student.solution(exercise),
            "l" | "list" => student
                .desk
                .progress()
                .map(|now| show::list(student.course, &now)),
            "p" | "progress" => {
                (student.desk.progress()).map(|now| show::progress(student.course, &now))
            }
            "n" | "next" => {
                let following = student
                    .course
                    .exercises()
                    .nth(student.course.place_of(exercise));
                match student.unfinished_from(following)? {
                    Some(next) => self.check(next),
                    None => bail!("there is no next exercise: you have passed them all"),
                }
            }
            "reset" => {
                let message = student.reset(exercise)?;
                let checked = self.check(exercise);
                println!("\n{message}");
                checked
            }
            "?" | "help" => Ok(()),
            name => self.check(student.course.find(name, &WORDS)?),
        }
    }

    fn check(&mut self, exercise: &'static Exercise) -> Result<()> {
        let terminal = Term::stdout();
        if terminal.is_term() {
            terminal.clear_screen()?;
        }
        self.exercise = exercise;
        let opened = self.student.open(exercise);
        // Taken before compiling, so that a save made meanwhile is checked next.
        self.answers[self.student.course.place_of(exercise) - 1] =
            self.student.desk.read_work(exercise).unwrap_or_default();
        opened?;
        if self.student.check(exercise)? {
            match self.student.unfinished_from(None)? {
                _ if !exercise.has("solution.rs") => println!("That is the file to hand in."),
                Some(_) => println!("Compare it with our solution (s), or go on to the next (n)."),
                None => println!(
                    "That is all of them. Go on to docs/own-kernels.md, in Warplab's repository."
                ),
            }
        }
        Ok(())
    }

    /// The exercise whose file has changed, if any. The open one comes first.
    fn saved(&mut self) -> Option<&'static Exercise> {
        let now = read_answers(self.student);
        if now == self.answers {
            return None;
        }
        thread::sleep(SETTLING);
        if read_answers(self.student) != now {
            return None;
        }
        let before = std::mem::replace(&mut self.answers, now);
        let files = (self.student.course.exercises()).zip(self.answers.iter().zip(&before));
        let changed = files.filter(|(_, (now, before))| now.is_some() && now != before);
        (changed.map(|(exercise, _)| exercise)).max_by_key(|exercise| *exercise == self.exercise)
    }

    fn prompt(&self) -> Result<()> {
        let bar = show::bar(
            self.student.course.exercises(),
            &self.student.desk.progress()?,
        );
        let answer = self.student.desk.answer(self.exercise);
        println!("\n{bar}. Watching {}", answer.display());
        print!("{}\n> ", style(format!("{COMMANDS}; then Enter")).dim());
        Ok(io::stdout().flush()?)
    }
}

fn read_answers(student: &Student) -> Vec<Option<Vec<u8>>> {
    let read = |exercise| student.desk.read_work(exercise).unwrap_or_default();
    student.course.exercises().map(read).collect()
}

/// It closes at Ctrl-D. If there is no terminal it stays open, so the watch outlives its input.
fn typed_lines() -> Receiver<String> {
    // With no queue, endless input cannot fill the memory.
    let (sender, receiver) = mpsc::sync_channel(0);
    let next_line = || {
        let input = io::stdin().lock().take(LONGEST_LINE as u64 + 1);
        input.split(b'\n').next()?.ok()
    };
    thread::spawn(move || {
        while let Some(line) = next_line() {
            if sender
                .send(String::from_utf8_lossy(&line).into_owned())
                .is_err()
            {
                return;
            }
        }
        while !io::stdin().is_terminal() {
            thread::park();
        }
    });
    receiver
}
