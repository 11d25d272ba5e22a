//! Without this, a panic in a helper would not say which call of the helper failed.
//!
//! By now LLVM has inlined what it will, and each call that leads to a panic knows the lines that it was inlined
//! through. Those go to the manifest, as [`warpsmith_manifest::Calls`] describes, and the call passes its own number
//! in a trail. A function that never returns runs only once a check has failed, so its trail adds nothing to
//! the passing path. Any other function takes a trail in a debug build alone.

use std::collections::{HashMap, HashSet};

use warpsmith_manifest::{Call, Callee, Calls};

use crate::Job;
use crate::llvm::{Builder, Module, Opcode, Place, Value};
use crate::sources::{Owner, shown, written_frames};

/// With a function's index after it, stands in the PTX for one more than its index in the whole module's list.
pub(crate) const FUNCTION_NUMBER: &str = "__warpsmith_function_";

/// How the assembly in `runtime.ll` ends that stands for the writer's number, and for its trail.
const WRITER: &str = "// the writer";
const TRAIL: &str = "// the trail";

pub(crate) fn run(module: &Module, job: &Job) -> Calls {
    let mut indirect = module.instructions();
    indirect.retain(|it| it.is_indirect_call());
    let mut functions = leading_to_panics(module, &indirect);
    let can_track = |function: Value| {
        function.is_local()
            && !function.is_address_taken()
            && (job.track_calls || function.has_attribute(Place::Function, "noreturn"))
    };
    let sites = functions.iter().flat_map(|&function| calls_of(function, &indirect));
    let places = sites.flat_map(written_frames).filter_map(|frame| frame.location());
    // Kernels that have none of the user's lines, as a library's own do, show those of that library.
    let owner = places.map(|it| Owner::of(&it)).min().filter(|&it| it != Owner::Library);
    let mut table = Calls::default();
    let has_several_calls = |function: &Value| {
        let within = |site: Value| Some(site.function()).filter(|it| !it.is_kernel());
        let describe = |site: Value| (within(site), lines(site, owner, job, &mut table.files));
        function.call_sites().into_iter().map(describe).collect::<HashSet<_>>().len() > 1
    };
    let has_trail = need_trails(&functions, has_several_calls, can_track);
    let (context, word) = (module.context, module.context.int(32));
    for (function, _) in functions.iter_mut().zip(&has_trail).filter(|it| *it.1) {
        *function = module.append_param(*function, word);
    }
    let indices: HashMap<Value, usize> = functions.iter().copied().zip(0..).collect();
    let trail_of = |function: Value| {
        indices
            .get(&function)
            .filter(|&&index| has_trail[index])
            .and_then(|_| function.params().pop())
    };

    for (index, &function) in functions.iter().enumerate() {
        let mut callee = Callee { calls: Vec::new(), untracked: !can_track(function) };
        let (mut numbers, mut sites) = (HashMap::new(), Vec::new());
        for site in calls_of(function, &indirect) {
            let at = lines(site, owner, job, &mut table.files);
            let call = Call { at, within: indices.get(&site.function()).copied() };
            // An unrolled loop has many copies of one call.
            let number = numbers.entry(call).or_insert_with_key(|call| {
                callee.calls.push(call.clone());
                callee.calls.len() as u64 - 1
            });
            sites.push((site, word.constant(*number)));
        }
        for (site, number) in sites.into_iter().filter(|_| has_trail[index]) {
            let builder = Builder::before(context, site);
            let trail = trail_of(site.function()).map_or(number, |outer| {
                let shifted =
                    builder.binary(Opcode::Shl, outer, word.constant(callee.bits().into()));
                builder.binary(Opcode::Or, shifted, number)
            });
            site.set_operand(function.params().len() - 1, trail);
        }
        for marker in markers(function, WRITER) {
            let load = format!("mov.u32 $0, {FUNCTION_NUMBER}{index};");
            marker.replace(Builder::before(context, marker).assembly_with_effects(
                word,
                &load,
                "=r",
                &[],
            ));
        }
        for marker in markers(function, TRAIL) {
            marker.replace(trail_of(function).unwrap_or(word.zero()));
        }
        table.functions.push(callee);
    }
    table
}

fn markers(function: Value, ending: &str) -> Vec<Value> {
    let is_marker = |it: &Value| it.assembly().is_some_and(|text| text.ends_with(ending));
    function.instructions().into_iter().filter(is_marker).collect()
}

/// The calls that may be of `function`. If its address is taken, that includes each of the `indirect` ones that
/// has the right arguments.
fn calls_of(function: Value, indirect: &[Value]) -> Vec<Value> {
    let types = |values: Vec<Value>| Vec::from_iter(values.into_iter().map(Value::ty));
    let mut calls = function.call_sites();
    if function.is_address_taken() {
        calls
            .extend(indirect.iter().filter(|it| types(it.arguments()) == types(function.params())));
    }
    calls
}

/// The functions that write a record, and all but the kernels that call one, directly or not.
fn leading_to_panics(module: &Module, indirect: &[Value]) -> Vec<Value> {
    let mut functions = module.definitions();
    let writers = functions.iter().copied().filter(|&it| super::message_of(it).is_some());
    let (mut found, mut pending) = (HashSet::new(), Vec::from_iter(writers));
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            pending.extend(calls_of(function, indirect).into_iter().map(Value::function));
        }
    }
    functions.retain(|function| found.contains(function) && !function.is_kernel());
    functions
}

/// Whether each of the `functions` is to take a trail. One whose calls are all copies of one needs none, unless its
/// caller has a trail to pass on.
fn need_trails(
    functions: &[Value],
    has_several_calls: impl FnMut(&Value) -> bool,
    can_track: impl Fn(Value) -> bool,
) -> Vec<bool> {
    let mut needy = HashSet::new();
    let mut pending = Vec::from_iter(functions.iter().copied().filter(has_several_calls));
    let all = HashSet::<Value>::from_iter(functions.iter().copied());
    while let Some(function) = pending.pop() {
        if can_track(function) && needy.insert(function) {
            let callees = function.instructions().into_iter().filter_map(Value::callee);
            pending.extend(callees.filter(|callee| all.contains(callee)));
        }
    }
    functions.iter().map(|function| needy.contains(function)).collect()
}

/// Those lines of a call that are the `owner`'s, whose paths are added to `files`.
fn lines(
    site: Value,
    owner: Option<Owner>,
    job: &Job,
    files: &mut Vec<String>,
) -> Vec<(usize, u32, u32)> {
    let places = written_frames(site).into_iter().filter_map(|frame| frame.location_or_file());
    let owned = places.filter(|place| Some(Owner::of(place)) == owner);
    owned
        .map(|it| (crate::index_in(files, &shown(&it.file, &job.source_root)), it.line, it.column))
        .collect()
}
