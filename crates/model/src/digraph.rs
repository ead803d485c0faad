//! A directed graph with few edges, for executions that are too long for bit matrices.

use graph::EventId;

/// Ends a list of edges.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    newest_edge: u32,
    predecessors: u32,
}

/// A graph whose nodes are numbered from 0. The first ones stand for events.
pub(crate) struct Digraph {
    nodes: Vec<Node>,
    /// Where each leads, and the edge before it from the same node.
    edges: Vec<(u32, u32)>,
}

impl Digraph {
    pub fn new(nodes: usize) -> Self {
        let node = Node { newest_edge: NONE, predecessors: 0 };
        Self { nodes: vec![node; nodes], edges: Vec::with_capacity(2 * nodes) }
    }

    #[inline]
    pub fn link(&mut self, from: usize, to: usize) {
        let older = std::mem::replace(&mut self.nodes[from].newest_edge, self.edges.len() as u32);
        self.edges.push((to as u32, older));
        self.nodes[to].predecessors += 1;
    }

    #[inline]
    pub fn edge(&mut self, from: EventId, to: EventId) {
        self.link(from.index(), to.index());
    }

    /// By Kahn's algorithm.
    pub fn has_no_cycle(self) -> bool {
        let Self { mut nodes, edges } = self;
        let sources = nodes.iter().filter(|it| it.predecessors == 0);
        let (mut ready, mut left) = (Vec::from_iter(sources.map(|it| it.newest_edge)), edges.len());
        while let Some(mut edge) = ready.pop() {
            while let Some(&(to, older)) = edges.get(edge as usize) {
                let to = &mut nodes[to as usize];
                to.predecessors -= 1;
                if to.predecessors == 0 {
                    ready.push(to.newest_edge);
                }
                (edge, left) = (older, left - 1);
            }
        }
        left == 0
    }
}
