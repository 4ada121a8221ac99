// Draws the source around the current line, and that line's PTX.

import { element, fill, reveal } from './dom.js';
/** @import { Step, Trace } from './trace.js' */

/** Lines that are drawn on each side of the current one. */
const CONTEXT = 150;

export class Code {
  /** @param {Record<string, string>} sources @param {(place: number) => void} runTo */
  constructor(sources, runTo) {
    this.files = new Map(Object.entries(sources).map(([name, text]) => [name, text.replace(/^\uFEFF/, '').split(/\r?\n/)]));
    this.runTo = runTo;
    this.name = element('span');
    this.source = element('div.pane.source');
    this.ptx = element('div.pane.ptx');
    this.source.tabIndex = this.ptx.tabIndex = 0;
    this.sourceCard = element('div.card.source-card', element('div.heading', this.name, element('span', 'click a line to run to it')), this.source);
    this.ptxCard = element('div.card.ptx-card', element('div.heading', element('span', 'PTX of this line'), element('span', 'this step ran the bold')), this.ptx);
  }

  /** @param {Trace} trace @param {string | null} file @param {number} line */
  lineOf(trace, file, line) {
    return file === null ? trace.data.ptx.find(it => it[0] === line)?.[2] : this.files.get(file)?.[line - 1];
  }

  /** @param {Trace} trace @param {Step} step @param {number[]} racing The places of a race. */
  draw(trace, step, racing) {
    const { file, line } = trace.data.places[step.place];
    const places = new Map(trace.data.places.flatMap((it, place) => (it.file === file ? [[it.line, place]] : [])));
    const rows = [];
    let current;
    for (let number = Math.max(1, line - CONTEXT); number <= line + CONTEXT; number++) {
      const [text, place] = [this.lineOf(trace, file, number), places.get(number)];
      if (text === undefined) continue;
      const row = rows[rows.length] = numbered(number, text);
      row.classList.toggle('comment', text.trimStart().startsWith('//'));
      if (place === undefined) continue;
      row.classList.add('runs');
      row.classList.toggle('racing', racing.includes(place));
      row.addEventListener('click', () => getSelection()?.isCollapsed !== false && this.runTo(place));
      if (number === line) current = row;
    }
    current?.classList.add('current');
    this.name.textContent = trace.placeName(step.place);
    fill(this.source, ...(current ? rows : [element('p.quiet', `${file} was not found.`)]));
    reveal(this.source, current);

    const ran = new Set(trace.data.rows[step.ptx]);
    const own = trace.data.ptx.filter(([number, place]) => place === step.place || ran.has(number));
    const first = Math.max(0, own.findIndex(([number]) => ran.has(number)));
    const listed = own.slice(Math.max(0, first - CONTEXT), first + CONTEXT).map(([number, , text]) => {
      const row = numbered(number, text);
      row.classList.toggle('ran', ran.has(number));
      return row;
    });
    fill(this.ptx, ...listed);
    this.ptx.scrollTop = (listed[Math.min(first, CONTEXT)]?.offsetTop ?? 0) - 4;
  }
}

/** @param {number} number @param {string} text */
function numbered(number, text) {
  const code = element('code', text.trimStart());
  // A long line wraps under its own indent.
  code.style.paddingLeft = `${(text.length - text.trimStart().length) / 2 + 2}ch`;
  return element('div.row', element('span', String(number)), code);
}
