//! The states that a search has met, each with the cheapest known path to it.
//!
//! ```text
//! node: | cost | parent: 32, operator: 32 | the state's words ... |
//! slot: | the state's hash: 32 | node + 1: 32 |
//! ```
//!
//! A slot's place comes from the top bits of its hash, so the table grows without reading any state. Nodes lie in
//! chunks, so growth never copies many of them. Methods take the width of a state, which lets a caller that knows it
//! as a constant have their loops unrolled.

use crate::model::OperatorId;
use crate::outcome::Limit;

pub type NodeId = u32;

/// The node of the initial state.
pub const ROOT: NodeId = 0;

const HEADER: usize = 2;
const CHUNK_BYTES: usize = 2 << 20;
const MAX_NODES: usize = 1 << 30;

/// The last step of a path, and the cost of the whole.
#[derive(Clone, Copy, Default)]
pub struct Arrival {
    pub cost: u64,
    pub parent: NodeId,
    pub operator: OperatorId,
}

#[derive(PartialEq)]
pub enum Visit {
    First,
    Cheaper,
    NoCheaper,
}

pub struct Store {
    width: usize,
    chunks: Vec<Vec<u64>>,
    /// A chunk holds two to this power of nodes.
    chunk_bits: u32,
    slots: Vec<u64>,
    len: usize,
    max_len: usize,
}

#[inline(always)]
pub fn hash(state: &[u64]) -> u32 {
    let mix = |hash: u64, word: u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    let folded = state.iter().fold(0x243f_6a88_85a3_08d3, |hash, &word| mix(hash, word));
    (folded.wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
}

fn allocate(words: usize) -> Result<Vec<u64>, Limit> {
    let mut memory = Vec::new();
    memory.try_reserve_exact(words).map_err(|_| Limit::Memory)?;
    Ok(memory)
}

#[inline(always)]
fn prefetch(word: &u64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing that a program can observe.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(word).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = word;
}

impl Store {
    pub fn new(initial: &[u64], max_states: usize) -> Result<Self, Limit> {
        let width = initial.len();
        let mut store = Self {
            width,
            chunks: vec![Vec::with_capacity(256)],
            chunk_bits: (CHUNK_BYTES / 8 / (HEADER + width)).max(1).ilog2(),
            slots: vec![0; 128],
            len: 0,
            max_len: max_states.clamp(1, MAX_NODES),
        };
        store.visit(initial, hash(initial), Arrival::default())?;
        Ok(store)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Includes the next, larger table when that is nearly due.
    pub fn bytes(&self) -> usize {
        let tables = if 2 * self.len > self.slots.len() { 3 } else { 1 };
        8 * (self.len * (HEADER + self.width) + tables * self.slots.len())
    }

    #[inline(always)]
    fn locate(&self, node: NodeId, width: usize) -> (usize, std::ops::Range<usize>) {
        let start = (node as usize & ((1 << self.chunk_bits) - 1)) * (HEADER + width);
        (node as usize >> self.chunk_bits, start..start + HEADER + width)
    }

    /// The cost and state of a node.
    #[inline(always)]
    pub fn get(&self, node: NodeId, width: usize) -> (u64, &[u64]) {
        let (chunk, range) = self.locate(node, width);
        let words = &self.chunks[chunk][range];
        (words[0], &words[HEADER..])
    }

    pub fn arrival(&self, node: NodeId) -> Arrival {
        let (chunk, range) = self.locate(node, self.width);
        let words = &self.chunks[chunk][range];
        Arrival { cost: words[0], parent: (words[1] >> 32) as NodeId, operator: words[1] as OperatorId }
    }

    pub fn path_to(&self, mut node: NodeId) -> Vec<OperatorId> {
        let mut path = Vec::new();
        while node != ROOT {
            let arrival = self.arrival(node);
            path.push(arrival.operator);
            node = arrival.parent;
        }
        path.reverse();
        path
    }

    #[inline(always)]
    fn home(hash: u32, slots: usize) -> usize {
        ((u64::from(hash) * slots as u64) >> 32) as usize
    }

    #[inline(always)]
    pub fn prefetch_slot(&self, hash: u32) {
        prefetch(&self.slots[Self::home(hash, self.slots.len())]);
    }

    #[inline(always)]
    pub fn prefetch_node(&self, node: NodeId, width: usize) {
        let (chunk, range) = self.locate(node, width);
        prefetch(&self.chunks[chunk][range.start + 1]);
    }

    /// Prefetches the node that a visit with this hash will probably read.
    #[inline(always)]
    pub fn prefetch_match(&self, hash: u32, width: usize) {
        let slot = self.slots[Self::home(hash, self.slots.len())];
        let node = if (slot >> 32) as u32 == hash { (slot as NodeId).saturating_sub(1) } else { ROOT };
        self.prefetch_node(node, width);
    }

    /// Finds or adds the node of `state`, and keeps `arrival` if it is the cheapest so far.
    #[inline(always)]
    pub fn visit(&mut self, state: &[u64], hash: u32, arrival: Arrival) -> Result<(NodeId, Visit), Limit> {
        let header = [arrival.cost, u64::from(arrival.parent) << 32 | u64::from(arrival.operator)];
        let mut place = Self::home(hash, self.slots.len());
        while self.slots[place] != 0 {
            let slot = self.slots[place];
            if (slot >> 32) as u32 == hash {
                let node = slot as NodeId - 1;
                let (chunk, range) = self.locate(node, state.len());
                let words = &mut self.chunks[chunk][range];
                if words[HEADER..].iter().zip(state).fold(0, |difference, (a, b)| difference | a ^ b) == 0 {
                    if words[0] <= arrival.cost {
                        return Ok((node, Visit::NoCheaper));
                    }
                    words[..HEADER].copy_from_slice(&header);
                    return Ok((node, Visit::Cheaper));
                }
            }
            place = (place + 1) & (self.slots.len() - 1);
        }
        if self.len == self.max_len {
            return Err(Limit::States);
        }
        let chunk = self.len >> self.chunk_bits;
        if chunk == self.chunks.len() {
            self.chunks.push(allocate((HEADER + self.width) << self.chunk_bits)?);
        }
        self.chunks[chunk].extend_from_slice(&header);
        self.chunks[chunk].extend_from_slice(state);
        self.len += 1;
        self.slots[place] = u64::from(hash) << 32 | self.len as u64;
        if self.len > self.slots.len() / 8 * 5 {
            self.grow()?;
        }
        Ok((self.len as NodeId - 1, Visit::First))
    }

    #[cold]
    fn grow(&mut self) -> Result<(), Limit> {
        let count = 2 * self.slots.len();
        let mut slots = allocate(count)?;
        slots.resize(count, 0);
        for &slot in self.slots.iter().filter(|&&slot| slot != 0) {
            let mut place = Self::home((slot >> 32) as u32, count);
            while slots[place] != 0 {
                place = (place + 1) & (count - 1);
            }
            slots[place] = slot;
        }
        self.slots = slots;
        Ok(())
    }
}
