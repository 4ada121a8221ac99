//! Orders a function's code so that a diverged warp reconverges as early as it can.
//!
//! The executor always runs the lanes at the lowest pc, and merges lanes that meet. That is the
//! "thread frontiers" scheme (Diamos et al., 2011), and it needs an order in which
//!
//! - every block comes after all the blocks that can lead to it, loops aside,
//! - the blocks of a loop lie together, so that lanes that leave wait for those that stay, and
//! - a loop jumps back only from its very end, so that lanes that `continue` wait for the others.
//!
//! Any order gives the same results; this one only decides which lanes run together. So a loop
//! with several entries, which has no perfect order, needs no care.

use std::ops::Range;

use sim_events::{Origin, Pc};
use simulator::program::{Instruction, Op};

type BlockId = usize;

struct Block {
    code: Range<Pc>,
    /// Where lanes go on: the target of a branch first, then the way past it.
    successors: Vec<BlockId>,
}

/// One entry of the final order.
#[derive(Clone, Copy)]
enum Item {
    Block(BlockId),
    /// The jump back to this header, at the end of its loop.
    Latch(BlockId),
}

/// Takes code that ends in a return, and whose branches hold their targets' pcs.
pub fn arrange(code: Vec<Instruction>) -> Vec<Instruction> {
    let blocks = split(&code);
    let order = reverse_postorder(&blocks);
    let mut rank = vec![usize::MAX; blocks.len()];
    for (position, &block) in order.iter().enumerate() {
        rank[block] = position;
    }
    let loops = Loops::find(&blocks, &order, &rank);
    let mut code = emit(code, &blocks, &loops.items(), &rank);
    mark_polling_loops(&mut code);
    code
}

fn ends_block(instruction: &Instruction) -> bool {
    match instruction.op {
        Op::Branch { .. } => true,
        Op::Return | Op::Exit | Op::Trap => instruction.guard.is_none(),
        _ => false,
    }
}

fn split(code: &[Instruction]) -> Vec<Block> {
    let mut starts = vec![0];
    for (pc, instruction) in code
        .iter()
        .enumerate()
        .filter(|(_, instruction)| ends_block(instruction))
    {
        starts.push(pc + 1);
        if let Op::Branch { taken, .. } = instruction.op {
            starts.push(taken);
        }
    }
    starts.sort_unstable();
    starts.dedup();

    let block_at = |pc: Pc| starts.partition_point(|&start| start < pc);
    let block = |pair: &[Pc]| {
        let last = &code[pair[1] - 1];
        let successors = match last.op {
            Op::Branch {
                taken, otherwise, ..
            } => vec![block_at(taken), block_at(otherwise)],
            _ if ends_block(last) => vec![],
            _ => vec![block_at(pair[1]); 2],
        };
        Block {
            code: pair[0]..pair[1],
            successors,
        }
    };
    starts.windows(2).map(block).collect()
}

/// The reachable blocks, each before its successors unless the edge closes a loop.
fn reverse_postorder(blocks: &[Block]) -> Vec<BlockId> {
    let mut seen = vec![false; blocks.len()];
    seen[0] = true;
    let mut path = vec![0];
    let mut order = Vec::new();
    while let Some(&block) = path.last() {
        match blocks[block].successors.iter().find(|&&next| !seen[next]) {
            Some(&next) => {
                seen[next] = true;
                path.push(next);
            }
            None => order.extend(path.pop()),
        }
    }
    order.reverse();
    order
}

/// The tree of loops. A loop is known by its header block.
struct Loops {
    /// The blocks and loops outside any loop, in order.
    outermost: Vec<BlockId>,
    /// For a header, the blocks and loops directly inside its loop, in order.
    members: Vec<Vec<BlockId>>,
    /// For a header, the blocks that jump back to it.
    repeaters: Vec<Vec<BlockId>>,
}

impl Loops {
    fn find(blocks: &[Block], order: &[BlockId], rank: &[usize]) -> Self {
        let mut predecessors = vec![Vec::new(); blocks.len()];
        let mut repeaters = vec![Vec::new(); blocks.len()];
        for &block in order {
            for &next in &blocks[block].successors {
                let edges = if rank[next] <= rank[block] {
                    &mut repeaters
                } else {
                    &mut predecessors
                };
                edges[next].push(block);
            }
        }

        // Inner loops first: walk back from the repeaters, taking each loop found so far as one node.
        let mut enclosing: Vec<BlockId> = (0..blocks.len()).collect();
        let mut members = vec![Vec::new(); blocks.len()];
        for &header in order.iter().rev() {
            let mut pending = repeaters[header].clone();
            while let Some(mut node) = pending.pop() {
                while enclosing[node] != node {
                    enclosing[node] = enclosing[enclosing[node]];
                    node = enclosing[node];
                }
                if rank[node] > rank[header] {
                    enclosing[node] = header;
                    members[header].push(node);
                    pending.extend(&predecessors[node]);
                }
            }
            members[header].sort_unstable_by_key(|&member| rank[member]);
        }
        let outermost = order
            .iter()
            .copied()
            .filter(|&block| enclosing[block] == block)
            .collect();
        Self {
            outermost,
            members,
            repeaters,
        }
    }

    fn items(&self) -> Vec<Item> {
        let mut pending: Vec<Item> = self
            .outermost
            .iter()
            .rev()
            .map(|&block| Item::Block(block))
            .collect();
        let mut items = Vec::new();
        while let Some(item) = pending.pop() {
            match item {
                Item::Block(block) => {
                    items.push(item);
                    pending.push(Item::Latch(block));
                    pending.extend(
                        self.members[block]
                            .iter()
                            .rev()
                            .map(|&member| Item::Block(member)),
                    );
                }
                // No latch is needed unless something jumps back from before the loop's end.
                Item::Latch(header) => {
                    let is_last = |&repeater: &BlockId| matches!(items.last(), Some(&Item::Block(last)) if last == repeater);
                    if !self.repeaters[header].iter().all(is_last) {
                        items.push(item);
                    }
                }
            }
        }
        items
    }
}

fn emit(
    code: Vec<Instruction>,
    blocks: &[Block],
    items: &[Item],
    rank: &[usize],
) -> Vec<Instruction> {
    let (mut item_of, mut latch_of) = (vec![0; blocks.len()], vec![None; blocks.len()]);
    for (index, item) in items.iter().enumerate() {
        match *item {
            Item::Block(block) => item_of[block] = index,
            Item::Latch(header) => latch_of[header] = Some(index),
        }
    }

    // Branches aim at items first, and at pcs once every item has one.
    let mut unplaced: Vec<Option<Instruction>> = code.into_iter().map(Some).collect();
    let mut placed: Vec<Instruction> = Vec::new();
    let mut pcs = Vec::new();
    let mut origin = Origin::default();
    for (index, &item) in items.iter().enumerate() {
        pcs.push(placed.len());
        let (guard, taken, otherwise) = match item {
            Item::Latch(header) => (None, item_of[header], item_of[header]),
            Item::Block(block) => {
                placed.extend(
                    unplaced[blocks[block].code.clone()]
                        .iter_mut()
                        .filter_map(Option::take),
                );
                origin = placed.last().map_or(origin, |last| last.origin);
                let [taken, otherwise] = blocks[block].successors[..] else {
                    continue;
                };
                let aim = |next: BlockId| {
                    latch_of[next]
                        .filter(|_| rank[next] <= rank[block])
                        .unwrap_or(item_of[next])
                };
                let ends_in_branch = |last: &mut Instruction| matches!(last.op, Op::Branch { .. });
                (
                    placed
                        .pop_if(ends_in_branch)
                        .and_then(|branch| branch.guard),
                    aim(taken),
                    aim(otherwise),
                )
            }
        };
        if (taken, otherwise) != (index + 1, index + 1) {
            placed.push(Instruction {
                opcode: "bra".into(),
                guard,
                op: Op::Branch {
                    taken,
                    otherwise,
                    polls: false,
                },
                origin,
            });
        }
    }
    for instruction in &mut placed {
        if let Op::Branch {
            taken, otherwise, ..
        } = &mut instruction.op
        {
            (*taken, *otherwise) = (pcs[*taken], pcs[*otherwise]);
        }
    }
    placed
}

/// Marks the jump back of each loop that reads what other threads write.
fn mark_polling_loops(code: &mut [Instruction]) {
    let mut latest_poll = None;
    for (pc, instruction) in code.iter_mut().enumerate() {
        if instruction.op.polls() {
            latest_poll = Some(pc);
        }
        if let Op::Branch {
            taken,
            otherwise,
            polls,
        } = &mut instruction.op
        {
            *polls = latest_poll >= Some(*taken.min(otherwise));
        }
    }
}
