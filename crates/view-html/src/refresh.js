// Reloads the page when its file has other contents, and keeps the reader's place.
//
// A file:// page may not read a file, but may load one in a frame. So it loads itself in a hidden
// frame, the probe, where this same script sends back the file's stamp and stops the loading.

(() => {
  const PROBE = "warplab-probe";
  const INTERVAL_MS = 500;
  const stamp = document.currentScript?.dataset.stamp;

  if (window.name === PROBE) {
    window.parent.postMessage(stamp, "*");
    window.stop();
    return;
  }

  /**
   * @typedef {object} Place
   * @property {number} top
   * @property {Record<string, string>} chosen The value of each group of radio buttons.
   * @property {Record<string, boolean>} open Whether each `details` is.
   */

  // It holds only what the reader did, so it outlasts a short page in between, such as an error's.
  /** @type {Place} */
  const place = history.state?.place ?? { top: 0, chosen: {}, open: {} };
  // Asked now, since a later script may replace the state.
  const isRefreshed = Boolean(history.state?.place);
  let restoredTop = 0;
  /** @type {HTMLIFrameElement | undefined} */
  let probe;

  function restore() {
    for (const button of document.querySelectorAll("input")) {
      if (button.type === "radio" && place.chosen[button.name] === button.value) {
        button.checked = true;
      }
    }
    for (const details of document.querySelectorAll("details")) {
      details.open = place.open[details.id] ?? details.open;
    }
    if (isRefreshed) {
      window.scrollTo(0, place.top);
    }
    restoredTop = window.scrollY;
  }

  function reload() {
    if (window.scrollY !== restoredTop) {
      place.top = window.scrollY;
    }
    for (const details of document.querySelectorAll("details")) {
      if (details.id) {
        place.open[details.id] = details.open;
      }
    }
    history.scrollRestoration = "manual";
    history.replaceState({ place }, "");
    location.reload();
  }

  // A new frame each time adds nothing to the history.
  function look() {
    if (document.hidden) {
      return;
    }
    probe?.remove();
    probe = document.createElement("iframe");
    probe.name = PROBE;
    probe.hidden = true;
    probe.src = `${location.pathname}?${Date.now()}`;
    document.body.append(probe);
  }

  document.addEventListener("change", ({ target }) => {
    if (target instanceof HTMLInputElement && target.type === "radio") {
      place.chosen[target.name] = target.value;
    }
  });
  window.addEventListener("message", ({ source, data }) => {
    if (source === probe?.contentWindow && data !== stamp) {
      reload();
    }
  });
  document.addEventListener("DOMContentLoaded", () => {
    restore();
    setInterval(look, INTERVAL_MS);
  });
})();
