//! The functions of a flattened kernel that the analyses go through one by one.
//!
//! Most kernels are flattened whole, and are their own only segment. But a function that calls another
//! twice, which calls a third twice, doubles with each level. There [`flatten`](super::flatten) leaves
//! the large functions as calls, and each is analysed once, for the worst that any caller gives it.

use std::collections::HashSet;

use super::calls::CallGraph;
use super::effects;
use crate::llvm::{Module, Value};

pub(super) struct Segments {
    /// The kernel, then the functions it calls that interact with other threads and are not recursive.
    /// Each comes after all of these that call it.
    pub(super) all: Vec<Value>,
    members: HashSet<Value>,
}

impl Segments {
    pub(super) fn new(module: &Module, kernel: Value) -> Self {
        let graph = CallGraph::new(module);
        let interacting = graph.reaching(|instruction| effects::of(instruction).is_some());
        let candidates = &interacting - &graph.recursive();
        let mut segments = Self { all: vec![kernel], members: [kernel].into() };
        for function in graph.bottom_up().into_iter().rev().filter(|it| candidates.contains(it)) {
            if function.call_sites().iter().any(|call| segments.has(call.function())) {
                segments.members.insert(function);
                segments.all.push(function);
            }
        }
        segments
    }

    pub(super) fn kernel(&self) -> Value {
        self.all[0]
    }

    pub(super) fn has(&self, function: Value) -> bool {
        self.members.contains(&function)
    }

    /// The segment that `instruction` calls, if it calls one.
    pub(super) fn called_by(&self, instruction: Value) -> Option<Value> {
        instruction.callee().filter(|&callee| self.has(callee))
    }
}
