//! `.await` on an event.

use std::borrow::Borrow;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use super::Event;
use super::watcher::Watch;
use crate::Result;

/// The future of an [`Event`], or of a reference to one. Dropping it leaves the device's work running.
#[derive(Debug)]
#[must_use = "a future does nothing unless it is awaited"]
pub struct Completion<E> {
    event: E,
    watch: Option<Watch>,
}

impl<E: Borrow<Event> + Unpin> Future for Completion<E> {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        let Self { event, watch } = self.get_mut();
        let event: &Event = (*event).borrow();
        if event.is_done()? {
            return Poll::Ready(Ok(()));
        }
        // The next poll returns an error, so the watcher takes one for the end of the wait.
        let point = Arc::clone(&event.point);
        let is_over = move || point.is_passed().unwrap_or(true);
        *watch = Some(Watch::start(is_over, context.waker().clone())?);
        Poll::Pending
    }
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = Completion<Self>;

    fn into_future(self) -> Completion<Self> {
        Completion { event: self, watch: None }
    }
}

impl IntoFuture for &Event {
    type Output = Result<()>;
    type IntoFuture = Completion<Self>;

    fn into_future(self) -> Completion<Self> {
        Completion { event: self, watch: None }
    }
}
