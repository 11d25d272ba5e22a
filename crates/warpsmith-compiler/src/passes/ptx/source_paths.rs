//! Without this, the line tables name the folder of the build, so that no two checkouts give the same
//! PTX. And `ptxas` rejects the way that LLVM writes a quote in a file's name.

use std::path::Path;

use warpsmith_ptx::tree::{Kind, Node, Tree};

/// Writes each `.file` anew, with a path relative to `source_root` if the file is in there.
pub(crate) fn run(module: &mut Tree<'_>, source_root: &Path) {
    let prefix = [source_root.as_os_str().as_encoded_bytes(), b"/"].concat();
    for node in &mut module.nodes {
        if let Kind::File(index, path) = node.kind() {
            let relative = path.strip_prefix(&prefix[..]).unwrap_or(path);
            node.replace(Node::file(*index, relative.to_vec()));
        }
    }
}
