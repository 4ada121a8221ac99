// Draws one array as a grid that fills in. Only the part in view has elements.

import { button, counted, element, fill, shortened } from './dom.js';
/** @import { Layout } from './layout.js' */

/** In pixels: a character of a cell, the widest cell, that of a tall array, and the rows' labels. */
const [CHARACTER, WIDEST_CELL, TALL_CELL, LABELS] = [5.9, 52, 12, 44];

/** @type {Record<string, number[]>} */
const CURSOR_KEYS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], PageUp: [-16, 0], PageDown: [16, 0] };

export class Grid {
  /** @param {Layout} layout @param {(cell: number) => void} choose */
  constructor(layout, choose) {
    this.layout = layout;
    this.choose = choose;
    /** The element of each cell in view. @type {Map<number, HTMLElement>} */
    this.drawn = new Map();
    /** @type {{box: HTMLElement, row: number, column: number, cell?: number, classes: string, look: string}[]} */
    this.slots = [];
    /** What the slots were built for. */
    this.shape = '';
    /** Its width, once it has a place. */
    this.pixels = 0;
    /** The classes of the cells that stand out. @type {Map<number, string>} */
    this.marks = new Map();
    /** Where the keyboard is. The view stays around it when nothing else is wanted. */
    this.cursor = [layout.rows[0], layout.columns[0]];
    this.body = element('div.cells');
    this.body.tabIndex = 0;
    this.body.role = 'application';
    this.body.ariaLabel = `${layout.array.name}: arrow keys move, and Enter tells a cell's story`;
    this.body.addEventListener('keydown', event => this.press(event));
    this.body.addEventListener('click', ({ target }) => {
      const cell = this.slots.find(slot => slot.box === target)?.cell;
      if (cell !== undefined) choose(cell);
    });
    this.reading = element('span.reading');
    this.reading.ariaLive = 'polite';
    this.root = element(layout.isFlat ? 'div.array.flat' : 'div.array', this.caption(), this.body);
    // A tall array has small cells, so that it shares the screen with the others.
    const isTall = !layout.isFlat && layout.rows.length > 16;
    const width = LABELS + Math.min(layout.columns.length, layout.mostColumns) * (isTall ? TALL_CELL : WIDEST_CELL);
    this.root.classList.toggle('tall', isTall);
    this.root.classList.toggle('low', layout.rows.length <= 4);
    (isTall ? this.root : this.body).style.maxWidth = `${isTall ? Math.max(300, width) : width}px`;
  }

  caption() {
    const { array, trace, isFlat, width, rows, columns, mostRows, mostColumns, isWhole } = this.layout;
    const shape = isFlat ? counted(array.length, 'element') : `${Math.ceil(array.length / width)} × ${width}`;
    const notes = [array.space + trace.ofBlock(array.block), shape];
    if (!isFlat && !array.row_length) notes.push('rows as indexed');
    if (!array.is_typed) notes.push('type guessed');
    if (!isWhole && rows.length * columns.length < array.length * this.layout.fields.length) notes.push('touched part');
    const page = (/** @type {string} */ text, /** @type {string} */ title, /** @type {number[]} */ by) =>
      button(text, title, () => this.move(by));
    return element(
      'div.caption',
      element('code', array.name),
      Object.assign(element('span.quiet', notes.join(' · ')), { title: notes.join(' · ') }),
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

  /** Changes only the cells that differ, since a step leaves most as they were. @param {number[][]} spots */
  paint(spots) {
    const { trace, array } = this.layout;
    const { rows, columns } = this.layout.window(spots);
    const room = Math.floor((Math.min(WIDEST_CELL, (this.pixels - LABELS) / columns.length) - 2) / CHARACTER);
    const shape = [room, rows, columns].join(' ');
    if (shape !== this.shape) this.build(rows, columns, room);
    this.shape = shape;
    const shade = this.shading();
    for (const slot of this.slots) {
      const { box, row, column, cell } = slot;
      const text = cell === undefined ? '' : trace.data.texts[trace.held[cell]];
      const state = cell === undefined ? '' : `${text && (trace.isWritten[cell] ? 'written' : 'known')} ${this.marks.get(cell) ?? ''}`;
      const classes = `${slot.classes} ${state}${row === this.cursor[0] && column === this.cursor[1] ? ' cursor' : ''}`;
      const style = text && `--shade:${shade(text)}%`;
      if (slot.look === classes + style + text) continue;
      slot.look = classes + style + text;
      box.className = classes;
      box.style.cssText = style;
      box.textContent = room > 1 ? shortened(text, room) : '';
      if (cell === undefined) box.title = `${array.name}[${this.layout.indexAt(row, column)}] is not touched`;
      else box.title = trace.cellName(cell) + (text ? ` = ${text}` : ' is not touched yet');
    }
    this.reading.textContent = this.body.querySelector('.cursor')?.getAttribute('title') ?? '';
  }

  /** Makes the labels, and an empty box for each cell. @param {number[]} rows @param {number[]} columns @param {number} room */
  build(rows, columns, room) {
    const { trace, isFlat, fields, array, cellAt } = this.layout;
    const isSmall = room < 2 && !isFlat;
    const top = columns.map((column, at) => {
      const field = trace.data.texts[fields[column % fields.length]];
      const index = !isFlat && at % (isSmall ? 4 : 1) === 0 && String(this.layout.indexAt(0, column));
      return element('span.top', field ? shortened(field, room + 1) : index);
    });
    this.drawn.clear();
    this.slots = [];
    const lines = rows.flatMap((row, down) => {
      const boxes = columns.map((column, across) => {
        const [box, cell] = [document.createElement('span'), cellAt.get(String([row, column]))];
        const isAfterGap = across > 0 && columns[across - 1] !== column - 1;
        const isAbsent = cell === undefined && this.layout.indexAt(row, column) >= array.length;
        const classes = `cell${isAfterGap ? ' after-columns' : ''}${isAbsent ? ' absent' : ''}`;
        this.slots.push({ box, row, column, cell, classes, look: '' });
        if (cell !== undefined) this.drawn.set(cell, box);
        return box;
      });
      const label = (!isSmall || down % 4 === 0) && String(isFlat ? this.layout.indexAt(row, 0) : row);
      const gap = down > 0 && rows[down - 1] !== row - 1 && !isSmall ? [element('span.skipped')] : [];
      return [...gap, element('span.side', label), ...boxes];
    });
    this.body.style.gridTemplateColumns = `${LABELS}px repeat(${columns.length}, minmax(0, 1fr))`;
    this.body.classList.toggle('small', isSmall);
    fill(this.body, element('span'), ...top, ...lines);
  }

  /** Larger values are darker, so that a pattern shows where no number fits. */
  shading() {
    const { trace, cells } = this.layout;
    let [least, most] = [Infinity, -Infinity];
    for (const cell of cells) {
      const value = trace.held[cell] ? Number(trace.data.texts[trace.held[cell]]) : NaN;
      if (Number.isFinite(value)) [least, most] = [Math.min(least, value), Math.max(most, value)];
    }
    return (/** @type {string} */ text) => 13 + 3 * Math.round(8 * ((Number(text) - least) / (most - least) || 0));
  }
}
