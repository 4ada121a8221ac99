// Tells a cell's story: who wrote it, and from which reads. Each read opens to tell its own.

import { button, element } from './dom.js';
import { lastWrite, originsOf, sourcesOf, suppliers } from './slice.js';
import { Effect, lanesOf } from './trace.js';
/** @import { Act, Trace } from './trace.js' */

/** Reads that are listed at a time, and ranges of one array. */
const [MOST_READS, MOST_RANGES] = [8, 12];

export class Story {
  /**
   * The story of `cell` once `played` operations are over.
   * @param {Trace} trace @param {number} cell @param {number} played @param {(act: Act) => void} visit
   */
  constructor(trace, cell, played, visit) {
    this.trace = trace;
    this.visit = visit;
    const write = lastWrite(trace, cell, { operation: played, lane: 0 });
    const later = !write && lastWrite(trace, cell, { operation: Infinity, lane: 0 });
    const origins = write && originsOf(trace, cell, write);
    /** The cells that its value came through. */
    this.passed = origins?.passed ?? new Set();
    const value = trace.data.texts[trace.held[cell]];
    this.title = trace.cellName(cell) + (value && ` = ${value}`);
    this.root = element(
      'div.telling',
      ...(later ? [element('p', 'It has not been written yet. Its last write will be at ', this.link(later), '.')] : this.authorship(cell, write, value)),
      origins && origins.inputs.size > 0 && element('p.inputs', 'In the end it comes from ', element('code', ranges(trace, origins.inputs)), '.'),
    );
  }

  /** @param {Act} act */
  link(act) {
    const { step } = this.trace.operations[act.operation];
    return button(this.trace.placeName(step.place), `Go to step ${step.number + 1}`, () => this.visit(act));
  }

  /** @param {number} cell @param {Act | undefined} write @param {string} seen The value that was found there. */
  authorship(cell, write, seen) {
    const { trace } = this;
    if (!write) {
      const isShared = trace.data.arrays[trace.cells[cell].array].space === 'shared';
      return [element('p', isShared ? 'Nobody had written it.' : 'No traced thread wrote it: it is an input, or comes from another block.')];
    }
    const { step, effect, values, before } = trace.operations[write.operation];
    const [who, value] = [trace.threadName(step.warp, write.lane), trace.text(values, write.lane)];
    const isUpdate = effect === Effect.UPDATE;
    const sources = [...(isUpdate ? [write] : []), ...sourcesOf(trace, write)];
    const did = isUpdate ? `changed it atomically from ${trace.text(before, write.lane)} to ${value}` : `wrote ${value}`;
    return [
      value !== seen && element('p', `It was found to be ${seen}, so a write that this trace lacks came after this one.`),
      element('p', element('b', who), ` ${did} at `, this.link(write), sources.length > 0 ? ', from:' : ', from no read.'),
      this.list(sources),
    ];
  }

  /** @param {Act[]} sources @returns {HTMLElement} */
  list(sources) {
    const list = element('div.reads', ...sources.slice(0, MOST_READS).map(act => this.branch(act)));
    if (sources.length > MOST_READS) {
      const more = button(`${sources.length - MOST_READS} more`, 'List further reads', () => {
        const rest = [...this.list(sources.slice(MOST_READS)).children];
        more.replaceWith(...rest);
        rest[0].querySelector('summary')?.focus();
      });
      list.append(more);
    }
    return list;
  }

  /** @param {Act} act */
  branch(act) {
    const { trace } = this;
    const { step, isAccess, effect, targets, before } = trace.operations[act.operation];
    const [cell, lanes] = [trace.entry(targets, act.lane), lanesOf(suppliers(trace, act))];
    const value = isAccess ? trace.text(before, act.lane) : '';
    const shuffle = `a shuffle from ${trace.threadName(step.warp, lanes[0])}`;
    const what = isAccess ? element('code', `${trace.cellName(cell)} = ${value}`) : effect === Effect.SHUFFLE ? shuffle : `a vote, match or reduction of ${lanes.length} lanes`;
    const branch = element('details', element('summary', what, element('span.quiet', ` at ${trace.placeName(step.place)}`)));
    const tell = () => {
      if (isAccess) return this.authorship(cell, lastWrite(trace, cell, act), value);
      const sources = sourcesOf(trace, act);
      return [element('p', 'What was passed at ', this.link(act), sources.length > 0 ? ' came from:' : ' came from no read.'), this.list(sources)];
    };
    branch.addEventListener('click', () => branch.append(element('div', ...tell())), { once: true });
    return branch;
  }
}

/** Such as `a[64..96], b[5..=997 step 32]`. @param {Trace} trace @param {Set<number>} cells */
function ranges(trace, cells) {
  const texts = trace.data.arrays.flatMap(({ name }, array) => {
    const own = [...cells].map(cell => trace.cells[cell]).filter(cell => cell.array === array);
    const indices = [...new Set(own.map(cell => cell.index))].sort((a, b) => a - b);
    const runs = [];
    for (let start = 0; start < indices.length; ) {
      const [first, stride] = [indices[start], indices[start + 1] - indices[start]];
      let end = start + 1;
      while (indices[end] - indices[end - 1] === stride) end++;
      if (end - start < (stride === 1 ? 2 : 4)) end = start + 1;
      const last = indices[end - 1];
      if (last === first) runs.push(first);
      else runs.push(stride === 1 ? `${first}..${last + 1}` : `${first}..=${last} step ${stride}`);
      start = end;
    }
    const rest = runs.length > MOST_RANGES ? `, .. (${indices.length} in all)` : '';
    return runs.length > 0 ? [`${name}[${runs.slice(0, MOST_RANGES).join(', ')}${rest}]`] : [];
  });
  return texts.join(', ');
}
