//! Work that is recorded once and replayed.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::backend::{Command, Dispatch, Handle, Part, Place};
use crate::schedule::{Context, Resource, Span, Use};
use crate::{Device, Error, Result, Stream};

/// A [`Command`] that owns its parameters.
enum Step {
    Launch { dispatch: Dispatch, params: Vec<Vec<u8>> },
    Copy { from: Place, to: Place, bytes: usize },
    Set { address: u64, word: [u8; 4], width: usize, count: usize },
}

#[derive(Default)]
struct Recording {
    steps: Vec<Step>,
    uses: Vec<(Arc<Resource>, Span)>,
}

impl Recording {
    fn with_commands<T>(&self, call: impl FnOnce(&[Command<'_>]) -> T) -> T {
        let params = self.steps.iter().map(|step| match step {
            Step::Launch { params, .. } => params.iter().map(|bytes| Part::Bytes(bytes)).collect(),
            _ => Vec::new(),
        });
        let params: Vec<Vec<Part<'_>>> = params.collect();
        let commands = self.steps.iter().zip(&params).map(|(step, params)| match *step {
            Step::Launch { dispatch, .. } => Command::Launch { dispatch, params },
            Step::Copy { from, to, bytes } => Command::Copy { from, to, bytes },
            Step::Set { address, word, width, count } => {
                Command::Set { address, word, width, count }
            }
        });
        call(&commands.collect::<Vec<_>>())
    }
}

/// What stands behind a capturing stream.
pub(crate) struct Recorder {
    pub context: Arc<Context>,
    /// `None` once the capture has ended.
    recording: Mutex<Option<Recording>>,
}

impl Recorder {
    pub(crate) fn push(&self, uses: &[Use<'_>], commands: &[Command<'_>]) -> Result<()> {
        let mut recording = self.recording.lock();
        let reason = "the stream was used after its capture ended";
        let recording = recording.as_mut().ok_or(Error::Capture { reason })?;
        recording.uses.extend(uses.iter().map(|u| (u.resource.clone(), u.span.clone())));
        recording.steps.extend(commands.iter().map(|command| match *command {
            Command::Launch { dispatch, params } => Step::Launch {
                dispatch,
                params: params.iter().map(|p| p.bytes().to_vec()).collect(),
            },
            Command::Copy { from, to, bytes } => Step::Copy { from, to, bytes },
            Command::Set { address, word, width, count } => {
                Step::Set { address, word, width, count }
            }
        }));
        Ok(())
    }
}

/// Launches and copies that [`Stream::replay`] runs again with one call.
///
/// A graph keeps its buffers, textures and modules alive, and borrows none of them. Arguments
/// passed by value are fixed at capture; buffers are read as they are at each replay.
#[doc(alias = "cudaGraphExec_t")]
pub struct Graph {
    context: Arc<Context>,
    recording: Recording,
    prepared: Option<Handle>,
}

impl Device {
    /// Makes a graph of the work that `record` gives to its stream, which runs none of it.
    ///
    /// Work that `record` gives to any other stream, the default one included, runs as usual.
    ///
    /// ```
    /// # let device = warpsmith::Device::auto()?;
    /// let mut a = device.upload(&[1, 2, 3])?;
    /// let mut b = device.zeros::<i32>(3)?;
    /// let graph = device.capture(|stream| stream.copy(&a, &mut b))?;
    /// a.copy_from_host(&[4, 5, 6])?;
    /// device.default_stream().replay(&graph)?;
    /// assert_eq!(b.to_vec()?, [4, 5, 6]);
    /// # Ok::<(), warpsmith::Error>(())
    /// ```
    #[doc(alias = "cudaStreamBeginCapture")]
    pub fn capture(&self, record: impl FnOnce(&Stream) -> Result<()>) -> Result<Graph> {
        let context = self.context().clone();
        let recording = Mutex::new(Some(Recording::default()));
        let recorder = Arc::new(Recorder { context: context.clone(), recording });
        let result = record(&Stream::capturing(recorder.clone()));
        let mut recording = recorder.recording.lock().take().unwrap_or_default();
        result?;
        let mut seen = HashSet::new();
        recording
            .uses
            .retain(|(resource, span)| seen.insert((Arc::as_ptr(resource), span.clone())));
        // SAFETY: the commands came through `Stream::submit`, which makes the same demand.
        let prepared =
            context.call(|b| recording.with_commands(|c| unsafe { b.create_graph(c) }))?;
        Ok(Graph { context, recording, prepared })
    }
}

impl Stream {
    /// Runs a graph's work on this stream, ordered against other streams as a launch is.
    ///
    /// Fails with [`Error::InUse`] while the host reads memory that the graph writes, or writes
    /// memory that the graph uses.
    #[doc(alias = "cudaGraphLaunch")]
    pub fn replay(&self, graph: &Graph) -> Result<()> {
        let queue = self.queue("a graph cannot replay another graph")?;
        queue.context.check_owns(&graph.context, "the graph")?;
        let uses = graph.recording.uses.iter();
        let uses: Vec<_> =
            uses.map(|(resource, span)| Use { resource, span: span.clone() }).collect();
        // SAFETY: the commands touch only `uses`, which `run` keeps alive and free of races.
        queue.run(&uses, false, |backend| unsafe {
            match graph.prepared {
                Some(prepared) => backend.launch_graph(queue.handle, prepared),
                None => graph.recording.with_commands(|commands| {
                    // Native code panics at once, and the rest still runs, as it would after a kernel's panic.
                    commands.iter().try_fold(Ok(()), |first, command| {
                        match backend.submit(queue.handle, command) {
                            panic @ Err(Error::Panic(_)) => Ok(first.and(panic)),
                            other => other.map(|()| first),
                        }
                    })?
                }),
            }
        })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if let Some(prepared) = self.prepared {
            self.context.backend.destroy_graph(prepared);
        }
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph")
            .field("device", &self.context.info.selector())
            .field("steps", &self.recording.steps.len())
            .finish()
    }
}
