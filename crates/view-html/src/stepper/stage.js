// The picture of one step: inputs above, then the lanes, then what they write, with arrows between.

import { arrowSheet, drawArrows } from './arrows.js';
import { element, fill } from './dom.js';
import { Grid } from './grids.js';
import { laneStrip } from './lanes.js';
import { Layout } from './layout.js';
import { sourcesOf } from './slice.js';
import { Effect, lanesOf } from './trace.js';
/** @import { Arrow } from './arrows.js' */
/** @import { Step, Touch, Trace } from './trace.js' */

/**
 * @typedef {{step: Step, lane: number, cell: number | undefined, passed: Set<number>,
 *   racing: Touch[]}} Scene `racing` are the two accesses of a race, if the step has one of them.
 */

/** A step with more shows the arrows of the chosen lane alone. */
const MOST_ARROWS = 160;
/** A barrier's picture joins reads to writes if there are no more writes than this. */
const MOST_JOINED = 32;

const LEGEND = [
  ['cell.read', 'read now'],
  ['cell.write', 'written now'],
  ['cell.known', 'read before'],
  ['cell.written', 'written before'],
  ['cell.storied', 'in the story'],
  ['lane-box.active', 'active lane'],
  ['lane-box.masked', 'masked off'],
  ['lane-box.exited', 'exited'],
];

export class Stage {
  /** @param {(cell: number) => void} chooseCell @param {(lane: number) => void} chooseLane */
  constructor(chooseCell, chooseLane) {
    this.chooseCell = chooseCell;
    this.chooseLane = chooseLane;
    this.sheet = arrowSheet();
    this.strips = element('div.strips');
    /** The later warp of a race, which is drawn on the other side of the array. */
    this.rival = element('div.strips.rival');
    this.root = element('div.card.stage');
    this.root.addEventListener('panned', () => this.connect());
    /** @type {Grid[]} */
    this.grids = [];
    /** @type {() => Arrow[]} */
    this.arrows = () => [];
  }

  /** @param {Trace} trace */
  arrange(trace) {
    const wrap = this.root.clientWidth < 620 ? 8 : 32;
    this.grids = trace.data.arrays.map((_, array) => new Grid(new Layout(trace, array, wrap), this.chooseCell));
    trace.playTo(trace.operations.length);
    const bandOf = (/** @type {Grid} */ { layout }) => {
      if (layout.array.space === 'shared') return 'shared';
      return layout.cells.some(cell => trace.isWritten[cell]) ? 'outputs' : 'inputs';
    };
    const band = (/** @type {string[]} */ ...names) =>
      element(`div.band.${names[0] === 'inputs' ? 'above' : 'below'}`, ...names.flatMap(name => this.grids.filter(grid => bandOf(grid) === name).map(grid => grid.root)));
    const legend = LEGEND.map(([classes, words]) => element('span', element(`i.${classes}`), words));
    fill(this.root, band('inputs'), this.strips, band('shared', 'outputs'), element('div.meanings', ...legend), this.sheet);
    for (const grid of this.grids) grid.pixels = grid.root.clientWidth;
  }

  /** @param {Trace} trace @param {Scene} scene */
  draw(trace, { step, lane, cell, passed, racing }) {
    const touches = trace.accessesOf(step);
    const marks = new Map([...passed].map(it => [it, 'storied']));
    const mark = (/** @type {number} */ it, /** @type {string} */ name) => {
      if (!marks.get(it)?.split(' ').includes(name)) marks.set(it, `${marks.get(it) ?? ''} ${name}`);
    };
    for (const touch of racing.length > 0 ? [] : touches) mark(touch.cell, touch.isWrite ? 'write' : 'read');
    for (const touch of racing) mark(touch.cell, 'racing');
    if (cell !== undefined) mark(cell, 'chosen');
    const wanted = [...racing, ...touches.filter(it => it.lane === lane), ...touches].map(it => it.cell);
    for (const grid of this.grids) grid.draw(marks, [...new Set([...(cell === undefined ? [] : [cell]), ...wanted, ...passed])]);

    this.rival.remove();
    if (step.isOfBlock) {
      fill(this.strips, element('div.whole', `All that the block read and wrote since ${isFirstPhase(trace, step) ? 'it began' : 'the barrier before'}`));
      this.arrows = () => this.joinings(trace, touches);
    } else if (racing.length > 0) {
      this.drawRace(trace, racing);
    } else {
      const { root, boxes } = laneStrip(trace, step, lane, this.chooseLane);
      fill(this.strips, root);
      const shown = touches.length > MOST_ARROWS ? touches.filter(it => it.lane === lane).slice(0, MOST_ARROWS) : touches;
      this.arrows = () => [
        ...shown.map(touch => this.arrow(touch, boxes, touch.lane === lane ? 'chosen' : '')),
        ...shuffles(trace, step, boxes, lane),
      ];
    }
    this.connect();
  }

  /** Both warps, and only the two accesses. @param {Trace} trace @param {Touch[]} racing */
  drawRace(trace, racing) {
    const strips = racing.map(({ operation, lane }) => {
      const { step } = trace.operations[operation];
      const strip = laneStrip(trace, step, -1, this.chooseLane);
      strip.boxes[lane].classList.add('racing');
      const label = element('div.strip-label', `${trace.threadName(step.warp, lane)} at ${trace.placeName(step.place)}`);
      return { ...strip, label };
    });
    fill(this.strips, strips[0].label, strips[0].root);
    fill(this.rival, strips[1].root, strips[1].label);
    this.grids[trace.cells[racing[0].cell].array].root.after(this.rival);
    this.arrows = () => racing.map((touch, at) => this.arrow(touch, strips[at].boxes, 'racing chosen'));
  }

  connect() {
    drawArrows(this.sheet, this.arrows());
  }

  /** @param {number} cell */
  boxOf(cell) {
    return this.grids.find(grid => grid.drawn.has(cell))?.drawn.get(cell);
  }

  /** @param {Touch} touch @param {HTMLElement[]} boxes @param {string} classes @returns {Arrow} */
  arrow({ cell, lane, isWrite }, boxes, classes) {
    const [memory, thread] = [this.boxOf(cell), boxes[lane]];
    return isWrite ? { from: thread, to: memory, kind: `write ${classes}` } : { from: memory, to: thread, kind: `read ${classes}` };
  }

  /** Arrows to each written cell from those it was computed from. @param {Trace} trace @param {Touch[]} touches */
  joinings(trace, touches) {
    const writes = touches.filter(touch => touch.isWrite);
    const arrows = (writes.length > MOST_JOINED ? [] : writes).flatMap(write =>
      sourcesOf(trace, write).flatMap(({ operation, lane }) => {
        const { isAccess, targets } = trace.operations[operation];
        return isAccess ? [{ from: this.boxOf(trace.entry(targets, lane)), to: this.boxOf(write.cell), kind: 'read chosen' }] : [];
      }),
    );
    return arrows.length > MOST_ARROWS ? [] : arrows;
  }
}

/** @param {Trace} trace @param {Step} step */
function isFirstPhase(trace, step) {
  return trace.steps.find(it => it.isOfBlock && it.block === step.block) === step;
}

/** @param {Trace} trace @param {Step} step @param {HTMLElement[]} boxes @param {number} chosen @returns {Arrow[]} */
function shuffles(trace, step, boxes, chosen) {
  const operations = trace.operations.slice(step.first, step.end).filter(it => it.effect === Effect.SHUFFLE);
  return operations.flatMap(({ lanes, targets }) =>
    lanesOf(lanes).map(lane => ({ from: boxes[trace.entry(targets, lane)], to: boxes[lane], kind: lane === chosen ? 'shuffle chosen' : 'shuffle' })),
  );
}
