//! What one call of an operator allocated and launched.

use std::ops::Range;

use dlpark::python::consumer::exchange::ExchangeApi;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;
use pyo3::{IntoPyObjectExt, intern};
use smallvec::SmallVec;
use warpsmith::dynamic::{Movable, Repeatable};

use super::form::Inputs;
use crate::error::raise;
use crate::{devices, exchange};

/// `Watched` of `_watching.py`.
#[derive(FromPyObject)]
pub(super) struct Watched<'py> {
    tensors: Vec<Bound<'py, PyAny>>,
    layouts: Vec<Py<PyTuple>>,
    outputs: Vec<Option<usize>>,
}

pub(super) struct Recording {
    /// The shape, the strides and the type of each.
    allocations: Vec<Py<PyTuple>>,
    /// With each launch, where its arrays are.
    launches: Vec<(Repeatable, Vec<Within>)>,
    /// Indices of allocations. A backward pass may also return `None`.
    outputs: Vec<Option<usize>>,
    returns_tuple: bool,
}

/// A place in a tensor. The inputs are numbered first, and then the allocations.
struct Within {
    tensor: usize,
    offset: usize,
}

impl Recording {
    /// It is `None` unless each array lies in one input or allocation, and each that is written lies in an allocation.
    pub(super) fn new<'py>(
        args: &Bound<'py, PyTuple>,
        ordinal: usize,
        watched: Watched<'py>,
        launches: Vec<Repeatable>,
        returns_tuple: bool,
    ) -> Option<Self> {
        // A plain value has no span, and `Inputs::read` has seen that each tensor has one.
        let mut spans = Vec::from_iter(args.iter().filter_map(|it| span(&it, ordinal)));
        let inputs = spans.len();
        for tensor in &watched.tensors {
            spans.push(span(tensor, ordinal)?);
        }
        let locate = |Movable { span, is_written, .. }: &Movable| {
            let holds = |(_, it): &(_, &Range<_>)| it.start <= span.start && span.end <= it.end;
            let [(tensor, whole)] = Vec::from_iter(spans.iter().enumerate().filter(holds))[..]
            else {
                return None;
            };
            (tensor >= inputs || !is_written)
                .then(|| Within { tensor, offset: span.start - whole.start })
        };
        let device = &args.py().detach(|| devices::gpu(ordinal)).ok()?.device;
        let place = |launch: Repeatable| {
            let places = launch.arrays().iter().map(locate).collect::<Option<_>>()?;
            (launch.device() == device).then_some((launch, places))
        };
        Some(Self {
            allocations: watched.layouts,
            launches: launches.into_iter().map(place).collect::<Option<_>>()?,
            outputs: watched.outputs,
            returns_tuple,
        })
    }

    /// The `inputs` have the form of those that were recorded.
    pub(super) fn replay<'py>(
        &self,
        py: Python<'py>,
        inputs: &mut Inputs,
    ) -> PyResult<Bound<'py, PyAny>> {
        // The code that `torch.compile` writes allocates with this too.
        static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let empty = EMPTY.import(py, "torch._C._dynamo.guards", "_empty_strided_cuda")?;
        let mut tensors = SmallVec::<[_; 8]>::new();
        for allocation in &self.allocations {
            let tensor = empty.call1(allocation.bind(py))?;
            inputs.addresses.push(tensor.call_method0(intern!(py, "data_ptr"))?.extract()?);
            tensors.push(tensor);
        }
        let Inputs { addresses, ordinal, order, .. } = &*inputs;
        let launch_all = |stream: &_| {
            self.launches.iter().try_for_each(|(launch, places)| {
                let address = |array: usize| addresses[places[array].tensor] + places[array].offset;
                // SAFETY: each tensor has the type, the shape and the strides that it had, so each array lies in its
                // tensor as it did. Those that are written are in allocations, which are new, and so overlap no others.
                unsafe { launch.launch(address, stream) }
            })
        };
        py.detach(|| order.run(*ordinal, launch_all)).map_err(raise)?;
        let outputs = self.outputs.iter().map(|output| output.map(|index| &tensors[index]));
        match self.returns_tuple {
            true => PyTuple::new(py, outputs).map(Bound::into_any),
            false => outputs.flatten().next().into_bound_py_any(py),
        }
    }
}

/// The addresses from a tensor's first item to the end of its last, if it is on the GPU with this `ordinal`.
fn span(object: &Bound<'_, PyAny>, ordinal: usize) -> Option<Range<usize>> {
    exchange::look_at(
        &ExchangeApi::from_object(object.as_borrowed()).ok()??,
        object,
        |tensor, _| {
            let axes = tensor.shape().iter().zip(tensor.strides().unwrap_or_default());
            let last: i64 = axes.map(|(extent, stride)| (extent - 1) * stride).sum();
            let items = if tensor.shape().contains(&0) { 0 } else { last as usize + 1 };
            let (start, size) = (exchange::address(tensor), usize::from(tensor.dtype().bits / 8));
            (tensor.device().device_id as usize == ordinal).then_some(start..start + items * size)
        },
    )
}
