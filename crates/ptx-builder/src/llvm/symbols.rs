//! A module's functions and globals.

use super::context::Result;
use super::module::Module;
use super::raw::list;
use super::value::{Function, Global, Linkage, Value};

impl Module<'_> {
    pub fn functions(&self) -> Vec<Function<'_>> {
        let api = self.context.api;
        // SAFETY: the list is one of functions.
        let all = unsafe { list((api.GetFirstFunction)(self.raw), api.GetNextFunction) };
        all.into_iter()
            .map(|raw| Function(Value { module: self, raw }))
            .collect()
    }

    /// Its functions and its globals.
    pub fn symbols(&self) -> Vec<Value<'_>> {
        let functions = self.functions().into_iter().map(|function| *function);
        functions
            .chain(self.globals().into_iter().map(|global| *global))
            .collect()
    }

    pub fn globals(&self) -> Vec<Global<'_>> {
        let api = self.context.api;
        // SAFETY: the list is one of globals.
        let all = unsafe { list((api.GetFirstGlobal)(self.raw), api.GetNextGlobal) };
        all.into_iter()
            .map(|raw| Global(Value { module: self, raw }))
            .collect()
    }

    /// Deletes the chosen globals, except any that is still used.
    pub fn delete_globals(&mut self, is_chosen: impl Fn(Global) -> bool) {
        let chosen = self
            .globals()
            .into_iter()
            .filter(|&global| is_chosen(global));
        let unused: Vec<_> = chosen
            .filter(|global| !global.is_used())
            .map(|global| global.raw)
            .collect();
        // SAFETY: nothing refers to them, in the module or outside it.
        unused
            .into_iter()
            .for_each(|raw| unsafe { (self.context.api.DeleteGlobal)(raw) });
    }

    /// Links in only what is used of `bitcode`.
    pub fn link_on_demand(&mut self, bitcode: &[u8]) -> Result<()> {
        let other = Self::open(self.context, bitcode)?;
        other.offer_on_demand();
        self.absorb(other)
    }

    /// Has a module that links this one take only what it uses.
    pub fn offer_on_demand(&self) {
        for symbol in self.symbols() {
            if symbol.is_defined() && symbol.is_exported() && !symbol.name().starts_with("llvm.") {
                symbol.set_linkage(Linkage::OnDemand);
            }
        }
    }
}
