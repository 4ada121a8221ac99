// The stepper: its position, which the URL's fragment keeps, and the parts that show it.

import { Code } from './code.js';
import { Controls, UNIT_KEYS } from './controls.js';
import { button, element, fill } from './dom.js';
import { drawVariables } from './lanes.js';
import { byBarrier, byLine, byWarp, inWarp } from './moves.js';
import { locateRace } from './race.js';
import { Stage } from './stage.js';
import { Story } from './story.js';
import { LANES, Trace, lanesOf } from './trace.js';
/** @import { Unit } from './controls.js' */
/** @import { Race } from './race.js' */
/** @import { Act, Step } from './trace.js' */

class Stepper {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.scripts = [...root.querySelectorAll('script.trace')];
    /** Only the trace in view is parsed. @type {Trace} */
    this.trace;
    /** @type {Step} */
    this.step;
    this.number = -1;
    /** @type {Race[]} */
    this.races = [];
    /** The warp that stepping by line follows. */
    this.warp = 0;
    this.lane = 0;
    /** @type {number | undefined} */
    this.cell = undefined;

    this.controls = new Controls(this.scripts.map(script => script.getAttribute('data-label') ?? ''), {
      move: (unit, way) => this.move(unit, way),
      goTo: step => this.show(this.trace.steps[step]),
      open: number => this.show(this.load(number)),
      toWarp: warp => this.show(inWarp(this.trace, this.step, warp)),
      visit: act => this.visit(act),
    });
    this.code = new Code(JSON.parse(root.querySelector('script.sources')?.textContent ?? '{}'), place => this.runTo(place));
    this.stage = new Stage(cell => this.chooseCell(cell), lane => this.chooseLane(lane));
    this.story = element('div.card.cell-story');
    this.story.tabIndex = -1;
    this.variables = element('div.card.variables');
    this.variables.tabIndex = 0;
    const beside = element('div.beside', this.code.sourceCard, this.story, this.code.ptxCard);
    root.append(this.controls.root, this.controls.notices, element('div.columns', beside, this.stage.root, this.variables));

    this.restore();
    addEventListener('hashchange', () => location.hash.includes('step=') && this.restore());
    document.addEventListener('keydown', event => this.press(event));
    let width = root.clientWidth;
    new ResizeObserver(() => {
      if (width === root.clientWidth) return;
      width = root.clientWidth;
      this.stage.arrange(this.trace);
      this.draw();
    }).observe(root);
  }

  /** Gives the step to open at: a race's second access, or the first. @param {number} number */
  load(number) {
    this.number = number;
    this.trace = new Trace(JSON.parse(this.scripts[number].textContent ?? ''));
    this.races = this.trace.data.races.map(finding => locateRace(this.trace, finding));
    this.controls.arrange(number, this.trace, this.races);
    this.stage.arrange(this.trace);
    const second = this.races.find(race => race.touches.length > 0)?.touches[1];
    [this.lane, this.cell, this.warp] = [second?.lane ?? 0, undefined, 0];
    return second ? this.trace.operations[second.operation].step : this.trace.steps[0];
  }

  /** Goes where the fragment says, as far as this page has such a place. */
  restore() {
    const fragment = new URLSearchParams(location.hash.slice(1));
    const read = (/** @type {string} */ name) => (/^\d+$/.test(fragment.get(name) ?? '') ? Number(fragment.get(name)) : undefined);
    const racy = this.scripts.findIndex(script => script.hasAttribute('data-race'));
    const opening = this.load(Math.min(read('trace') ?? Math.max(0, racy), this.scripts.length - 1));
    const { steps, cells } = this.trace;
    const step = read('step');
    this.step = step ? steps[Math.min(step, steps.length) - 1] : opening;
    this.warp = this.step.warp;
    this.lane = (read('lane') ?? this.lane) % LANES;
    const named = fragment.get('cell');
    const found = named ? cells.flatMap((_, cell) => (this.trace.cellName(cell) === named ? [cell] : [])) : [];
    this.cell = found.find(cell => this.trace.data.arrays[cells[cell].array].block === this.step.block) ?? found[0];
    this.draw();
  }

  /** @param {Step | undefined} step */
  show(step) {
    if (!step) return;
    this.step = step;
    if (!step.isOfBlock || step.block !== this.warp >> 5) this.warp = step.warp;
    this.draw();
    const fragment = new URLSearchParams({ trace: `${this.number}`, step: `${step.number + 1}`, lane: `${this.lane}` });
    if (this.cell !== undefined) fragment.set('cell', this.trace.cellName(this.cell));
    try {
      history.replaceState(history.state, '', `#${fragment}`);
    } catch {
      // Browsers refuse when a key is held down for long. The next move records the place.
    }
  }

  draw() {
    const { trace, step, cell } = this;
    const active = lanesOf(step.lanes);
    const lane = active.includes(this.lane) || active.length === 0 ? this.lane : active[0];
    const stepOf = (/** @type {Act} */ act) => trace.operations[act.operation].step;
    const racing = this.races.find(race => race.touches.some(touch => stepOf(touch) === step))?.touches ?? [];
    trace.playTo(step.end);
    const story = cell === undefined ? undefined : new Story(trace, cell, step.end, act => this.visit(act));
    const hadFocus = this.story.contains(document.activeElement);
    const close = button('close', 'Close the story (Esc)', () => this.chooseCell(undefined));
    const hint = element('p.quiet', 'Click a cell, or press Enter on it, for its story.');
    fill(this.story, ...(story ? [element('div.heading', element('code', story.title), close), story.root] : [hint]));
    if (hadFocus) this.story.focus({ preventScroll: true });
    this.controls.draw(trace, step);
    drawVariables(this.variables, trace, step, lane, chosen => this.chooseLane(chosen));
    this.stage.draw(trace, { step, lane, cell, racing, passed: story?.passed ?? new Set() });
    this.code.draw(trace, step, racing.map(touch => stepOf(touch).place));
  }

  /** @param {Unit} unit @param {number} way */
  move(unit, way) {
    const moves = { line: byLine, warp: byWarp, barrier: byBarrier, step: () => this.trace.steps[this.step.number + way] };
    this.show(moves[unit](this.trace, this.step, way, this.warp));
  }

  /** Goes to the next step at a place, in this warp if it has one. @param {number} place */
  runTo(place) {
    const { steps } = this.trace;
    const onwards = [...steps.slice(this.step.number + 1), ...steps.slice(0, this.step.number + 1)];
    const visits = onwards.filter(step => step.place === place && !step.isOfBlock);
    this.show(visits.find(step => step.warp === this.warp) ?? visits[0]);
  }

  /** @param {Act} act */
  visit({ operation, lane }) {
    this.lane = lane;
    this.show(this.trace.operations[operation].step);
  }

  /** @param {number | undefined} cell */
  chooseCell(cell) {
    this.cell = cell;
    this.show(this.step);
    if (cell !== undefined) this.story.scrollIntoView({ block: 'nearest' });
  }

  /** @param {number} lane */
  chooseLane(lane) {
    this.lane = lane;
    this.show(this.step);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { key, target } = event;
    const isOurs = target === document.body || (target instanceof Node && this.root.contains(target));
    const usesArrows = target === this.controls.slider || target === this.variables;
    if (!isOurs || target === this.controls.menu || event.ctrlKey || event.metaKey || event.altKey) return;
    if (usesArrows && key.startsWith('Arrow')) return;
    const unit = UNIT_KEYS.find(keys => keys.includes(key));
    if (unit) this.move(unit[0], key === unit[1] ? -1 : 1);
    else if (key === 'l' || key === 'L') this.chooseLane(nextLane(this.step, this.lane, key === 'l' ? 1 : -1));
    else if (key === 'Escape') this.chooseCell(undefined);
    else return;
    event.preventDefault();
  }
}

/** The next active lane, going round. @param {Step} step @param {number} lane @param {number} way */
function nextLane(step, lane, way) {
  const active = lanesOf(step.lanes);
  return active.at((Math.max(0, active.indexOf(lane)) + way) % active.length) ?? lane;
}

const section = document.currentScript?.parentElement;
if (section) new Stepper(section);
