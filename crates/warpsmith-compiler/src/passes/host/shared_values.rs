//! Without this, a shuffle in the host's own crate could hand another thread a reference to a leaked
//! `core::cell::Cell`, and two threads could race on that. In a kernel crate, rustc refuses such a type.

use std::collections::{HashMap, HashSet};

use warpsmith_abi::operations::Op;
use warpsmith_job::Job;

use crate::diagnostic::Diagnostic;
use crate::exports::plain;
use crate::host;
use crate::llvm::{Module, Value};
use crate::passes::lowering::operations::of_marker;

pub(crate) fn check(module: &Module, job: &Job) -> Vec<Diagnostic> {
    let markers =
        module.functions().into_iter().filter(|&it| of_marker(it) == Some(Op::NoPointers));
    let mut requests = HashMap::new();
    let check = |call: Value| {
        let ty = call.source_function().and_then(|function| function.type_argument());
        let error = plain::check(ty, "threads cannot share").map(|error| {
            let located = error.clone().at(call, "here");
            let Some(host) = job.host.as_ref().filter(|_| !located.is_in(&job.source_root)) else {
                return located;
            };
            // All the code is a library's, as with a parallel iterator, and the user's is where it is asked for.
            let entry = outermost(call.function());
            let request = requests
                .entry(entry)
                .or_insert_with(|| host::request(module.context, host, &entry.name()));
            request.clone().map_or(located, |place| error.requested_at(Some(place)))
        });
        call.erase();
        error
    };
    markers.flat_map(|marker| marker.call_sites()).filter_map(check).collect()
}

/// The end of one chain of calls to `function`.
fn outermost(mut function: Value) -> Value {
    let mut seen = HashSet::from([function]);
    while let Some(caller) =
        function.call_sites().into_iter().map(Value::function).find(|&it| seen.insert(it))
    {
        function = caller;
    }
    function
}
