//! LLVM's C enums, as Rust enums of our own.
//!
//! A later LLVM may return a number that `llvm-sys` does not list, and a Rust enum that holds such a
//! number is undefined behaviour. So results arrive as integers, and are looked up here.

use llvm_sys::{
    LLVMAtomicOrdering, LLVMAtomicRMWBinOp, LLVMIntPredicate, LLVMLinkage, LLVMOpcode,
    LLVMTypeKind, LLVMValueKind,
};

/// Declares an enum whose variants stand for those of an enum of `llvm-sys`.
macro_rules! mirror {
    ($(#[$meta:meta])* $name:ident of $theirs:ident { $($variant:ident = $their:ident),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $name {
            $($variant),*
        }

        impl $name {
            /// `None` for a number that is not listed here.
            pub(super) fn from_number(number: u32) -> Option<Self> {
                static BY_NUMBER: [Option<$name>; 128] = {
                    let mut table = [None; 128];
                    $(table[$theirs::$their as usize] = Some($name::$variant);)*
                    table
                };
                *BY_NUMBER.get(number as usize)?
            }
        }

        impl From<$name> for $theirs {
            fn from(ours: $name) -> Self {
                match ours {
                    $($name::$variant => Self::$their),*
                }
            }
        }
    };
}

mirror! {
    /// What an instruction does. Rust has no exceptions on a GPU, so those for them are left out.
    Opcode of LLVMOpcode {
        Ret = LLVMRet, Branch = LLVMBr, Switch = LLVMSwitch, Unreachable = LLVMUnreachable,
        CallBranch = LLVMCallBr, Call = LLVMCall, VariadicArgument = LLVMVAArg,
        Add = LLVMAdd, Sub = LLVMSub, Mul = LLVMMul, UDiv = LLVMUDiv, SDiv = LLVMSDiv,
        URem = LLVMURem, SRem = LLVMSRem, Shl = LLVMShl, LShr = LLVMLShr, AShr = LLVMAShr,
        And = LLVMAnd, Or = LLVMOr, Xor = LLVMXor, ICmp = LLVMICmp,
        FNeg = LLVMFNeg, FAdd = LLVMFAdd, FSub = LLVMFSub, FMul = LLVMFMul, FDiv = LLVMFDiv,
        FRem = LLVMFRem, FCmp = LLVMFCmp,
        Alloca = LLVMAlloca, Load = LLVMLoad, Store = LLVMStore, GetElementPtr = LLVMGetElementPtr,
        Fence = LLVMFence, AtomicCmpXchg = LLVMAtomicCmpXchg, AtomicRMW = LLVMAtomicRMW,
        Trunc = LLVMTrunc, ZExt = LLVMZExt, SExt = LLVMSExt, FPToUI = LLVMFPToUI,
        FPToSI = LLVMFPToSI, UIToFP = LLVMUIToFP, SIToFP = LLVMSIToFP, FPTrunc = LLVMFPTrunc,
        FPExt = LLVMFPExt, PtrToInt = LLVMPtrToInt, PtrToAddr = LLVMPtrToAddr,
        IntToPtr = LLVMIntToPtr, BitCast = LLVMBitCast, AddrSpaceCast = LLVMAddrSpaceCast,
        Phi = LLVMPHI, Select = LLVMSelect, Freeze = LLVMFreeze,
        ExtractElement = LLVMExtractElement, InsertElement = LLVMInsertElement,
        ShuffleVector = LLVMShuffleVector, ExtractValue = LLVMExtractValue,
        InsertValue = LLVMInsertValue,
    }
}

impl Opcode {
    /// No pass could be trusted with an instruction that it has never heard of, so that is fatal.
    pub(super) fn of(number: u32) -> Self {
        /// LLVM 23 has one opcode for a jump and another for a branch on a condition.
        const BRANCHES_SINCE_23: [u32; 2] = [70, 71];
        match Self::from_number(number) {
            Some(opcode) => opcode,
            None if super::major_version() >= 23 && BRANCHES_SINCE_23.contains(&number) => {
                Self::Branch
            }
            None => panic!("LLVM {} has the unknown opcode {number}", super::major_version()),
        }
    }
}

mirror! {
    /// How two integers are compared.
    Predicate of LLVMIntPredicate {
        Eq = LLVMIntEQ, Ne = LLVMIntNE,
        Ugt = LLVMIntUGT, Uge = LLVMIntUGE, Ult = LLVMIntULT, Ule = LLVMIntULE,
        Sgt = LLVMIntSGT, Sge = LLVMIntSGE, Slt = LLVMIntSLT, Sle = LLVMIntSLE,
    }
}

impl Predicate {
    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }

    pub(crate) fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }
}

mirror! {
    /// The ordering of an access to memory, in the words of Rust's atomics.
    Ordering of LLVMAtomicOrdering {
        NotAtomic = LLVMAtomicOrderingNotAtomic, Unordered = LLVMAtomicOrderingUnordered,
        Relaxed = LLVMAtomicOrderingMonotonic, Acquire = LLVMAtomicOrderingAcquire,
        Release = LLVMAtomicOrderingRelease, AcqRel = LLVMAtomicOrderingAcquireRelease,
        SeqCst = LLVMAtomicOrderingSequentiallyConsistent,
    }
}

mirror! {
    /// The updates that `core`'s atomics make.
    AtomicOp of LLVMAtomicRMWBinOp {
        Xchg = LLVMAtomicRMWBinOpXchg, Add = LLVMAtomicRMWBinOpAdd, Sub = LLVMAtomicRMWBinOpSub,
        And = LLVMAtomicRMWBinOpAnd, Nand = LLVMAtomicRMWBinOpNand, Or = LLVMAtomicRMWBinOpOr,
        Xor = LLVMAtomicRMWBinOpXor, Max = LLVMAtomicRMWBinOpMax, Min = LLVMAtomicRMWBinOpMin,
        UMax = LLVMAtomicRMWBinOpUMax, UMin = LLVMAtomicRMWBinOpUMin,
    }
}

mirror! {
    /// The linkages that passes set or look for.
    Linkage of LLVMLinkage {
        External = LLVMExternalLinkage, Internal = LLVMInternalLinkage,
        Private = LLVMPrivateLinkage, LinkOnceOdr = LLVMLinkOnceODRLinkage,
        WeakOdr = LLVMWeakODRLinkage,
    }
}

mirror! {
    /// The kinds of value that the wrappers tell apart.
    ValueKind of LLVMValueKind {
        Argument = LLVMArgumentValueKind, Function = LLVMFunctionValueKind,
        Variable = LLVMGlobalVariableValueKind, Instruction = LLVMInstructionValueKind,
        Assembly = LLVMInlineAsmValueKind, Expression = LLVMConstantExprValueKind,
        Integer = LLVMConstantIntValueKind, Struct = LLVMConstantStructValueKind,
        DataArray = LLVMConstantDataArrayValueKind, Zeros = LLVMConstantAggregateZeroValueKind,
        Undefined = LLVMUndefValueValueKind,
    }
}

impl ValueKind {
    /// LLVM 23 puts a kind for byte constants after that for integers, which moves all later kinds up.
    pub(super) fn of(number: u32) -> Option<Self> {
        const BYTE_SINCE_23: u32 = LLVMValueKind::LLVMConstantIntValueKind as u32 + 1;
        match number {
            _ if number < BYTE_SINCE_23 || super::major_version() < 23 => Self::from_number(number),
            BYTE_SINCE_23 => None,
            _ => Self::from_number(number - 1),
        }
    }
}

mirror! {
    /// The kinds of type that the wrappers tell apart.
    TypeKind of LLVMTypeKind {
        Integer = LLVMIntegerTypeKind, Pointer = LLVMPointerTypeKind, Struct = LLVMStructTypeKind,
        Array = LLVMArrayTypeKind, Vector = LLVMVectorTypeKind,
    }
}
