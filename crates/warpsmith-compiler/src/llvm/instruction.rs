//! Reading and adjusting instructions.

use super::enums::ValueKind as Kind;
use super::ffi::{copy_text, llvm};
use super::{AtomicOp, Block, Opcode, Ordering, Predicate, Type, Value};

impl Value {
    /// The opcode of an instruction or constant expression.
    pub(crate) fn opcode(self) -> Option<Opcode> {
        match self.kind() {
            Some(Kind::Instruction) => {
                Some(Opcode::of(llvm!(number core::LLVMGetInstructionOpcode(self.0))))
            }
            Some(Kind::Expression) => {
                Some(Opcode::of(llvm!(number core::LLVMGetConstOpcode(self.0))))
            }
            _ => None,
        }
    }

    pub(crate) fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub(crate) fn block(self) -> Block {
        Block(llvm!(core::LLVMGetInstructionParent(self.0)))
    }

    /// The function that an instruction is in.
    pub(crate) fn function(self) -> Value {
        Value(llvm!(core::LLVMGetBasicBlockParent(self.block().0)))
    }

    /// What a call calls: a function, assembly or a pointer. `None` for other values.
    pub(crate) fn called(self) -> Option<Value> {
        self.is(Opcode::Call).then(|| Value(llvm!(core::LLVMGetCalledValue(self.0))))
    }

    /// The function that a direct call calls.
    pub(crate) fn callee(self) -> Option<Value> {
        self.called().filter(|called| called.is_function())
    }

    /// The text that a call of inline assembly runs.
    pub(crate) fn assembly(self) -> Option<String> {
        let called = self.called().filter(|called| called.kind() == Some(Kind::Assembly))?;
        Some(copy_text(|length| llvm!(core::LLVMGetInlineAsmAsmString(called.0, length))))
    }

    pub(crate) fn is_indirect_call(self) -> bool {
        self.called()
            .is_some_and(|called| !called.is_function() && called.kind() != Some(Kind::Assembly))
    }

    /// A call's arguments.
    pub(crate) fn arguments(self) -> Vec<Value> {
        (0..llvm!(core::LLVMGetNumArgOperands(self.0)) as usize)
            .map(|index| self.operand(index))
            .collect()
    }

    /// A phi's values, each with the block that it comes from.
    pub(crate) fn incoming(self) -> Vec<(Value, Block)> {
        let edge = |index| {
            (
                Value(llvm!(core::LLVMGetIncomingValue(self.0, index))),
                Block(llvm!(core::LLVMGetIncomingBlock(self.0, index))),
            )
        };
        (0..llvm!(core::LLVMCountIncoming(self.0))).map(edge).collect()
    }

    pub(crate) fn add_incoming(self, mut value: Value, mut from: Block) {
        llvm!(core::LLVMAddIncoming(self.0, &raw mut value.0, &raw mut from.0, 1));
    }

    /// Whether an `or` promises that its operands share no bit.
    pub(crate) fn is_disjoint(self) -> bool {
        llvm!(core::LLVMGetIsDisjoint(self.0)) != 0
    }

    /// Whether an extension promises that its operand's top bit is clear.
    pub(crate) fn is_non_negative(self) -> bool {
        llvm!(core::LLVMGetNNeg(self.0)) != 0
    }

    /// Whether arithmetic promises not to wrap as unsigned.
    pub(crate) fn never_wraps_unsigned(self) -> bool {
        llvm!(core::LLVMGetNUW(self.0)) != 0
    }

    /// Whether arithmetic promises not to wrap as signed.
    pub(crate) fn never_wraps_signed(self) -> bool {
        llvm!(core::LLVMGetNSW(self.0)) != 0
    }

    /// Promises that arithmetic does not wrap as `signed`, or as `unsigned`.
    pub(crate) fn forbid_wrapping(self, signed: bool, unsigned: bool) {
        if self.is_instruction() {
            llvm!(core::LLVMSetNSW(self.0, signed.into()));
            llvm!(core::LLVMSetNUW(self.0, unsigned.into()));
        }
    }

    /// Whether this adds a number of bytes to a pointer.
    pub(crate) fn is_byte_offset(self) -> bool {
        self.is(Opcode::GetElementPtr) && self.indexed_type().int_bits() == Some(8)
    }

    /// What an offset from a pointer counts in.
    pub(crate) fn indexed_type(self) -> Type {
        Type(llvm!(core::LLVMGetGEPSourceElementType(self.0)))
    }

    /// An offset's flags about wrapping and bounds.
    pub(crate) fn offset_promises(self) -> u32 {
        llvm!(core::LLVMGEPGetNoWrapFlags(self.0))
    }

    /// Whether an offset promises to stay within the object that it starts in.
    pub(crate) fn stays_in_bounds(self) -> bool {
        self.offset_promises() & llvm_sys::LLVMGEPFlagInBounds != 0
    }

    /// The predicate of a comparison of integers or pointers.
    pub(crate) fn predicate(self) -> Predicate {
        Predicate::from_number(llvm!(number core::LLVMGetICmpPredicate(self.0)))
            .expect("integers have ten comparisons")
    }

    pub(crate) fn allocated_type(self) -> Type {
        Type(llvm!(core::LLVMGetAllocatedType(self.0)))
    }

    /// The ordering of a load, store, fence or `atomicrmw`.
    pub(crate) fn ordering(self) -> Ordering {
        ordering(llvm!(number core::LLVMGetOrdering(self.0)))
    }

    pub(crate) fn set_ordering(self, ordering: Ordering) {
        llvm!(core::LLVMSetOrdering(self.0, ordering.into()));
    }

    /// The orderings of a `cmpxchg` on success and on failure.
    pub(crate) fn exchange_orderings(self) -> [Ordering; 2] {
        [
            ordering(llvm!(number core::LLVMGetCmpXchgSuccessOrdering(self.0))),
            ordering(llvm!(number core::LLVMGetCmpXchgFailureOrdering(self.0))),
        ]
    }

    /// Whether a fence or an atomic concerns only its own thread.
    pub(crate) fn is_single_threaded(self) -> bool {
        llvm!(core::LLVMIsAtomicSingleThread(self.0)) != 0
    }

    /// What an `atomicrmw` does, unless it is something that `core` has no method for.
    pub(crate) fn atomic_op(self) -> Option<AtomicOp> {
        AtomicOp::from_number(llvm!(number core::LLVMGetAtomicRMWBinOp(self.0)))
    }

    /// Whether a load or store is neither atomic nor volatile.
    pub(crate) fn is_plain_access(self) -> bool {
        self.ordering() == Ordering::NotAtomic && llvm!(core::LLVMGetVolatile(self.0)) == 0
    }

    /// Whether the instruction can have fast-math flags.
    pub(crate) fn is_float_arithmetic(self) -> bool {
        llvm!(core::LLVMCanValueUseFastMathFlags(self.0)) != 0
    }

    /// Whether float arithmetic may be fused, reordered or approximated.
    pub(crate) fn may_round_otherwise(self) -> bool {
        self.is_float_arithmetic()
            && llvm!(core::LLVMGetFastMathFlags(self.0)) & !llvm_sys::LLVMFastMathNoSignedZeros != 0
    }

    pub(crate) fn may_be_reordered(self) -> bool {
        llvm!(core::LLVMGetFastMathFlags(self.0)) & llvm_sys::LLVMFastMathAllowReassoc != 0
    }

    /// The value of a float constant.
    pub(crate) fn as_float(self) -> Option<f64> {
        let mut is_rounded = 0;
        let is_float = !llvm!(core::LLVMIsAConstantFP(self.0)).is_null();
        is_float
            .then(|| llvm!(core::LLVMConstRealGetDouble(self.0, &raw mut is_rounded)))
            .filter(|_| is_rounded == 0)
    }

    /// What this `outcome` of a comparison of floats says, unless one is a NaN: the smaller, whether it is
    /// strictly smaller, and the larger.
    pub(crate) fn float_order(self, outcome: bool) -> Option<(Value, bool, Value)> {
        // The predicate's low three bits say whether it holds for equal, greater and less.
        let bits =
            self.is(Opcode::FCmp).then(|| llvm!(number core::LLVMGetFCmpPredicate(self.0)))?;
        let bits = if outcome { bits } else { !bits };
        match bits & 0b110 {
            0b100 => Some((self.operand(0), bits & 1 == 0, self.operand(1))),
            0b010 => Some((self.operand(1), bits & 1 == 0, self.operand(0))),
            _ => None,
        }
    }

    /// Lets a product and a sum be fused.
    pub(crate) fn allow_contraction(self) {
        self.add_float_flags(llvm_sys::LLVMFastMathAllowContract);
    }

    /// Lets float arithmetic be reordered and approximated. It must still handle NaNs and infinities,
    /// or else one would be undefined behaviour in safe code.
    pub(crate) fn allow_approximation(self) {
        self.add_float_flags(
            llvm_sys::LLVMFastMathAllowReassoc
                | llvm_sys::LLVMFastMathAllowReciprocal
                | llvm_sys::LLVMFastMathApproxFunc
                | llvm_sys::LLVMFastMathNoSignedZeros,
        );
    }

    fn add_float_flags(self, flags: u32) {
        let old = llvm!(core::LLVMGetFastMathFlags(self.0));
        llvm!(core::LLVMSetFastMathFlags(self.0, old | flags));
    }
}

fn ordering(number: u32) -> Ordering {
    Ordering::from_number(number)
        .unwrap_or_else(|| panic!("LLVM has the unknown ordering {number}"))
}
