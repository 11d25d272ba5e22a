//! Turns one check from a branch into a call.

use std::collections::HashMap;

use crate::analysis::checks::passing_outcome;
use crate::llvm::{Block, Builder, Linkage, Module, Opcode, Place, Value};

/// How the name starts of each function that takes a check's flag and the arguments of its panic.
pub(super) const FOLDED: &str = "warpsmith.check.";

/// A branch to a block that does nothing but call a function which does not return.
pub(super) struct Check {
    pub(super) block: Block,
    /// The value of the block's flag that does not panic.
    passes: bool,
    /// The instructions that make the call's arguments.
    preparation: Vec<Value>,
    call: Value,
}

impl Check {
    /// The check that ends `block`, if there is one that can be folded.
    pub(super) fn ending(block: Block) -> Option<Self> {
        use Opcode::{BitCast, LShr, Phi, SExt, Trunc, ZExt};

        let passes =
            passing_outcome(block).filter(|_| !block.flag().is_some_and(Value::is_constant))?;
        let code = block.successors()[usize::from(passes)].instructions();
        let [ref preparation @ .., call, end] = code[..] else { return None };
        let callee = call.callee().filter(|callee| !callee.is_declaration())?;
        let is_pure =
            |it: &Value| matches!(it.opcode(), Some(Phi | Trunc | ZExt | SExt | BitCast | LShr));
        // The folded check will claim to read none of the kernel's variables, and to wait for no thread.
        let is_plain =
            |it: &Value| it.is_constant() || !(it.ty().is_pointer() || it.ty().is_aggregate());
        (end.is(Opcode::Unreachable)
            && preparation.iter().all(is_pure)
            && call.arguments().iter().all(is_plain)
            && !callee.has_attribute(Place::Function, "convergent"))
        .then(|| Self { block, passes, preparation: preparation.to_vec(), call })
    }

    pub(super) fn compares_with_constant(&self) -> bool {
        let comparison = self.block.flag().filter(|flag| flag.is(Opcode::ICmp));
        comparison.is_some_and(|it| it.operands().into_iter().any(Value::is_constant))
    }

    /// Adds the call, and makes the branch always pass.
    pub(super) fn fold(&self, module: &Module) {
        let (Some(flag), Some(panic)) = (self.block.flag(), self.call.callee()) else { return };
        let builder = Builder::before(module.context, self.block.terminator());
        let mut moved = HashMap::new();
        for &original in &self.preparation {
            if original.is(Opcode::Phi) {
                let ours = original.incoming().into_iter().find(|&(_, from)| from == self.block);
                moved.extend(ours.map(|(value, _)| (original, value)));
            } else {
                let copy = builder.copy_of(original);
                moved.iter().for_each(|(&old, &new)| copy.replace_operand(old, new));
                moved.insert(original, copy);
            }
        }
        let arguments = self.call.arguments().into_iter().map(|it| *moved.get(&it).unwrap_or(&it));
        let arguments: Vec<_> = [flag].into_iter().chain(arguments).collect();
        let call = builder.call(folded(module, panic, self.passes), &arguments);
        self.call.frames().take(1).for_each(|frame| call.set_frame(frame));
        self.block.fix_flag(self.passes);
    }
}

/// The function that calls `panic` with its other arguments, unless the first equals `passes`.
///
/// It is weak and never inlined, so LLVM goes by its attributes and not by its body. They say that it
/// may not return, so no load moves above it; and that it may unwind, so every store before it is made.
fn folded(module: &Module, panic: Value, passes: bool) -> Value {
    let (context, name) = (module.context, format!("{FOLDED}{passes}.{}", panic.name()));
    if let Some(function) = module.function(&name) {
        return function;
    }
    let types = [context.int(1)].into_iter().chain(panic.params().into_iter().map(Value::ty));
    let function = module.add_function(&name, context.void().function(&types.collect::<Vec<_>>()));
    function.set_linkage(Linkage::WeakOdr);
    function.add_attribute(Place::Function, "noinline");
    function.touch_no_visible_memory();
    let [start, fail, pass] = [(); 3].map(|()| context.append_block(function));
    let (params, [yes, no]) = (function.params(), if passes { [pass, fail] } else { [fail, pass] });
    Builder::at_end(context, start).branch(params[0], yes, no);
    Builder::at_end(context, pass).return_nothing();
    let builder = Builder::at_end(context, fail);
    builder.call(panic, &params[1..]).add_attribute(Place::Function, "noinline");
    builder.unreachable();
    function
}
