//! A module: its contents, and running LLVM on it.

use std::ffi::CStr;
use std::ptr::null_mut;

use llvm_sys::analysis::LLVMVerifierFailureAction;
use llvm_sys::prelude::LLVMModuleRef;
use llvm_sys::target_machine::{LLVMCodeGenFileType, LLVMTargetMachineRef};

use super::ffi::{c_string, copy_text, list, llvm, take_message};
use super::{Context, Type, Value};
use crate::Error;

pub(crate) struct Module {
    pub(super) raw: LLVMModuleRef,
    pub(crate) context: Context,
}

impl Module {
    pub(crate) fn functions(&self) -> Vec<Value> {
        let first = llvm!(core::LLVMGetFirstFunction(self.raw));
        list(first, |item| llvm!(core::LLVMGetNextFunction(item))).map(Value).collect()
    }

    /// The functions that have a body.
    pub(crate) fn definitions(&self) -> Vec<Value> {
        self.functions().into_iter().filter(|function| !function.is_declaration()).collect()
    }

    pub(crate) fn variables(&self) -> Vec<Value> {
        let first = llvm!(core::LLVMGetFirstGlobal(self.raw));
        list(first, |item| llvm!(core::LLVMGetNextGlobal(item))).map(Value).collect()
    }

    /// Functions and variables.
    pub(crate) fn symbols(&self) -> Vec<Value> {
        [self.functions(), self.variables()].concat()
    }

    pub(crate) fn instructions(&self) -> Vec<Value> {
        self.functions().into_iter().flat_map(Value::instructions).collect()
    }

    pub(crate) fn function(&self, name: &str) -> Option<Value> {
        Value::new(llvm!(core::LLVMGetNamedFunctionWithLength(
            self.raw,
            name.as_ptr().cast(),
            name.len()
        )))
    }

    pub(crate) fn variable(&self, name: &str) -> Option<Value> {
        Value::new(llvm!(core::LLVMGetNamedGlobalWithLength(
            self.raw,
            name.as_ptr().cast(),
            name.len()
        )))
    }

    /// The direct calls of the function `name`.
    pub(crate) fn calls(&self, name: &str) -> Vec<Value> {
        self.function(name).map_or_else(Vec::new, Value::call_sites)
    }

    /// Adds a function, under another name if this one is taken.
    pub(crate) fn add_function(&self, name: &str, signature: Type) -> Value {
        Value(llvm!(core::LLVMAddFunction(self.raw, c_string(name).as_ptr(), signature.0)))
    }

    /// The function `name`, which is declared if the module lacks it.
    pub(crate) fn declare(&self, name: &str, signature: Type) -> Value {
        self.function(name).unwrap_or_else(|| self.add_function(name, signature))
    }

    /// Adds a variable, under another name if this one is taken.
    pub(crate) fn add_variable(&self, name: &str, ty: Type, space: u32) -> Value {
        Value(llvm!(core::LLVMAddGlobalInAddressSpace(
            self.raw,
            ty.0,
            c_string(name).as_ptr(),
            space
        )))
    }

    /// Tells LLVM whether 64-bit integers are as good as narrower ones. It must think so in the end.
    pub(crate) fn set_64_bits_native(&self, native: bool) {
        let layout =
            take_message(llvm!(target::LLVMCopyStringRepOfTargetData(self.context.layout)));
        // The part that starts with `n` lists the native widths.
        let narrow = |part| if str::starts_with(part, 'n') { "n16:32" } else { part };
        let layout = if native {
            layout
        } else {
            layout.split('-').map(narrow).collect::<Vec<_>>().join("-")
        };
        llvm!(core::LLVMSetDataLayout(self.raw, c_string(&layout).as_ptr()));
    }

    /// The assembly that is outside any function.
    pub(crate) fn assembly(&self) -> String {
        copy_text(|length| llvm!(core::LLVMGetModuleInlineAsm(self.raw, length)))
    }

    /// Gives `other` the assembly that is outside any function.
    pub(crate) fn move_assembly_to(&self, other: &Module) {
        let text = self.assembly();
        llvm!(core::LLVMSetModuleInlineAsm2(other.raw, text.as_ptr().cast(), text.len()));
        llvm!(core::LLVMSetModuleInlineAsm2(self.raw, c"".as_ptr(), 0));
    }

    pub(crate) fn link(&self, other: Module) -> Result<(), Error> {
        let other = std::mem::ManuallyDrop::new(other);
        self.context.check(llvm!(linker::LLVMLinkModules2(self.raw, other.raw)), String::new())
    }

    /// Runs a pipeline, written as for `opt -passes`.
    pub(crate) fn run(&self, pipeline: &str) -> Result<(), Error> {
        self.run_on(None, pipeline)
    }

    /// As [`Self::run`], on one function if one is given.
    pub(crate) fn run_on(&self, function: Option<Value>, pipeline: &str) -> Result<(), Error> {
        self.run_for(self.context.machine, function, pipeline)
    }

    /// As [`Self::run`], with passes that do not know what the target is.
    pub(crate) fn run_untargeted(&self, pipeline: &str) -> Result<(), Error> {
        self.run_for(null_mut(), None, pipeline)
    }

    fn run_for(
        &self,
        machine: LLVMTargetMachineRef,
        function: Option<Value>,
        pipeline: &str,
    ) -> Result<(), Error> {
        let pipeline = c_string(pipeline);
        let options = llvm!(pass_builder::LLVMCreatePassBuilderOptions());
        let error = match function {
            Some(function) => llvm!(pass_builder::LLVMRunPassesOnFunction(
                function.0,
                pipeline.as_ptr(),
                machine,
                options
            )),
            None => {
                llvm!(pass_builder::LLVMRunPasses(self.raw, pipeline.as_ptr(), machine, options))
            }
        };
        llvm!(pass_builder::LLVMDisposePassBuilderOptions(options));
        if error.is_null() {
            return self.context.check(0, String::new());
        }
        // SAFETY: LLVM's messages end in NUL.
        let message = unsafe { CStr::from_ptr(llvm!(error::LLVMGetErrorMessage(error))) };
        Err(Error::Llvm(message.to_string_lossy().into_owned()))
    }

    pub(crate) fn verify(&self) -> Result<(), Error> {
        let (mut message, action) = (null_mut(), LLVMVerifierFailureAction::LLVMReturnStatusAction);
        let status = llvm!(analysis::LLVMVerifyModule(self.raw, action, &raw mut message));
        self.context.check(status, take_message(message))
    }

    pub(crate) fn emit_ptx(&self) -> Result<String, Error> {
        let (mut message, mut buffer) = (null_mut(), null_mut());
        let status = llvm!(target_machine::LLVMTargetMachineEmitToMemoryBuffer(
            self.context.machine,
            self.raw,
            LLVMCodeGenFileType::LLVMAssemblyFile,
            &raw mut message,
            &raw mut buffer,
        ));
        self.context.check(status, take_message(message))?;
        let text = copy_text(|length: *mut usize| {
            // SAFETY: `copy_text` passes a place for the length.
            unsafe { length.write(llvm!(core::LLVMGetBufferSize(buffer))) };
            llvm!(core::LLVMGetBufferStart(buffer))
        });
        llvm!(core::LLVMDisposeMemoryBuffer(buffer));
        Ok(text)
    }

    /// LLVM's text form.
    pub(crate) fn to_text(&self) -> String {
        take_message(llvm!(core::LLVMPrintModuleToString(self.raw)))
    }
}

impl Clone for Module {
    fn clone(&self) -> Self {
        Self { raw: llvm!(core::LLVMCloneModule(self.raw)), context: self.context }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        llvm!(core::LLVMDisposeModule(self.raw));
    }
}
