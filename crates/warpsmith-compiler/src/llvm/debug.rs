//! Where in the source things are.

use std::path::{Path, PathBuf};

use llvm_sys::prelude::LLVMMetadataRef;

use super::ffi::{copy_text, list, llvm};
use super::{Context, Value};

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Location {
    pub(crate) file: PathBuf,
    pub(crate) line: u32,
    /// From 1, or 0 for the whole line.
    pub(crate) column: u32,
}

impl Location {
    pub(super) fn new(scope: LLVMMetadataRef, line: u32, column: u32) -> Option<Self> {
        let file = SourceFile::of(scope).filter(|_| line != 0)?;
        Some(Self { file: file.path(), line, column })
    }
}

/// A file that the line tables name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SourceFile(LLVMMetadataRef);

impl SourceFile {
    fn of(scope: LLVMMetadataRef) -> Option<Self> {
        let file = (!scope.is_null()).then(|| llvm!(debuginfo::LLVMDIScopeGetFile(scope)))?;
        (!file.is_null()).then_some(Self(file))
    }

    pub(crate) fn path(self) -> PathBuf {
        let directory =
            copy_text(|length| llvm!(debuginfo::LLVMDIFileGetDirectory(self.0, length)));
        let name = copy_text(|length| llvm!(debuginfo::LLVMDIFileGetFilename(self.0, length)));
        Path::new(&directory).join(name)
    }
}

impl Context {
    /// Gives a file another absolute path.
    pub(crate) fn rename(self, file: SourceFile, path: &Path) {
        let node = llvm!(core::LLVMMetadataAsValue(self.raw, file.0));
        // The node's first operands are the file's name and its directory.
        for (index, text) in (0..).zip([path.as_os_str().as_encoded_bytes(), b""]) {
            let text =
                llvm!(core::LLVMMDStringInContext2(self.raw, text.as_ptr().cast(), text.len()));
            llvm!(core::LLVMReplaceMDNodeOperandWith(node, index, text));
        }
    }
}

/// An instruction's place in its own function, or in one that it was inlined into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Frame(LLVMMetadataRef);

impl Frame {
    pub(crate) fn location(self) -> Option<Location> {
        let line = llvm!(debuginfo::LLVMDILocationGetLine(self.0));
        let column = llvm!(debuginfo::LLVMDILocationGetColumn(self.0));
        Location::new(llvm!(debuginfo::LLVMDILocationGetScope(self.0)), line, column)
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
        self.frames().filter_map(Frame::location).collect()
    }

    /// The files of [`Self::locations`].
    pub(crate) fn source_files(self) -> Vec<SourceFile> {
        if self.is_function() {
            return SourceFile::of(llvm!(debuginfo::LLVMGetSubprogram(self.0)))
                .into_iter()
                .collect();
        }
        let scopes = self.frames().map(|frame| llvm!(debuginfo::LLVMDILocationGetScope(frame.0)));
        scopes.filter_map(SourceFile::of).collect()
    }

    /// An instruction's frames, from the innermost.
    pub(crate) fn frames(self) -> impl Iterator<Item = Frame> {
        let first = llvm!(debuginfo::LLVMInstructionGetDebugLoc(self.0));
        list(first, |frame| llvm!(debuginfo::LLVMDILocationGetInlinedAt(frame))).map(Frame)
    }

    /// Makes one of an instruction's frames its innermost.
    pub(crate) fn set_frame(self, frame: Frame) {
        llvm!(debuginfo::LLVMInstructionSetDebugLoc(self.0, frame.0));
    }
}
