//! Turns Python's objects into values for a launch, and values back into objects.

use dlpark::python::ImportedDlpack;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use smallvec::SmallVec;
use warpsmith::Device;
use warpsmith::dynamic::{Parameter, Value};

use crate::devices::Choice;
use crate::exchange;
use crate::memory::{Imported, Location, Memory};
use crate::parameter::Packed;
use crate::resources::{Offsets, Texture};
use crate::streams::Order;

/// How deep lists and dictionaries may nest. One that contains itself has no end.
const MAX_DEPTH: usize = 64;

/// What the conversion of some arguments has found, and what keeps their memory alive. Their values are valid for as
/// long as this is.
#[derive(Default)]
pub(crate) struct Arguments<'py, 'n> {
    /// Where textures and offsets are made.
    device: Option<Device>,
    /// There is a texture or a table of offsets, and no device. Its value is a stand-in.
    pub needs_device: bool,
    pub order: Order,
    /// Where each array is, with the name of its parameter.
    locations: SmallVec<[(&'n str, Location); 8]>,
    tensors: Vec<ImportedDlpack>,
    objects: SmallVec<[Bound<'py, PyAny>; 8]>,
    packed: Vec<PyRefMut<'py, Packed>>,
}

/// The parameter that an object is given for.
#[derive(Clone, Copy)]
struct Purpose<'n> {
    name: &'n str,
    /// It is `None` for a value that no launch takes, such as a static's.
    parameter: Option<&'n Parameter>,
    depth: usize,
}

impl<'n> Purpose<'n> {
    fn is_written(self) -> bool {
        self.parameter.is_some_and(Parameter::is_written)
    }

    /// That of a part of the object, which is the member that `find` gives if this is a struct of parameters.
    fn part(self, find: impl FnOnce(&'n [Parameter]) -> Option<&'n Parameter>) -> Self {
        match self.parameter.map(Parameter::members) {
            Some(members @ [_, ..]) => {
                let parameter = find(members);
                Self { name: parameter.map_or(self.name, Parameter::path), parameter, ..self }
            }
            _ => self,
        }
    }
}

impl<'py, 'n> Arguments<'py, 'n> {
    pub(crate) fn on(device: &Device) -> Self {
        Self { device: Some(device.clone()), ..Self::default() }
    }

    pub(crate) fn convert_all(
        &mut self,
        parameters: &'n [Parameter],
        objects: &[Bound<'py, PyAny>],
    ) -> PyResult<Vec<Value<'static>>> {
        parameters
            .iter()
            .zip(objects)
            .map(|(it, object)| self.convert(it.name(), Some(it), object))
            .collect()
    }

    /// An error names the parameter.
    pub(crate) fn convert(
        &mut self,
        name: &'n str,
        parameter: Option<&'n Parameter>,
        object: &Bound<'py, PyAny>,
    ) -> PyResult<Value<'static>> {
        self.value(Purpose { name, parameter, depth: 0 }, object).map_err(|cause| {
            // PyTorch goes on to a backtrace of its C++.
            let (py, why) = (object.py(), cause.value(object.py()).to_string());
            let text = format!(
                "cannot use the argument for `{name}`: {}",
                why.lines().next().unwrap_or_default()
            );
            if !cause.is_instance_of::<pyo3::exceptions::PyException>(py) {
                return cause;
            }
            let error = if cause.is_instance_of::<PyTypeError>(py) {
                PyTypeError::new_err(text)
            } else {
                PyValueError::new_err(text)
            };
            error.set_cause(py, Some(cause));
            error
        })
    }

    fn value(
        &mut self,
        purpose: Purpose<'n>,
        object: &Bound<'py, PyAny>,
    ) -> PyResult<Value<'static>> {
        let (py, inner) = (object.py(), Purpose { depth: purpose.depth + 1, ..purpose });
        if purpose.depth > MAX_DEPTH {
            return Err(PyValueError::new_err(format!("it nests more than {MAX_DEPTH} deep")));
        }
        if let Ok(float) = object.cast_exact::<PyFloat>() {
            Ok(Value::Float(float.value()))
        } else if object.is_exact_instance_of::<PyInt>() {
            object.extract().map(Value::Int).or_else(|_: PyErr| object.extract().map(Value::Large))
        } else if let Ok(flag) = object.cast::<PyBool>() {
            Ok(Value::Bool(flag.is_true()))
        } else if object.is_none() {
            Ok(Value::None)
        } else if object.is_exact_instance_of::<PyString>() {
            object.extract().map(Value::Text)
        } else if object.is_exact_instance_of::<PyTuple>()
            || object.is_exact_instance_of::<PyList>()
        {
            self.sequence(inner, &object.extract::<Vec<_>>()?)
        } else if let Ok(fields) = object.cast_exact::<PyDict>() {
            let field = |(name, value): (Bound<'py, PyAny>, _)| {
                let name: String = name.extract()?;
                let value = self.value(
                    inner.part(|members| members.iter().find(|it| it.name() == name)),
                    &value,
                )?;
                Ok((name, value))
            };
            fields.copy()?.iter().map(field).collect::<PyResult<_>>().map(Value::Fields)
        } else if let Ok(memory) = object.cast_exact::<Memory>() {
            Ok(self.keep(purpose, memory.get().import(py)?))
        } else if let Ok(packed) = object.cast_exact::<Packed>() {
            let in_use =
                |_| PyValueError::new_err("it is given twice, or another thread is using it");
            let mut packed = packed.try_borrow_mut().map_err(in_use)?;
            // SAFETY: the borrow is kept for as long as the value may be used.
            let array = unsafe { packed.array() }?;
            self.packed.push(packed);
            self.order.add_on_host();
            Ok(Value::Array(array))
        } else if let Ok(texture) = object.cast_exact::<Texture>() {
            self.needs_device = self.device.is_none();
            self.device
                .as_ref()
                .map_or(Ok(Value::None), |device| texture.get().on(py, device).map(Value::Texture))
        } else if let Some(imported) = exchange::import(object, purpose.is_written())? {
            self.objects.push(object.clone());
            Ok(self.keep(purpose, imported))
        } else {
            static ADAPT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
            let adapted = ADAPT
                .import(py, "warpsmith._arguments", "adapt")?
                .call1((object, purpose.is_written()))?;
            self.objects.push(object.clone());
            self.value(inner, &adapted)
        }
    }

    /// A list, or an array and its offsets.
    fn sequence(
        &mut self,
        purpose: Purpose<'n>,
        items: &[Bound<'py, PyAny>],
    ) -> PyResult<Value<'static>> {
        if let [array, offsets] = items
            && let Ok(offsets) = offsets.cast_exact::<Offsets>()
        {
            let Value::Array(array) = self.value(purpose, array)? else {
                return Err(PyTypeError::new_err("only an array has offsets"));
            };
            self.needs_device = self.device.is_none();
            let Some(device) = &self.device else { return Ok(Value::None) };
            return Ok(Value::Segments(array, offsets.get().on(offsets.py(), device)?));
        }
        let item = |(index, item)| self.value(purpose.part(|members| members.get(index)), item);
        items.iter().enumerate().map(item).collect::<PyResult<_>>().map(Value::List)
    }

    fn keep(
        &mut self,
        purpose: Purpose<'n>,
        Imported { array, location, tensor }: Imported,
    ) -> Value<'static> {
        match location {
            Location::Gpu { stream, .. } => self.order.add(stream),
            _ => self.order.add_on_host(),
        }
        self.locations.push((purpose.name, location));
        self.tensors.extend(tensor);
        Value::Array(array)
    }

    /// The GPU that the arrays are on, if any is. The error names one that is elsewhere.
    pub(crate) fn gpu(&self, choice: &Choice) -> Result<Option<usize>, String> {
        let on_gpus = self.locations.iter().filter_map(|&(name, location)| match location {
            Location::Gpu { ordinal, .. } => Some((name, ordinal)),
            _ => None,
        });
        let Some((first, ordinal)) = on_gpus.min_by_key(|(_, ordinal)| ordinal.is_none()) else {
            return Ok(None);
        };
        // The runtime asks the driver about each array, so a wrong guess is an error too.
        let ordinal =
            ordinal.unwrap_or(if let warpsmith::Selector::Cuda(chosen) = choice.selector {
                chosen
            } else {
                0
            });
        if !choice.allows(ordinal) {
            return Err(format!(
                "`{first}` is on cuda:{ordinal}, but the kernels were loaded for {}",
                choice.selector
            ));
        }
        for &(name, location) in &self.locations {
            let place = match location {
                Location::Cpu => "the CPU".to_owned(),
                Location::Gpu { ordinal: Some(other), .. } if other != ordinal => {
                    format!("cuda:{other}")
                }
                _ => continue,
            };
            return Err(format!("`{name}` is on {place}, but `{first}` is on cuda:{ordinal}"));
        }
        Ok(Some(ordinal))
    }
}

/// `value` is one that the runtime has decoded, so it is plain data.
pub(crate) fn to_python<'py>(py: Python<'py>, value: &Value<'_>) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::Int(number) => number.into_bound_py_any(py),
        Value::Large(number) => number.into_bound_py_any(py),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::List(items) => items
            .iter()
            .map(|item| to_python(py, item))
            .collect::<PyResult<Vec<_>>>()?
            .into_bound_py_any(py),
        Value::Fields(fields) => {
            let dictionary = PyDict::new(py);
            fields
                .iter()
                .try_for_each(|(name, value)| dictionary.set_item(name, to_python(py, value)?))?;
            Ok(dictionary.into_any())
        }
        _ => Ok(py.None().into_bound(py)),
    }
}
