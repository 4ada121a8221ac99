//! Damages the instructions of generated functions a little, to see that the simulator refuses
//! whatever NVIDIA's assembler does.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use cust::module::OptLevel;
use fastrand::Rng;

use crate::generate::{FRAME, Function, HEADER};
use crate::{assembler, device};

/// Each architecture with the first version of PTX that has it.
const TARGETS: [(u32, u32); 9] = [
    (50, 40),
    (53, 42),
    (60, 50),
    (61, 50),
    (70, 60),
    (75, 63),
    (80, 70),
    (86, 71),
    (90, 78),
];
const VERSIONS: [u32; 20] = [
    40, 42, 43, 50, 60, 61, 62, 63, 64, 65, 70, 71, 72, 73, 74, 75, 76, 77, 78, 80,
];

const MODIFIERS: &str = "rn rz rm rp rni rzi ftz sat relu approx full NaN xorsign abs lo hi wide cc \
    pred b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64 u16x2 s16x2 \
    global shared local const param v2 v4 weak volatile relaxed acquire release acq_rel sc \
    cta gpu sys gl nc ca cg cs lu cv wb wt L1::evict_last L2::128B shared::cta noftz to \
    add min and inc exch cas eq lt ls ltu nan sync aligned uni clamp";

const OPERANDS: &str = "%p1 !%p1 %h1 %r1 %d1 %half %unsigned %signed %single %double %long \
    1 -1 300 0f3F800000 0d3FF0000000000000 1.5 _ %tid.x %clock64 local_area [%d1] [%r1] [%h1] [%double]";

const TYPED_REGISTERS: &str = ".reg .f16 %half; .reg .u32 %unsigned; .reg .s32 %signed;
.reg .f32 %single; .reg .f64 %double; .reg .s64 %long;
";

/// What the two made of one function's mutants.
#[derive(Default)]
pub struct Verdicts {
    pub tried: usize,
    /// The assembler refuses these, and the simulator does not.
    pub let_through: Vec<String>,
    /// The simulator refuses these, and the assembler does not. Most are outside the manual.
    pub stricter: Vec<String>,
}

/// The process must have opened the simulator.
pub fn judge(ptxas: &Path, seed: u64) -> Result<Verdicts> {
    let (function, mut rng) = (Function::new(seed), Rng::with_seed(seed));
    let header = header(&mut rng);
    let head = format!("{header}\n.address_size 64{FRAME}{TYPED_REGISTERS}");
    let mut mutants = BTreeSet::new();
    for instruction in instructions(&function) {
        mutants.insert(instruction.to_owned());
        mutants.extend((0..4).map(|_| mutate(&mut rng, instruction)));
    }
    let mutants: Vec<&str> = mutants.iter().map(String::as_str).collect();
    let refused = assembler::refusals(ptxas, &head, &mutants)?;

    let mut verdicts = Verdicts {
        tried: mutants.len(),
        ..Verdicts::default()
    };
    let header = header.replace('\n', " ");
    for mutant in mutants {
        let describe = |why: &str| format!("{mutant} ({header}) {}", why.replace('\n', " "));
        let loaded = device::load(&format!("{head}{mutant}\n}}\n"), OptLevel::O4);
        match (refused.get(mutant), loaded) {
            (Some(complaint), Ok(_)) => verdicts.let_through.push(describe(complaint)),
            (None, Err(error)) => verdicts.stricter.push(describe(&error.to_string())),
            _ => {}
        }
    }
    Ok(verdicts)
}

fn header(rng: &mut Rng) -> String {
    if rng.bool() {
        return HEADER.to_owned();
    }
    let (target, first) = TARGETS[rng.usize(..TARGETS.len())];
    let versions: Vec<_> = VERSIONS.iter().filter(|&&known| known >= first).collect();
    let version = versions[rng.usize(..versions.len())];
    format!(
        ".version {}.{}\n.target sm_{target}",
        version / 10,
        version % 10
    )
}

/// One of each opcode in the kernel, but for those that need a label or a declaration.
fn instructions(function: &Function) -> impl Iterator<Item = &str> {
    let (_, body) = function.ptx.split_once(FRAME).expect("a kernel");
    let needs_more = ["bra", "brx", "call", "param", "function", "_table", ": ."];
    let mut seen = BTreeSet::new();
    body.lines()
        .filter(move |line| line.ends_with(';') && !needs_more.iter().any(|x| line.contains(x)))
        .map(|line| match line.split_once(' ') {
            Some((guard, rest)) if guard.starts_with('@') => rest,
            _ => line,
        })
        .filter(move |line| seen.insert(line.split(' ').next()))
}

fn mutate(rng: &mut Rng, instruction: &str) -> String {
    let instruction = instruction.trim_end_matches(';');
    let (opcode, operands) = instruction.split_once(' ').unwrap_or((instruction, ""));
    let mut words: Vec<&str> = opcode.split('.').collect();
    let mut operands: Vec<&str> = operands.split(", ").collect();
    let any = |rng: &mut Rng, list: &'static str| {
        let list: Vec<_> = list.split_whitespace().collect();
        list[rng.usize(..list.len())]
    };
    let (word, operand) = (rng.usize(1..=words.len()), rng.usize(..operands.len()));
    match rng.u32(..7) {
        0 if word < words.len() => drop(words.remove(word)),
        1 | 2 if word < words.len() => words[word] = any(rng, MODIFIERS),
        3 | 4 if !operands[operand].contains(['{', '}']) => operands[operand] = any(rng, OPERANDS),
        _ => words.insert(word, any(rng, MODIFIERS)),
    }
    format!("{} {};", words.join("."), operands.join(", "))
}
