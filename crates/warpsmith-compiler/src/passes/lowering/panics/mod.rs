//! Without this, any bounds check brings in `core::fmt`: a stack frame and dozens of registers on
//! the passing path, and nowhere for the message to go.
//!
//! Each panic's format string is taken apart at compile time and goes in the manifest. What is left
//! in the kernel is one call, with the operands in registers, of a function that writes the record.

pub(crate) mod backtraces;
pub(crate) mod elements;
pub(crate) mod recovery;
mod resolve;
pub(crate) mod separate_calls;
mod strings;
mod writers;

use std::collections::HashSet;

use warpsmith_abi::symbol;
use warpsmith_manifest::{Message, record};

pub(crate) use self::strings::writes_one_string;
use crate::Error;
use crate::analysis::calls::CallGraph;
use crate::llvm::{Linkage, Module, Place, Type, Value};
use crate::rustc::layout;
use crate::rustc::library::{self, PanicEntry};

/// The device crate's functions that format an operand and a whole message. Only a debug build keeps
/// them, and they run only where the host cannot do the work: each kernel that calls through a
/// pointer takes the driver seconds to compile.
pub(crate) const FORMATTERS: [&str; 2] = [symbol!(format_operand), symbol!(format_message)];

/// How the name of each function that records a message starts.
const WRITER: &str = "__warpsmith_panic_";

/// With a message's index after it, stands in the PTX for its index in the whole module's list.
pub(crate) const MESSAGE_NUMBER: &str = "__warpsmith_message_";

/// Adds a function for the path of a failed check. It never returns, and stays out of line.
pub(crate) fn add_cold_function(module: &Module, name: &str, params: &[Type]) -> Value {
    let function = module.add_function(name, module.context.void().function(params));
    function.set_linkage(Linkage::Internal);
    for attribute in ["noinline", "noreturn", "nounwind", "cold"] {
        function.add_attribute(Place::Function, attribute);
    }
    function
}

/// Returns the messages that records will refer to.
pub(crate) fn run(module: &Module) -> Result<Vec<Message>, Error> {
    let entry = |function| Some((function, library::panic_entry(function)?));
    let found: Vec<_> = module.functions().into_iter().filter_map(entry).collect();
    let messages = if found.is_empty() { Vec::new() } else { lower(module, found)? };
    let helpers = module.definitions().into_iter().filter(|function| {
        function.name().starts_with("panic.") || FORMATTERS.contains(&function.name().as_str())
    });
    helpers.for_each(|function| function.set_linkage(Linkage::Internal));
    module.run("globaldce")?;
    if formats_on_device(module) {
        // Each such kernel has its own copy of `core::fmt`, which inlining would make several times as large.
        let machinery = module.definitions().into_iter().filter(|&it| library::is_in_fmt(it));
        let calls = machinery.filter(|it| {
            !it.is_forced_inline() && !it.has_attribute(Place::Function, "inlinehint")
        });
        calls.for_each(|function| function.add_attribute(Place::Function, "noinline"));
    }
    // Such a panic would be a bare trap, with no message.
    if module.functions().into_iter().any(library::is_panic_handler) {
        return Err(Error::UnknownRust("`core` panics through an unknown function".to_owned()));
    }
    Ok(messages)
}

/// Whether a panic in `module`, on which this pass has run, formats an operand on the GPU.
pub(crate) fn formats_on_device(module: &Module) -> bool {
    FORMATTERS.into_iter().any(|name| module.function(name).is_some())
}

fn lower(module: &Module, entries: Vec<(Value, PanicEntry)>) -> Result<Vec<Message>, Error> {
    module.link(module.context.parse(&runtime())?)?;
    for (entry, kind) in entries {
        let replacement = match kind {
            PanicEntry::Ordinary => helper(module, "panic.fmt"),
            PanicEntry::NoUnwind => helper(module, "panic.nounwind"),
        };
        if entry.content_type() != replacement.content_type() {
            return Err(Error::UnknownRust(format!(
                "`{}` has an unknown signature",
                entry.demangled()
            )));
        }
        entry.replace_uses(replacement);
        replacement.force_inline();
    }
    let recursive = CallGraph::new(module).recursive();
    for function in module.definitions() {
        if builds_message(function) && !recursive.contains(&function) {
            function.force_inline();
        }
    }
    module.run("always-inline,globaldce")?;

    strings::add_twins(module)?;
    let pieces = resolve::run(module)?;
    let messages = writers::run(module, &pieces);
    // As a call, a twin would keep its operand on the stack, even where nothing panics.
    strings::twins(module).for_each(Value::force_inline);
    Ok(messages)
}

/// Whether a function must be part of its caller for the message to be seen whole, and for the
/// caller's variables to stay in registers.
fn builds_message(function: Value) -> bool {
    if function.has_attribute(Place::Function, "noreturn") {
        // Such as the bounds check's, these take numbers and a location, and all can share them.
        let pointers = function.params().iter().filter(|param| param.ty().is_pointer()).count();
        return pointers > 1 || !library::is_in_core(function);
    }
    library::makes_arguments(function)
}

/// The index of the message that `function` records, if it is one that records a message.
pub(crate) fn message_of(function: Value) -> Option<usize> {
    function.name().strip_prefix(WRITER)?.split('_').next()?.parse().ok()
}

/// The functions that can panic.
fn panicking(module: &Module) -> HashSet<Value> {
    let mut found =
        CallGraph::new(module).reaching(|it| it.callee().and_then(message_of).is_some());
    found.extend(module.definitions().into_iter().filter(|&it| message_of(it).is_some()));
    found
}

/// Decides whether a thread that panics exits, which leaves the device usable, or traps.
pub(crate) fn choose_ending(module: &Module, exits: bool) {
    for call in module.calls("panic.exits") {
        call.replace(call.ty().constant(exits.into()));
    }
}

fn runtime() -> String {
    let constants = [
        ("RECORD", record::ADDRESS_SYMBOL.to_owned()),
        ("LOCK", record::LOCK_SYMBOL.to_owned()),
        ("READY", record::READY.to_string()),
        ("MESSAGE", record::MESSAGE.to_string()),
        ("PLACE", record::PLACE.to_string()),
        ("CALLS", record::CALLS.to_string()),
        ("SLOT", record::SLOT.to_string()),
        ("LINE", layout::LOCATION_LINE.to_string()),
        ("LENGTH", layout::SECOND_WORD.to_string()),
    ];
    let fill =
        |text: String, (name, value): (&str, String)| text.replace(&format!("${name}"), &value);
    constants.into_iter().fold(include_str!("runtime.ll").to_owned(), fill)
}

/// A function of `runtime.ll`.
fn helper(module: &Module, name: &str) -> Value {
    module.function(name).unwrap_or_else(|| panic!("runtime.ll has `{name}`"))
}
