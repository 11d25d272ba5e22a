//! The optional checks, and the reports of all faults. `docs/checking.md` says what they find.
//!
//! A checked launch runs on one thread, with one [`Monitor`]. The executor tells a [`Watch`] what
//! each warp does. Races within the launch are found as it runs; what it did to global memory then
//! joins the device's [`History`], which finds those between streams.

mod accesses;
mod clock;
mod convergence;
mod divergence;
mod ending;
mod fatal;
mod finite;
mod flight;
mod flow;
mod footprint;
mod groups;
mod history;
mod knowledge;
mod last_access;
mod monitor;
mod naming;
mod options;
mod order;
mod packed;
mod page;
mod page_map;
mod phase;
mod products;
mod profile;
mod progress;
mod proxy;
mod races;
mod ranking;
mod report;
mod row;
mod runs;
mod scopes;
mod shadow;
mod source;
mod stamp;
mod synchronize;
mod timeline;
mod viewer;
mod visit;
mod volatile;
mod widened;
mod written;

pub(crate) use accesses::Target;
pub(crate) use convergence::Stop;
pub(crate) use finite::Made;
pub(crate) use flight::Flight;
pub(crate) use flow::{Effect, Flow};
pub(crate) use groups::Queue;
pub(crate) use history::{History, Turn};
pub(crate) use monitor::{BlockWatch, Here, Monitor, Watch, transfer};
pub use options::{Checks, Order};
pub(crate) use ranking::Ranking;
pub(crate) use report::Findings;
pub(crate) use source::is_users;
pub(crate) use timeline::{Frontier, Issuer};
pub(crate) use written::Written;
