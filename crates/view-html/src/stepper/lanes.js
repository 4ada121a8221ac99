// Draws a warp's 32 lanes, and each lane's variables.

import { element, fill, shortened } from './dom.js';
import { LANES, lanesOf } from './trace.js';
/** @import { Step, Trace } from './trace.js' */

const OPTIMISED_AWAY = 'optimised away';
const ALL_LANES = lanesOf(-1);

/** @param {Trace} trace @param {Step} step @param {number} lane */
function stateOf(trace, step, lane) {
  if ((step.warp % LANES) * LANES + lane >= trace.threads) return 'absent';
  if ((step.lanes >>> lane) & 1) return 'active';
  return (step.exited >>> lane) & 1 ? 'exited' : 'masked';
}

/**
 * @param {Trace} trace @param {Step} step @param {number} chosen
 * @param {(lane: number) => void} choose
 */
export function laneStrip(trace, step, chosen, choose) {
  const boxes = ALL_LANES.map(lane => {
    const state = stateOf(trace, step, lane);
    const box = element(`span.lane-box.${state}`, String(lane));
    box.classList.toggle('chosen', lane === chosen);
    const words = state === 'masked' ? 'masked off' : state;
    box.title = state === 'absent' ? `lane ${lane} has no thread` : `lane ${lane}, ${trace.threadName(step.warp, lane)}: ${words}`;
    box.addEventListener('click', () => choose(lane));
    return box;
  });
  return { boxes, root: element('div.strip', element('span.side', `warp ${step.warp % LANES}`), ...boxes) };
}

/**
 * @param {HTMLElement} pane @param {Trace} trace @param {Step} step @param {number} chosen
 * @param {(lane: number) => void} choose
 */
export function drawVariables(pane, trace, step, chosen, choose) {
  const pairs = trace.data.rows[step.variables];
  if (pairs.length === 0) {
    const why = trace.data.variables.length === 0 ? 'This PTX records no variables.' : 'No variable is in scope.';
    fill(pane, element('p.quiet', step.isOfBlock ? 'Step to a line to see its variables.' : why));
    return;
  }
  const active = lanesOf(step.lanes);
  const room = Math.max(5, Math.floor((pane.clientWidth - 290) / LANES / 6.2));
  const column = (/** @type {string} */ tag, /** @type {number} */ lane, /** @type {string} */ text) => {
    const cell = element(`${tag}.${stateOf(trace, step, lane)}`, text);
    cell.classList.toggle('chosen', lane === chosen);
    cell.addEventListener('click', () => choose(lane));
    return cell;
  };
  const previous = trace.steps.findLast(it => it.number < step.number && it.warp === step.warp && !it.isOfBlock);
  const before = new Map(previous ? entries(trace.data.rows[previous.variables]) : []);
  /** @type {string[]} */
  const lost = [];
  /** Those that need no row: values, and then addresses, which tell less. @type {HTMLElement[][]} */
  const [common, addresses] = [[], []];
  const rows = entries(pairs).reverse().flatMap(([number, values]) => {
    const { name, rust_type: type, function: helper } = trace.data.variables[number];
    const textOf = (/** @type {number} */ lane) => trace.text(values, lane) || OPTIMISED_AWAY;
    const about = `: ${type}${helper ? ` in ${helper}` : ''}`;
    const old = before.get(number);
    const compared = lanesOf(step.lanes & (previous?.lanes ?? 0));
    const isNew = old === undefined || compared.some(lane => trace.entry(old, lane) !== trace.entry(values, lane));
    if (trace.data.rows[values].length === 1) {
      const isAddress = textOf(0).includes('0x');
      const item = element(isAddress ? 'span.quiet' : isNew ? 'span.changed' : 'span', element('b', name), ` = ${isAddress ? 'an address' : textOf(0)}`);
      item.title = `${name}${about} = ${textOf(0)}`;
      if (textOf(0) === OPTIMISED_AWAY) lost.push(name);
      else (isAddress ? addresses : common).push(item);
      return [];
    }
    const label = element('th', element('b', name), element('span.quiet', about));
    label.title = name + about;
    const own = element('td.own', active.includes(chosen) && textOf(chosen));
    own.title = own.textContent ?? '';
    const cells = ALL_LANES.map(lane => {
      const text = active.includes(lane) ? textOf(lane) : '';
      const cell = column('td', lane, shortened(text, room));
      cell.title = text;
      return cell;
    });
    return [element(isNew ? 'tr.changed' : 'tr', label, own, ...cells)];
  });
  const head = element('tr', element('th', 'after the line'), element('th.own', `lane ${chosen}`), ...ALL_LANES.map(lane => column('th', lane, String(lane))));
  const whose = active.length === 1 ? `in lane ${active[0]}:` : 'in every lane:';
  fill(
    pane,
    element(
      'p.common',
      common.length + addresses.length > 0 && element('span.quiet', whose),
      ...common,
      lost.length > 0 && element('span.quiet', element('b', lost.join(', ')), `: ${OPTIMISED_AWAY}`),
      ...addresses,
    ),
    rows.length > 0 && element('table', element('thead', head), element('tbody', ...rows)),
  );
}

/** @param {number[]} pairs @returns {[number, number][]} */
function entries(pairs) {
  return Array.from({ length: pairs.length / 2 }, (_, at) => [pairs[2 * at], pairs[2 * at + 1]]);
}
