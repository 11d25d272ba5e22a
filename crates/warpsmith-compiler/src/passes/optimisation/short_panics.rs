//! Without this, the lanes of a warp may stay apart after a loop that has a bounds check.
//!
//! `ptxas` makes the lanes meet again after a loop whose trips differ between them. It overlooks the way out through a
//! panic only if that is a few instructions long, and the call of a failed bounds check is too long. Two of its four
//! arguments are constants: the location and the [trail](crate::passes::lowering::panics::backtraces). So this pass puts
//! each call's constants in tables, and the call passes the number of its row to a function that looks them up.

use crate::llvm::{Builder, Linkage, Module, Opcode, Place, Value, space};
use crate::passes::lowering::panics::add_cold_function;

pub(crate) fn run(module: &Module) {
    // `ptxas` 12.0 crashes on one more level of calls below a kernel that has `setmaxnreg`.
    let sets_registers =
        |it: &Value| it.assembly().is_some_and(|text| text.contains("setmaxnreg."));
    if module.instructions().iter().any(sets_registers) {
        return;
    }
    let never_returns = |function: Value| function.has_attribute(Place::Function, "noreturn");
    let mut panics = module.definitions();
    panics.retain(|&it| never_returns(it));
    for panic in panics {
        let mut calls = panic.call_sites();
        // A call that only another panic reaches is in no loop that matters.
        calls.retain(|call| {
            (call.function().is_kernel() || !never_returns(call.function()))
                && call.arguments().into_iter().any(is_constant_data)
                && call.users().is_empty()
        });
        let fits_a_table = |index: usize| {
            calls.iter().map(|call| call.operand(index)).all(|it| {
                is_constant_data(it)
                    || (it.as_int().is_some() && matches!(it.ty().int_bits(), Some(32 | 64)))
            })
        };
        let (constants, others): (Vec<_>, Vec<_>) =
            (0..panic.params().len()).partition(|&index| fits_a_table(index));
        // A row's number is no shorter than one constant, and `ptxas` itself takes out those of a single call.
        if calls.len() > 1 && constants.len() > 1 {
            shorten(module, panic, &calls, &constants, &others);
        }
    }
}

/// Whether `value` is the address of a constant, such as a `Location`.
fn is_constant_data(value: Value) -> bool {
    value.is_variable() && value.is_read_only() && value.ty().space() == 0
}

/// Makes the `calls` of `panic` pass a row's number in place of the arguments whose indices are `constants`.
fn shorten(module: &Module, panic: Value, calls: &[Value], constants: &[usize], others: &[usize]) {
    let (context, word) = (module.context, module.context.int(32));
    let pick =
        |values: &[Value], indices: &[usize]| Vec::from_iter(indices.iter().map(|&it| values[it]));
    let types = pick(&panic.params(), others).into_iter().map(Value::ty).chain([word]);
    let lookup = add_cold_function(module, "__warpsmith_failed", &Vec::from_iter(types));

    // The copies of a check in an unrolled loop share a row.
    let mut rows = Vec::new();
    for &call in calls {
        let row = crate::index_in(&mut rows, &pick(&call.arguments(), constants));
        let arguments = [pick(&call.arguments(), others), vec![word.constant(row as u64)]].concat();
        Builder::before(context, call).call(lookup, &arguments);
    }

    let builder = Builder::at_end(context, context.append_block(lookup));
    let (mut arguments, params) = (panic.params(), lookup.params());
    for (&index, &param) in others.iter().zip(&params) {
        arguments[index] = param;
    }
    let row = builder.cast(Opcode::ZExt, params[others.len()], context.int(64));
    for (column, &index) in constants.iter().enumerate() {
        let values = Vec::from_iter(rows.iter().map(|row| row[column]));
        let (ty, size) = (values[0].ty(), context.size_of(values[0].ty()));
        let offset = builder.binary(Opcode::Mul, row, row.ty().constant(size));
        arguments[index] = builder.load(ty, builder.moved(table(module, &values, size), offset));
    }
    // The copy has the calling convention. Its promises about arguments may hold for the first row only, but no
    // optimisation is left to use them.
    let call = builder.copy_of(calls[0]);
    arguments.into_iter().enumerate().for_each(|(index, it)| call.set_operand(index, it));
    builder.unreachable();
    lookup.drop_lines();
    calls.iter().for_each(|call| call.erase());
}

/// A constant array of `values`, each of which has `size` bytes.
fn table(module: &Module, values: &[Value], size: u64) -> Value {
    let contents = module.context.packed(values);
    let table = module.add_variable("__warpsmith_failures", contents.ty(), space::GLOBAL);
    table.set_initializer(contents);
    table.set_linkage(Linkage::Internal);
    table.set_alignment(size);
    table.make_read_only();
    table
}
