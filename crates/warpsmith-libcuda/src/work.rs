//! What a stream or a graph runs.

use crate::context::Context;
use crate::fill::Fill;
use crate::function::Function;
use crate::launch::Kernel;
use crate::status::Status;
use crate::transfer::Transfer;
use parking_lot::RwLock;
use warpsmith_emu::{Error, Stream as Queue};

/// Running work holds this lock for reading, so that no other thread frees host memory that the
/// work uses.
pub(crate) static RUNNING: RwLock<()> = RwLock::new(());

pub(crate) type HostFn = unsafe extern "C" fn(usize);

#[derive(Clone)]
pub(crate) enum Work {
    Kernel(Kernel),
    Copy(Transfer),
    Fill(Fill),
    Host(HostFn, usize),
    Nothing,
}

impl Work {
    /// A fault is not an error here: the context holds it until the next wait.
    pub(crate) fn run(&self, context: &Context, queue: &Queue) -> Status {
        if context.failure().is_some() {
            return Ok(());
        }
        let result = match self {
            Self::Kernel(kernel) => {
                let function = Function::get(kernel.function)?;
                kernel.check(&function)?;
                let mut launch = kernel.launch;
                launch.stack_bytes = context.settings.lock().stack_bytes();
                let params: Vec<_> = kernel.params.iter().map(Vec::as_slice).collect();
                let _running = RUNNING.read();
                match kernel.cluster {
                    Some(shape) => {
                        queue.launch(&function.kernel.clone().with_cluster(shape), &launch, &params)
                    }
                    None => queue.launch(&function.kernel, &launch, &params),
                }
            }
            Self::Copy(transfer) => {
                let _running = RUNNING.read();
                transfer.run(queue)
            }
            Self::Fill(fill) => {
                let _running = RUNNING.read();
                fill.run(queue)
            }
            Self::Host(function, data) => {
                queue.synchronize();
                // SAFETY: the caller gave this function and its argument.
                unsafe { function(*data) };
                Ok(())
            }
            Self::Nothing => Ok(()),
        };
        match result {
            Err(error @ Error::Fault(_)) => context.fail(error.into()),
            result => result?,
        }
        Ok(())
    }
}
