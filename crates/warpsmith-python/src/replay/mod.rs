//! Repeats an operator's allocations and launches, and does not run its Python again.
//!
//! Python, and the checks of each launch, cost the host more than the launches do. But an operator that asks for this
//! has promised to do the same for all inputs of one [`Form`]. So one call is watched, and later ones copy it.

mod form;
mod recording;

use std::cell::RefCell;
use std::sync::Arc;

use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use warpsmith::dynamic::Repeatable;

use self::form::{Form, Inputs};
use self::recording::{Recording, Watched};

/// How many forms an operator remembers. A new one takes the place of the oldest.
const FORMS: usize = 64;
/// Which call with a form is watched. Watching costs about as much as the calls before it.
const WATCHED_CALL: u32 = 8;

thread_local! {
    /// While this thread watches a call, its launches so far. One that cannot be repeated is `None`.
    static LAUNCHES: RefCell<Option<Vec<Option<Repeatable>>>> = const { RefCell::new(None) };
}

/// Notes a launch, if this thread is watching a call.
pub(crate) fn note(
    launch: impl FnOnce() -> warpsmith::Result<Option<Repeatable>>,
) -> warpsmith::Result<()> {
    LAUNCHES.with_borrow_mut(|launches| {
        launches.as_mut().map_or(Ok(()), |launches| launch().map(|it| launches.push(it)))
    })
}

/// Whether this thread is in a call that later ones may replay.
#[pyfunction]
pub(crate) fn is_watching() -> bool {
    LAUNCHES.with_borrow(Option::is_some)
}

#[derive(Clone)]
enum State {
    /// It has had so many calls.
    Counting(u32),
    Recorded(Arc<Recording>),
    /// The call that was watched did what cannot be repeated.
    Unrepeatable,
}

/// Stands for the function `run`, which takes PyTorch's tensors and plain values.
#[pyclass(frozen, module = "warpsmith._native")]
pub(crate) struct Replayer {
    run: Py<PyAny>,
    /// It calls `run` as `_watch` of `_watching.py` does.
    watch: Py<PyAny>,
    forms: Mutex<Vec<(Form, State)>>,
}

impl Replayer {
    /// Counts a call with this `form`.
    fn visit(&self, form: &Form) -> State {
        let mut forms = self.forms.lock();
        if let Some((_, state)) = forms.iter_mut().find(|it| it.0 == *form) {
            if let State::Counting(calls) = state {
                *calls = calls.saturating_add(1);
            }
            return state.clone();
        }
        if forms.len() == FORMS {
            forms.remove(0);
        }
        forms.push((form.clone(), State::Counting(1)));
        State::Counting(1)
    }

    fn record<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        inputs: &Inputs,
    ) -> PyResult<Bound<'py, PyAny>> {
        LAUNCHES.set(Some(Vec::new()));
        let watched = self.watch.bind(args.py()).call1(args);
        let launches = LAUNCHES.take().into_iter().flatten().collect::<Option<Vec<_>>>();
        let (outputs, watched): (Bound<'py, PyAny>, Option<Watched<'py>>) = watched?.extract()?;
        let returns_tuple = outputs.is_exact_instance_of::<PyTuple>();
        let recording = launches.zip(watched).and_then(|(launches, watched)| {
            Recording::new(args, inputs.ordinal, watched, launches, returns_tuple)
        });
        if let Some((_, state)) = self.forms.lock().iter_mut().find(|it| it.0 == inputs.form) {
            *state = recording.map_or(State::Unrepeatable, |it| State::Recorded(Arc::new(it)));
        }
        Ok(outputs)
    }
}

#[pymethods]
impl Replayer {
    #[new]
    fn new(run: Py<PyAny>, watch: Py<PyAny>) -> Self {
        Self { run, watch, forms: Mutex::default() }
    }

    #[pyo3(signature = (*args))]
    fn __call__<'py>(&self, args: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let mut inputs = Inputs::default();
        // A call that is being watched must see the launches of this one.
        if !is_watching() && inputs.read(args).is_some() {
            match self.visit(&inputs.form) {
                State::Recorded(recording) => return recording.replay(args.py(), &mut inputs),
                State::Counting(WATCHED_CALL..) => return self.record(args, &inputs),
                State::Counting(_) | State::Unrepeatable => {}
            }
        }
        self.run.bind(args.py()).call1(args)
    }
}
