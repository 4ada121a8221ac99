// The buttons, the slider and the keys, and the words that say where the stepper stands.

import { button, counted, element, fill } from './dom.js';
import { LANES, StepKind, lanesOf } from './trace.js';
/** @import { Race } from './race.js' */
/** @import { Act, Step, Trace } from './trace.js' */

/**
 * @typedef {'line' | 'warp' | 'barrier' | 'step'} Unit
 * @typedef {{move: (unit: Unit, way: number) => void, goTo: (step: number) => void,
 *   open: (trace: number) => void, toWarp: (warp: number) => void, visit: (act: Act) => void}} Actions
 */

/** Each unit's keys, for backwards and forwards. @type {[Unit, string, string][]} */
export const UNIT_KEYS = [
  ['line', 'ArrowLeft', 'ArrowRight'],
  ['warp', 'W', 'w'],
  ['barrier', 'B', 'b'],
  ['step', 'S', 's'],
];

/** @type {Record<string, string>} */
const KEY_NAMES = { ArrowLeft: '←', ArrowRight: '→', W: 'Shift+W', w: 'W', B: 'Shift+B', b: 'B' };

export class Controls {
  /** @param {string[]} labels One for each trace. @param {Actions} actions */
  constructor(labels, actions) {
    this.actions = actions;
    this.menu = document.createElement('select');
    this.menu.ariaLabel = 'Trace';
    this.menu.append(...labels.map(label => new Option(label)));
    this.menu.addEventListener('change', () => actions.open(this.menu.selectedIndex));
    this.slider = Object.assign(document.createElement('input'), { type: 'range', min: '0', ariaLabel: 'Step' });
    this.slider.addEventListener('input', () => actions.goTo(this.slider.valueAsNumber));
    const pairs = UNIT_KEYS.slice(0, 3).map(([unit, back, forth]) => {
      const [previous, next] = [
        button('‹', `Previous ${unit} (${KEY_NAMES[back]})`, () => actions.move(unit, -1)),
        button(`${unit} ›`, `Next ${unit} (${KEY_NAMES[forth]})`, () => actions.move(unit, 1)),
      ];
      [previous.ariaLabel, next.ariaLabel] = [`Previous ${unit}`, `Next ${unit}`];
      next.append(element('kbd', KEY_NAMES[forth]));
      return element('span.pair', previous, next);
    });
    this.count = element('span.count.quiet');
    this.status = element('p.status');
    this.status.role = 'status';
    this.warps = element('div.warps');
    this.notices = element('div.notices');
    this.root = element(
      'div.card.controls',
      element('div.bar-of', labels.length > 1 ? this.menu : element('b', labels[0]), ...pairs, this.slider, this.count),
      element('div.bar-of', this.status, this.warps),
    );
  }

  /** @param {number} number @param {Trace} trace @param {Race[]} races */
  arrange(number, trace, races) {
    this.menu.selectedIndex = number;
    this.slider.max = String(trace.steps.length - 1);
    const cut = `This trace was cut at its limit, after ${counted(trace.steps.length, 'step')}. The kernel ran on. A smaller input gives a whole trace.`;
    fill(this.notices, trace.data.is_cut && element('p.card.notice.wasteful', cut), ...races.map(race => this.raceNotice(trace, race)));
  }

  /** @param {Trace} trace @param {Race} race */
  raceNotice(trace, { finding, touches }) {
    const accesses = touches.map((touch, at) => {
      const { step, values } = trace.operations[touch.operation];
      const [cell, value] = [trace.cellName(touch.cell), trace.text(values, touch.lane)];
      const did = touch.isWrite ? `writes ${value} to ${cell}` : `reads ${value} from ${cell}`;
      const words = `${at + 1}. ${trace.threadName(step.warp, touch.lane)} ${did} at ${trace.placeName(step.place)}`;
      return button(words, `Go to step ${step.number + 1}`, () => this.actions.visit(touch));
    });
    const missing = touches.length === 0 && element('span', 'Its accesses are not in this trace.');
    return element('p.card.notice.fault', element('b', finding.message), ...accesses, missing);
  }

  /** @param {Trace} trace @param {Step} step */
  draw(trace, step) {
    this.slider.value = String(step.number);
    this.count.textContent = `step ${(step.number + 1).toLocaleString('en')} of ${trace.steps.length.toLocaleString('en')}`;
    this.status.textContent = describe(trace, step);
    const states = Array.from({ length: Math.ceil(trace.threads / LANES) }, () => 'ready');
    for (const { kind, warp, block } of trace.steps.slice(0, step.number + 1)) {
      if (block !== step.block) continue;
      if (kind === StepKind.OPENING) states.forEach((state, at) => state === 'waiting' && (states[at] = 'ready'));
      else if (kind === StepKind.END) states.fill('finished');
      else states[warp % LANES] = kind === StepKind.ARRIVAL ? 'waiting' : 'ready';
    }
    const chips = states.map((state, at) => {
      const warp = step.block * LANES + at;
      const isCurrent = !step.isOfBlock && warp === step.warp;
      const last = trace.steps.findLast(it => it.warp === warp && !it.isOfBlock);
      const hasEnded = last && last.number < step.number && last.kind === StepKind.LINE && trace.steps.at(-1)?.kind === StepKind.END;
      const shown = isCurrent ? 'running' : hasEnded ? 'finished' : state;
      const chip = button(String(at), `warp ${at}: ${shown === 'waiting' ? 'waiting at a barrier' : shown}`, () => this.actions.toWarp(warp));
      chip.className = shown;
      // The keys for warps spare the keyboard 32 stops.
      chip.tabIndex = -1;
      return chip;
    });
    fill(this.warps, element('span.quiet', 'warps'), ...chips);
  }
}

/** @param {Trace} trace @param {Step} step */
function describe(trace, step) {
  const [place, of] = [`line ${trace.data.places[step.place].line}`, trace.ofBlock(step.block)];
  if (step.kind === StepKind.OPENING) return `The barrier${of} at ${place} opens.`;
  if (step.kind === StepKind.END) return `All the warps${of} have finished.`;
  const lanes = `Warp ${step.warp % LANES}${of} (${counted(lanesOf(step.lanes).length, 'lane')})`;
  if (step.kind === StepKind.ARRIVAL) return `${lanes} reaches the barrier at ${place}.`;
  const touches = trace.accessesOf(step);
  const deeds = [false, true].flatMap(isWrite => {
    const arrays = new Set(touches.filter(it => it.isWrite === isWrite).map(it => trace.cells[it.cell].array));
    const names = [...arrays].map(array => trace.data.arrays[array].name);
    return names.length > 0 ? [`${isWrite ? 'writes' : 'reads'} ${names.join(', ')}`] : [];
  });
  return `${lanes} ${deeds.length > 0 ? `${deeds.join(' and ')} at` : 'runs'} ${place}.`;
}
