//! Kernels that nvcc compiled from the sources in `cuda/`.

use super::Amend;
use crate::form::{Code, Form};
use crate::inputs::Kind;
use std::path::Path;
use std::sync::Arc;

const KINDS: [Kind; 12] =
    ["u16", "s16", "u32", "s32", "u64", "s64", "f16", "bf16", "f16x2", "bf16x2", "f32", "f64"];

/// The kernels whose names have the shape `name__input__output`.
fn kernels(file: &str, ptx: Arc<str>) -> Vec<Form> {
    let form = |after_entry: &str| {
        let kernel = after_entry.split_once('(')?.0.trim();
        let mut parts =
            kernel.rsplitn(3, "__").map(|part| KINDS.into_iter().find(|&kind| kind == part));
        let (output, input) = (parts.next()??, parts.next()??);
        let code = Code::Kernel(ptx.clone(), kernel.into());
        let mut form = [Form::new(format!("{file} {kernel}"), code, &[output], &[input; 3])];
        if kernel.starts_with("near_") {
            form.within(4, 0.0);
        }
        form.into_iter().next()
    };
    ptx.split(".entry ").skip(1).filter_map(form).collect()
}

/// The forms in the PTX files that the repository keeps.
pub(super) fn stored() -> Vec<Form> {
    macro_rules! files {
        ($($name:literal),*) => {
            [$(kernels($name, include_str!(concat!("../../cuda/", $name, ".ptx")).into())),*].concat()
        };
    }
    files!("language-sm_75", "groups-sm_90", "cub-sm_80", "math-sm_90")
}

/// The forms in the PTX files of a folder.
pub fn from_cuda(folder: &Path) -> anyhow::Result<Vec<Form>> {
    let mut paths =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ptx"));
    paths.sort();
    let mut forms = Vec::new();
    for path in paths {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        forms.extend(kernels(&name, std::fs::read_to_string(&path)?.into()));
    }
    Ok(forms)
}
