//! From syntax to [`Routine`]s: every name and type is resolved here, once.
//!
//! An instruction with a modifier that nothing here understands is refused by name. Nothing is
//! skipped or guessed.

mod asynchronous;
mod commentary;
mod compute;
mod control;
mod hints;
mod layout;
mod literal;
mod matrix;
mod memory;
mod operands;
mod pointers;
mod provenance;
mod scope;
mod special;
mod symbols;
mod sync;
mod tensor_map;
mod variables;
mod wmma;

use std::collections::BTreeSet;
use std::sync::Arc;

use ptx_parser::{Function, Operand, SourceLine, Space, Statement, Type, Variable};
use rustc_hash::FxHashMap;
use sim_events::{Origin, Pc, Register};
use simulator::alu::Opcode;
use simulator::card::{self, Card};
use simulator::load_error::{LoadError, Result};
use simulator::memory::address;
use simulator::panic_message::PanicMessage;
use simulator::program::{Guard, Instruction, Op, Parameter, Place, Routine, Slot};
use simulator::variables::Variables;

use self::provenance::Provenance;
use self::scope::{Label, Rows, Scopes};
use self::symbols::Symbol;
use crate::legal::Rules;

pub use self::symbols::{Symbols, definitions};

/// The most 32-bit registers and literals that one function may use.
const MAX_ROWS: u32 = 1 << 16;

/// What a function needs from the launch that runs it.
#[derive(Default)]
pub struct Uses {
    pub callees: BTreeSet<usize>,
    pub calls_pointers: bool,
    /// The axes on which it reads the index of its thread or its block.
    pub indexes: [bool; 3],
    /// What the simulator lacks, if the function has such a thing. It then has no code.
    pub unsupported: Option<LoadError>,
    pub shared_slots: BTreeSet<usize>,
    /// It has a barrier, a warp instruction, or another way to notice its neighbours.
    pub cooperates: bool,
    /// It has a strong access that may be to global memory, or uses the heap.
    pub communicates: bool,
    /// It asks where the grid's barrier is.
    pub syncs_grid: bool,
    /// It has a volatile store, or a fence or access of the system's scope.
    pub signals_host: bool,
    pub heap: bool,
    /// It has a bulk copy or a `wgmma`.
    pub async_proxy: bool,
    /// It needs shared addresses like a GPU's: see `SharedLayout`.
    pub packs_shared: bool,
}

/// Keeps the `.file` numbers of linked units apart.
pub fn file_number(unit: usize, file: u32) -> u32 {
    file.wrapping_add((unit as u32) << 16)
}

pub fn kernel_parameters(kernel: &Function) -> Result<Vec<Parameter>> {
    let mut end = 0_u64;
    let place = |parameter: &Variable| {
        let offset = end.next_multiple_of(parameter.align.into());
        end = offset + parameter.bytes();
        if end > card::PARAMETER_BYTES.into() {
            let cause = format!(
                "the parameters of `{}` take more than the limit of {} bytes",
                kernel.name,
                card::PARAMETER_BYTES
            );
            return Err(LoadError::malformed(parameter.line, cause));
        }
        Ok(Parameter {
            offset: offset as usize,
            bytes: parameter.bytes() as usize,
        })
    };
    kernel.parameters.iter().map(place).collect()
}

pub fn function<'a>(
    function: &'a Function,
    unit: usize,
    rules: &'a mut Rules,
    card: &'a Card,
    symbols: &'a Symbols<'a>,
    variables: &'a mut Variables,
    commented: Option<&Arc<str>>,
) -> Result<(Routine, Uses)> {
    let body = function.body.as_deref().unwrap_or_default();
    let mut decoder = Decoder {
        function,
        body,
        unit,
        rules,
        card,
        symbols,
        variables,
        scopes: Scopes::new(body)?,
        mentions: mentions(body),
        provenance: Provenance::of(body, &symbols.dynamic_arrays),
        rows: Rows::new(),
        scratch: Vec::new(),
        scratch_in_use: 0,
        stack: Stack {
            top: 0,
            bytes: 0,
            local_bytes: 0,
            align: 16,
        },
        code: Vec::new(),
        origin: Origin {
            ptx_line: function.line,
            source: None,
        },
        opcode: "",
        uses: Uses::default(),
    };
    let parameters = decoder.parameters()?;
    let returns = function
        .returns
        .iter()
        .map(|result| decoder.slot_for(result))
        .collect::<Result<_>>()?;
    match decoder.statements() {
        Err(lack @ LoadError::Unsupported { .. }) => {
            decoder.uses.unsupported = Some(lack);
            decoder.code.clear();
            decoder.emit(Op::Trap);
        }
        result => result?,
    }

    let commentary = commented.map(|ptx| decoder.commentary(ptx));
    let Decoder {
        code,
        rows,
        stack,
        uses,
        ..
    } = decoder;
    let routine = Routine {
        is_kernel: function.is_kernel,
        code: layout::arrange(code),
        rows: rows.count,
        literals: rows
            .literals
            .into_iter()
            .map(|(word, row)| (row, word))
            .collect(),
        shared_addresses: (rows.shared_addresses.into_iter())
            .map(|((slot, offset), row)| (row, slot, offset))
            .collect(),
        stack_bytes: stack.bytes,
        local_bytes: stack.local_bytes,
        stack_align: stack.align,
        parameters,
        returns,
        description: Default::default(),
        commentary,
    };
    Ok((routine, uses))
}

/// How often each name is an operand.
fn mentions(body: &[Statement]) -> FxHashMap<&str, u32> {
    let mut counts = FxHashMap::default();
    let mut pending: Vec<&Operand> = Vec::new();
    for statement in body {
        if let Statement::Instruction(instruction) = statement {
            pending.extend(&instruction.operands);
            let message = instruction.panic_message.iter();
            for word in message.flat_map(|text| text.split([' ', '}'])) {
                *counts.entry(word).or_default() += 1;
            }
        }
        while let Some(operand) = pending.pop() {
            match operand {
                Operand::Name(name)
                | Operand::Address {
                    base: Some(name), ..
                } => *counts.entry(name.as_str()).or_default() += 1,
                Operand::Vector(parts) | Operand::List(parts) => pending.extend(parts),
                _ => {}
            }
        }
    }
    counts
}

/// A function's part of the thread's stack, in bytes.
struct Stack {
    top: u32,
    bytes: u32,
    local_bytes: u32,
    align: u32,
}

struct Decoder<'a> {
    function: &'a Function,
    body: &'a [Statement],
    unit: usize,
    rules: &'a mut Rules,
    card: &'a Card,
    symbols: &'a Symbols<'a>,
    variables: &'a mut Variables,
    scopes: Scopes<'a>,
    mentions: FxHashMap<&'a str, u32>,
    provenance: Provenance<'a>,
    rows: Rows,
    /// Registers that hold a value only within one PTX instruction.
    scratch: Vec<Register>,
    scratch_in_use: usize,
    stack: Stack,
    /// Until `statements` ends, the `taken` of a branch holds a [`Label`].
    code: Vec<Instruction>,
    origin: Origin,
    opcode: &'a str,
    uses: Uses,
}

impl<'a> Decoder<'a> {
    fn parameters(&mut self) -> Result<Vec<Slot>> {
        let function = self.function;
        if !function.is_kernel {
            return function
                .parameters
                .iter()
                .map(|parameter| self.slot_for(parameter))
                .collect();
        }
        for (variable, parameter) in function.parameters.iter().zip(kernel_parameters(function)?) {
            self.scopes.declare(
                &variable.name,
                Symbol::Variable {
                    space: Space::Param,
                    address: parameter.offset as u64,
                },
            );
        }
        Ok(Vec::new())
    }

    fn slot_for(&mut self, variable: &'a Variable) -> Result<Slot> {
        self.declare(variable)?;
        self.slot_named(&variable.name)
    }

    fn slot_named(&mut self, name: &'a str) -> Result<Slot> {
        match self.symbol(name)? {
            Symbol::Register(register, ty) => Ok(Slot {
                place: Place::Register(register),
                bytes: ty.bytes(),
            }),
            Symbol::Stack { offset, bytes } => Ok(Slot {
                place: Place::Stack(offset),
                bytes,
            }),
            _ => self.malformed(format!(
                "`{name}` is neither a register nor a `.param` variable"
            )),
        }
    }

    fn statements(&mut self) -> Result<()> {
        if let Some(directive) = &self.function.cluster_directive {
            return self.unsupported(format!("the directive `.{directive}`"));
        }
        let mut label_pcs: FxHashMap<Label, Pc> = FxHashMap::default();
        let mut stack_tops = Vec::new();
        for (index, statement) in self.body.iter().enumerate() {
            match statement {
                Statement::Open => {
                    self.scopes.open(index);
                    stack_tops.push(self.stack.top);
                }
                Statement::Close => {
                    self.scopes.close();
                    self.stack.top = stack_tops.pop().unwrap_or_default();
                }
                Statement::Declare(variable) => self.declare(variable)?,
                Statement::Label { .. } | Statement::BranchTargets { .. } => {
                    label_pcs.insert(index, self.code.len());
                }
                Statement::Instruction(instruction) => {
                    self.instruction(instruction)?;
                    if let Some(cause) = self.rules.objection_to(instruction) {
                        return self.malformed(cause);
                    }
                }
            }
            if self.rows.count > MAX_ROWS {
                return self.unsupported(format!("more than {MAX_ROWS} registers in one function"));
            }
        }
        self.emit(Op::Return);
        for (pc, instruction) in self.code.iter_mut().enumerate() {
            if let Op::Branch {
                taken, otherwise, ..
            } = &mut instruction.op
            {
                *taken = label_pcs[taken];
                *otherwise = if instruction.guard.is_some() {
                    pc + 1
                } else {
                    *taken
                };
            }
        }
        Ok(())
    }

    /// To a GPU it is a comment, so one that makes no sense is no reason to refuse the module.
    fn panic_message(&mut self, text: &'a str) {
        let register = |name| match self.find(name)? {
            Symbol::Register(register, _) => Some(register),
            _ => None,
        };
        if let Some(message) = PanicMessage::parse(text, register) {
            self.emit(Op::PrepareMessage(Box::new(message)));
        }
    }

    fn declare(&mut self, variable: &'a Variable) -> Result<()> {
        self.origin.ptx_line = variable.line;
        let ty = variable.element;
        let symbol = match (variable.space, variable.family) {
            (Space::Register, _) if variable.count != 1 || ty == Type::B128 => {
                return self.unsupported("a vector or 128-bit register");
            }
            (Space::Register, Some(count)) => {
                self.scopes.declare_family(&variable.name, count, ty);
                return Ok(());
            }
            (Space::Register, None) => Symbol::Register(self.rows.register(ty), ty),
            (Space::Shared, _) => Symbol::Variable {
                space: Space::Shared,
                address: address::of_slot(variables::declare_shared(self.variables, variable)?),
            },
            (Space::Local | Space::Param, _) => {
                let offset = u64::from(self.stack.top).next_multiple_of(variable.align.into());
                let end = (offset + variable.bytes()).max(variable.align.into());
                if end > card::LOCAL_BYTES_PER_THREAD.into() {
                    return self.malformed(format!(
                        "local memory grows to {end} bytes a thread, and the limit is {}",
                        card::LOCAL_BYTES_PER_THREAD
                    ));
                }
                let top = end as u32;
                self.stack = Stack {
                    top,
                    bytes: self.stack.bytes.max(top),
                    local_bytes: match variable.space {
                        Space::Local => self.stack.local_bytes.saturating_add(top - offset as u32),
                        _ => self.stack.local_bytes,
                    },
                    align: self.stack.align.max(variable.align),
                };
                Symbol::Stack {
                    offset: offset as u32,
                    bytes: variable.bytes() as u32,
                }
            }
            (Space::Global | Space::Constant, _) => {
                return self.unsupported("a global or constant variable inside a function");
            }
        };
        self.scopes.declare(&variable.name, symbol);
        Ok(())
    }

    fn instruction(&mut self, instruction: &'a ptx_parser::Instruction) -> Result<()> {
        let source = instruction.source.map(|at| SourceLine {
            file: file_number(self.unit, at.file),
            ..at
        });
        self.origin = Origin {
            ptx_line: instruction.line,
            source,
        };
        if let Some(text) = &instruction.panic_message {
            self.panic_message(text);
        }
        self.opcode = &instruction.opcode;
        self.uses.signals_host |= !self.opcode.contains(".shared")
            && (self.opcode.starts_with("st.volatile") || self.opcode.contains(".sys"));
        self.scratch_in_use = 0;
        let guard = match &instruction.guard {
            Some(guard) => Some(Guard {
                predicate: self.register(&guard.predicate, Type::Pred)?.low,
                negated: guard.negated,
            }),
            None => None,
        };

        let opcode = &mut Opcode::new(&instruction.opcode);
        let operands = self.without_policy(opcode, &instruction.operands)?;
        let ops = match opcode.name {
            "ld" | "ldu" => self.load(opcode, operands)?,
            "st" | "red" if self.opcode.contains(".async") => return self.unknown_instruction(),
            "st" => vec![self.store(opcode, operands)?],
            "atom" | "red" => vec![self.atomic(opcode, operands)?],
            "cp" => self.copy_async(opcode, operands)?,
            "tex" => vec![self.texture(opcode, operands)?],
            "membar" | "fence" => self.fence(opcode)?,
            "mbarrier" => vec![self.mbarrier(opcode, operands)?],
            "tensormap" => self.tensor_map(opcode, operands)?,
            "mma" => vec![self.multiply(opcode, operands)?],
            "wmma" => self.wmma(opcode, operands)?,
            "wgmma" => vec![self.warpgroup(opcode, operands)?],
            "ldmatrix" | "stmatrix" | "movmatrix" => vec![self.move_matrices(opcode, operands)?],
            "barrier" if self.opcode.contains(".cluster") => {
                self.cluster_barrier(opcode, operands)?
            }
            "bar" | "barrier" => vec![self.barrier(opcode, operands)?],
            "shfl" | "vote" | "match" | "redux" | "elect" | "activemask" => {
                vec![self.collective(opcode, operands)?]
            }
            "brx" => return self.indexed_branch(opcode, operands, guard),
            "bra" | "call" | "ret" | "exit" | "trap" | "brkpt" => {
                vec![self.control(opcode, operands)?]
            }
            "nanosleep" | "pmevent" | "prefetch" | "prefetchu" | "createpolicy"
            | "griddepcontrol" | "setmaxnreg" => {
                let ops = self.hint(opcode, operands)?;
                self.emit_guarded(ops, guard);
                return Ok(());
            }
            _ => {
                let ops = self.compute(operands)?;
                self.emit_guarded(ops, guard);
                return Ok(());
            }
        };
        self.need(opcode.is_used_up().then_some(()))?;
        self.emit_guarded(ops, guard);
        Ok(())
    }

    fn emit(&mut self, op: Op) {
        self.emit_guarded([op], None);
    }

    fn emit_guarded(&mut self, ops: impl IntoIterator<Item = Op>, guard: Option<Guard>) {
        self.code.extend(ops.into_iter().map(|op| Instruction {
            guard,
            op,
            opcode: self.opcode.into(),
            origin: self.origin,
        }));
    }

    /// Refuses the instruction if a modifier that it needs is missing.
    fn need<T>(&self, value: Option<T>) -> Result<T> {
        value.map_or_else(|| self.unknown_instruction(), Ok)
    }

    fn unknown_instruction<T>(&self) -> Result<T> {
        self.unsupported(format!("the instruction `{:.100}`", self.opcode))
    }

    fn unsupported<T>(&self, what: impl Into<String>) -> Result<T> {
        Err(LoadError::Unsupported {
            line: self.origin.ptx_line,
            what: what.into(),
        })
    }

    fn malformed<T>(&self, cause: impl Into<String>) -> Result<T> {
        Err(LoadError::malformed(self.origin.ptx_line, cause))
    }

    fn wrong_operands<T>(&self) -> Result<T> {
        self.malformed(format!(
            "these are not the operands that `{:.100}` takes",
            self.opcode
        ))
    }
}
