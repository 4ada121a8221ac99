// Draws arrows between elements, on a sheet that lies over them.

/** @typedef {{from: Element | undefined, to: Element | undefined, kind: string}} Arrow */

const SVG = 'http://www.w3.org/2000/svg';

export function arrowSheet() {
  const sheet = document.createElementNS(SVG, 'svg');
  sheet.classList.add('arrows');
  sheet.ariaHidden = 'true';
  return sheet;
}

/** Leaves out those with an end that is not in view. @param {SVGElement} sheet @param {Arrow[]} arrows */
export function drawArrows(sheet, arrows) {
  const origin = sheet.getBoundingClientRect();
  const paths = arrows.flatMap(({ from, to, kind }) => {
    if (!from || !to || from === to) return [];
    const [start, end] = [from, to].map(it => it.getBoundingClientRect());
    // Reads keep to the left of a box and writes to the right, so that neither hides the other.
    const across = kind.includes('write') ? 0.68 : kind.includes('read') ? 0.32 : 0.5;
    const [x1, x2] = [start, end].map(box => box.left + box.width * across - origin.left);
    const isLevel = Math.abs(start.top - end.top) < 2;
    const way = end.top > start.top && !isLevel ? 1 : -1;
    const y1 = (way > 0 || isLevel ? start.bottom : start.top) - origin.top;
    const y2 = (way > 0 ? end.top : end.bottom) - origin.top;
    const bend = isLevel ? 10 + Math.min(26, Math.abs(x2 - x1) / 8) : Math.max(10, Math.abs(y2 - y1) / 2);
    const neck = y2 - 5 * way;
    const line = `M${x1} ${y1}C${x1} ${y1 + (isLevel ? bend : way * bend)} ${x2} ${neck - way * bend} ${x2} ${neck}`;
    return [path(line, `shaft ${kind}`), path(`M${x2} ${y2}L${x2 - 3} ${neck}H${x2 + 3}Z`, `head ${kind}`)];
  });
  sheet.classList.toggle('crowded', paths.length > 80);
  sheet.replaceChildren(...paths);
}

/** @param {string} outline @param {string} classes */
function path(outline, classes) {
  const made = document.createElementNS(SVG, 'path');
  made.setAttribute('d', outline);
  made.setAttribute('class', classes);
  return made;
}
