//! An LLVM context, with the target that it compiles for.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use llvm_sys::LLVMDiagnosticSeverity;
use llvm_sys::prelude::{
    LLVMContextRef, LLVMDiagnosticInfoRef, LLVMMemoryBufferRef, LLVMModuleRef,
};
use llvm_sys::target::LLVMTargetDataRef;
use llvm_sys::target_machine::{
    LLVMCodeGenOptLevel, LLVMCodeModel, LLVMRelocMode, LLVMTargetMachineRef,
};

use super::Module;
use super::ffi::{c_string, llvm, take_message};
use crate::{Arch, Error};

const TRIPLE: &CStr = c"nvptx64-nvidia-cuda";

/// LLVM's command line.
const OPTIONS: [&CStr; 7] = [
    c"warpsmith",
    // The back end's straight-line strength reduction takes `sext(x + 1)` for `sext(x) + 1` when the
    // sum wraps, which breaks `sort`. It also takes time as the square of a function's length.
    c"-opt-disable=slsr",
    // With the option above, LLVM 23 would print the name of every pass that it runs.
    c"-opt-bisect-verbose=false",
    // This would move a load down past a bounds check, where it no longer overlaps the load that the
    // check waits for.
    c"-instcombine-code-sinking=false",
    // The trips that unrolling leaves over come last, so that the others start at an aligned index.
    c"-unroll-runtime-epilog",
    // A bounds check is a way out of its loop, and would keep that from being unrolled.
    c"-unroll-runtime-multi-exit",
    // A jump through a table costs a GPU more than three comparisons do.
    c"-min-jump-table-entries=10",
];

thread_local! {
    /// Errors that LLVM has reported. Without a handler it would print them and exit.
    static ERRORS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

extern "C" fn collect_error(info: LLVMDiagnosticInfoRef, _: *mut c_void) {
    if llvm!(number core::LLVMGetDiagInfoSeverity(info))
        == LLVMDiagnosticSeverity::LLVMDSError as u32
    {
        let text = take_message(llvm!(core::LLVMGetDiagInfoDescription(info)));
        ERRORS.with_borrow_mut(|errors| errors.push(text));
    }
}

/// For one thread. Unless it is from [`Context::scope`], it lives until the process ends.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub(super) raw: LLVMContextRef,
    pub(super) machine: LLVMTargetMachineRef,
    pub(super) layout: LLVMTargetDataRef,
}

impl Context {
    pub(crate) fn new(arch: Arch) -> Result<Self, Error> {
        static SET_UP: std::sync::Once = std::sync::Once::new();
        SET_UP.call_once(|| {
            llvm!(target::LLVMInitializeNVPTXTargetInfo());
            llvm!(target::LLVMInitializeNVPTXTarget());
            llvm!(target::LLVMInitializeNVPTXTargetMC());
            llvm!(target::LLVMInitializeNVPTXAsmPrinter());
            super::aborts::install();
            let words = OPTIONS.map(CStr::as_ptr);
            let count = words.len() as i32;
            llvm!(support::LLVMParseCommandLineOptions(count, words.as_ptr(), c"".as_ptr()));
        });
        let (mut target, mut message) = (null_mut(), null_mut());
        if llvm!(target_machine::LLVMGetTargetFromTriple(
            TRIPLE.as_ptr(),
            &raw mut target,
            &raw mut message
        )) != 0
        {
            return Err(Error::Llvm(take_message(message)));
        }
        let features = format!("+ptx{}", arch.ptx_version()).replace('.', "");
        let (cpu, features) = (c_string(&arch.to_string()), c_string(&features));
        let machine = llvm!(target_machine::LLVMCreateTargetMachine(
            target,
            TRIPLE.as_ptr(),
            cpu.as_ptr(),
            features.as_ptr(),
            LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
            LLVMRelocMode::LLVMRelocDefault,
            LLVMCodeModel::LLVMCodeModelDefault,
        ));
        let raw = llvm!(core::LLVMContextCreate());
        llvm!(core::LLVMContextSetDiagnosticHandler(raw, Some(collect_error), null_mut()));
        Ok(Self {
            raw,
            machine,
            layout: llvm!(target_machine::LLVMCreateTargetDataLayout(machine)),
        })
    }

    /// Lends `work` a new context, and then frees it. No handle may outlive the call.
    pub(crate) fn scope<T: Send>(arch: Arch, work: impl FnOnce(Self) -> T) -> Result<T, Error> {
        let context = Self::new(arch)?;
        let result = work(context);
        llvm!(core::LLVMContextDispose(context.raw));
        llvm!(target::LLVMDisposeTargetData(context.layout));
        llvm!(target_machine::LLVMDisposeTargetMachine(context.machine));
        Ok(result)
    }

    /// Fails if `status` is not 0, or LLVM has reported an error since the last check.
    pub(super) fn check(self, status: i32, message: String) -> Result<(), Error> {
        let mut errors = ERRORS.take();
        if status == 0 && errors.is_empty() {
            return Ok(());
        }
        errors.push(message);
        Err(Error::Llvm(errors.join("\n").trim().to_owned()))
    }

    /// Reads bitcode, but function bodies only when they are linked.
    pub(crate) fn read_lazily(self, bitcode: &[u8]) -> Result<Module, Error> {
        let mut raw = null_mut();
        let status = llvm!(bit_reader::LLVMGetBitcodeModuleInContext2(
            self.raw,
            buffer(bitcode),
            &raw mut raw
        ));
        self.check(status, String::new()).map(|()| self.adopt(raw))
    }

    /// Reads all of some bitcode.
    pub(crate) fn read(self, bitcode: &[u8]) -> Result<Module, Error> {
        let mut raw = null_mut();
        let status =
            llvm!(bit_reader::LLVMParseBitcodeInContext2(self.raw, buffer(bitcode), &raw mut raw));
        self.check(status, String::new()).map(|()| self.adopt(raw))
    }

    /// Makes a module from LLVM's text form.
    pub(crate) fn parse(self, text: &str) -> Result<Module, Error> {
        let (mut raw, mut message, buffer) = (null_mut(), null_mut(), buffer(text.as_bytes()));
        let status = llvm!(ir_reader::LLVMParseIRInContext2(
            self.raw,
            buffer,
            &raw mut raw,
            &raw mut message
        ));
        llvm!(core::LLVMDisposeMemoryBuffer(buffer));
        self.check(status, take_message(message))?;
        Ok(self.adopt(raw))
    }

    /// Makes a module one for the GPU, whatever it was made for.
    fn adopt(self, raw: LLVMModuleRef) -> Module {
        llvm!(core::LLVMSetTarget(raw, TRIPLE.as_ptr()));
        llvm!(target::LLVMSetModuleDataLayout(raw, self.layout));
        Module { raw, context: self }
    }
}

fn buffer(bytes: &[u8]) -> LLVMMemoryBufferRef {
    llvm!(core::LLVMCreateMemoryBufferWithMemoryRangeCopy(
        bytes.as_ptr().cast(),
        bytes.len(),
        c"".as_ptr()
    ))
}
