//! Without this, `core`'s read-modify-write atomics lose their ordering, and an atomic on a
//! thread's stack faults, since PTX has none for local memory. `compiler_fence` makes LLVM abort.

use crate::Error;
use crate::analysis::pointers::origins;
use crate::llvm::{Builder, Linkage, Module, Opcode, Ordering, Value};

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    for fence in module.instructions().into_iter().filter(|it| it.is(Opcode::Fence)) {
        if fence.is_single_threaded() {
            // Such a fence only keeps a compiler from moving accesses past it, as empty assembly does.
            let (builder, nothing) =
                (Builder::before(module.context, fence), module.context.void());
            builder.assembly_with_effects(nothing, "", "~{memory}", &[]);
            fence.erase();
        }
    }
    for update in
        module.instructions().into_iter().filter(|instruction| instruction.is(Opcode::AtomicRMW))
    {
        order_with_fences(module, update);
    }
    let mut guarded = false;
    for atomic in module.instructions().into_iter().filter(|&instruction| may_be_local(instruction))
    {
        guard(module, atomic)?;
        guarded = true;
    }
    for helper in
        module.definitions().into_iter().filter(|function| function.name().starts_with(HELPER))
    {
        helper.set_linkage(Linkage::Internal);
    }
    if guarded { module.run("always-inline,function(instsimplify),globaldce") } else { Ok(()) }
}

fn order_with_fences(module: &Module, update: Value) {
    use Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
    let ordering = update.ordering();
    if matches!(ordering, Release | AcqRel | SeqCst) {
        Builder::before(module.context, update).fence(if ordering == SeqCst {
            SeqCst
        } else {
            AcqRel
        });
    }
    if matches!(ordering, Acquire | AcqRel | SeqCst) {
        Builder::after(module.context, update).fence(AcqRel);
    }
    update.set_ordering(Relaxed);
}

fn address(atomic: Value) -> Value {
    atomic.operand(usize::from(atomic.is(Opcode::Store)))
}

fn may_be_local(instruction: Value) -> bool {
    let atomic = match instruction.opcode() {
        Some(Opcode::AtomicRMW | Opcode::AtomicCmpXchg) => true,
        Some(Opcode::Load | Opcode::Store) => instruction.ordering() != Ordering::NotAtomic,
        _ => false,
    };
    let elsewhere = |origin: &Value| {
        origin.is_constant() || (origin.is_param() && instruction.function().is_kernel())
    };
    atomic && !origins(address(instruction)).iter().all(elsewhere)
}

const HELPER: &str = "__warpsmith_atomic_";

/// Replaces `atomic` with a function that does plain accesses if the address is local.
fn guard(module: &Module, atomic: Value) -> Result<(), Error> {
    let operands = atomic.operands();
    let word = match atomic.opcode() {
        Some(Opcode::Load) => atomic.ty(),
        Some(Opcode::Store) => operands[0].ty(),
        _ => operands[1].ty(),
    };
    let size = module.context.size_of(word);
    let t = if word.is_pointer() { "ptr".to_owned() } else { format!("i{}", 8 * size) };
    let order = |ordering| match ordering {
        Ordering::Acquire => "acquire",
        Ordering::Release => "release",
        Ordering::AcqRel => "acq_rel",
        Ordering::SeqCst => "seq_cst",
        _ => "monotonic",
    };
    let (result, params, operation) = match atomic.opcode() {
        Some(Opcode::Load) => (
            t.clone(),
            "ptr %p".to_owned(),
            format!("load atomic {t}, ptr %p {}", order(atomic.ordering())),
        ),
        Some(Opcode::Store) => (
            "void".to_owned(),
            format!("{t} %v, ptr %p"),
            format!("store atomic {t} %v, ptr %p {}", order(atomic.ordering())),
        ),
        Some(Opcode::AtomicRMW) => (
            t.clone(),
            format!("ptr %p, {t} %v"),
            format!("atomicrmw {} ptr %p, {t} %v monotonic", op_name(atomic)?),
        ),
        _ => {
            let [success, failure] = atomic.exchange_orderings().map(order);
            (
                format!("{{ {t}, i1 }}"),
                format!("ptr %p, {t} %c, {t} %v"),
                format!("cmpxchg ptr %p, {t} %c, {t} %v {success} {failure}"),
            )
        }
    };
    let name: String =
        HELPER.chars().chain(operation.chars().filter(char::is_ascii_alphanumeric)).collect();
    if module.function(&name).is_none() {
        let finish = |call: &str, value: &str| match result.as_str() {
            "void" => format!("{call}\n ret void"),
            _ => format!("{value} = {call}\n ret {result} {value}"),
        };
        let access = finish(&format!("{operation}, align {size}"), "%atomic");
        let call = finish(&format!("call {result} @plain({params})"), "%plain");
        let helper = module.context.parse(&format!(
            "define internal {result} @plain({params}) alwaysinline {{
                {access}
            }}
            define {result} @{name}({params}) alwaysinline {{
                %is_local = call i1 @llvm.nvvm.isspacep.local(ptr %p)
                br i1 %is_local, label %local, label %visible
            local:
                {call}
            visible:
                {access}
            }}"
        ))?;
        helper.run_on(helper.function("plain"), "lower-atomic")?;
        module.link(helper)?;
    }
    let helper = module.function(&name).expect("it was just linked");
    atomic.replace(Builder::before(module.context, atomic).call(helper, &operands));
    Ok(())
}

/// The name of an `atomicrmw`'s operation in LLVM's text.
fn op_name(update: Value) -> Result<String, Error> {
    let op = update.atomic_op().ok_or(Error::Llvm("`core` has no such atomic operation".into()))?;
    Ok(format!("{op:?}").to_lowercase())
}
