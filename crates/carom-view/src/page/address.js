// Keeps the step and the controls in the page's address, so that a reload or a link shows the same thing.

/** The controls, by their ids. A checkbox is written only if it is not as it starts. */
const KEPT = "input[type=checkbox], #search, #speed";

/** Sets the controls from the address, and returns all that it holds. */
function readAddress() {
  const kept = new URLSearchParams(location.hash.slice(1));
  for (const control of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll(KEPT))) {
    const value = kept.get(control.id);
    if (value !== null) Object.assign(control, control.type === "checkbox" ? { checked: value === "1" } : { value });
  }
  return kept;
}

/** @param {Record<string, string>} more */
function writeAddress(more) {
  // A page in a notebook's frame has no address of its own.
  if (location.protocol === "about:") return;
  const kept = new URLSearchParams(more);
  for (const control of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll(KEPT))) {
    if (control.type !== "checkbox") kept.set(control.id, control.value);
    else if (control.checked !== control.defaultChecked) kept.set(control.id, String(Number(control.checked)));
  }
  history.replaceState(null, "", `#${kept}`);
}
