//! Without this, `x as u32` takes five instructions. Rust saturates such a cast, and LLVM adds comparisons
//! for that, though PTX's conversion saturates by itself.

use crate::llvm::{Builder, Intrinsic, Module, Opcode, Value};

pub(crate) fn run(module: &Module) {
    for call in module.instructions() {
        if let Some(Intrinsic::SaturatingCast { signed }) = call.intrinsic() {
            convert(module, call, signed);
        }
    }
}

fn convert(module: &Module, call: Value, signed: bool) -> Option<()> {
    let (context, float) = (module.context, call.operand(0));
    let (from, register) = [(context.f32(), (32, 'f')), (context.f64(), (64, 'd'))]
        .into_iter()
        .find(|it| it.0 == float.ty())?
        .1;
    let bits = call.ty().int_bits().filter(|it| [8, 16, 32, 64].contains(it))?;
    let (builder, ty, sign) =
        (Builder::before(context, call), context.int(bits.max(32)), if signed { 's' } else { 'u' });
    let text = format!("cvt.rzi.{sign}{}.f{from} $0, $1;", bits.max(32));
    let mut result = builder.assembly(
        ty,
        &text,
        &format!("={},{register}", if bits > 32 { 'l' } else { 'r' }),
        &[float],
    );
    // The PTX ISA makes a NaN 0 only if neither type has 64 bits.
    if from == 64 || bits == 64 {
        result = builder.select(builder.is_nan(float), ty.zero(), result);
    }
    if bits < 32 {
        let most = (1_u32 << (bits - u32::from(signed))) - 1;
        for (name, limit) in
            [("min", most), ("max", !most)].into_iter().take(1 + usize::from(signed))
        {
            let extreme = module.declare(&format!("llvm.{sign}{name}.i32"), ty.function(&[ty, ty]));
            result = builder.call(extreme, &[result, ty.constant(limit.into())]);
        }
    }
    call.replace(builder.cast(Opcode::Trunc, result, call.ty()));
    Some(())
}
