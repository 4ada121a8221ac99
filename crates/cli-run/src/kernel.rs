//! What a kernel takes: by its recorded Rust signature, or else by its `.param` list.

use std::collections::HashSet;
use std::fmt::{self, Display};

use lab::Result;
use ptx_parser::signature::{self, Half, Layout, Signature};
use ptx_parser::{Function, Instruction, Operand, Space, Statement, Type, Variable};

use crate::element::library_layout;
use crate::number::Scalar;
use crate::program::Program;

pub struct Kernel<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub name: &'a str,
    pub parameters: Vec<Parameter>,
}

/// What one `--arg` supplies.
pub struct Parameter {
    /// Absent where a compiler only numbered them.
    pub name: Option<String>,
    /// Its name in the PTX.
    pub symbol: String,
    /// As the signature or the PTX has it.
    pub type_name: String,
    pub role: Role,
    /// Of the value, or of the buffer's elements, where the Rust signature gives it.
    pub layout: Option<Layout>,
    /// The type of a number by the PTX alone, which declares C's `int` as `.u32`.
    pub declared: Option<Scalar>,
    pub bytes: usize,
    pub align: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Value,
    /// Takes two of the PTX's parameters: an address and a length.
    Slice {
        is_mutable: bool,
    },
    Pointer {
        is_mutable: bool,
    },
    Texture(TextureUse),
    /// A 64-bit integer in PTX, which may be a number or an address.
    Word {
        seems_address: bool,
    },
}

/// How a kernel reads a texture that it is given.
#[derive(Clone, Copy, PartialEq)]
pub struct TextureUse {
    /// The geometry of its `tex` instruction, the type read and the type of a coordinate.
    pub form: &'static str,
    /// Where the Rust signature gives them.
    pub channels: Option<usize>,
}

impl Role {
    pub fn is_slice(self) -> bool {
        matches!(self, Self::Slice { .. })
    }
}

impl<'a> Kernel<'a> {
    pub fn new(program: &'a Program, function: &'a Function) -> Result<Self> {
        let signature = Signature::read(&program.text, &function.name, &function.parameters)
            .map_err(|error| program.refusal(&error))?;
        let mut kernel = Self {
            program,
            function,
            name: program.name_of(function),
            parameters: Vec::new(),
        };
        kernel.parameters = match signature.parameters {
            Some(recorded) => recorded
                .into_iter()
                .map(|each| kernel.recorded(each))
                .collect(),
            None => signature
                .slots
                .iter()
                .map(|slot| kernel.declared(slot))
                .collect(),
        };
        Ok(kernel)
    }

    /// Whether the kernel's own code names this register or variable.
    pub fn mentions(&self, wanted: &str) -> bool {
        let mut operands = self.instructions().flat_map(|each| &each.operands);
        operands.any(|operand| name_in(operand) == Some(wanted))
    }

    /// Whether nothing in its code could write a buffer.
    pub fn stores_nothing(&self) -> bool {
        self.instructions().all(|each| {
            let name = each.opcode.split('.').next().unwrap_or_default();
            !matches!(
                name,
                "st" | "atom" | "red" | "call" | "cp" | "sust" | "wmma"
            )
        })
    }

    pub fn has_dynamic_shared_memory(&self) -> bool {
        self.program.syntax.variables.iter().any(|variable| {
            variable.space == Space::Shared && variable.count == 0 && self.mentions(&variable.name)
        })
    }

    /// The type of the kernel's first access to global memory, as a guess at its buffers' type.
    pub fn likely_element(&self) -> Scalar {
        self.instructions()
            .filter(|each| each.opcode.contains(".global") && !each.opcode.starts_with("cvta"))
            .find_map(|each| Scalar::named(each.opcode.rsplit('.').next()?))
            .unwrap_or(Scalar::F32)
    }

    /// Whether every access to global memory is of numbers like this, as far as PTX shows types.
    pub fn accesses_only(&self, scalar: Scalar) -> bool {
        let accesses = (self.instructions())
            .filter(|each| each.opcode.contains(".global") && !each.opcode.starts_with("cvta"));
        let mut types = accesses.map(|each| each.opcode.rsplit('.').next().and_then(Scalar::named));
        types.all(|it| {
            it.is_some_and(|it| (it.bytes(), it.is_float()) == (scalar.bytes(), scalar.is_float()))
        })
    }

    fn recorded(&self, recorded: signature::Parameter) -> Parameter {
        let variable = &self.function.parameters[recorded.slots.start];
        let fits = |layout: &Layout| {
            recorded.role != signature::Role::Value || layout.size == variable.bytes()
        };
        let by_name = library_layout(recorded.element_type()).filter(fits);
        // Older PTX has a float of 16 bits as its bits.
        let is_half = |layout: &Layout| {
            layout
                .number()
                .is_some_and(|it| Half::named(it.name).is_some())
        };
        let half = by_name.clone().filter(is_half);
        let texture = self.texture(&recorded.rust_type, &variable.name);
        Parameter {
            layout: half.or(recorded.layout).or(by_name),
            declared: None,
            name: Some(recorded.name).filter(|name| name != "_"),
            symbol: variable.name.clone(),
            type_name: recorded.rust_type,
            role: match recorded.role {
                signature::Role::Value => texture.map_or(Role::Value, Role::Texture),
                signature::Role::Slice => Role::Slice { is_mutable: false },
                signature::Role::OutputSlice => Role::Slice { is_mutable: true },
                signature::Role::Input => Role::Pointer { is_mutable: false },
                signature::Role::Output => Role::Pointer { is_mutable: true },
            },
            bytes: variable.bytes() as usize,
            align: variable.align.max(1) as usize,
        }
    }

    fn declared(&self, variable: &Variable) -> Parameter {
        let is_scalar = variable.count == 1;
        let role = match variable.element {
            _ if is_scalar && let Some(form) = self.texture_form(&variable.name) => {
                Role::Texture(TextureUse {
                    form,
                    channels: None,
                })
            }
            Type::U64 | Type::S64 | Type::B64 if is_scalar => Role::Word {
                seems_address: self.seems_address(&variable.name, 0),
            },
            _ => Role::Value,
        };
        let ptx_type = variable.element.name();
        Parameter {
            name: Some(variable.name.clone()).filter(|name| !name.contains("_param_")),
            symbol: variable.name.clone(),
            type_name: match role {
                Role::Word {
                    seems_address: true,
                } => "pointer".to_owned(),
                Role::Texture(_) => "texture".to_owned(),
                _ if is_scalar => format!(".{ptx_type}"),
                _ => format!("struct of {} bytes", variable.bytes()),
            },
            role,
            layout: None,
            declared: Scalar::named(ptx_type).filter(|_| is_scalar),
            bytes: variable.bytes() as usize,
            align: variable.align.max(1) as usize,
        }
    }

    /// For a parameter of one of `cuda_ext`'s texture types.
    fn texture(&self, rust_type: &str, symbol: &str) -> Option<TextureUse> {
        let (name, texel) = rust_type.split_once('<').unwrap_or((rust_type, "f32>"));
        let usual = match name.rsplit("::").next()? {
            "Texture1D" => "1d.f32.s32",
            "Texture2D" => "2d.f32.f32",
            _ => return None,
        };
        let channels = match texel.rsplit("::").next()? {
            "f32>" => Some(1),
            "Float4>" => Some(4),
            _ => None,
        };
        let form = self.texture_form(symbol).unwrap_or(usual);
        Some(TextureUse { form, channels })
    }

    /// Follows a parameter through moves to the first `tex` that takes it as its handle.
    fn texture_form(&self, symbol: &str) -> Option<&'static str> {
        let mut holders = HashSet::from([symbol]);
        for Instruction {
            opcode, operands, ..
        } in self.instructions()
        {
            let is_handle = |operand: &Operand| matches!(operand, Operand::Image { handle, .. } if holders.contains(&**handle));
            if operands.iter().any(is_handle) {
                let form = opcode.trim_start_matches("tex.").replace(".v4", "");
                let known = ["1d.f32.s32", "2d.f32.f32", "2d.f32.s32"];
                return Some(known.into_iter().find(|it| *it == form).unwrap_or("other"));
            }
            let source = operands.get(1).and_then(name_in);
            if (opcode.starts_with("ld.param") || opcode.starts_with("mov"))
                && source.is_some_and(|name| holders.contains(name))
            {
                holders.extend(operands.first().and_then(name_in));
            }
        }
        None
    }

    /// Follows the word at `offset` in a parameter through moves and additions, to see if it is
    /// used as an address. A compiler marks each address with `cvta`, so additions count only in
    /// code without that.
    pub fn seems_address(&self, symbol: &str, offset: usize) -> bool {
        let marks_addresses = self
            .instructions()
            .any(|each| each.opcode.starts_with("cvta.to"));
        let mut holders = HashSet::from([symbol]);
        for Instruction {
            opcode, operands, ..
        } in self.instructions()
        {
            let holds =
                |operand: &&Operand| name_in(operand).is_some_and(|name| holders.contains(name));
            let Some(used) = operands.iter().find(holds) else {
                continue;
            };
            let is_elsewhere =
                matches!(used, Operand::Address { offset: at, .. } if *at != offset as i64);
            if opcode.starts_with("ld.param") && is_elsewhere {
                continue;
            }
            if opcode.starts_with("ld.param")
                || opcode.starts_with("mov")
                || opcode.starts_with("add") && !marks_addresses
            {
                holders.extend(operands.first().and_then(name_in));
            } else if opcode.starts_with("cvta") || matches!(used, Operand::Address { .. }) {
                return true;
            }
        }
        false
    }

    fn instructions(&self) -> impl Iterator<Item = &'a Instruction> + use<'a> {
        let statements = self.function.body.iter().flatten();
        statements.filter_map(|statement| match statement {
            Statement::Instruction(instruction) => Some(instruction),
            _ => None,
        })
    }
}

fn name_in(operand: &Operand) -> Option<&str> {
    match operand {
        Operand::Name(name) | Operand::Offset(name, _) => Some(name),
        Operand::Address { base, .. } => base.as_deref(),
        _ => None,
    }
}

impl Display for Kernel<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(Parameter::to_string).collect();
        write!(formatter, "{}({})", self.name, parameters.join(", "))
    }
}

impl Display for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = &self.name {
            write!(formatter, "{name}: ")?;
        }
        formatter.write_str(&self.type_name)
    }
}
