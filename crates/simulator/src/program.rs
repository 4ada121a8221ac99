//! Decoded code: what the decoder leaves and the executor runs.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use ptx_parser::Type;
use ptx_parser::formula::Term;
use ptx_parser::locals::Locals;
use sim_events::{Address, Class, Origin, Pc, Register, Route, RoutineId, RowId, Scope, Semantics};
use sim_report::Location;

use crate::alu::{AtomicUpdate, Compute, Extension};
use crate::panic_message::PanicMessage;
use crate::tensor_ops::{Aligned, Asynchronous};

/// All the functions of one module.
pub struct Program {
    pub routines: Vec<Routine>,
    pub files: BTreeMap<u32, String>,
}

impl Program {
    pub fn locate(&self, origin: Origin) -> Location {
        let source = origin
            .source
            .and_then(|at| Some((self.files.get(&at.file)?.clone(), at.line)));
        match source {
            Some((file, line)) => Location {
                file: Some(file),
                line,
            },
            None => Location {
                file: None,
                line: origin.ptx_line,
            },
        }
    }
}

/// Where one of a kernel's parameters lies among the bytes of a launch's arguments.
#[derive(Debug, Clone, Copy)]
pub struct Parameter {
    pub offset: usize,
    pub bytes: usize,
}

/// One kernel or device function.
pub struct Routine {
    pub is_kernel: bool,
    /// Ordered so that running the lowest pc first reconverges a warp: see `decode::layout` in `sim-loader`.
    pub code: Vec<Instruction>,
    pub rows: u32,
    pub literals: Vec<(RowId, u32)>,
    /// Literals that each kernel fills in: a shared variable's slot, and an offset from its address.
    pub shared_addresses: Vec<(RowId, usize, i64)>,
    /// The stack it needs for local variables and for the arguments of its calls.
    pub stack_bytes: u32,
    /// The part for local variables. A GPU passes arguments in registers.
    pub local_bytes: u32,
    pub stack_align: u32,
    pub parameters: Vec<Slot>,
    pub returns: Vec<Slot>,
    /// Made when an observer first asks.
    pub description: OnceLock<Vec<sim_events::Instruction>>,
    pub commentary: Option<Commentary>,
}

/// What it takes to read a routine's comments on its Rust variables.
pub struct Commentary {
    pub ptx: Arc<str>,
    pub first_line: u32,
    /// What the names of registers and of variables in memory stand for.
    pub names: HashMap<String, Vec<Term<Register>>>,
    /// Read when an observer first asks.
    pub locals: OnceLock<Locals>,
}

pub struct Instruction {
    pub guard: Option<Guard>,
    pub op: Op,
    pub opcode: Arc<str>,
    pub origin: Origin,
}

#[derive(Debug, Clone, Copy)]
pub struct Guard {
    pub predicate: RowId,
    pub negated: bool,
}

pub enum Op {
    /// Anything from registers to registers.
    Compute(Compute, Box<Computation>),
    ReadSpecial(Register, Special),
    /// A read of a kernel's parameter at a known offset: the same for every lane.
    ReadParameter {
        destination: Register,
        offset: usize,
        ty: Type,
    },
    Load(Box<Transfer>),
    Store(Box<Transfer>),
    Atomic(Box<Atomic>),
    Fence {
        semantics: Semantics,
        scope: Scope,
    },
    CopyAsync(Box<AsyncCopy>),
    CommitCopies,
    /// Completes all but this many of the latest groups of copies.
    AwaitCopies(u32),
    Texture(Box<TextureFetch>),
    /// Lanes that pass the guard go to `taken`, the others to `otherwise`.
    Branch {
        taken: Pc,
        otherwise: Pc,
        polls: bool,
    },
    Call(Box<Call>),
    Return,
    Exit,
    Trap,
    /// Words the panic that the lanes are about to report.
    PrepareMessage(Box<PanicMessage>),
    Barrier(Box<Barrier>),
    Collective(Box<Collective>),
    Aligned(Box<Aligned>),
    Asynchronous(Box<Asynchronous>),
}

impl Op {
    /// Whether a loop around this might be waiting for another thread.
    pub fn polls(&self) -> bool {
        match self {
            Self::Load(load) => load.semantics != Semantics::Weak,
            Self::Atomic(atomic) => atomic.destination.is_some(),
            _ => false,
        }
    }

    /// Whether it is a fence, an acquire or a release.
    pub fn orders(&self) -> bool {
        let semantics = match self {
            Self::Fence { semantics, .. } => semantics,
            Self::Load(transfer) | Self::Store(transfer) => &transfer.semantics,
            Self::Atomic(atomic) => &atomic.semantics,
            _ => return false,
        };
        !matches!(
            semantics,
            Semantics::Weak | Semantics::Volatile | Semantics::Relaxed
        )
    }
}

/// What a [`Compute`] does, and to which registers.
pub struct Computation {
    pub class: Class,
    pub sources: Vec<Register>,
    pub destination: Register,
    pub flag: Option<Register>,
}

/// [Special registers](https://docs.nvidia.com/cuda/parallel-thread-execution/#special-registers).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Special {
    ThreadIndex(usize),
    BlockSize(usize),
    BlockIndex(usize),
    GridSize(usize),
    Lane,
    Warp,
    /// The lanes below, at and above one's own; each flag includes one part.
    LaneMask {
        below: bool,
        own: bool,
        above: bool,
    },
    ActiveMask,
    Multiprocessor,
    Clock,
    Nanoseconds,
    DynamicSharedBytes,
    TotalSharedBytes,
    /// Half of the address at which a cooperative launch keeps its barrier. Otherwise 0.
    GridWorkspace {
        is_high: bool,
    },
}

/// A load or store of one value, or of a vector of them.
pub struct Transfer {
    pub address: Address,
    pub element: Type,
    pub element_bytes: u32,
    /// How a loaded element fills its register.
    pub extension: Extension,
    pub registers: Vec<Register>,
    /// The local variable that its address was computed from, as offsets from the stack base.
    pub variable: Option<Range<u32>>,
    pub dynamic_array: Option<u32>,
    pub route: Route,
    pub semantics: Semantics,
    pub scope: Scope,
}

impl Transfer {
    /// For each lane.
    #[inline(always)]
    pub fn bytes(&self) -> u32 {
        self.element_bytes * self.registers.len() as u32
    }
}

pub struct Atomic {
    pub address: Address,
    pub ty: Type,
    /// `None` when nothing reads the old value.
    pub destination: Option<Register>,
    pub operands: [Register; 2],
    /// A compare-and-swap, which alone has a second operand.
    pub compares: bool,
    /// Its result is rounded, and so depends on the order of the additions.
    pub adds_floats: bool,
    pub update: AtomicUpdate,
    pub semantics: Semantics,
    pub scope: Scope,
}

pub struct AsyncCopy {
    pub to: Address,
    pub from: Address,
    pub bytes: u32,
    /// How many of the bytes come from the source; the rest are zero.
    pub source_bytes: Register,
}

pub struct TextureFetch {
    pub handle: Register,
    pub coordinates: Vec<Register>,
    /// Integer coordinates name a texel; floating-point ones sample.
    pub is_indexed: bool,
    pub destinations: Vec<Register>,
}

pub struct Call {
    pub target: Callee,
    pub arguments: Vec<Slot>,
    pub returns: Vec<Slot>,
}

#[derive(Debug, Clone, Copy)]
pub enum Callee {
    Routine(RoutineId),
    Pointer(Register),
    System(SystemCall),
}

/// The functions that the driver supplies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SystemCall {
    Printf,
    Malloc,
    Free,
    AssertFail,
}

/// Where an argument or a returned value is kept.
#[derive(Debug, Clone, Copy)]
pub struct Slot {
    pub place: Place,
    pub bytes: u32,
}

#[derive(Debug, Clone, Copy)]
pub enum Place {
    Register(Register),
    /// An offset from the function's stack base.
    Stack(u32),
}

pub struct Barrier {
    pub id: Register,
    /// How many threads take part; `None` for the whole block.
    pub threads: Option<Register>,
    /// False for `bar.arrive`.
    pub waits: bool,
    pub reduction: Option<BarrierReduction>,
}

pub struct BarrierReduction {
    pub tally: Tally,
    pub predicate: RowId,
    pub destination: Register,
}

#[derive(Debug, Clone, Copy)]
pub enum Tally {
    Count,
    All,
    Any,
}

/// An instruction that the lanes named in `members` execute together.
pub struct Collective {
    pub kind: CollectiveKind,
    pub members: Register,
    /// What each lane contributes.
    pub value: Register,
    /// For a shuffle: the lane operand, and the packed segment mask and clamp.
    pub selector: [Register; 2],
    pub destination: Option<Register>,
    pub predicate: Option<Register>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CollectiveKind {
    Sync,
    Elect,
    Shuffle(Shuffle),
    Vote(Vote),
    MatchAny,
    MatchAll,
    Reduce(Reduce, Type),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Vote {
    All,
    Any,
    Uniform,
    Ballot,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reduce {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
}
