//! Without this, the table of operations would need a row for each of the 384 forms of `wgmma`, with
//! up to 134 operands. One marker says which form it wants, and this writes the assembly.

use warpsmith_abi::operations::{Half, Op, Operand, Role};

use crate::analysis::calls::CallGraph;
use crate::llvm::{Builder, Context, Module, Place, Value};
use crate::{Error, operations};

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    let calls = module.calls_of(Op::Wgmma);
    if calls.is_empty() {
        return Ok(());
    }
    for call in calls {
        replace(module.context, call).ok_or(Error::Mismatch)?;
    }
    // Outside a kernel's own body, `ptxas` waits for each product before it starts the next.
    let steps = [Op::Wgmma, Op::WgmmaFence, Op::WgmmaCommit, Op::WgmmaWait];
    let is_step = |call: Value| operations::of(call).is_some_and(|op| steps.contains(&op));
    let users = CallGraph::new(module).reaching(is_step).into_iter();
    users.filter(|function| !function.is_kernel()).for_each(Value::force_inline);
    Ok(())
}

/// Which instruction a call asks for.
struct Form {
    /// The number of accumulators that each thread holds.
    count: usize,
    element: &'static str,
    a_in_registers: bool,
    /// For `a` and `b`, 1 if it is transposed and otherwise 0.
    transposed: [u64; 2],
}

impl Form {
    fn of(constants: &[Value]) -> Option<Self> {
        let numbers: Vec<_> = constants.iter().map(|it| it.as_int()).collect::<Option<_>>()?;
        let (&[count, half, a_in_registers, a, b], Role::Choice(names)) =
            (&numbers[..], Half::ROLE)
        else {
            return None;
        };
        let (count, element) = (count as usize, names.get(half as usize)?);
        Some(Self { count, element, a_in_registers: a_in_registers != 0, transposed: [a, b] })
    }

    /// The operands are the new accumulators, `add`, `b`, `a` and the old accumulators.
    fn text(&self) -> String {
        let Self { count, element, transposed: [a_transposed, b_transposed], .. } = *self;
        let list = |first: usize, count: usize| {
            (first..first + count).map(|index| format!("${index}")).collect::<Vec<_>>().join(", ")
        };
        let (accumulators, b, width) = (list(0, count), list(count + 1, 1), 2 * count);
        let (a, transposed) = match self.a_in_registers {
            false => (list(count + 2, 1), format!("{a_transposed}, {b_transposed}")),
            true => (format!("{{{}}}", list(count + 2, 4)), b_transposed.to_string()),
        };
        format!(
            "{{ .reg .pred p; setp.ne.b32 p, ${count}, 0; \
             wgmma.mma_async.sync.aligned.m64n{width}k16.f32.{element}.{element} \
             {{{accumulators}}}, {a}, {b}, p, 1, 1, {transposed}; }}"
        )
    }

    fn constraints(&self) -> String {
        let a = if self.a_in_registers { "r,r,r,r," } else { "l," };
        let tied: String = (0..self.count).map(|index| format!("{index},")).collect();
        format!("{}r,l,{a}{tied}~{{memory}}", "=r,".repeat(self.count))
    }
}

fn replace(context: Context, call: Value) -> Option<()> {
    let arguments = call.arguments();
    let (&[accumulators, a, b, add], constants) = arguments.split_first_chunk()?;
    let (form, builder) = (Form::of(constants)?, Builder::before(context, call));
    let place = |array, ty, index: usize| builder.offset(array, index as u64 * context.size_of(ty));
    let load = |array, ty, count| -> Vec<Value> {
        (0..count).map(|index| builder.load(ty, place(array, ty, index))).collect()
    };
    let a =
        if form.a_in_registers { load(a, context.int(32), 4) } else { load(a, context.int(64), 1) };
    let inputs = [vec![add, b], a, load(accumulators, context.f32(), form.count)].concat();
    let results = context.tuple(&vec![context.f32(); form.count]);
    let new = builder.assembly_with_effects(results, &form.text(), &form.constraints(), &inputs);
    new.set_option(operations::NAME, Op::Wgmma.row().name);
    new.add_attribute(Place::Function, "nounwind");
    for index in 0..form.count {
        builder.store(builder.field(new, index as u32), place(accumulators, context.f32(), index));
    }
    call.erase();
    Some(())
}
