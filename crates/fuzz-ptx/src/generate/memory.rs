//! Loads and stores. Each thread has an area of its own in local, shared and global memory, so
//! none of them race.

use ptx_parser::Type::{self, B32, B64, Pred};

use super::THREADS;
use super::builder::{Builder, types_in};

pub const AREA_BYTES: usize = 32;

const TYPES: &str = "{b8,u8,s8,b16,u16,s16,b32,u32,s32,b64,u64,s64,f32,f64}";

/// What one access moves.
struct Shape {
    /// Such as `.v2.s16`.
    suffix: String,
    element: Type,
    count: u32,
}

impl Shape {
    fn bytes(&self) -> u32 {
        self.element.bytes() * self.count
    }
}

impl Builder {
    /// Points `%local`, `%shared` and `%global` at the thread's areas, and fills those.
    pub fn prepare_memory(&mut self) {
        let bytes: Vec<_> = (0..AREA_BYTES)
            .map(|_| self.rng.u8(..).to_string())
            .collect();
        let bytes = bytes.join(", ");
        for space in ["const", "global"] {
            self.declarations +=
                &format!(".{space} .align 16 .b8 {space}_table[{AREA_BYTES}] = {{{bytes}}};\n");
        }
        self.line("mov.u64 %local, local_area;");
        self.line("mov.u64 %shared, shared_areas;");
        self.line("ld.param.u64 %global, [scratch];");
        self.line("cvta.to.global.u64 %global, %global;");
        for space in ["shared", "global"] {
            let last = THREADS * AREA_BYTES;
            self.line(format!("add.u64 %block_{space}, %{space}, {last};"));
            self.line(format!(
                "mad.wide.u32 %{space}, %thread, {AREA_BYTES}, %{space};"
            ));
        }
        let words = [(); 3].map(|()| self.fresh(B64));
        for (index, space) in ["local", "shared", "global"].into_iter().enumerate() {
            let (a, b) = (&words[index], &words[(index + 1) % 3]);
            self.line(format!("st.{space}.v2.b64 [%{space}], {{{a}, {b}}};"));
            self.line(format!("st.{space}.v2.b64 [%{space}+16], {{{b}, {a}}};"));
        }
    }

    /// The modifier and the register with which to reach an area in one of `spaces`. A generic
    /// pointer may lead to a different space in each lane.
    pub fn area(&mut self, spaces: &[&str]) -> (String, String) {
        let (space, other) = (self.pick(spaces), self.pick(spaces));
        if !self.one_in(3) {
            return (format!(".{space}"), format!("%{space}"));
        }
        let [first, second, pointer] = [(); 3].map(|()| self.register(B64));
        let choice = self.operand(Pred);
        self.line(format!("cvta.{space}.u64 {first}, %{space};"));
        self.line(format!("cvta.{other}.u64 {second}, %{other};"));
        self.line(format!("selp.b64 {pointer}, {first}, {second}, {choice};"));
        if self.one_in(3) {
            let opcode = self.expand("isspacep.{local,shared,global,const}");
            let result = self.exact_output(Pred);
            self.step(format!("{opcode} {result}, {pointer};"));
        }
        (String::new(), pointer)
    }

    /// An aligned place for `bytes` in the area at `base`, as a register plus a literal.
    pub fn place(&mut self, base: &str, bytes: u32) -> String {
        let (bytes, places) = (i64::from(bytes), AREA_BYTES as i64 / i64::from(bytes));
        let literal = bytes * self.rng.i64(0..places);
        if self.rng.bool() {
            return format!("[{base}+{literal}]");
        }
        let literal = literal * self.pick(&[1, -1]);
        let offset = self.input(B64, |rng, _| (bytes * rng.i64(0..places) - literal) as u64);
        let pointer = self.register(B64);
        self.line(format!("add.s64 {pointer}, {base}, {offset};"));
        format!("[{pointer}+{literal}]")
    }

    fn shape(&mut self) -> Shape {
        let element = types_in(&self.expand(TYPES))[0];
        let count = self.pick(&[1, 1, 2, 4]).min(16 / element.bytes());
        let suffix = match count {
            1 => format!(".{}", element.name()),
            _ => format!(".v{count}.{}", element.name()),
        };
        Shape {
            suffix,
            element,
            count,
        }
    }

    /// An ordering or a cache hint, where the space allows one.
    fn manner(&mut self, space: &str, strong: &str, hints: &str) -> String {
        match self.rng.u32(..4) {
            0 if matches!(space, ".shared" | ".global") => self.expand(strong),
            1 => self.expand(hints),
            _ => String::new(),
        }
    }

    pub fn store(&mut self) {
        let (space, base) = self.area(&["local", "shared", "global"]);
        let shape = self.shape();
        let place = self.place(&base, shape.bytes());
        let ty = self.widened_for("st", shape.element);
        let value = |_| match ty == shape.element {
            true => self.operand(ty),
            false => self.fresh(ty),
        };
        let values = vector((0..shape.count).map(value).collect());
        let strong = ".{volatile,relaxed.cta,relaxed.gpu,release.cta,release.gpu,release.sys}";
        let manner = self.manner(&space, strong, ".{weak,wb,cg,cs,wt}");
        let (guard, suffix) = (self.guard(), shape.suffix);
        self.line(format!(
            "{guard}st{manner}{space}{suffix} {place}, {values};"
        ));
        if self.one_in(4) {
            let fence = self.pick(&[
                "membar.{cta,gl,sys};",
                "fence{,.sc,.acq_rel}.{cta,gpu,sys};",
            ]);
            let fence = self.expand(fence);
            self.line(fence);
        }
    }

    pub fn load(&mut self) {
        let (space, base) = self.area(&["local", "shared", "global"]);
        let strong = ".{volatile,relaxed.cta,relaxed.sys,acquire.cta,acquire.gpu,acquire.sys}";
        let manner = self.manner(&space, strong, ".{weak,ca,cg,cs,cv}");
        self.load_from(&format!("ld{manner}{space}"), &base);
    }

    pub fn load_read_only(&mut self) {
        let (address, load) = self.pick(&[
            ("mov.u64 @, const_table;", "ld.const"),
            ("cvta.const.u64 @, const_table;", "ld"),
            ("mov.u64 @, global_table;", "ld.global.nc"),
            ("cvta.global.u64 @, global_table;", "ld"),
        ]);
        let base = self.register(B64);
        self.line(address.replace('@', &base));
        self.load_from(load, &base);
    }

    fn load_from(&mut self, opcode: &str, base: &str) {
        let shape = self.shape();
        let place = self.place(base, shape.bytes());
        let (ty, guard) = (self.widened_for("ld", shape.element), self.guard());
        let results = vector((0..shape.count).map(|_| self.exact_output(ty)).collect());
        let suffix = shape.suffix;
        self.step(format!("{guard}{opcode}{suffix} {results}, {place};"));
    }

    pub fn copy_asynchronously(&mut self) {
        let (cache, bytes) = self.pick(&[("ca", 4), ("ca", 8), ("ca", 16), ("cg", 16)]);
        let (to, from) = (self.place("%shared", bytes), self.place("%global", bytes));
        let rest = match self.rng.u32(..3) {
            0 => format!(", {}", self.input_below(u64::from(bytes) + 1)),
            1 => format!(", {}", self.operand(Pred)),
            _ => String::new(),
        };
        let wait = self.pick(&["wait_all", "commit_group;\ncp.async.wait_group 0"]);
        let result = self.exact_output(B32);
        self.step(format!(
            "cp.async.{cache}.shared.global {to}, {from}, {bytes}{rest};\n\
             cp.async.{wait};\n\
             ld.shared.b32 {result}, {to};"
        ));
    }
}

fn vector(registers: Vec<String>) -> String {
    match registers.as_slice() {
        [single] => single.clone(),
        _ => format!("{{{}}}", registers.join(", ")),
    }
}
