// Where each control leads. `way` is 1 for forwards and -1 for backwards.

/** @import { Step, Trace } from './trace.js' */

/** @param {Trace} trace @param {Step} from @param {number} way @param {(step: Step) => boolean} test */
function seek(trace, from, way, test) {
  for (let number = from.number + way; trace.steps[number]; number += way) {
    if (test(trace.steps[number])) return trace.steps[number];
  }
  return undefined;
}

/**
 * The next line of `warp`, however much the others do meanwhile. Past its last comes whatever ran next.
 * @param {Trace} trace @param {Step} from @param {number} way @param {number} warp
 */
export function byLine(trace, from, way, warp) {
  return seek(trace, from, way, step => !step.isOfBlock && step.warp === warp) ?? trace.steps[from.number + way];
}

/** @param {Trace} trace @param {Step} from @param {number} way */
export function byBarrier(trace, from, way) {
  const last = trace.steps.at(way > 0 ? -1 : 0);
  return seek(trace, from, way, step => step.isOfBlock) ?? (last === from ? undefined : last);
}

/** @param {Trace} trace @param {Step} from @param {number} way */
export function byWarp(trace, from, way) {
  const isNext = (/** @type {Step} */ step) => !step.isOfBlock && (from.isOfBlock || step.warp !== from.warp);
  const next = seek(trace, from, way, isNext);
  return next && counterpart(trace, from, turnOf(trace, next));
}

/**
 * The step of `warp` that matches `from`, between the same barriers if it ran there.
 * @param {Trace} trace @param {Step} from @param {number} warp
 */
export function inWarp(trace, from, warp) {
  const start = seek(trace, from, -1, step => step.isOfBlock) ?? { ...from, number: -1 };
  const isOwn = (/** @type {Step} */ step) => !step.isOfBlock && step.warp === warp;
  const own = seek(trace, start, 1, isOwn) ?? seek(trace, from, -1, isOwn);
  return own && counterpart(trace, from, turnOf(trace, own));
}

/** The steps around one that its warp took without a break. @param {Trace} trace @param {Step} step */
function turnOf(trace, step) {
  const isOther = (/** @type {Step} */ other) => other.isOfBlock || other.warp !== step.warp;
  const before = seek(trace, step, -1, isOther)?.number ?? -1;
  return trace.steps.slice(before + 1, seek(trace, step, 1, isOther)?.number);
}

/**
 * The same visit to the same line in another turn, or else the nearest line before it.
 * @param {Trace} trace @param {Step} from @param {Step[]} turn
 */
function counterpart(trace, from, turn) {
  if (from.isOfBlock) return turn[0];
  const past = turnOf(trace, from).filter(step => step.number <= from.number);
  for (const place of new Set(past.map(step => step.place).reverse())) {
    const visits = turn.filter(step => step.place === place);
    const count = past.filter(step => step.place === place).length;
    if (visits.length > 0) return visits[Math.min(count, visits.length) - 1];
  }
  return turn[0];
}
