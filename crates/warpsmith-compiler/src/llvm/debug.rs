//! Where in the source things are.

use std::path::{Path, PathBuf};

use llvm_sys::prelude::LLVMMetadataRef;

use super::Value;
use super::ffi::{copy_text, list, llvm};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub(crate) file: PathBuf,
    pub(crate) line: u32,
    /// From 1, or 0 for the whole line.
    pub(crate) column: u32,
}

impl Location {
    fn new(scope: LLVMMetadataRef, line: u32, column: u32) -> Option<Self> {
        let file = llvm!(debuginfo::LLVMDIScopeGetFile(scope));
        (!file.is_null() && line != 0).then(|| {
            let directory =
                copy_text(|length| llvm!(debuginfo::LLVMDIFileGetDirectory(file, length)));
            let name = copy_text(|length| llvm!(debuginfo::LLVMDIFileGetFilename(file, length)));
            Self { file: Path::new(&directory).join(name), line, column }
        })
    }
}

impl Value {
    /// An instruction's location, then each call that it was inlined through. For a function, where
    /// it starts.
    pub(crate) fn locations(self) -> Vec<Location> {
        if self.is_function() {
            let scope = llvm!(debuginfo::LLVMGetSubprogram(self.0));
            let line = (!scope.is_null()).then(|| llvm!(debuginfo::LLVMDISubprogramGetLine(scope)));
            return line.and_then(|line| Location::new(scope, line, 0)).into_iter().collect();
        }
        let first = llvm!(debuginfo::LLVMInstructionGetDebugLoc(self.0));
        let frames = list(first, |frame| llvm!(debuginfo::LLVMDILocationGetInlinedAt(frame)));
        let location = |frame| {
            let line = llvm!(debuginfo::LLVMDILocationGetLine(frame));
            let column = llvm!(debuginfo::LLVMDILocationGetColumn(frame));
            Location::new(llvm!(debuginfo::LLVMDILocationGetScope(frame)), line, column)
        };
        frames.filter_map(location).collect()
    }
}
