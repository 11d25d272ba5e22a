//! Without this, a function that calls another twice, which calls a third twice, doubles a kernel with
//! each level, and neither LLVM nor `ptxas` ever finishes. `#[inline(always)]` knows no limit at all, and
//! LLVM's own is on each callee and not on the whole, and starts afresh each time that it inlines.
//!
//! So a kernel has budgets. In one that exceeds them, large functions with several calls stay functions.
//! A long chain of calls is also cut, since LLVM takes time as the cube of the depth to which it inlines.

use std::collections::{HashMap, HashSet};

use crate::analysis::calls::{CallGraph, reachable, size_with_callees};
use crate::llvm::{Module, Place, Value};

/// A limit on one kind of inlining. Its sizes count instructions that are not yet optimised, of which
/// about a third are left for `ptxas`.
struct Budget {
    /// Whether a function is inlined in this way.
    covers: fn(Value) -> bool,
    /// The size that a kernel may have with all of those inlined.
    total: usize,
    /// What is done, in a larger kernel, to a function that is too large to be copied.
    withdraw: fn(Value),
}

const BUDGETS: [Budget; 2] = [
    // LLVM declines most of what it may inline, so this budget is far larger than the next.
    Budget { covers: may_be_inlined, total: 1_000_000, withdraw: forbid_inlining },
    // LLVM then decides for each call, so a function that folds to little is still inlined.
    Budget { covers: Value::is_forced_inline, total: 60_000, withdraw: Value::stop_forcing_inline },
];

/// How many times its size as written a kernel may grow to, under either budget.
const MOST_GROWTH: usize = 48;
/// The size that a kernel may grow to, however little is written.
const ALWAYS_ALLOWED: usize = 20_000;
/// Where a budget is exceeded, the size that a function may have and still be copied. A call costs little
/// beside so much.
const LARGEST_COPY: usize = 1000;
/// The most calls that may be inlined one within another. Iterators' adaptors make some dozens.
const DEEPEST: usize = 128;

pub(crate) fn run(module: &Module) {
    let functions = CallGraph::new(module).bottom_up();
    BUDGETS.iter().for_each(|budget| budget.apply(&functions));
    limit_depth(&functions);
}

impl Budget {
    /// Each of the `functions` comes after those that it calls.
    fn apply(&self, functions: &[Value]) {
        let too_large = self.in_large_kernels(functions);
        let mut kept = HashMap::new();
        for &function in functions.iter().filter(|&it| too_large.contains(it) && (self.covers)(*it))
        {
            let size = size_with_callees(function, &kept);
            if size <= LARGEST_COPY || function.call_sites().len() <= 1 {
                kept.insert(function, size);
            } else {
                (self.withdraw)(function);
            }
        }
    }

    /// All that the kernels which exceed the budget reach.
    fn in_large_kernels(&self, functions: &[Value]) -> HashSet<Value> {
        let (mut inlined, mut apart) = (HashMap::new(), HashMap::new());
        for &function in functions {
            let size = size_with_callees(function, &inlined);
            if (self.covers)(function) { &mut inlined } else { &mut apart }.insert(function, size);
        }
        let is_too_large = |reached: &Vec<Value>| {
            let sizes = reached.iter().filter_map(|symbol| apart.get(symbol).copied());
            let functions = reached.iter().filter(|symbol| symbol.is_function());
            let written = || functions.map(|function| function.instructions().len()).sum::<usize>();
            let size = sizes.fold(0, usize::saturating_add);
            size > self.total || (size > ALWAYS_ALLOWED && size > MOST_GROWTH * written())
        };
        let kernels = functions.iter().copied().filter(|function| function.is_kernel());
        kernels.map(reachable).filter(is_too_large).flatten().collect()
    }
}

/// Each of the `functions` comes after those that it calls.
fn limit_depth(functions: &[Value]) {
    let mut depths = HashMap::new();
    for &function in functions.iter().filter(|&&function| may_be_inlined(function)) {
        let depth: usize = depths.get(&function).copied().unwrap_or(1);
        if depth > DEEPEST {
            forbid_inlining(function);
            continue;
        }
        for call in function.call_sites() {
            let callers = depths.entry(call.function()).or_default();
            *callers = (depth + 1).max(*callers);
        }
    }
}

fn may_be_inlined(function: Value) -> bool {
    !function.is_kernel() && !function.has_attribute(Place::Function, "noinline")
}

fn forbid_inlining(function: Value) {
    function.stop_forcing_inline();
    function.add_attribute(Place::Function, "noinline");
}

/// These modules are too long for file tests.
#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use crate::Arch;
    use crate::llvm::{self, Context, Place};

    /// Which `#[inline(always)]` functions are no longer so, and whether each has become `noinline`. The
    /// first has so many `stores`, and each of the others calls the one before it as `calls` says.
    fn withdrawn(stores: usize, calls: &[usize]) -> Vec<(usize, bool)> {
        let body = "store volatile i32 1, ptr null\n".repeat(stores);
        let mut text = format!("define internal void @f0() alwaysinline {{ {body} ret void }}\n");
        for (below, &count) in calls.iter().enumerate() {
            let (name, body) = (below + 1, format!("call void @f{below}()\n").repeat(count));
            _ = writeln!(
                text,
                "define internal void @f{name}() alwaysinline {{ {body} ret void }}"
            );
        }
        _ = writeln!(
            text,
            "define ptx_kernel void @k() {{ call void @f{}() ret void }}",
            calls.len()
        );
        llvm::open_for_tests();
        let run = |context: Context| {
            let module = context.parse(&text).unwrap();
            super::run(&module);
            let functions = module.definitions().into_iter().take(calls.len() + 1).enumerate();
            let changed = functions.filter(|(_, function)| !function.is_forced_inline());
            changed.map(|(at, it)| (at, it.has_attribute(Place::Function, "noinline"))).collect()
        };
        Context::scope(Arch::default(), run).unwrap()
    }

    #[test]
    fn beyond_the_budget_llvm_decides_on_a_large_function() {
        assert_eq!(withdrawn(2000, &[29]), []);
        assert_eq!(withdrawn(2000, &[31]), [(0, false)]);
    }

    #[test]
    fn a_long_chain_is_cut() {
        assert_eq!(withdrawn(1, &[1; 300]), [(128, true), (257, true)]);
    }
}
