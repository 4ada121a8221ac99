//! The text of a kernel as it grows, and the registers that later instructions can read.

use fastrand::Rng;
use ptx_parser::Type;

use super::{Function, Input, Output, THREADS, edges};
use crate::agreement::Agreement;

pub const HEADER: &str = ".version 8.0\n.target sm_90";

/// From the header to the first statement. A register's letter gives its width.
pub const FRAME: &str = "
.visible .entry fuzz(.param .u64 inputs, .param .u64 outputs, .param .u64 scratch)
{
.reg .pred %p<2000>;
.reg .b16 %h<2000>;
.reg .b32 %r<2000>, %thread;
.reg .b64 %d<2000>, %in, %out, %local, %shared, %global, %block_shared, %block_global;
.local .align 16 .b8 local_area[32];
.shared .align 16 .b8 shared_areas[2080];
mov.u32 %thread, %tid.x;
ld.param.u64 %in, [inputs];
ld.param.u64 %out, [outputs];
cvta.to.global.u64 %in, %in;
cvta.to.global.u64 %out, %out;
mad.wide.u32 %in, %thread, 8, %in;
mad.wide.u32 %out, %thread, 8, %out;
";

pub struct Builder {
    pub rng: Rng,
    /// How many branches and loops surround the next statement.
    pub depth: u32,
    /// The lanes that reach the next statement, if the code has kept track of them.
    pub members: Option<String>,
    /// Variables and functions, for outside the kernel.
    pub declarations: String,
    body: String,
    inputs: Vec<Input>,
    outputs: Vec<Output>,
    /// The outputs before this index have been given their instruction.
    written: usize,
    names: u32,
}

impl Builder {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            depth: 0,
            members: Some("-1".to_owned()),
            declarations: String::new(),
            body: String::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            written: 0,
            names: 0,
        }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize]
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    /// Makes one choice in each pair of braces: `add.{u32,s32}` gives `add.u32` or `add.s32`.
    pub fn expand(&mut self, pattern: &str) -> String {
        let pieces = pattern.split(['{', '}']).enumerate();
        pieces
            .map(|(index, piece)| match index % 2 {
                0 => piece,
                _ => self.pick(&piece.split(',').collect::<Vec<_>>()),
            })
            .collect()
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn register(&mut self, ty: Type) -> String {
        self.name(match holder(ty) {
            Type::Pred => "%p",
            Type::B16 => "%h",
            Type::B32 => "%r",
            _ => "%d",
        })
    }

    /// Appends PTX that only prepares for an instruction under test.
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.body.extend([text.as_ref(), "\n"]);
    }

    /// Appends the PTX that writes the latest [`Self::output`]s.
    pub fn step(&mut self, text: String) {
        self.line(&text);
        for output in &mut self.outputs[self.written..] {
            output.instruction.clone_from(&text);
        }
        self.written = self.outputs.len();
    }

    /// A register for the next [`Self::step`] to write.
    pub fn output(&mut self, ty: Type, agreement: Agreement) -> String {
        let register = self.register(ty);
        self.outputs.push(Output {
            register: register.clone(),
            ty: if ty.is_float() { ty } else { holder(ty) },
            agreement,
            instruction: String::new(),
        });
        register
    }

    pub fn exact_output(&mut self, ty: Type) -> String {
        self.output(ty, Agreement::Exact)
    }

    /// A register that holds one of `draw`'s values in each thread.
    pub fn input(&mut self, ty: Type, mut draw: impl FnMut(&mut Rng, usize) -> u64) -> String {
        let mask = u64::MAX >> (64 - holder(ty).bits());
        let values = (0..THREADS).map(|thread| draw(&mut self.rng, thread) & mask);
        let values = values.collect();
        let address = format!("[%in+{}]", 8 * THREADS * self.inputs.len());
        let register = self.register(ty);
        if ty == Type::Pred {
            let word = self.register(Type::B32);
            self.line(format!("ld.global.b32 {word}, {address};"));
            self.line(format!("setp.ne.b32 {register}, {word}, 0;"));
        } else {
            let width = holder(ty).name();
            self.line(format!("ld.global.{width} {register}, {address};"));
        }
        self.inputs.push(Input {
            register: register.clone(),
            values,
        });
        register
    }

    pub fn input_below(&mut self, limit: u64) -> String {
        self.input(Type::U32, |rng, _| rng.u64(..limit))
    }

    /// Edge values, some of them close to the previous input's so that they tie or cancel.
    pub fn fresh(&mut self, ty: Type) -> String {
        if ty == Type::Pred {
            let odds = self.pick(&[0, 1, 16, 16, 16, 31, 32]);
            return self.input(ty, |rng, _| (rng.u32(..32) < odds).into());
        }
        let previous = self.inputs.last().map(|input| input.values.clone());
        self.input(ty, |rng, thread| match &previous {
            Some(previous) if rng.u32(..6) == 0 => edges::near(rng, ty, previous[thread]),
            _ => edges::value(rng, ty),
        })
    }

    /// A register whose every bit is the same on all devices.
    pub fn operand(&mut self, ty: Type) -> String {
        self.reuse_or_load(ty, false)
    }

    /// A register for arithmetic, which does not care which NaN it is given.
    pub fn number(&mut self, ty: Type) -> String {
        self.reuse_or_load(ty, true)
    }

    fn reuse_or_load(&mut self, ty: Type, takes_any_nan: bool) -> String {
        let usable: Vec<usize> = (0..self.written)
            .filter(|&index| {
                let output = &self.outputs[index];
                match output.agreement {
                    Agreement::Exact => holder(output.ty) == holder(ty),
                    Agreement::AnyNan => takes_any_nan && output.ty == ty,
                    Agreement::Within { .. } => false,
                }
            })
            .collect();
        if usable.is_empty() || !self.one_in(3) {
            return self.fresh(ty);
        }
        let index = self.pick(&usable);
        self.outputs[index].register.clone()
    }

    pub fn finish(self) -> Function {
        let mut ptx = format!("{HEADER}\n.address_size 64\n{}{FRAME}", self.declarations);
        // A thread that skips an instruction still has a value to store.
        for Output { register, ty, .. } in &self.outputs {
            ptx += &format!("mov.{} {register}, 0;\n", holder(*ty).name());
        }
        ptx += &self.body;
        for (row, Output { register, ty, .. }) in self.outputs.iter().enumerate() {
            let address = format!("[%out+{}]", 8 * THREADS * row);
            ptx += &match holder(*ty) {
                Type::Pred => {
                    format!("selp.b32 %r0, 1, 0, {register};\nst.global.b32 {address}, %r0;\n")
                }
                ty => format!("st.global.{} {address}, {register};\n", ty.name()),
            };
        }
        Function {
            ptx: ptx + "ret;\n}\n",
            inputs: self.inputs,
            outputs: self.outputs,
        }
    }
}

/// The type of the register that holds a `ty`.
fn holder(ty: Type) -> Type {
    match ty.bits() {
        1 => Type::Pred,
        8 | 16 => Type::B16,
        32 => Type::B32,
        _ => Type::B64,
    }
}

/// The types among an opcode's modifiers, in order.
pub fn types_in(opcode: &str) -> Vec<Type> {
    opcode.split('.').filter_map(Type::named).collect()
}
