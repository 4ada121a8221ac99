// Finds the two accesses that a race's finding speaks of.

import { LANES, StepKind } from './trace.js';
/** @import { Finding, Site, Touch, Trace } from './trace.js' */

/** @typedef {{finding: Finding, touches: Touch[]}} Race It has no touches if the trace ends too soon. */

/** @param {Trace} trace @param {Finding} finding @returns {Race} */
export function locateRace(trace, finding) {
  const [first, second] = [finding.earlier, finding].map(site => touchesAt(trace, site));
  /** @type {Map<number, Touch[]>} */
  const byCell = new Map();
  for (const touch of first) byCell.set(touch.cell, byCell.get(touch.cell) ?? []).get(touch.cell)?.push(touch);
  // Several pairs may fit. The one whose cell the finding names is best, and the first of them.
  const isNamed = (/** @type {Touch} */ touch) => finding.action.includes(`\`${trace.cellName(touch.cell)}\``);
  for (const later of [...second.filter(isNamed), ...second]) {
    const earlier = byCell.get(later.cell)?.findLast(
      touch => touch.operation <= later.operation && (touch.isWrite || later.isWrite),
    );
    if (earlier && !isBarrierBetween(trace, earlier, later)) return { finding, touches: [earlier, later] };
  }
  return { finding, touches: [] };
}

/** @param {Trace} trace @param {Touch} earlier @param {Touch} later */
function isBarrierBetween(trace, earlier, later) {
  const [from, to] = [earlier, later].map(touch => trace.operations[touch.operation].step);
  if (from.block !== to.block) return false;
  const between = trace.steps.slice(from.number, to.number);
  const waits = (/** @type {number} */ warp) => between.some(step => step.warp === warp && step.kind === StepKind.ARRIVAL);
  return waits(from.warp) && waits(to.warp) && between.some(step => step.isOfBlock && step.block === to.block);
}

/** @param {Trace} trace @param {Site} site */
function touchesAt(trace, site) {
  const { block: [width, height], blocks, places } = trace.data;
  const thread = site.thread[0] + width * (site.thread[1] + height * site.thread[2]);
  const warp = blocks.findIndex(block => String(block) === String(site.block)) * LANES + (thread >> 5);
  const lane = thread % LANES;
  return trace.operations.flatMap(({ step, isAccess, isWrite, lanes, targets }, operation) => {
    const { file, line } = places[step.place];
    const fits = isAccess && step.warp === warp && (lanes >>> lane) & 1 && file === site.file && line === site.line;
    return fits ? [{ operation, lane, isWrite, cell: trace.entry(targets, lane) }] : [];
  });
}
