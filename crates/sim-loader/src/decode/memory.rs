//! Instructions that reach memory: [loads, stores and copies](https://docs.nvidia.com/cuda/parallel-thread-execution/#data-movement-and-conversion-instructions),
//! atomics and [texture fetches](https://docs.nvidia.com/cuda/parallel-thread-execution/#texture-instructions-tex).

use ptx_parser::{Operand, Space, Type, Version};
use sim_events::{Address, Register, Route, Scope, Semantics};
use simulator::alu::{Extension, Opcode, atomic_update};
use simulator::load_error::Result;
use simulator::memory::address::space_named;
use simulator::program::{AsyncCopy, Atomic, Op, TextureFetch, Transfer};

use super::symbols::Symbol;
use super::{Decoder, kernel_parameters};

/// Takes the modifiers that only advise a cache.
fn take_cache_hints(opcode: &mut Opcode<'_>) {
    let is_hint = |word: &str| {
        [
            "ca",
            "cg",
            "cs",
            "lu",
            "cv",
            "wb",
            "wt",
            "L1::no_allocate",
            "L2::64B",
            "L2::128B",
            "L2::256B",
        ]
        .contains(&word)
            || word.starts_with("L1::evict_")
            || word.starts_with("L2::evict_")
    };
    while opcode
        .take_with(|word| is_hint(word).then_some(()))
        .is_some()
    {}
}

pub fn take_scope(opcode: &mut Opcode<'_>) -> Option<Scope> {
    opcode.choose(&[
        ("cta", Scope::Block),
        // A block is always a cluster by itself.
        ("cluster", Scope::Block),
        ("gpu", Scope::Device),
        ("sys", Scope::System),
    ])
}

pub fn take_semantics(opcode: &mut Opcode<'_>) -> Option<Semantics> {
    opcode.choose(&[
        ("weak", Semantics::Weak),
        ("volatile", Semantics::Volatile),
        ("relaxed", Semantics::Relaxed),
        ("acquire", Semantics::Acquire),
        ("release", Semantics::Release),
        ("acq_rel", Semantics::AcquireRelease),
        ("sc", Semantics::SequentiallyConsistent),
    ])
}

fn elements(operand: &Operand) -> &[Operand] {
    match operand {
        Operand::Vector(elements) => elements,
        single => std::slice::from_ref(single),
    }
}

/// A weak access that another instruction is made of.
pub fn plain_transfer(address: Address, bits: usize, registers: &[Register]) -> Box<Transfer> {
    let element = match bits {
        8 => Type::B8,
        16 => Type::B16,
        32 => Type::B32,
        _ => Type::B64,
    };
    Box::new(Transfer {
        address,
        element,
        element_bytes: element.bytes(),
        extension: Extension::of(element),
        registers: registers.to_vec(),
        variable: None,
        dynamic_array: None,
        route: Route::Direct,
        semantics: Semantics::Weak,
        scope: Scope::Thread,
    })
}

impl<'a> Decoder<'a> {
    pub(super) fn load(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Vec<Op>> {
        let [values, address] = operands else {
            return self.wrong_operands();
        };
        let load = self.transfer(opcode, address, values, Self::destination)?;
        if load.address.space != Some(Space::Param) || load.address.base != Register::ZERO {
            return Ok(vec![Op::Load(Box::new(load))]);
        }
        let available = kernel_parameters(self.function)?
            .last()
            .map_or(0, |last| last.offset + last.bytes);
        let (ty, size) = (load.element, load.element_bytes as usize);
        let first = load.address.offset as usize;
        if first.saturating_add(load.registers.len() * size) > available {
            return self.malformed("this reads past the kernel's last parameter");
        }
        let read = |(index, destination): (usize, Register)| Op::ReadParameter {
            destination,
            offset: first + index * size,
            ty,
        };
        Ok(load.registers.into_iter().enumerate().map(read).collect())
    }

    pub(super) fn store(&mut self, opcode: &mut Opcode<'_>, operands: &'a [Operand]) -> Result<Op> {
        let [address, values] = operands else {
            return self.wrong_operands();
        };
        let store = self.transfer(opcode, address, values, Self::source)?;
        if store.address.space == Some(Space::Param) {
            return self.malformed("a kernel cannot write to its parameters");
        }
        Ok(Op::Store(Box::new(store)))
    }

    fn transfer(
        &mut self,
        opcode: &mut Opcode<'_>,
        address: &'a Operand,
        values: &'a Operand,
        register: fn(&mut Self, &'a Operand, Type) -> Result<Register>,
    ) -> Result<Transfer> {
        let route = match opcode.take("nc") {
            true => Route::ReadOnlyCache,
            false => Route::Direct,
        };
        take_cache_hints(opcode);
        let element = self.need(opcode.ty().filter(|&ty| ty != Type::Pred))?;
        if opcode.choose(&[("v2", 2), ("v4", 4)]).unwrap_or(1) != elements(values).len() {
            return self.wrong_operands();
        }
        let space = opcode.take_with(space_named);
        let semantics = take_semantics(opcode).unwrap_or(Semantics::Weak);
        let scope = take_scope(opcode).unwrap_or(match semantics {
            Semantics::Weak => Scope::Thread,
            _ => Scope::System,
        });
        self.need(opcode.is_used_up().then_some(()))?;
        let mut sizes = elements(values).iter().filter_map(|value| match value {
            Operand::Name(name) => match self.find(name)? {
                Symbol::Register(_, ty) => Some(ty.bits()),
                _ => None,
            },
            _ => None,
        });
        if sizes
            .next()
            .is_some_and(|first| sizes.any(|size| size != first))
        {
            return self.malformed("the registers of a vector differ in size");
        }
        if element.bytes() as usize * elements(values).len() > 16 {
            return self.malformed("a vector has at most 16 bytes");
        }
        Ok(Transfer {
            address: self.accessed(address, space, semantics)?,
            variable: self.local_variable(address),
            dynamic_array: self.dynamic_array(address),
            route,
            element,
            element_bytes: element.bytes(),
            extension: Extension::of(element),
            registers: elements(values)
                .iter()
                .map(|value| register(self, value, element))
                .collect::<Result<_>>()?,
            semantics,
            scope,
        })
    }

    /// The address of an access, which lets blocks communicate if it is strong and may be global.
    fn accessed(
        &mut self,
        operand: &'a Operand,
        space: Option<Space>,
        semantics: Semantics,
    ) -> Result<Address> {
        let address = self.address(operand, space)?;
        self.uses.communicates |=
            semantics != Semantics::Weak && matches!(address.space, None | Some(Space::Global));
        Ok(address)
    }

    pub(super) fn atomic(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Op> {
        let ty = self.need(opcode.ty().filter(|ty| ty.bits() >= 16))?;
        let (update, count) = self.need(atomic_update(opcode, ty))?;
        let space = opcode.take_with(space_named);
        if !matches!(space, None | Some(Space::Global | Space::Shared)) {
            let opcode = self.opcode;
            return self.malformed(format!(
                "PTX has no `{opcode:.100}`: atomics work only on global and shared memory"
            ));
        }
        let semantics = take_semantics(opcode).unwrap_or(Semantics::Relaxed);
        let scope = take_scope(opcode).unwrap_or(Scope::Device);
        self.need(opcode.is_used_up().then_some(()))?;
        let (result, address, values) = match (opcode.name, operands) {
            ("atom", [result, address, values @ ..]) if values.len() == count => {
                (Some(result), address, values)
            }
            ("red", [address, values @ ..]) if values.len() == count => (None, address, values),
            _ => return self.wrong_operands(),
        };
        let mut sources = [Register::ZERO; 2];
        for (source, value) in sources.iter_mut().zip(values) {
            *source = self.source(value, ty)?;
        }
        let is_read = matches!(result, Some(Operand::Name(name)) if name != "_" && self.mentions[name.as_str()] > 1);
        let destination = result
            .map(|result| self.destination(result, ty))
            .transpose()?
            .filter(|_| is_read);
        Ok(Op::Atomic(Box::new(Atomic {
            address: self.accessed(address, space, semantics)?,
            ty,
            destination,
            operands: sources,
            compares: count == 2,
            adds_floats: ty.is_float() && self.opcode.split('.').any(|word| word == "add"),
            update,
            semantics,
            scope,
        })))
    }

    pub(super) fn copy_async(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Vec<Op>> {
        self.need(opcode.one_of(&["async"]))?;
        if opcode.take("bulk") {
            return self.bulk(opcode, operands);
        }
        if opcode.take("mbarrier") {
            return Ok(vec![self.arrive_after_copies(opcode, operands)?]);
        }
        match (
            opcode.one_of(&["commit_group", "wait_group", "wait_all", "ca", "cg"]),
            operands,
        ) {
            (None, _) => self.unknown_instruction(),

            (Some("commit_group"), []) => Ok(vec![Op::CommitCopies]),
            (Some("wait_group"), [Operand::Integer(groups)]) => {
                Ok(vec![Op::AwaitCopies(*groups as u32)])
            }
            (Some("wait_all"), []) => Ok(vec![Op::CommitCopies, Op::AwaitCopies(0)]),
            (Some("ca" | "cg"), [to, from, Operand::Integer(bytes @ (4 | 8 | 16)), rest @ ..]) => {
                take_cache_hints(opcode);
                self.need(
                    opcode
                        .one_of(&["shared", "shared::cta"])
                        .and(opcode.one_of(&["global"])),
                )?;
                let whole = self.rows.literal(*bytes as u64);
                let source_bytes = match rest {
                    [] => whole,
                    [count] => match self.source(count, Type::Pred) {
                        Ok(ignore) if !matches!(count, Operand::Integer(_)) => {
                            if self.rules.dialect.version < (Version { major: 7, minor: 5 }) {
                                return self
                                    .malformed("a predicate there needs `.version 7.5` or later");
                            }
                            self.compute_scratch("selp.b32", &[Register::ZERO, whole, ignore])?
                        }
                        _ => self.source(count, Type::U32)?,
                    },
                    _ => return self.unknown_instruction(),
                };
                let (to, from) = (
                    self.address(to, Some(Space::Shared))?,
                    self.address(from, Some(Space::Global))?,
                );
                Ok(vec![Op::CopyAsync(Box::new(AsyncCopy {
                    to,
                    from,
                    bytes: *bytes as u32,
                    source_bytes,
                }))])
            }
            _ => self.wrong_operands(),
        }
    }

    pub(super) fn texture(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Op> {
        // No texture here has mipmaps, so any level of detail is the one level.
        let operands = match operands {
            [rest @ .., _level] if opcode.take("level") => rest,
            _ => operands,
        };
        let axes = self.need(opcode.choose(&[("1d", 1), ("2d", 2), ("3d", 3)]))?;
        let result = self.need(opcode.one_of(&["v4"]).and(opcode.ty_among(&[
            Type::U32,
            Type::S32,
            Type::F32,
        ])))?;
        let coordinate = self.need(opcode.ty_among(&[Type::S32, Type::F32]))?;
        self.need(opcode.is_used_up().then_some(()))?;
        match operands {
            [
                Operand::Vector(channels),
                Operand::Image {
                    handle,
                    coordinates,
                },
            ] if channels.len() == 4 && coordinates.len() >= axes => {
                Ok(Op::Texture(Box::new(TextureFetch {
                    handle: self.register(handle, Type::U64)?,
                    coordinates: coordinates[..axes]
                        .iter()
                        .map(|value| self.source(value, coordinate))
                        .collect::<Result<_>>()?,
                    is_indexed: coordinate == Type::S32,
                    destinations: channels
                        .iter()
                        .map(|channel| self.destination(channel, result))
                        .collect::<Result<_>>()?,
                })))
            }
            _ => self.wrong_operands(),
        }
    }
}
