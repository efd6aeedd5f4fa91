// Build and replace elements. Text only ever enters the page as text nodes and attribute values.

const SVG_TAGS = new Set(["svg", "g", "rect", "line", "path", "circle", "polyline", "text"]);

export const select = (selector) => document.querySelector(selector);

const flattenChildren = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/**
 * Create an element. `tag` may carry classes, as in "p.muted". If the first child is a plain object, it holds the
 * attributes, and listeners such as `onclick`. Children that are false or null, and such attributes, are omitted.
 */
export function createElement(tag, ...children) {
  const [name, ...classNames] = tag.split(".");
  const element = SVG_TAGS.has(name)
    ? document.createElementNS("http://www.w3.org/2000/svg", name)
    : document.createElement(name);
  element.classList.add(...classNames);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== undefined && value !== null) element.setAttribute(key, value);
  }
  element.append(...flattenChildren(children));
  return element;
}

/** Set CSS properties, which the Content Security Policy forbids as an attribute, and return `element`. */
export function setStyle(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

/** Focus the first visible element in `container` whose `data-key` is `key`. Return whether there is one. */
export function focusByKey(key, container = document) {
  const matches = [...container.querySelectorAll(`[data-key="${CSS.escape(key)}"]`)];
  const element = matches.find((match) => match.checkVisibility());
  element?.focus();
  return Boolean(element);
}

/**
 * Replace the children of `container`. Each `details` keeps its state, and the focus stays, by `data-key`.
 * If the focused element has no successor, the nearest container with a `tabindex` receives the focus.
 */
export function replaceContent(container, ...children) {
  const focusedElement = document.activeElement;
  const hadFocus = container.contains(focusedElement);
  const listDetails = () => [...container.querySelectorAll("details[data-key]")];
  const isOpenByKey = new Map(listDetails().map((details) => [details.dataset.key, details.open]));
  container.replaceChildren(...flattenChildren(children));
  for (const details of listDetails()) details.open = isOpenByKey.get(details.dataset.key) ?? details.open;
  if (!hadFocus || focusedElement === document.activeElement) return;
  if (focusedElement.isConnected) focusedElement.focus();
  else if (!focusByKey(focusedElement.dataset.key ?? "", container)) {
    container.closest("[tabindex]")?.focus({ preventScroll: true });
  }
}

export const createButton = (text, onClick, tag = "button", key = text) =>
  createElement(tag, { type: "button", "data-key": key, onclick: onClick }, text);

export const createExternalLink = (text, href) =>
  createElement("a", { href, target: "_blank", rel: "noreferrer" }, text);

export const createError = (error) => createElement("p.error", { role: "alert" }, error.message);

/** Return a paragraph for each warning in the `remarks` of `response`. */
export const createRemarks = (response) =>
  response.remarks.map((text) => createElement("p.remark", { role: "status" }, text));

export const createSwatch = (colour) => setStyle(createElement("span.swatch"), { background: colour });

/** Return a folded section, whose state `replaceContent` keeps under `key`. */
export const createDetails = (key, summary, ...children) =>
  createElement(
    "details",
    { "data-key": key },
    createElement("summary", { "data-key": `${key} summary` }, summary),
    children,
  );

/** Return a button that shows `text`, and calls `onRemove`. */
export const createChip = (text, onRemove) =>
  createElement(
    "button.chip",
    { type: "button", "aria-label": `Remove ${text}`, "data-key": `chip ${text}`, title: text, onclick: onRemove },
    createElement("span.truncate", text),
    createElement("span", { "aria-hidden": true }, "×"),
  );

/** Return a bar that is filled to `fraction`, from 0 to 1. `label` is its text alternative. */
export const createMeter = (fraction, label, tag = "span.meter") =>
  setStyle(createElement(tag, { role: "img", "aria-label": label, title: label }), { "--fraction": fraction });

/** Ignore the second click of a double click on a control, since the first may have moved another under the pointer. */
export function ignoreRepeatedClicks() {
  const ignoreIfRepeated = (event) => {
    if (event.detail < 2 || !event.target.closest("button, a, summary")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  for (const type of ["mousedown", "click"]) addEventListener(type, ignoreIfRepeated, { capture: true });
}
