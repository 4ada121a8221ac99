// Draws one array as a grid that fills in. Only the part in view has elements.

import { button, counted, element, fill, shortened } from './dom.js';
/** @import { Layout } from './layout.js' */

/** In pixels: a character of a cell, the widest cell, and the rows' labels. */
const [CHARACTER, WIDEST_CELL, LABELS] = [5.7, 52, 44];

/** @type {Record<string, number[]>} */
const CURSOR_KEYS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], PageUp: [-16, 0], PageDown: [16, 0] };

export class Grid {
  /** @param {Layout} layout @param {(cell: number) => void} choose */
  constructor(layout, choose) {
    this.layout = layout;
    this.choose = choose;
    /** The element of each cell in view. @type {Map<number, HTMLElement>} */
    this.drawn = new Map();
    /** The classes of the cells that stand out. @type {Map<number, string>} */
    this.marks = new Map();
    /** Where the keyboard is. The view stays around it when nothing else is wanted. */
    this.cursor = [layout.rows[0], layout.columns[0]];
    this.body = element('div.cells');
    this.body.tabIndex = 0;
    this.body.role = 'application';
    this.body.ariaLabel = `${layout.array.name}: arrow keys move, and Enter tells a cell's story`;
    this.body.addEventListener('keydown', event => this.press(event));
    this.reading = element('span.reading');
    this.reading.ariaLive = 'polite';
    this.root = element(layout.isFlat ? 'div.array.flat' : 'div.array', this.caption(), this.body);
    this.root.style.maxWidth = `${Math.max(260, LABELS + layout.columns.length * WIDEST_CELL)}px`;
  }

  caption() {
    const { array, trace, isFlat, width, rows, columns, mostRows, mostColumns, isWhole } = this.layout;
    const shape = isFlat ? counted(array.length, 'element') : `${Math.ceil(array.length / width)} × ${width}`;
    const notes = [array.space + trace.ofBlock(array.block), shape];
    if (!isFlat && !array.row_length) notes.push('rows as indexed');
    if (!array.is_typed) notes.push('type guessed');
    if (!isWhole && this.layout.cells.length < array.length) notes.push('the part touched');
    const page = (/** @type {string} */ text, /** @type {string} */ title, /** @type {number[]} */ by) =>
      button(text, title, () => this.move(by));
    return element(
      'div.caption',
      element('code', array.name),
      element('span.quiet', notes.join(' · ')),
      ...(rows.length > mostRows ? [page('▴', 'Earlier rows', [-mostRows, 0]), page('▾', 'Later rows', [mostRows, 0])] : []),
      ...(columns.length > mostColumns ? [page('◂', 'Earlier columns', [0, -32]), page('▸', 'Later columns', [0, 32])] : []),
      this.reading,
    );
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const cell = this.layout.cellAt.get(String(this.cursor));
    if (event.key in CURSOR_KEYS) this.move(CURSOR_KEYS[event.key]);
    else if (event.key !== 'Enter' && event.key !== ' ') return;
    else if (cell !== undefined) this.choose(cell);
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {number[]} by Rows and columns. */
  move(by) {
    this.cursor = [this.layout.rows, this.layout.columns].map((all, axis) => {
      const at = all.indexOf(this.cursor[axis]) + by[axis];
      return all[Math.max(0, Math.min(all.length - 1, at))];
    });
    this.paint([this.cursor]);
    this.body.dispatchEvent(new Event('panned', { bubbles: true }));
  }

  /** @param {Map<number, string>} marks @param {number[]} wanted Cells to bring into view. */
  draw(marks, wanted) {
    const { trace, array } = this.layout;
    const own = wanted.filter(cell => trace.data.arrays[trace.cells[cell].array] === array);
    const spots = own.map(cell => this.layout.spotOf(cell));
    this.marks = marks;
    this.cursor = spots[0] ?? this.cursor;
    this.paint([this.cursor, ...spots]);
  }

  /** @param {number[][]} spots */
  paint(spots) {
    const { trace, isFlat, fields, array } = this.layout;
    const { rows, columns } = this.layout.window(spots);
    const room = Math.floor(((this.root.clientWidth - LABELS) / columns.length - 2) / CHARACTER);
    const shade = this.shading();
    this.drawn.clear();
    const every = room < 3 ? 4 : 1;
    const top = columns.map((column, at) => {
      const field = trace.data.texts[fields[column % fields.length]];
      return element('span.top', at % every === 0 && (field || String(this.layout.indexAt(0, column))));
    });
    const lines = rows.flatMap((row, down) => {
      const boxes = columns.map((column, across) => {
        const box = this.box(row, column, room, shade);
        box.classList.toggle('after-columns', across > 0 && columns[across - 1] !== column - 1);
        box.classList.toggle('absent', this.layout.indexAt(row, column) >= array.length);
        return box;
      });
      const label = (room > 1 || isFlat || down % every === 0) && String(isFlat ? this.layout.indexAt(row, 0) : row);
      const gap = down > 0 && rows[down - 1] !== row - 1 && rows.length < 20 ? [element('span.skipped')] : [];
      return [...gap, element('span.side', label), ...boxes];
    });
    this.body.style.gridTemplateColumns = `${LABELS}px repeat(${columns.length}, minmax(0, 1fr))`;
    this.body.classList.toggle('small', room < 2 && !isFlat);
    fill(this.body, element('span'), ...(isFlat && fields.length === 1 ? top.map(() => element('span')) : top), ...lines);
    this.reading.textContent = this.body.querySelector('.cursor')?.getAttribute('title') ?? '';
  }

  /** @param {number} row @param {number} column @param {number} room @param {(text: string) => number} shade */
  box(row, column, room, shade) {
    const { trace, array, cellAt } = this.layout;
    const [box, cell] = [element('span.cell'), cellAt.get(String([row, column]))];
    box.classList.toggle('cursor', row === this.cursor[0] && column === this.cursor[1]);
    if (cell === undefined) {
      box.title = `${array.name}[${this.layout.indexAt(row, column)}] is not touched`;
      return box;
    }
    const text = trace.data.texts[trace.held[cell]];
    box.title = trace.cellName(cell) + (text ? ` = ${text}` : ' is not touched yet');
    box.className += ` ${text && (trace.isWritten[cell] ? 'written' : 'known')} ${this.marks.get(cell) ?? ''}`;
    if (text) box.style.setProperty('--shade', `${shade(text)}%`);
    box.textContent = room > 1 ? shortened(text, room) : '';
    box.addEventListener('click', () => this.choose(cell));
    this.drawn.set(cell, box);
    return box;
  }

  /** Larger values are darker, so that a pattern shows where no number fits. */
  shading() {
    const { trace, cells } = this.layout;
    let [least, most] = [Infinity, -Infinity];
    for (const cell of cells) {
      const value = trace.held[cell] ? Number(trace.data.texts[trace.held[cell]]) : NaN;
      if (Number.isFinite(value)) [least, most] = [Math.min(least, value), Math.max(most, value)];
    }
    return (/** @type {string} */ text) => Math.round(13 + 24 * ((Number(text) - least) / (most - least) || 0));
  }
}
