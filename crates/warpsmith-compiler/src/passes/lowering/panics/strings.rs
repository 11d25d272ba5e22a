//! Finds the formatters that only write one string, so that the host can show it.
//!
//! `RefCell`'s panics have such an operand and nothing else. So do many errors, a `String`, and an
//! enum without fields. Each such formatter gets a twin that returns the string.

use warpsmith_manifest::Style;

use crate::Error;
use crate::llvm::{Builder, Intrinsic, Module, Opcode, Place, Value};
use crate::rustc::library;

/// How the name of each twin starts.
const TWIN: &str = "panic.string_of.";

/// How many formatters may hand the work on to each other, as that of `&T` does to that of `T`.
const DEPTH: u32 = 4;

/// How many basic blocks may lie between the last call and the return. A loop exceeds any number.
const LAST_BLOCKS: u32 = 8;

/// How the string is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Writing {
    /// As it is, whatever the placeholder asks for.
    Verbatim,
    /// As a `str` in this style would be.
    Styled(Style),
}

const WRITINGS: [Writing; 3] =
    [Writing::Verbatim, Writing::Styled(Style::Display), Writing::Styled(Style::Debug)];

/// The function that a formatter's last call has to be, with the index of the string's address
/// among its arguments. The length follows that.
fn writer(function: Value) -> Option<(Writing, usize)> {
    let (style, string) = library::string_writer(function)?;
    Some((style.map_or(Writing::Verbatim, Writing::Styled), string))
}

/// Whether `function` is a formatter that writes one string. To find out, this may move the
/// function's variables into registers.
pub(crate) fn writes_one_string(module: &Module, function: Value) -> bool {
    writing(module, function, DEPTH).is_some()
}

fn writing(module: &Module, function: Value, depth: u32) -> Option<Writing> {
    let [_, formatter] = function.params()[..] else { return None };
    if !library::is_formatter(function) || function.is_declaration() || depth == 0 {
        return None;
    }
    let mut kinds = formatter.users().into_iter().map(|call| {
        let callee = call.callee().filter(|_| is_last(call))?;
        writer(callee).map(|(kind, _)| kind).or_else(|| writing(module, callee, depth - 1))
    });
    let kind = kinds.next()??;
    if !kinds.all(|other| other == Some(kind)) {
        return None;
    }
    // The string must outlive the function, so it cannot be on its stack.
    module.run_on(Some(function), "sroa").ok()?;
    (!function.instructions().iter().any(|it| it.is(Opcode::Alloca))).then_some(kind)
}

/// Whether its function returns after `call` with no other call, which could write or free.
fn is_last(call: Value) -> bool {
    let mut rest: Vec<_> =
        call.block().instructions().into_iter().skip_while(|&it| it != call).collect();
    rest.remove(0);
    for _ in 0..LAST_BLOCKS {
        let is_work = |it: &Value| it.is(Opcode::Call) && !it.calls(Intrinsic::Lifetime);
        let Some(end) = rest.last().filter(|_| !rest.iter().any(is_work)) else { break };
        match end.block().successors()[..] {
            [] => return end.is(Opcode::Ret),
            [next] => rest = next.instructions(),
            _ => break,
        }
    }
    false
}

fn twin_name(formatter: Value, kind: Writing) -> String {
    format!("{TWIN}{kind:?}.{}", formatter.name())
}

/// The twin of `formatter`, if it has one. It takes the value, and a place for the string's address
/// and length, which it leaves alone if it writes nothing.
pub(super) fn twin(module: &Module, formatter: Value) -> Option<(Value, Writing)> {
    let find = |kind| Some((module.function(&twin_name(formatter, kind))?, kind));
    WRITINGS.into_iter().find_map(find)
}

pub(super) fn twins(module: &Module) -> impl Iterator<Item = Value> {
    module.definitions().into_iter().filter(|function| function.name().starts_with(TWIN))
}

/// Gives each formatter that writes one string its twin: a copy of it, made by inlining, in which
/// the place for the string stands where the `Formatter` did.
pub(super) fn add_twins(module: &Module) -> Result<(), Error> {
    let context = module.context;
    for formatter in module.definitions() {
        let Some(kind) = writing(module, formatter, DEPTH) else { continue };
        let signature = context.void().function(&[context.pointer(); 2]);
        let twin = module.add_function(&twin_name(formatter, kind), signature);
        let builder = Builder::at_end(context, context.append_block(twin));
        builder.call(formatter, &twin.params());
        builder.return_nothing();
    }
    let calls = || twins(module).flat_map(|twin| twin.params()[1].users()).collect::<Vec<_>>();
    let writer_of = |call: Value| call.callee().and_then(writer);
    for _ in 0..DEPTH {
        let mut formatters = calls();
        formatters.retain(|&call| writer_of(call).is_none());
        if formatters.is_empty() {
            break;
        }
        for call in formatters {
            call.remove_attribute(Place::Function, "noinline");
            call.add_attribute(Place::Function, "alwaysinline");
        }
        module.run("always-inline")?;
    }
    for call in calls() {
        let (_, string) =
            writer_of(call).ok_or(Error::Llvm("a formatter was not inlined".into()))?;
        let (builder, place) = (Builder::before(context, call), call.function().params()[1]);
        builder.store(call.operand(string), place);
        builder.store(call.operand(string + 1), builder.offset(place, 8));
        call.replace(call.ty().zero());
    }
    Ok(())
}
