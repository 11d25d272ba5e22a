//! Keeps asynchronous work from racing, and brings kernels' panics to the right callers.
//!
//! Every operation on a stream gets a ticket, and every resource notes which tickets use which of
//! its bytes. So safety does not rest on a borrow that outlives the call, or on a destructor.
//!
//! An operation holds the lock of its stream's device, and of the owner of each resource that it
//! uses, from noting its uses until the back end has it. Whoever finds a use under the owner's lock
//! can therefore wait for it by waiting for its stream.

mod borrowed;
mod context;
mod health;
mod hold;
mod queue;
mod registry;
mod resource;
mod successor;
mod tickets;
mod usage;

pub(crate) use borrowed::WAITS_FOR_CAPTURE;
pub(crate) use context::Context;
pub(crate) use health::Watch;
pub(crate) use hold::Hold;
pub(crate) use queue::Queue;
pub(crate) use resource::{Lease, Owned, Resource, Use};
pub(crate) use usage::{Access, Span};
