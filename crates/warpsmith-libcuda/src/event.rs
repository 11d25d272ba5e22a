//! Events.

use crate::abi::{Out, require};
use crate::capture::{self, Recording};
use crate::context::{self, Context};
use crate::device::emulator;
use crate::export::lacks;
use crate::handle::{Handle, Table};
use crate::status::{Code, Status};
use crate::stream::Stream;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Instant;

pub(crate) static EVENTS: Table<Event> = Table::new();

const DISABLE_TIMING: u32 = 2;

pub(crate) struct Event {
    context: Handle,
    timed: bool,
    record: Mutex<Record>,
}

#[derive(Clone)]
enum Record {
    None,
    Done(warpsmith_emu::Event, Instant),
    Captured(Recording),
}

fn get(handle: Handle) -> Status<(Arc<Event>, Record)> {
    let event = emulator().and(EVENTS.get(handle))?;
    let record = event.record.lock().clone();
    Ok((event, record))
}

export!(
    #[symbols(cuEventCreate)]
    fn create(out: Out<Handle>, flags: u32) -> Status {
        let context = context::current()?.handle;
        require(flags < 8)?;
        if flags >= 4 {
            return Err(lacks("an event shared between processes"));
        }
        let (timed, record) = (flags & DISABLE_TIMING == 0, Mutex::new(Record::None));
        out.set_with(|| Ok(EVENTS.add(context, Event { context, timed, record })))
    }

    #[symbols(cuEventDestroy, cuEventDestroy_v2)]
    fn destroy(handle: Handle) -> Status {
        emulator().and(EVENTS.remove(handle)).map(drop)
    }

    #[symbols(cuEventRecord, cuEventRecord_ptsz)]
    fn record(handle: Handle, stream: Handle) -> Status {
        let (event, stream) = (get(handle)?.0, Stream::get(stream)?);
        if event.context != stream.context {
            return Err(Code::INVALID_HANDLE);
        }
        let recording = stream.recording.lock().clone();
        *event.record.lock() = match recording {
            Some(recording) => Record::Captured(recording),
            None => Record::Done(stream.mark()?, Instant::now()),
        };
        Ok(())
    }

    #[symbols(cuEventRecordWithFlags, cuEventRecordWithFlags_ptsz)]
    fn record_with(handle: Handle, stream: Handle, flags: u32) -> Status {
        if flags == 0 { record(handle, stream) } else { Err(lacks("an event node")) }
    }

    #[symbols(cuEventSynchronize, cuEventQuery)]
    fn synchronize(handle: Handle) -> Status {
        let (event, record) = get(handle)?;
        match record {
            Record::None => {}
            Record::Done(mark, _) => capture::check_unsafe_call().map(|()| mark.synchronize())?,
            Record::Captured(recording) => return Err(recording.invalidate(Code::CAPTURED_EVENT)),
        }
        Context::any(event.context)?.report()
    }

    #[symbols(cuEventElapsedTime, cuEventElapsedTime_v2)]
    fn elapsed(milliseconds: Out<f32>, start: Handle, end: Handle) -> Status {
        let time = |handle| match get(handle)? {
            (event, Record::Done(_, time)) if event.timed => synchronize(handle).and(Ok(time)),
            _ => Err(Code::INVALID_HANDLE),
        };
        let (start, end) = (time(start)?, time(end)?);
        // One of the two differences saturates at zero.
        milliseconds.set(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1e3)
    }

    #[symbols(cuStreamWaitEvent, cuStreamWaitEvent_ptsz)]
    fn wait(stream: Handle, handle: Handle, flags: u32) -> Status {
        let (stream, (_, record)) = (Stream::get(stream)?, get(handle)?);
        if flags != 0 {
            return Err(lacks("an event node"));
        }
        match record {
            Record::None => Ok(()),
            Record::Captured(recording) => recording.join(&stream),
            Record::Done(mark, _) => {
                if let Some(recording) = &*stream.recording.lock() {
                    return Err(recording.invalidate(Code::STREAM_CAPTURE_ISOLATION));
                }
                stream.queue(&*Context::get(stream.context)?)?.wait(&mark);
                Ok(())
            }
        }
    }
);
