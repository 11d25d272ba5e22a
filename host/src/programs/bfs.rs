//! `host bfs`: breadth-first search of a sparse graph, with a warp for each vertex.

use std::collections::VecDeque;
use std::mem;
use std::time::Instant;

use anyhow::{Result, ensure};
use gpu_kernels::BFS_UNREACHED;

use crate::array::collect;
use crate::gpu::Gpu;
use crate::options::within;
use crate::report::{difference, say, verdict};

/// The most vertices, and about the most edges.
const MAX_SIZE: usize = 1 << 28;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The number of vertices. Times the degree, it may be up to 2^28.
    #[arg(long, value_name = "N", default_value_t = 3000, value_parser = within(1..=MAX_SIZE))]
    vertices: usize,
    /// The mean number of edges that leave a vertex.
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = within(0..=10_000_usize))]
    degree: usize,
}

pub(crate) fn run(gpu: &Gpu, Args { vertices, degree }: Args) -> Result<()> {
    ensure!(
        vertices * degree <= MAX_SIZE,
        "{vertices} vertices of degree {degree} make too many edges: the most is {MAX_SIZE}"
    );
    let graph = Graph::random(vertices, degree)?;
    let start = collect(vertices, |vertex| if vertex == 0 { 0 } else { BFS_UNREACHED })?;
    let found = search(gpu, &graph, &start)?;
    verdict("bfs", difference(&found, graph.search(start).into_iter()))
}

/// The distance of each vertex from vertex 0.
fn search(gpu: &Gpu, graph: &Graph, start: &[u32]) -> Result<Vec<u32>> {
    let device = &gpu.device;
    let (offsets, targets) = (device.offsets(&graph.offsets)?, device.upload(&graph.targets)?);
    let mut levels = device.upload(start)?;
    // A zero is vertex 0, so the first frontier is ready.
    let (mut frontier, mut next) = (device.zeros(start.len())?, device.zeros(start.len())?);
    let mut next_len = device.zeros(1)?;

    let kernel = gpu.kernels()?.get(gpu_kernels::bfs)?;
    let (clock, mut len, mut level, mut reached) = (Instant::now(), 1, 0, 0);
    while len > 0 {
        (level, reached) = (level + 1, reached + len);
        device.default_stream().zero(&mut next_len)?;
        kernel.cover(len * device.info().warp_size as usize).launch(
            targets.segments(&offsets)?,
            frontier.slice(..len)?,
            level,
            &mut levels,
            &mut next,
            &mut next_len,
        )?;
        len = next_len.to_vec()?[0] as usize;
        mem::swap(&mut frontier, &mut next);
    }

    let (vertices, time) = (start.len(), clock.elapsed());
    say!("Reached {reached} of {vertices} vertices in {level} levels and {time:.2?}")?;
    Ok(levels.to_vec()?)
}

/// A directed graph in compressed sparse rows.
struct Graph {
    offsets: Vec<usize>,
    targets: Vec<u32>,
}

impl Graph {
    /// One vertex in 32 is a hub, and the hubs have half of the edges.
    fn random(vertices: usize, degree: usize) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut edges = 0;
        let offsets = collect(vertices + 1, |vertex| {
            let hub_edges = if vertex % 32 == 0 { 16 * degree } else { 0 };
            let first = edges;
            edges += hub_edges + random.usize(..=degree);
            first
        })?;
        let targets = collect(offsets[vertices], |_| random.usize(..vertices) as u32)?;
        Ok(Self { offsets, targets })
    }

    fn search(&self, mut levels: Vec<u32>) -> Vec<u32> {
        let mut queue = VecDeque::from([0]);
        while let Some(vertex) = queue.pop_front() {
            for &target in &self.targets[self.offsets[vertex]..self.offsets[vertex + 1]] {
                let target = target as usize;
                if levels[target] == BFS_UNREACHED {
                    levels[target] = levels[vertex] + 1;
                    queue.push_back(target);
                }
            }
        }
        levels
    }
}
