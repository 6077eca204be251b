// Builds elements. Strings become text nodes and nothing is parsed as markup, so users' text stays text.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | (() => void)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens for the event of that name.
 * @param {(Child | Child[])[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  return refill(element, ...children);
}

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {(Child | Child[])[]} children
 */
export function refill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Adds the first few of a long list's elements to a parent, and a button that adds more.
 * @template T
 * @template {Element} E
 * @param {E} parent
 * @param {T[]} items
 * @param {number} batch
 * @param {(item: T) => Element} draw
 */
export function appendSome(parent, items, batch, draw) {
  parent.append(...items.slice(0, batch).map(draw));
  if (items.length <= batch) return parent;
  const more = html("button", { class: "more" }, `Show more (${(items.length - batch).toLocaleString("en")} left)`);
  more.addEventListener("click", () => {
    const last = more.previousElementSibling;
    more.remove();
    appendSome(parent, items.slice(batch), batch, draw);
    const next = last?.nextElementSibling;
    /** @type {HTMLElement | undefined} */ (next?.querySelector("summary") ?? next)?.focus();
  });
  parent.append(more);
  return parent;
}

/**
 * Scrolls a box so that an element is at its centre, and leaves the page where it is.
 * @param {Element} box
 * @param {Element | null | undefined} element
 */
export function centre(box, element) {
  if (!element) return;
  const [outer, inner] = [box.getBoundingClientRect(), element.getBoundingClientRect()];
  box.scrollTop += inner.top + inner.height / 2 - outer.top - outer.height / 2;
  if (inner.width < outer.width) box.scrollLeft += inner.left + inner.width / 2 - outer.left - outer.width / 2;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Reports put code between backticks. @param {string} text */
export function withCode(text) {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? html("code", {}, part) : part));
}
