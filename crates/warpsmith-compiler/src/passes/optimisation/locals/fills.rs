//! Without this, an array of more than 128 bytes is zeroed or copied one byte at a time, in a loop that
//! LLVM's back end writes. So is a slice, whatever its element.

use crate::Error;
use crate::llvm::{Builder, Linkage, Module, Opcode, Value};

/// The back end writes out a fill or a copy of fewer bytes than this, with wide accesses.
const SHORT: u64 = 128;
/// The widest access, in bytes.
const WIDEST: u64 = 16;
/// A constant length of up to this many words needs no loop.
const UNROLLED: u64 = 32;

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    let mut has_changed = false;
    for call in module.instructions() {
        let copies = call.calls_plain("memcpy");
        if !copies && !call.calls_plain("memset") {
            continue;
        }
        let arguments = call.arguments();
        let (pointers, length) = (&arguments[..1 + usize::from(copies)], arguments[2]);
        if length.as_int().is_some_and(|it| it < SHORT)
            || length.ty().int_bits() != Some(64)
            || pointers.iter().any(|it| it.ty().space() != 0)
        {
            continue;
        }
        if !copies {
            split_head(module, call);
        }
        let arguments = call.arguments();
        let (pointers, length) = (&arguments[..pointers.len()], arguments[2]);
        let alignments =
            pointers.iter().enumerate().map(|(index, &it)| alignment(module, call, index, it));
        let word = alignments.fold(WIDEST, u64::min);
        let is_unrolled = length.as_int().is_some_and(|it| it <= UNROLLED * word);
        if word > 1 {
            let helper = helper(module, copies, word, is_unrolled)?;
            Builder::before(module.context, call).call(helper, &arguments[..3]);
            call.erase();
            has_changed = true;
        }
    }
    if !has_changed {
        return Ok(());
    }
    for helper in module.definitions().into_iter().filter(|it| it.name().starts_with("fills.")) {
        helper.set_linkage(Linkage::Internal);
    }
    module.run(
        "always-inline,globaldce,function(instcombine<no-verify-fixpoint>,simplifycfg,\
         loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound;full-unroll-max=0>,instsimplify)",
    )
}

/// The stack slot that `pointer` is a constant number of bytes into, and that number.
fn place(module: &Module, pointer: Value) -> Option<(Value, u64)> {
    if pointer.is(Opcode::Alloca) {
        return Some((pointer, 0));
    }
    let (index, size) =
        module.context.single_index(Some(pointer).filter(|it| it.is(Opcode::GetElementPtr))?)?;
    let (slot, offset) = place(module, pointer.operand(0))?;
    Some((slot, offset.wrapping_add(index.as_int()?.wrapping_mul(size))))
}

/// If a long fill starts between two words of a stack slot, as it does after `stack[0] = root`, this gives
/// the odd bytes a fill of their own.
fn split_head(module: &Module, call: Value) -> Option<()> {
    let ((slot, offset), length) = (place(module, call.operand(0))?, call.operand(2));
    let head = Some(offset.wrapping_neg() % WIDEST).filter(|&it| it > 0)?;
    let rest = length.as_int()? - head;
    let builder = Builder::before(module.context, call);
    builder.copy_of(call).set_operand(2, length.ty().constant(head));
    call.set_operand(0, builder.offset(slot, offset + head));
    call.set_operand(2, length.ty().constant(rest));
    Some(())
}

/// The alignment of the pointer that is a call's argument `index`. A stack slot can be given more.
fn alignment(module: &Module, call: Value, index: usize, pointer: Value) -> u64 {
    match place(module, pointer) {
        Some((slot, offset)) => {
            slot.set_alignment(slot.alignment().max(WIDEST));
            1 << (offset | WIDEST).trailing_zeros()
        }
        None => call.argument_alignment(index),
    }
}

/// A function that fills or copies in words of this many bytes, and then does the odd bytes.
fn helper(module: &Module, copies: bool, word: u64, is_unrolled: bool) -> Result<Value, Error> {
    let name = format!("fills.{copies}.{word}.{is_unrolled}");
    if module.function(&name).is_none() {
        let ty = if word > 8 { "<4 x i32>".to_owned() } else { format!("i{}", 8 * word) };
        let (source, get, rest) = match copies {
            true => (
                "ptr",
                format!(
                    "%at = getelementptr {ty}, ptr %from, i64 %index\n%word = load {ty}, ptr %at, align {word}"
                ),
                "%tail = getelementptr i8, ptr %from, i64 %done\n\
                 call void @llvm.memcpy.p0.p0.i64(ptr %end, ptr %tail, i64 %odd, i1 false)",
            ),
            false => (
                "i8",
                format!(
                    "%one = insertelement <{word} x i8> poison, i8 %from, i64 0\n\
                     %all = shufflevector <{word} x i8> %one, <{word} x i8> poison, <{word} x i32> zeroinitializer\n\
                     %word = bitcast <{word} x i8> %all to {ty}"
                ),
                "call void @llvm.memset.p0.i64(ptr %end, i8 %from, i64 %odd, i1 false)",
            ),
        };
        let count = if is_unrolled { UNROLLED } else { 4 };
        let text = format!(
            "define void @{name}(ptr %to, {source} %from, i64 %length) alwaysinline {{
            start:
              %words = udiv i64 %length, {word}
              %none = icmp eq i64 %words, 0
              br i1 %none, label %finish, label %next
            next:
              %index = phi i64 [0, %start], [%after, %next]
              {get}
              %place = getelementptr {ty}, ptr %to, i64 %index
              store {ty} %word, ptr %place, align {word}
              %after = add nuw i64 %index, 1
              %more = icmp ne i64 %after, %words
              br i1 %more, label %next, label %finish, !llvm.loop !0
            finish:
              %done = mul i64 %words, {word}
              %odd = urem i64 %length, {word}
              %end = getelementptr i8, ptr %to, i64 %done
              {rest}
              ret void
            }}
            !0 = distinct !{{!0, !{{!\"llvm.loop.unroll.count\", i32 {count}}}}}"
        );
        module.link(module.context.parse(&text)?)?;
    }
    Ok(module.function(&name).expect("it is linked"))
}
