// Lays an array's cells out in rows and columns, and chooses the part that is drawn.

import { LANES } from './trace.js';
/** @import { Trace } from './trace.js' */

/** Shared arrays up to this length are laid out whole, and others only where they were touched. */
const MOST_WHOLE = 1 << 16;

/** @param {number} count */
const upTo = count => Array.from({ length: count }, (_, index) => index);

/** @param {number[]} numbers */
const ascending = numbers => [...new Set(numbers)].sort((a, b) => a - b);

export class Layout {
  /**
   * An array with no rows of its own is wrapped at `wrap` numbers.
   * @param {Trace} trace @param {number} number @param {number} wrap
   */
  constructor(trace, number, wrap) {
    this.trace = trace;
    this.array = trace.data.arrays[number];
    this.cells = upTo(trace.cells.length).filter(cell => trace.cells[cell].array === number);
    /** The fields of a struct lie side by side. */
    this.fields = [...new Set(this.cells.map(cell => trace.cells[cell].field))];
    const rowLength = this.array.row_length ?? indexedRowLength(trace, number);
    this.isFlat = !rowLength;
    this.width = rowLength || Math.max(1, Math.min(this.array.length, Math.floor(wrap / this.fields.length)));
    const spots = this.cells.map(cell => this.spotOf(cell));
    this.cellAt = new Map(spots.map((spot, at) => [String(spot), this.cells[at]]));
    this.isWhole = this.array.space === 'shared' && this.array.length <= MOST_WHOLE;
    this.rows = this.isWhole ? upTo(Math.ceil(this.array.length / this.width)) : ascending(spots.map(spot => spot[0]));
    this.columns = this.isWhole || this.isFlat ? upTo(this.width * this.fields.length) : ascending(spots.map(spot => spot[1]));
    this.mostRows = !this.isFlat ? LANES : this.isWhole ? 16 : 8;
    this.mostColumns = LANES + 2;
  }

  /** Its row and column. @param {number} cell */
  spotOf(cell) {
    const { index, field } = this.trace.cells[cell];
    const row = Math.floor(index / this.width);
    return [row, (index - row * this.width) * this.fields.length + this.fields.indexOf(field)];
  }

  /** @param {number} row @param {number} column */
  indexAt(row, column) {
    return row * this.width + Math.floor(column / this.fields.length);
  }

  /** The rows and the columns to draw, so that `spots` are seen. @param {number[][]} spots */
  window(spots) {
    return {
      rows: part(this.rows, this.mostRows, spots.map(spot => spot[0])),
      columns: part(this.columns, this.mostColumns, spots.map(spot => spot[1])),
    };
  }
}

/**
 * At most `most` of `all`: those `wanted`, and then the page that has the first of them.
 * @param {number[]} all @param {number} most @param {number[]} wanted
 */
function part(all, most, wanted) {
  if (all.length <= most) return all;
  const size = Math.min(most, LANES);
  const page = Math.floor(Math.max(0, all.indexOf(wanted[0])) / size) * size;
  const start = Math.min(page, all.length - size);
  return ascending([...new Set([...wanted, ...all.slice(start, start + size)])].slice(0, size));
}

/**
 * In a 2-D block, how far apart neighbouring threads reach in an array, if that looks like a row.
 * @param {Trace} trace @param {number} array
 */
function indexedRowLength(trace, array) {
  const [width, height] = trace.data.block;
  if (width < 2 || height < 2) return 0;
  // Away from the edge, where indices are often clamped.
  const middle = width > 2 && height > 2 ? width + 1 : 0;
  const firstIndex = (/** @type {number} */ thread) => {
    const lane = thread % LANES;
    const first = trace.operations.find(
      ({ isAccess, step, lanes, targets }) =>
        isAccess && step.warp === thread >> 5 && (lanes >>> lane) & 1 && trace.cells[trace.entry(targets, lane)].array === array,
    );
    return first ? trace.cells[trace.entry(first.targets, lane)].index : NaN;
  };
  const [own, right, below] = [middle, middle + 1, middle + width].map(firstIndex);
  const [short, long] = [right - own, below - own].map(Math.abs).sort((a, b) => a - b);
  return short <= 4 && long > 4 && long < trace.data.arrays[array].length ? long : 0;
}
