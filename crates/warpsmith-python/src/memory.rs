//! Another library's array, as DLPack or an array interface describes it.

use std::ffi::c_void;

use dlpark::ffi::{DLDataType, DLDataTypeCode, DLDeviceType};
use dlpark::python::{ImportedDlpack, from_dlpack};
use dlpark::{DlpackFlags, TensorRef};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use smallvec::SmallVec;
use warpsmith::dynamic::{Array, Place, Type};

use crate::error::raise;
use crate::parameter::ItemType;

/// Where an array is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Location {
    /// In the host's memory, from where it is copied to any device.
    Portable,
    /// In the host's memory, as a tensor of a framework that has GPU tensors too. Beside those it is a mistake.
    Cpu,
    /// On a GPU, if it says which, with its framework's current stream if that is known.
    Gpu { ordinal: Option<usize>, stream: Option<usize> },
}

/// What `_arguments.py` makes of an array. Whoever makes one vouches for what it says.
#[pyclass(frozen, module = "warpsmith._native")]
pub(crate) struct Memory(pub Source);

pub(crate) enum Source {
    Capsule(Py<PyAny>, Option<usize>),
    Interface {
        address: usize,
        item: Type,
        shape: Vec<usize>,
        strides: Option<Vec<isize>>,
        is_writable: bool,
        location: Location,
    },
}

#[pymethods]
impl Memory {
    /// A DLPack capsule, and the stream in which it is ready.
    #[staticmethod]
    fn of_capsule(capsule: Py<PyAny>, stream: Option<usize>) -> Self {
        Self(Source::Capsule(capsule, stream))
    }

    /// The parts of an array interface. `gpu` is the ordinal and the stream, unless the array is in the host's memory.
    #[staticmethod]
    fn of_interface(
        data: (usize, bool),
        item: &ItemType,
        shape: Vec<usize>,
        strides: Option<Vec<isize>>,
        gpu: Option<(Option<usize>, Option<usize>)>,
    ) -> Self {
        let location =
            gpu.map_or(Location::Portable, |(ordinal, stream)| Location::Gpu { ordinal, stream });
        Self(Source::Interface {
            address: data.0,
            item: item.0.clone(),
            shape,
            strides,
            is_writable: !data.1,
            location,
        })
    }
}

/// An array for one launch.
pub(crate) struct Imported {
    /// It is valid for as long as `tensor` and the Python object are.
    pub array: Array<'static>,
    pub location: Location,
    pub tensor: Option<ImportedDlpack>,
}

impl Memory {
    pub(crate) fn import(&self, py: Python<'_>) -> PyResult<Imported> {
        match &self.0 {
            Source::Capsule(capsule, stream) => {
                Imported::of_tensor(from_dlpack(capsule.bind_borrowed(py), None, None)?, *stream)
            }
            &Source::Interface {
                address,
                ref item,
                ref shape,
                ref strides,
                is_writable,
                location,
            } => {
                // SAFETY: the array's own library has described it.
                let array = unsafe {
                    Array::from_raw_parts(
                        if location == Location::Portable { Place::Host } else { Place::Gpu },
                        address as *mut c_void,
                        item.clone(),
                        shape,
                        strides.as_deref(),
                        is_writable,
                    )
                };
                Ok(Imported { array: array.map_err(raise)?, location, tensor: None })
            }
        }
    }
}

impl Imported {
    fn of_tensor(tensor: ImportedDlpack, stream: Option<usize>) -> PyResult<Self> {
        let described =
            tensor.validate().map_err(|error| PyValueError::new_err(error.to_string()))?;
        // What a kernel wrote to a copy would be lost.
        let is_writable =
            !tensor.flags().intersects(DlpackFlags::READ_ONLY | DlpackFlags::IS_COPIED);
        let imported = Self::described(&described, is_writable, stream)?;
        Ok(Self { tensor: Some(tensor), ..imported })
    }

    /// An array that DLPack describes. The caller keeps its owner alive.
    pub(crate) fn described(
        described: &TensorRef<'_>,
        is_writable: bool,
        stream: Option<usize>,
    ) -> PyResult<Self> {
        let location = match described.device().device_type {
            DLDeviceType::CPU | DLDeviceType::CUDAHOST => Location::Cpu,
            DLDeviceType::CUDA | DLDeviceType::CUDAMANAGED => {
                Location::Gpu { ordinal: Some(described.device().device_id.try_into()?), stream }
            }
            _ => {
                return Err(PyValueError::new_err("it is neither on the CPU nor on an NVIDIA GPU"));
            }
        };
        let item = item_type(described.dtype())?;
        let shape =
            SmallVec::<[_; 4]>::from_iter(described.shape().iter().map(|&extent| extent as usize));
        let in_bytes = |&stride: &i64| (stride as isize).wrapping_mul(item.size() as isize);
        let strides = described
            .strides()
            .map(|strides| SmallVec::<[_; 4]>::from_iter(strides.iter().map(in_bytes)));
        let pointer =
            described.data_ptr().wrapping_byte_add(described.byte_offset() as usize).cast_mut();
        // `Arguments::gpu` makes sure that the launch is on the GPU that DLPack has named.
        let place = if location == Location::Cpu { Place::Host } else { Place::KnownGpu };
        // SAFETY: the array's own library has described it, and keeps it for as long as its owner lives. After that, it
        // reuses the memory only in the order of the stream.
        let array = unsafe {
            Array::from_raw_parts(place, pointer, item, &shape, strides.as_deref(), is_writable)
        };
        Ok(Self { array: array.map_err(raise)?, location, tensor: None })
    }
}

fn item_type(DLDataType { code, bits, lanes }: DLDataType) -> PyResult<Type> {
    let by_width = |names: [&'static str; 4]| {
        [8, 16, 32, 64].iter().position(|&it| it == bits).map(|index| names[index])
    };
    let name = match (code, bits) {
        (DLDataTypeCode::INT, _) => by_width(["i8", "i16", "i32", "i64"]),
        (DLDataTypeCode::UINT, _) => by_width(["u8", "u16", "u32", "u64"]),
        (DLDataTypeCode::FLOAT, 16) | (DLDataTypeCode::COMPLEX, 32) => Some("f16"),
        (DLDataTypeCode::FLOAT, 32) | (DLDataTypeCode::COMPLEX, 64) => Some("f32"),
        (DLDataTypeCode::FLOAT, 64) | (DLDataTypeCode::COMPLEX, 128) => Some("f64"),
        (DLDataTypeCode::BFLOAT, 16) => Some("bf16"),
        (DLDataTypeCode::FLOAT8_E4M3FN, 8) => Some("f8e4m3"),
        (DLDataTypeCode::FLOAT8_E5M2, 8) => Some("f8e5m2"),
        (DLDataTypeCode::BOOL, 8) => Some("bool"),
        _ => None,
    };
    match name.and_then(Type::scalar).filter(|_| lanes == 1) {
        Some(part) if code == DLDataTypeCode::COMPLEX => Ok(part.array(2)),
        Some(scalar) => Ok(scalar),
        None => Err(PyTypeError::new_err(format!(
            "Rust has no type for its {bits}-bit items; view them as integers"
        ))),
    }
}
