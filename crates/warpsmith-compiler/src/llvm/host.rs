//! What only a CPU's bitcode has: aliases, exceptions, thread-locals and the like.

use std::ptr::null_mut;

use llvm_sys::LLVMCallConv;

use super::ffi::{copy_text, list, llvm};
use super::{Module, Value};

impl Module {
    /// The second names of functions and variables.
    pub(crate) fn aliases(&self) -> Vec<Value> {
        let first = llvm!(core::LLVMGetFirstGlobalAlias(self.raw));
        list(first, |item| llvm!(core::LLVMGetNextGlobalAlias(item))).map(Value).collect()
    }

    /// Drops the assembly that is outside any function.
    pub(crate) fn drop_assembly(&self) {
        llvm!(core::LLVMSetModuleInlineAsm2(self.raw, c"".as_ptr(), 0));
    }
}

impl Value {
    /// What an alias stands for.
    pub(crate) fn aliasee(self) -> Value {
        Value(llvm!(core::LLVMAliasGetAliasee(self.0)))
    }

    /// Takes a function or variable out of its section and its group of sections.
    pub(crate) fn drop_sections(self) {
        llvm!(core::LLVMSetSection(self.0, c"".as_ptr()));
        llvm!(comdat::LLVMSetComdat(self.0, null_mut()));
    }

    /// Drops a function's handler of exceptions.
    pub(crate) fn drop_personality(self) {
        if llvm!(core::LLVMHasPersonalityFn(self.0)) != 0 {
            llvm!(core::LLVMSetPersonalityFn(self.0, null_mut()));
        }
    }

    /// Gives a function or a call the usual calling convention.
    pub(crate) fn use_c_convention(self) {
        let convention = LLVMCallConv::LLVMCCallConv as u32;
        match self.is_function() {
            true => llvm!(core::LLVMSetFunctionCallConv(self.0, convention)),
            false => llvm!(core::LLVMSetInstructionCallConv(self.0, convention)),
        }
    }

    pub(crate) fn is_thread_local(self) -> bool {
        llvm!(core::LLVMIsThreadLocal(self.0)) != 0
    }

    pub(crate) fn make_read_only(self) {
        llvm!(core::LLVMSetGlobalConstant(self.0, 1));
    }

    /// Whether one of a function's `"key"="value"` attributes has this key.
    pub(crate) fn has_option(self, key: &str) -> bool {
        let (index, length) = (llvm_sys::LLVMAttributeFunctionIndex, key.len() as u32);
        !llvm!(core::LLVMGetStringAttributeAtIndex(self.0, index, key.as_ptr().cast(), length))
            .is_null()
    }

    /// The constraints of a call of inline assembly.
    pub(crate) fn constraints(self) -> String {
        let code = llvm!(core::LLVMGetCalledValue(self.0));
        copy_text(|length| llvm!(core::LLVMGetInlineAsmConstraintString(code, length)))
    }
}
