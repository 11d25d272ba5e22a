//! Graphs of kernels, copies, fills and host functions.

use crate::abi::{In, Out, require};
use crate::context::{self, Context};
use crate::device::emulator;
use crate::fill::Fill;
use crate::handle::{Handle, Table, fresh};
use crate::launch::{Request, set_attribute};
use crate::status::{Code, Status};
use crate::stream::Stream;
use crate::transfer::Copy3d;
use crate::work::{HostFn, Work};
use parking_lot::Mutex;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use warpsmith_emu::{Event as Mark, Stream as Queue};

pub(crate) static GRAPHS: Table<Graph> = Table::new();
pub(crate) static EXECUTABLES: Table<Executable> = Table::new();
/// The graph of each node.
static OWNERS: Table<Handle> = Table::new();

#[derive(Clone)]
struct Node {
    work: Work,
    /// The nodes that this one depends on. They are always older, so running nodes in the order of
    /// their handles respects every edge.
    after: Vec<Handle>,
}

/// `CUDA_HOST_NODE_PARAMS`.
#[repr(C)]
struct HostCall {
    function: Option<HostFn>,
    data: usize,
}

pub(crate) struct Graph {
    pub(crate) handle: Handle,
    nodes: Mutex<BTreeMap<Handle, Node>>,
}

pub(crate) struct Executable(BTreeMap<Handle, Node>);

impl Graph {
    pub(crate) fn new() -> Self {
        Self { handle: fresh(), nodes: Mutex::default() }
    }

    fn get(handle: Handle) -> Status<Arc<Self>> {
        emulator()?;
        GRAPHS.get(handle).map_err(|_| Code::INVALID_VALUE)
    }

    pub(crate) fn add(&self, work: Work, after: Vec<Handle>) -> Status<Handle> {
        let mut nodes = self.nodes.lock();
        require(after.iter().all(|node| nodes.contains_key(node)))?;
        let handle = OWNERS.add(self.handle, self.handle);
        nodes.insert(handle, Node { work, after });
        Ok(handle)
    }

    /// Whether every node is one of `last`, or comes before another.
    pub(crate) fn ends_in(&self, last: &[Handle]) -> bool {
        let edges = self.edges().into_iter().map(|[from, _]| from);
        let awaited: std::collections::HashSet<_> = edges.chain(last.iter().copied()).collect();
        self.nodes.lock().keys().all(|node| awaited.contains(node))
    }

    fn edges(&self) -> Vec<[Handle; 2]> {
        let nodes = self.nodes.lock();
        nodes
            .iter()
            .flat_map(|(&to, node)| node.after.iter().map(move |&from| [from, to]))
            .collect()
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        OWNERS.remove_owned_by(self.handle);
    }
}

impl Executable {
    /// Nodes run one at a time, but the checks see only the order that the edges give.
    fn run(&self, context: &Context, stream: &Queue) -> Status {
        let (device, start, mut own) = (emulator()?, stream.record(), Some(stream.clone()));
        let mut done: HashMap<Handle, Mark> = HashMap::new();
        // This maps a node to the queue whose last work it is, so that a chain of nodes stays on
        // one queue.
        let mut ends: HashMap<Handle, Queue> = HashMap::new();
        for (&handle, node) in &self.0 {
            let reused = node.after.iter().find_map(|before| ends.remove(before));
            let queue = reused.or_else(|| own.take()).unwrap_or_else(|| device.new_stream());
            queue.wait(&start);
            node.after.iter().for_each(|before| queue.wait(&done[before]));
            node.work.run(context, &queue)?;
            done.insert(handle, queue.record());
            ends.insert(handle, queue);
        }
        ends.keys().for_each(|last| stream.wait(&done[last]));
        Ok(())
    }
}

fn add(out: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, work: Work) -> Status {
    // SAFETY: there are `count` nodes.
    out.set_with(|| Graph::get(graph)?.add(work, unsafe { after.to_vec(count) }?))
}

fn with_node(node: Handle, change: impl FnOnce(&mut Work) -> Status) -> Status {
    let graph = Graph::get(*OWNERS.get(node).map_err(|_| Code::INVALID_VALUE)?)?;
    change(&mut graph.nodes.lock().get_mut(&node).ok_or(Code::INVALID_VALUE)?.work)
}

/// Writes `handles` to an array whose capacity is in `count`. If the array is null, it only sets
/// `count`.
fn list(out: &Out<Handle>, count: &Out<usize>, handles: Vec<Handle>) -> Status<usize> {
    if out.is_null() {
        return Ok(handles.len());
    }
    // SAFETY: with an array, `count` holds its length.
    unsafe {
        let room = count.get()?;
        (0..room).try_for_each(|at| out.at(at).set(handles.get(at).copied().unwrap_or(0)))?;
        Ok(room.min(handles.len()))
    }
}

export!(
    #[symbols(cuGraphCreate)]
    fn create(out: Out<Handle>, flags: u32) -> Status {
        emulator().and(require(flags == 0))?;
        let graph = Graph::new();
        out.set_with(|| Ok(GRAPHS.insert(graph.handle, 0, graph)))
    }

    #[symbols(cuGraphDestroy)]
    fn destroy(graph: Handle) -> Status {
        Graph::get(graph).and(GRAPHS.remove(graph)).map(drop)
    }

    #[symbols(cuGraphAddKernelNode, cuGraphAddKernelNode_v2)]
    fn add_kernel(
        out: Out<Handle>,
        graph: Handle,
        after: In<Handle>,
        n: usize,
        launch: In<Request>,
    ) -> Status {
        add(out, graph, after, n, Work::Kernel(launch.get()?.copy()?))
    }

    #[symbols(cuGraphAddMemcpyNode)]
    fn add_copy(
        out: Out<Handle>,
        graph: Handle,
        after: In<Handle>,
        n: usize,
        copy: In<Copy3d>,
    ) -> Status {
        add(out, graph, after, n, Work::Copy(copy.get()?.resolve()?))
    }

    #[symbols(cuGraphAddMemsetNode)]
    fn add_fill(
        out: Out<Handle>,
        graph: Handle,
        after: In<Handle>,
        n: usize,
        fill: In<Fill>,
    ) -> Status {
        add(out, graph, after, n, Work::Fill(fill.get()?.checked()?))
    }

    #[symbols(cuGraphAddHostNode)]
    fn add_host(
        out: Out<Handle>,
        graph: Handle,
        after: In<Handle>,
        n: usize,
        call: In<HostCall>,
    ) -> Status {
        let HostCall { function, data } = call.get()?;
        add(out, graph, after, n, Work::Host(function.ok_or(Code::INVALID_VALUE)?, data))
    }

    #[symbols(cuGraphAddEmptyNode)]
    fn add_empty(out: Out<Handle>, graph: Handle, after: In<Handle>, n: usize) -> Status {
        add(out, graph, after, n, Work::Nothing)
    }

    #[symbols(cuGraphKernelNodeSetAttribute)]
    fn set_kernel_attribute(node: Handle, attribute: u32, value: In<u32>) -> Status {
        with_node(node, |work| match work {
            Work::Kernel(kernel) => set_attribute(&mut kernel.launch, attribute, value.get()?),
            _ => Err(Code::INVALID_VALUE),
        })
    }

    #[symbols(cuGraphNodeGetType)]
    fn node_type(node: Handle, out: Out<u32>) -> Status {
        with_node(node, |work| {
            out.set(match work {
                Work::Kernel(_) => 0,
                Work::Copy(_) => 1,
                Work::Fill(_) => 2,
                Work::Host(..) => 3,
                Work::Nothing => 5,
            })
        })
    }

    #[symbols(cuGraphGetNodes)]
    fn nodes(graph: Handle, out: Out<Handle>, count: Out<usize>) -> Status {
        let nodes = Graph::get(graph)?.nodes.lock().keys().copied().collect();
        count.set(list(&out, &count, nodes)?)
    }

    #[symbols(cuGraphGetEdges)]
    fn edges(graph: Handle, from: Out<Handle>, to: Out<Handle>, count: Out<usize>) -> Status {
        let edges = Graph::get(graph)?.edges();
        let ends = |end: usize| edges.iter().map(|edge| edge[end]).collect();
        list(&from, &count, ends(0))?;
        count.set(list(&to, &count, ends(1))?)
    }

    /// The flags are about memory nodes, uploads and priorities, which have no part here.
    #[symbols(cuGraphInstantiateWithFlags)]
    fn instantiate(out: Out<Handle>, graph: Handle, flags: u64) -> Status {
        let (context, graph) = (context::current()?.handle, Graph::get(graph)?);
        require(flags < 16)?;
        out.set_with(|| Ok(EXECUTABLES.add(context, Executable(graph.nodes.lock().clone()))))
    }

    /// The further arguments, for a log, are left alone.
    #[symbols(cuGraphInstantiate, cuGraphInstantiate_v2)]
    fn instantiate_with_log(out: Out<Handle>, graph: Handle) -> Status {
        instantiate(out, graph, 0)
    }

    #[symbols(cuGraphExecDestroy)]
    fn destroy_executable(executable: Handle) -> Status {
        emulator()?;
        EXECUTABLES.remove(executable).map(drop).map_err(|_| Code::INVALID_VALUE)
    }

    #[symbols(cuGraphUpload, cuGraphUpload_ptsz)]
    fn upload(executable: Handle, stream: Handle) -> Status {
        Stream::get(stream).and(require(EXECUTABLES.get(executable).is_ok()))
    }

    #[symbols(cuGraphLaunch, cuGraphLaunch_ptsz)]
    fn launch(executable: Handle, stream: Handle) -> Status {
        let stream = Stream::get(stream)?;
        stream.refuse_capture("launching a graph during stream capture")?;
        let executable = EXECUTABLES.get(executable).map_err(|_| Code::INVALID_VALUE)?;
        let context = Context::get(stream.context)?;
        executable.run(&context, stream.queue(&context)?)
    }
);
