//! The fusion policy: which nodes get a place in memory, and what is inlined into each.
//!
//! Nodes are visited from results to inputs, so all of a node's readers are known at its turn.
//! An elementwise node is inlined into every one of them unless a rule says to store it.

use crate::graph::{Access, Graph, GraphNode, NodeId, Primitive, ReduceShape, Source};

/// Reading or writing one element of memory, in the units of `ScalarOp::cost`.
const MEMORY_COST: usize = 8;
/// A broadcast node is computed again for each reader's element, so it must be nearly free.
const MAX_BROADCAST_COST: usize = MEMORY_COST + 3;
/// Bounds a shader's compile time, and keeps it within WGSL's 255 parameters and 1023 members.
pub const MAX_KERNEL_SIZE: usize = 720;
/// Besides its inputs, a kernel binds an output and perhaps the partial results of a first stage.
const RESERVED_BINDINGS: usize = 2;

pub struct Fusion {
    /// One for each node with a place in memory, inputs before their readers.
    pub regions: Vec<Region>,
    /// For each node: whether anything can ask for it after this evaluation.
    pub outlives: Vec<bool>,
}

/// A root, with the elementwise nodes that are inlined into it.
pub struct Region {
    pub root: NodeId,
    /// Whether to write the root even if only its own kernel reads it.
    pub must_write: bool,
    /// Each inlined node with how the root's indices reach it, readers before their inputs.
    pub inlined: Vec<(NodeId, Access)>,
    /// The reads from memory.
    pub loads: Vec<(NodeId, Access)>,
    /// Code and run-time parameters, towards [`MAX_KERNEL_SIZE`].
    pub size: usize,
    /// The nodes that it reads or may yet inline.
    bindings: Vec<NodeId>,
}

/// A place where a node's value is needed.
#[derive(PartialEq)]
struct Site {
    region: usize,
    access: Access,
}

#[derive(Default)]
struct Demand {
    sites: Vec<Site>,
    /// A reader can only take it from memory.
    from_memory: bool,
    /// A reader that no earlier evaluation has computed.
    has_new_reader: bool,
}

struct Fuser<'a> {
    graph: &'a Graph,
    /// For each node: the cost of one element if it is inlined.
    costs: Vec<usize>,
    /// For each node: how many reductions, products and transfers lie in a row beneath it.
    levels: Vec<usize>,
    demands: Vec<Demand>,
    regions: Vec<Region>,
}

pub fn fuse(graph: &Graph) -> Fusion {
    let mut fuser = Fuser {
        graph,
        costs: inline_costs(graph),
        levels: levels(graph),
        demands: graph.nodes.iter().map(|_| Demand::default()).collect(),
        regions: Vec::new(),
    };
    let mut outlives: Vec<bool> = graph.nodes.iter().map(|node| node.held || node.wanted).collect();

    for (id, node) in graph.nodes.iter().enumerate().rev() {
        let demand = std::mem::take(&mut fuser.demands[id]);
        let mut sure_to_be_kept = false;
        match node.source {
            Source::Constant => {}
            Source::Stored => fuser.load(id, demand.sites),
            Source::Computed(primitive) => {
                let elementwise = matches!(primitive, Primitive::Map(_));
                let recurs = elementwise && fuser.recurs(id, &demand);
                let must_write = node.wanted || recurs || (!elementwise && outlives[id]);
                let store = must_write || !elementwise || fuser.is_better_stored(id, &demand);
                if store || !fuser.try_inline(id, &demand.sites) {
                    fuser.load(id, demand.sites);
                    fuser.open_region(id, must_write);
                }
                sure_to_be_kept = must_write;
            }
        }
        for &(input, _) in &node.inputs {
            outlives[input] |= outlives[id] && !sure_to_be_kept;
            fuser.demands[input].has_new_reader |= node.times_computed == 0;
        }
    }
    fuser.regions.reverse();
    Fusion { regions: fuser.regions, outlives }
}

impl Fuser<'_> {
    /// Whether computing a node `times` times costs more than one write and `times` reads.
    fn storing_pays(&self, id: NodeId, times: usize) -> bool {
        let node = &self.graph.nodes[id];
        node.place.fits(node.dtype, node.len)
            && self.costs[id].saturating_mul(times.saturating_sub(1)) > MEMORY_COST * (times + 1)
    }

    /// Whether evaluation after evaluation computes this node. Were it never stored, a loop of
    /// `x = x * a + b` that reads `sum(x)` would redo all earlier steps at each one. Only where new
    /// work meets old does it count, or every temporary behind that point would be stored too.
    fn recurs(&self, id: NodeId, demand: &Demand) -> bool {
        let earlier = usize::from(self.graph.nodes[id].times_computed);
        earlier > 0 && demand.has_new_reader && self.storing_pays(id, earlier + 1)
    }

    fn is_better_stored(&self, id: NodeId, demand: &Demand) -> bool {
        let node = &self.graph.nodes[id];
        // In `crossprod(X, y - mu)`, inlining `y - mu` would redo its `exp` for each column of `X`.
        let repeated = demand.sites.iter().any(|site| site.access.is_broadcast())
            && self.costs[id] > MAX_BROADCAST_COST
            && node.place.fits(node.dtype, node.len);
        demand.from_memory || repeated || self.storing_pays(id, self.passes(&demand.sites))
    }

    /// How often the sites would compute a node, given that siblings such as `min(y)` and `max(y)`
    /// will share one kernel.
    fn passes(&self, sites: &[Site]) -> usize {
        let mut passes: Vec<(usize, Option<ReduceShape>, &Access)> = Vec::new();
        for site in sites {
            let root = self.regions[site.region].root;
            let shape = match self.graph.nodes[root].source {
                Source::Computed(Primitive::Reduce(_, shape)) => Some(shape),
                _ => None,
            };
            let pass = (self.levels[root], shape, &site.access);
            if !passes.contains(&pass) {
                passes.push(pass);
            }
        }
        passes.len()
    }

    /// Inlines a node at all its sites, unless a view does not compose or a kernel would overflow.
    fn try_inline(&mut self, id: NodeId, sites: &[Site]) -> bool {
        let node = &self.graph.nodes[id];
        let mut reads = Vec::new();
        for site in sites {
            for (input, inner) in &node.inputs {
                let Some(access) = site.access.then(inner) else { return false };
                reads.push((*input, Site { region: site.region, access }));
            }
        }
        if !sites.iter().all(|site| self.has_room(site.region, id, &reads)) {
            return false;
        }
        for site in sites {
            let region = &mut self.regions[site.region];
            region.bindings.retain(|&bound| bound != id);
            region.size = region.size + op_size(node) - read_size(&site.access);
            region.inlined.push((id, site.access.clone()));
        }
        reads.into_iter().for_each(|(input, site)| self.read(input, site));
        true
    }

    fn has_room(&self, region_id: usize, inlined: NodeId, reads: &[(NodeId, Site)]) -> bool {
        let region = &self.regions[region_id];
        let mut bindings = region.bindings.clone();
        let mut size = region.size + op_size(&self.graph.nodes[inlined]);
        for (input, site) in reads.iter().filter(|(_, site)| site.region == region_id) {
            size += read_size(&site.access);
            if self.graph.nodes[*input].source != Source::Constant && !bindings.contains(input) {
                bindings.push(*input);
            }
        }
        bindings.retain(|&bound| bound != inlined);
        let max_bindings = self.graph.nodes[inlined].place.max_bindings;
        size <= MAX_KERNEL_SIZE && bindings.len() + RESERVED_BINDINGS <= max_bindings
    }

    fn open_region(&mut self, root: NodeId, must_write: bool) {
        let region = self.regions.len();
        let (inlined, loads, bindings) = Default::default();
        let size = op_size(&self.graph.nodes[root]);
        self.regions.push(Region { root, must_write, inlined, loads, size, bindings });
        let node = &self.graph.nodes[root];
        for (input, access) in &node.inputs {
            self.demands[*input].from_memory |=
                matches!(node.source, Source::Computed(Primitive::Matmul(_) | Primitive::Transfer));
            self.read(*input, Site { region, access: access.clone() });
        }
    }

    fn read(&mut self, id: NodeId, site: Site) {
        let (region, sites) = (&mut self.regions[site.region], &mut self.demands[id].sites);
        if sites.contains(&site) {
            return;
        }
        region.size += read_size(&site.access);
        if self.graph.nodes[id].source != Source::Constant && !region.bindings.contains(&id) {
            region.bindings.push(id);
        }
        sites.push(site);
    }

    fn load(&mut self, id: NodeId, sites: Vec<Site>) {
        for site in sites {
            self.regions[site.region].loads.push((id, site.access));
        }
    }
}

/// A driver inlines every `pow` that it is given, so a costly op counts for many.
fn op_size(node: &GraphNode) -> usize {
    match node.source {
        Source::Computed(Primitive::Map(op)) => 1 + 3 * op.cost().saturating_sub(1),
        _ => 1,
    }
}

/// A read takes an offset, and up to three parameters for each axis past the first.
fn read_size(access: &Access) -> usize {
    3 * access.axes.len().max(1)
}

fn is_elementwise(node: &GraphNode) -> bool {
    matches!(node.source, Source::Computed(Primitive::Map(_)))
}

fn inline_costs(graph: &Graph) -> Vec<usize> {
    let mut costs: Vec<usize> = Vec::with_capacity(graph.nodes.len());
    for node in &graph.nodes {
        let mut cost = match node.source {
            Source::Computed(Primitive::Map(op)) => op.cost(),
            _ => 0,
        };
        for (position, edge @ (id, access)) in node.inputs.iter().enumerate() {
            let input = &graph.nodes[*id];
            // A broadcast input comes from the cache: `outer(a, b)` moves almost nothing.
            let free = input.source == Source::Constant || access.is_broadcast();
            if !free && !node.inputs[..position].contains(edge) {
                let inlined = is_elementwise(input) && !input.wanted;
                cost = cost.saturating_add(if inlined { costs[*id] } else { MEMORY_COST });
            }
        }
        costs.push(cost);
    }
    costs
}

fn levels(graph: &Graph) -> Vec<usize> {
    let mut levels: Vec<usize> = Vec::with_capacity(graph.nodes.len());
    for node in &graph.nodes {
        let above = |&(id, _): &(NodeId, Access)| {
            let input = &graph.nodes[id];
            levels[id] + usize::from(!input.inputs.is_empty() && !is_elementwise(input))
        };
        levels.push(node.inputs.iter().map(above).max().unwrap_or(0));
    }
    levels
}
