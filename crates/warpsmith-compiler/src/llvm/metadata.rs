//! Facts and wishes that are attached to instructions.

use llvm_sys::prelude::{LLVMContextRef, LLVMMetadataRef};

use super::ffi::{copy_text, llvm};
use super::{Context, Value};

const PEEL: &str = "warpsmith.peel";

fn node(context: LLVMContextRef, items: &mut [LLVMMetadataRef]) -> LLVMMetadataRef {
    llvm!(core::LLVMMDNodeInContext2(context, items.as_mut_ptr(), items.len()))
}

impl Value {
    fn metadata_kind(self, name: &str) -> u32 {
        llvm!(core::LLVMGetMDKindIDInContext(
            self.context(),
            name.as_ptr().cast(),
            name.len() as u32
        ))
    }

    fn attach_node(self, name: &str, node: LLVMMetadataRef) {
        llvm!(core::LLVMSetMetadata(
            self.0,
            self.metadata_kind(name),
            llvm!(core::LLVMMetadataAsValue(self.context(), node))
        ));
    }

    /// Leaves a mark that copies of the instruction keep.
    pub(crate) fn set_tag(self, name: &str) {
        self.attach_node(name, node(self.context(), &mut []));
    }

    /// Takes the hints, if there are any, from a loop's jump back to its start, and gives them to `other`.
    pub(crate) fn move_loop_hints(self, other: Value) {
        let kind = self.metadata_kind("llvm.loop");
        if let Some(hints) = Value::new(llvm!(core::LLVMGetMetadata(self.0, kind))) {
            llvm!(core::LLVMSetMetadata(other.0, kind, hints.0));
            self.remove_tag("llvm.loop");
        }
    }

    pub(crate) fn remove_tag(self, name: &str) {
        llvm!(core::LLVMSetMetadata(self.0, self.metadata_kind(name), std::ptr::null_mut()));
    }

    /// The count of a loop's [`Hint::Peel`], if this jump back to its start has one.
    pub(crate) fn trips_to_peel(self) -> Option<u64> {
        let items = |node: Value| {
            let mut all = vec![
                Value(std::ptr::null_mut());
                llvm!(core::LLVMGetMDNodeNumOperands(node.0)) as usize
            ];
            llvm!(core::LLVMGetMDNodeOperands(node.0, all.as_mut_ptr().cast()));
            all
        };
        let hints =
            Value::new(llvm!(core::LLVMGetMetadata(self.0, self.metadata_kind("llvm.loop"))))?;
        let name = |it: Value| copy_text(|length| llvm!(core::LLVMGetMDString(it.0, length)));
        items(hints).into_iter().skip(1).find_map(|hint| match items(hint)[..] {
            [first, count] if !first.0.is_null() && name(first) == PEEL => count.as_int(),
            _ => None,
        })
    }

    pub(crate) fn has_loop_hints(self) -> bool {
        self.has_tag("llvm.loop")
    }

    pub(crate) fn has_tag(self, name: &str) -> bool {
        !llvm!(core::LLVMGetMetadata(self.0, self.metadata_kind(name))).is_null()
    }
}

impl Context {
    /// Says that a call's result is in `range`.
    pub(crate) fn set_range(self, call: Value, range: std::ops::Range<u64>) {
        let mut bounds = [range.start, range.end]
            .map(|bound| llvm!(core::LLVMValueAsMetadata(call.ty().constant(bound).0)));
        call.attach_node("range", node(self.raw, &mut bounds));
    }

    /// Gives the loop that `latch` jumps back in these hints, in place of any that it had.
    pub(crate) fn set_loop_hints(self, latch: Value, hints: &[Hint]) {
        // A loop's node starts with itself.
        let placeholder = llvm!(debuginfo::LLVMTemporaryMDNode(self.raw, std::ptr::null_mut(), 0));
        let mut items = vec![placeholder];
        items.extend(hints.iter().map(|hint| self.hint_node(hint)));
        let all = node(self.raw, &mut items);
        llvm!(debuginfo::LLVMMetadataReplaceAllUsesWith(placeholder, all));
        latch.attach_node("llvm.loop", all);
    }

    fn hint_node(self, hint: &Hint) -> LLVMMetadataRef {
        let number = |count| llvm!(core::LLVMValueAsMetadata(self.int(32).constant(count).0));
        let (name, operand) = match *hint {
            Hint::Fully => ("llvm.loop.unroll.full", None),
            Hint::IfCheap => ("llvm.loop.unroll.enable", None),
            Hint::Never => ("llvm.loop.unroll.disable", None),
            Hint::NoMore => ("llvm.loop.unroll.runtime.disable", None),
            Hint::Times(count) => ("llvm.loop.unroll.count", Some(number(count))),
            Hint::Peel(count) => (PEEL, Some(number(count))),
            Hint::Unrolled(ref inner) => {
                ("llvm.loop.unroll.followup_unrolled", Some(self.hint_node(inner)))
            }
            Hint::Remainder(ref inner) => {
                ("llvm.loop.unroll.followup_remainder", Some(self.hint_node(inner)))
            }
        };
        let name = llvm!(core::LLVMMDStringInContext2(self.raw, name.as_ptr().cast(), name.len()));
        node(self.raw, &mut [name].into_iter().chain(operand).collect::<Vec<_>>())
    }
}

/// How a loop is to be unrolled.
pub(crate) enum Hint {
    Fully,
    /// As far as LLVM sees a gain, with higher limits than its usual ones.
    IfCheap,
    Times(u64),
    /// Neither by LLVM nor by `ptxas`.
    Never,
    /// Not by LLVM, unless it knows the number of trips. `ptxas` is free to.
    NoMore,
    /// A later pass of ours is to put copies of this many trips before it.
    Peel(u64),
    /// The hint for the loop once it is unrolled.
    Unrolled(Box<Hint>),
    /// The hint for the loop that then makes the trips which are left over.
    Remainder(Box<Hint>),
}
