// Makes elements. Text only ever becomes text nodes, so users' names and source cannot be markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {string} name A tag and its classes: `div.card.wide`.
 * @param {Child[]} children
 */
export function element(name, ...children) {
  const [tag, ...classes] = name.split('.');
  const made = document.createElement(tag);
  made.className = classes.join(' ');
  fill(made, ...children);
  return made;
}

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap(child => (child ? [child] : [])));
}

/** @param {string} text @param {string} title @param {() => void} action */
export function button(text, title, action) {
  const made = element('button', text);
  made.title = title;
  made.addEventListener('click', action);
  return made;
}

/**
 * Brings `child` into view in `pane`, which must be positioned, and leaves the page where it is.
 * @param {HTMLElement} pane @param {HTMLElement | undefined} child
 */
export function reveal(pane, child) {
  if (!child) return;
  const top = child.offsetTop - pane.scrollTop;
  if (top < 0 || top + 2 * child.offsetHeight > pane.clientHeight) {
    pane.scrollTop = child.offsetTop - pane.clientHeight / 2;
  }
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * A value in at most `room` characters, rounded if need be, or nothing.
 * @param {string} text @param {number} room
 */
export function shortened(text, room) {
  if (/^\d+\.0$/.test(text) && text.length - 2 <= room) return text.slice(0, -2);
  if (text.length <= room) return text;
  const number = Number(text);
  if (!Number.isFinite(number) || text.startsWith('0x')) return room > 3 ? `${text.slice(0, room - 1)}…` : '';
  const isPlain = number === 0 || Math.abs(number) >= 0.005;
  for (let digits = Math.min(room, 8); digits >= 0 && isPlain; digits--) {
    const fixed = String(Number(number.toFixed(digits)));
    const bare = fixed.length > room ? fixed.replace(/^(-?)0\./, '$1.') : fixed;
    if (bare.length <= room && (Number(bare) !== 0 || number === 0)) return bare;
  }
  const powers = [2, 1, 0].map(digits => number.toExponential(digits).replace('+', ''));
  return powers.find(power => power.length <= room) ?? '';
}
