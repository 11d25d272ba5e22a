//! A kernel, the shape of its launch, and the call that launches it.

use std::sync::Arc;

use pyo3::exceptions::{PyKeyError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use warpsmith::Stream;
use warpsmith::dynamic::{Signature, Value};

use crate::arguments::Arguments;
use crate::devices::Target;
use crate::error::raise;
use crate::library::{Library, Loaded, split_path};
use crate::{call, parameter, replay, streams};

/// A kernel, or all instances of a generic one. Give it a size with `cover` or `grid`, and call it.
#[pyclass(frozen, module = "warpsmith")]
#[derive(Clone)]
pub(crate) struct Kernel {
    instances: Arc<Instances>,
    size: Option<Size>,
    block: Option<Extents>,
    /// Whether the caller has promised to keep the contract of an `unsafe fn`.
    is_vouched_for: bool,
}

struct Instances {
    library: Py<Library>,
    /// Indices of the library's signatures. There is at least one.
    indices: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Size {
    Threads(Extents),
    Blocks(Extents),
}

#[derive(Clone, Copy)]
enum Extents {
    X([i64; 1]),
    Xy([i64; 2]),
    Xyz([i64; 3]),
}

impl Extents {
    /// Takes `(4, 5)` and `((4, 5),)` alike.
    fn new(given: &Bound<'_, PyTuple>) -> PyResult<Self> {
        let extents: Vec<i64> = match given.get_item(0) {
            Ok(only) if given.len() == 1 => match only.extract() {
                Ok(extent) => return Ok(Self::X([extent])),
                Err(error) => only.extract().map_err(|_| error)?,
            },
            _ => given.extract()?,
        };
        match extents[..] {
            [x] => Ok(Self::X([x])),
            [x, y] => Ok(Self::Xy([x, y])),
            [x, y, z] => Ok(Self::Xyz([x, y, z])),
            _ => Err(PyValueError::new_err(format!(
                "a size has 1 to 3 extents, with x first, but got {extents:?}"
            ))),
        }
    }
}

/// Calls a method of a launch with extents, whose number the runtime wants in their type.
macro_rules! sized {
    ($launch:ident.$method:ident($extents:expr $(, $more:expr)?)) => {
        match $extents {
            Extents::X(extents) => $launch.$method(extents $(, $more)?),
            Extents::Xy(extents) => $launch.$method(extents $(, $more)?),
            Extents::Xyz(extents) => $launch.$method(extents $(, $more)?),
        }
    };
}

impl Kernel {
    pub(crate) fn new(library: Py<Library>, indices: Vec<usize>) -> Self {
        Self {
            instances: Arc::new(Instances { library, indices }),
            size: None,
            block: None,
            is_vouched_for: false,
        }
    }

    fn library(&self) -> &Library {
        self.instances.library.get()
    }

    fn signatures(&self) -> impl Iterator<Item = &Signature> {
        self.instances.indices.iter().map(|&index| &self.library().signatures[index])
    }

    /// All instances have the same names, and write the same parameters.
    fn first(&self) -> &Signature {
        &self.library().signatures[self.instances.indices[0]]
    }

    fn refuse(&self, reason: &str) -> String {
        format!("cannot launch `{}`: {reason}", self.path())
    }

    fn check_one_instance(&self) -> PyResult<()> {
        let [first, _, ..] = self.instances()[..] else { return Ok(()) };
        Err(PyTypeError::new_err(format!(
            "`{}` is generic; choose an instance, as in [{first:?}]",
            self.path()
        )))
    }

    /// Chooses the instance, and launches it. This may wait, so the caller is detached from the interpreter.
    fn launch(
        &self,
        size: Size,
        target: Target,
        order: &streams::Order,
        values: &[Value<'_>],
    ) -> warpsmith::Result<()> {
        let (library, indices) = (self.library(), &self.instances.indices);
        let index = if let [only] = indices[..] {
            only
        } else {
            indices[Signature::choose(self.signatures(), values)?]
        };
        let launch = |loaded: &Loaded, stream: &Stream| {
            let launch = loaded.kernel(index, &library.signatures[index])?.stream(stream);
            let launch = match size {
                Size::Threads(extents) => sized!(launch.cover(extents)),
                Size::Blocks(extents) => sized!(launch.grid(extents)),
            };
            let launch = self.block.map_or(launch, |block| sized!(launch.block(block)));
            // SAFETY: `__call__` has checked that the kernel is safe, or that the caller has vouched for it.
            unsafe { launch.launch(values) }?;
            replay::note(|| launch.repeatable(values))
        };
        match target {
            Target::Gpu(ordinal) => {
                order.run(ordinal, |stream| launch(&*library.on(target)?, stream))
            }
            Target::Emulator => library.emulate(|loaded| {
                streams::run_and_wait(loaded.device(), |stream| launch(loaded, stream))
            }),
        }
    }
}

#[pymethods]
impl Kernel {
    /// Uses enough blocks for this many threads along each axis, x first.
    #[pyo3(signature = (*threads))]
    fn cover(&self, threads: &Bound<'_, PyTuple>) -> PyResult<Self> {
        Ok(Self { size: Some(Size::Threads(Extents::new(threads)?)), ..self.clone() })
    }

    /// Uses this many blocks along each axis, x first.
    #[pyo3(signature = (*blocks))]
    fn grid(&self, blocks: &Bound<'_, PyTuple>) -> PyResult<Self> {
        Ok(Self { size: Some(Size::Blocks(Extents::new(blocks)?)), ..self.clone() })
    }

    /// Uses this many threads along each axis of a block, x first.
    #[pyo3(signature = (*threads))]
    fn block(&self, threads: &Bound<'_, PyTuple>) -> PyResult<Self> {
        Ok(Self { block: Some(Extents::new(threads)?), ..self.clone() })
    }

    /// Allows the launch of an `unsafe fn`. The caller promises to keep its contract.
    fn r#unsafe(&self) -> Self {
        Self { is_vouched_for: true, ..self.clone() }
    }

    /// One instance of a generic kernel, by its arguments as Rust writes them: `kernel["f32, 4"]`.
    fn __getitem__(&self, py: Python<'_>, arguments: &str) -> PyResult<Self> {
        let is_it =
            |signature| split_path(signature).1.replace(' ', "") == arguments.replace(' ', "");
        let Some(place) = self.signatures().position(is_it) else {
            let (path, listed) = (self.path(), self.instances());
            return Err(PyKeyError::new_err(format!(
                "`{path}` has no instance {arguments:?}; it has {listed:?}"
            )));
        };
        let (library, indices) =
            (self.instances.library.clone_ref(py), vec![self.instances.indices[place]]);
        Ok(Self { instances: Arc::new(Instances { library, indices }), ..*self })
    }

    /// Checks the arguments, and launches the kernel.
    #[pyo3(signature = (*args, **keywords))]
    fn __call__(
        &self,
        args: &Bound<'_, PyTuple>,
        keywords: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<()> {
        let (py, library) = (args.py(), self.library());
        let no_size = "it has no size; call `cover(threads)` or `grid(blocks)`, and then the result with the arguments";
        let size = self.size.ok_or_else(|| PyTypeError::new_err(self.refuse(no_size)))?;
        if self.signatures().any(Signature::is_unsafe) && !self.is_vouched_for {
            return Err(PyTypeError::new_err(
                self.refuse("it is an `unsafe fn`; read its contract, and call `.unsafe()` on it"),
            ));
        }
        let parameters = self.first().parameters();
        let objects = call::in_order(parameters, args, keywords, |why| {
            PyTypeError::new_err(self.refuse(why))
        })?;
        let mut arguments = Arguments::default();
        let mut values = arguments.convert_all(parameters, &objects)?;
        let target = match arguments
            .gpu(&library.choice)
            .map_err(|why| PyValueError::new_err(self.refuse(&why)))?
        {
            Some(ordinal) => Target::Gpu(ordinal),
            None => py.detach(|| library.choice.default()).map_err(raise)?,
        };
        if arguments.needs_device {
            // Textures and offsets are made on a device, which only the arrays could tell.
            arguments = Arguments::on(py.detach(|| library.on(target)).map_err(raise)?.device());
            values = arguments.convert_all(parameters, &objects)?;
        }
        let order = &arguments.order;
        py.detach(|| self.launch(size, target, order, &values)).map_err(raise)
    }

    /// How many blocks of so many threads fit at once on the device of the latest launch, each with `shared_bytes` for
    /// its `Shared<[T]>`s. A kernel with a grid barrier can have no more.
    #[pyo3(signature = (threads, shared_bytes = 0))]
    fn resident_blocks(&self, threads: &Bound<'_, PyAny>, shared_bytes: usize) -> PyResult<u32> {
        self.check_one_instance()?;
        let block = Extents::new(&PyTuple::new(threads.py(), [threads])?)?;
        let count = || {
            let loaded = self.library().latest()?;
            let kernel = loaded.kernel(self.instances.indices[0], self.first())?;
            sized!(kernel.resident_blocks(block, shared_bytes))
        };
        threads.py().detach(count).map_err(raise)
    }

    /// A handle never changes, so a module of PyTorch that holds one can be copied.
    fn __deepcopy__(this: Py<Self>, _memo: &Bound<'_, PyAny>) -> Py<Self> {
        this
    }

    /// Its Rust path, without generic arguments.
    #[getter]
    fn path(&self) -> &str {
        split_path(self.first()).0
    }

    /// The generic arguments of each instance. A kernel that is not generic has none.
    #[getter]
    fn instances(&self) -> Vec<&str> {
        self.signatures().map(|it| split_path(it).1).filter(|it| !it.is_empty()).collect()
    }

    /// Its parameters by name, in order. A generic kernel needs an instance chosen first.
    #[getter]
    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.check_one_instance()?;
        parameter::by_name(py, self.first().parameters())
    }

    fn __repr__(&self) -> String {
        Vec::from_iter(self.signatures().map(Signature::to_string)).join("\n")
    }
}
