//! The fast way to a tensor on a GPU: DLPack's C exchange API, which also gives the current stream.

use std::ffi::c_void;

use dlpark::TensorRef;
use dlpark::ffi::{DLDataTypeCode, DLDeviceType, DLTensor};
use dlpark::python::consumer::exchange::ExchangeApi;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::memory::Imported;

/// It is `None` for whatever needs the closer look that `_arguments.py` takes. That also words the errors.
pub(crate) fn import(object: &Bound<'_, PyAny>, is_written: bool) -> PyResult<Option<Imported>> {
    let Some(exchange) = ExchangeApi::from_object(object.as_borrowed())? else { return Ok(None) };
    // A borrowed description costs no allocation, but does not say if a tensor is read-only. PyTorch's never are.
    if is_written && !is_pytorchs(object)? {
        return Ok(None);
    }
    let import =
        |tensor: &TensorRef<'_>, stream| Imported::described(tensor, is_written, Some(stream)).ok();
    let imported = look_at(&exchange, object, import);
    if is_written && imported.is_some() {
        // A backward pass that has saved the old values is then an error.
        static INCREMENT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        INCREMENT.import(object.py(), "torch._C", "_increment_version")?.call1(((object,),))?;
    }
    Ok(imported)
}

/// What `look` makes of a tensor's description and its current stream, unless that needs the closer look.
pub(crate) fn look_at<T>(
    exchange: &ExchangeApi,
    object: &Bound<'_, PyAny>,
    look: impl FnOnce(&TensorRef<'_>, usize) -> Option<T>,
) -> Option<T> {
    let describe = |tensor: &DLTensor, stream: *mut c_void| {
        // SAFETY: the tensor's own library has filled this in, and nothing changes it during this call.
        let tensor = unsafe { TensorRef::from_raw(tensor) }.ok().filter(|it| {
            it.device().device_type == DLDeviceType::CUDA
                && !may_be_negated(it)
                && !may_be_freed(it)
        })?;
        look(&tensor, stream.addr())
    };
    exchange.with_tensor_view_no_sync(object.as_borrowed(), describe).ok()?
}

pub(crate) fn address(tensor: &TensorRef<'_>) -> usize {
    tensor.data_ptr().addr().wrapping_add(tensor.byte_offset() as usize)
}

/// PyTorch may note that a tensor is conjugated, and leave its memory as it was. The imaginary part of such a tensor
/// is then negated, and starts half way into a complex number. DLPack has no word for either.
fn may_be_negated(tensor: &TensorRef<'_>) -> bool {
    tensor.dtype().code == DLDataTypeCode::COMPLEX
        || !address(tensor).is_multiple_of(usize::from(tensor.dtype().bits) / 4)
}

/// A view of a storage that has been freed, as FSDP does it, starts at its offset from null. So a low address gets a closer look.
fn may_be_freed(tensor: &TensorRef<'_>) -> bool {
    tensor.data_ptr().addr() < 1 << 33
}

fn is_pytorchs(tensor: &Bound<'_, PyAny>) -> PyResult<bool> {
    static CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = tensor.py();
    let has_torch =
        CLASS.get(py).is_some() || py.import("sys")?.getattr("modules")?.contains("torch")?;
    Ok(has_torch && tensor.is_instance(CLASS.import(py, "torch", "Tensor")?)?)
}
