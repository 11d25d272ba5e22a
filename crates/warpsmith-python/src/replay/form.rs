//! All that an operator's allocations and launches may depend on.

use dlpark::TensorRef;
use dlpark::python::consumer::exchange::ExchangeApi;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString, PyTuple};
use smallvec::SmallVec;

use crate::exchange;
use crate::streams::Order;

/// Addresses that are multiples of 2 to this power are all as good. PyTorch aligns each allocation so.
const ALIGNMENT_BITS: u32 = 9;

/// For each input its kind, and then its value. For a tensor, that is its type, alignment, GPU, shape and strides.
/// Each list starts with its length, so different inputs never have the same words.
pub(super) type Form = SmallVec<[i64; 64]>;

enum Kind {
    None,
    Bool,
    Int,
    Float,
    Text,
    Tensor,
}

/// The inputs of one call.
#[derive(Default)]
pub(super) struct Inputs {
    pub form: Form,
    /// Where each tensor starts.
    pub addresses: SmallVec<[usize; 16]>,
    /// The GPU that has all the tensors.
    pub ordinal: usize,
    pub order: Order,
}

impl Inputs {
    /// This fails unless each of the `args` is a plain value or a plain tensor of PyTorch's. There must be a tensor, and
    /// all must be on the current GPU, where a replay allocates.
    pub(super) fn read(&mut self, args: &Bound<'_, PyTuple>) -> Option<()> {
        let mut api = None;
        for arg in args {
            if is_plain_tensor(&arg)? {
                if api.is_none() {
                    api = ExchangeApi::from_object(arg.as_borrowed()).ok()?;
                }
                exchange::look_at(api.as_ref()?, &arg, |tensor, stream| {
                    self.add_tensor(tensor, stream)
                })?;
            } else if let Ok(float) = arg.cast_exact::<PyFloat>() {
                self.add(Kind::Float, &[float.value().to_bits().cast_signed()]);
            } else if arg.is_exact_instance_of::<PyInt>() {
                self.add(Kind::Int, &[arg.extract().ok()?]);
            } else if let Ok(flag) = arg.cast_exact::<PyBool>() {
                self.add(Kind::Bool, &[flag.is_true().into()]);
            } else if arg.is_none() {
                self.add(Kind::None, &[]);
            } else {
                let text = arg.cast_exact::<PyString>().ok()?.to_str().ok()?;
                self.add(Kind::Text, &[text.len() as i64]);
                self.form.extend(text.bytes().map(i64::from));
            }
        }
        api?;
        static CURRENT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let current =
            CURRENT.import(args.py(), "torch._C", "_cuda_getDevice").ok()?.call0().ok()?;
        (current.extract::<usize>().ok()? == self.ordinal).then_some(())
    }

    fn add(&mut self, kind: Kind, words: &[i64]) {
        self.form.push(kind as i64);
        self.form.extend_from_slice(words);
    }

    fn add_tensor(&mut self, tensor: &TensorRef<'_>, stream: usize) -> Option<()> {
        let (address, item, gpu) =
            (exchange::address(tensor), tensor.dtype(), tensor.device().device_id);
        if !self.addresses.is_empty() && self.ordinal != gpu as usize {
            return None;
        }
        self.ordinal = gpu as usize;
        self.addresses.push(address);
        self.order.add(Some(stream));
        let item =
            i64::from(item.code.0) << 32 | i64::from(item.bits) << 16 | i64::from(item.lanes);
        let alignment = address.trailing_zeros().min(ALIGNMENT_BITS);
        self.add(Kind::Tensor, &[item, alignment.into(), gpu.into(), tensor.ndim() as i64]);
        self.form.extend_from_slice(tensor.shape());
        self.form.extend_from_slice(tensor.strides().or(tensor.shape().is_empty().then_some(&[]))?);
        Some(())
    }
}

/// A subclass may give operators a meaning of its own, so only `Parameter` counts too.
fn is_plain_tensor(object: &Bound<'_, PyAny>) -> Option<bool> {
    static TENSOR: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    static PARAMETER: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = object.py();
    Some(
        object.is_exact_instance(TENSOR.import(py, "torch", "Tensor").ok()?)
            || object.is_exact_instance(PARAMETER.import(py, "torch.nn", "Parameter").ok()?),
    )
}
