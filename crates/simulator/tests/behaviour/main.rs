//! Small PTX kernels, and what the simulator must do with them.

mod arithmetic;
mod checking;
mod events;
mod faults;
mod flow;
mod loading;
mod matrices;
mod memory;
mod names;
mod pipelines;
mod sampling;
mod schedules;
mod values;
mod warps;

use std::collections::HashMap;

use sim_report::Finding;
use simulator::memory::{Kind, Pool};
use simulator::{
    Card, Launch, Limits, LoadError, Module, Observer, Refusal, Report, Settings, Shape, Simulator,
};

/// Wraps `body` in a kernel. It finds its thread's number in `%t`, its number in the grid in `%i`,
/// the buffer in `%out` and its own word in `%mine`, where `%v` is stored when the body ends.
fn kernel(declarations: &str, body: &str) -> String {
    format!(
        ".version 8.0 .target sm_80 .file 1 \"test.rs\" {declarations}
        .entry test(.param .u64 out) {{
            .reg .pred %p<4>; .reg .b32 %t, %i, %v, %r<8>; .reg .b64 %out, %mine, %d<4>;
            ld.param.u64 %out, [out];
            mov.u32 %t, %tid.x; mov.u32 %i, %ctaid.x; mov.u32 %v, %ntid.x; mad.lo.u32 %i, %i, %v, %t;
            mov.u32 %v, 0; mad.wide.u32 %mine, %i, 4, %out;
            {body}
            st.global.u32 [%mine], %v;
        }}"
    )
}

/// The same for Hopper's own instructions.
fn hopper_kernel(declarations: &str, body: &str) -> String {
    kernel(declarations, body).replace("sm_80", "sm_90a")
}

/// What the checker finds in one block, with the fault last.
fn findings(text: &str, threads: u32) -> Vec<Finding> {
    let checker = simulator::observers::checker();
    let (_, report) = observe(text, line(1, threads), 1024, vec![checker]).unwrap();
    Vec::from_iter(report.observed.findings.into_iter().chain(report.fault))
}

/// `text` is clean, and draws a finding with these words once `right` is replaced by `wrong`.
#[track_caller]
fn spoil(text: &str, threads: u32, [right, wrong]: [&str; 2], kind: sim_report::Kind, words: &str) {
    assert_eq!(findings(text, threads), []);
    assert!(text.contains(right));
    let found = findings(&text.replace(right, wrong), threads);
    assert!(
        found
            .iter()
            .any(|it| it.kind == kind && it.to_string().contains(words)),
        "{wrong}: {found:#?}"
    );
}

/// It has two cores on any machine, so that blocks always share memory between them.
fn simulator(observers: Vec<Box<dyn Observer>>) -> Simulator {
    let settings = Settings {
        steps: 5_000_000,
        cores: 2.try_into().unwrap(),
        ..Settings::default()
    };
    Simulator::new(Card::default(), settings, observers)
}

fn load(text: &str) -> Result<Module, LoadError> {
    sim_loader::load(&simulator(Vec::new()), &[text], &Pool::new(1 << 20))
}

fn launch(text: &str, shape: Shape, words: usize) -> Result<(Vec<u32>, Report), Refusal> {
    observe(text, shape, words, Vec::new())
}

fn observe(
    text: &str,
    shape: Shape,
    words: usize,
    observers: Vec<Box<dyn Observer>>,
) -> Result<(Vec<u32>, Report), Refusal> {
    launch_on(simulator(observers), text, shape, words)
}

fn launch_on(
    mut simulator: Simulator,
    text: &str,
    shape: Shape,
    words: usize,
) -> Result<(Vec<u32>, Report), Refusal> {
    let pool = Pool::new(1 << 26);
    let module = sim_loader::load(&simulator, &[text], &pool).unwrap();
    let out = simulator
        .memory()
        .allocate(4 * words as u64, Kind::Device, &pool)
        .unwrap();
    // SAFETY: the allocation has this many aligned words, and no kernel is running.
    let contents = || unsafe { std::slice::from_raw_parts_mut(out.host().cast::<u32>(), words) };
    contents().fill(UNWRITTEN);
    let report = simulator.launch(&Launch {
        module: &module,
        kernel: &module.kernels()[0],
        shape,
        arguments: &out.start.to_le_bytes(),
        textures: &HashMap::new(),
        heap: &pool,
        grid_workspace: None,
        foreign: &[],
        limits: Limits::default(),
    })?;
    Ok((contents().to_vec(), report))
}

const UNWRITTEN: u32 = 0xdead_beef;

fn line(blocks: u32, threads: u32) -> Shape {
    Shape {
        grid: [blocks, 1, 1],
        block: [threads, 1, 1],
        dynamic_shared_bytes: 0,
    }
}

/// Checks the word of every thread.
#[track_caller]
fn check(text: &str, blocks: u32, threads: u32, expected: impl Fn(u32) -> u32) {
    let (words, report) = launch(text, line(blocks, threads), (blocks * threads) as usize).unwrap();
    assert_eq!(report.fault, None);
    assert_eq!(
        words,
        (0..blocks * threads).map(expected).collect::<Vec<_>>()
    );
}

#[track_caller]
fn fault(text: &str, blocks: u32, threads: u32) -> Finding {
    launch(text, line(blocks, threads), (blocks * threads) as usize)
        .unwrap()
        .1
        .fault
        .expect("a fault")
}
