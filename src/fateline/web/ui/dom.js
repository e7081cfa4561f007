// Elements from data. Strings only ever become text nodes, so nothing an author or a player writes can be markup.

/**
 * @typedef {Node | string | number | false | null | undefined | readonly Child[]} Child
 *
 * Attributes by their HTML names, and these:
 * - `class`: a string, or a list whose falsy items are dropped.
 * - `style`: CSS properties by name, such as `{ "--share": 0.4 }`.
 * - `onclick` and the like: listeners.
 * - `value`, `checked`: set as properties.
 * - `key`: which element this is among its siblings, for `render`.
 * - `keep`: the element looks after itself, so `render` never patches it.
 * False, null and undefined leave an attribute out, except that `aria-*` spells out true and false.
 * @typedef {{ [name: string]: unknown } & Listeners} Props
 * @typedef {{ [Type in keyof HTMLElementEventMap as `on${Type}`]?: (event: HTMLElementEventMap[Type]) => void }} Listeners
 */

/** @type {WeakMap<Node, Props>} */
const propsOf = new WeakMap();
const PROPERTIES = new Set(["value", "checked"]);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props | null} [props]
 * @param {Child[]} children
 */
export function h(tag, props, ...children) {
  return filled(document.createElement(tag), props ?? {}, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props | null} [props]
 * @param {Child[]} children
 */
export function svg(tag, props, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), props ?? {}, children);
}

/**
 * Makes `parent` show `children`, patching the elements that are there so that focus, scrolling and typing survive.
 * A new element may therefore be thrown away: a listener finds its own through `event.currentTarget`.
 * An element that you hold on to must be marked `keep` and be a direct child of `parent`.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function render(parent, ...children) {
  const wanted = nodesOf(children);
  const staying = new Set(wanted);
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of [...parent.childNodes].reverse()) {
    if (staying.has(node) || propsOf.get(node)?.keep) continue;
    const key = matchKey(node);
    spare.get(key)?.push(node) ?? spare.set(key, [node]);
  }
  const shown = wanted.map((node) => {
    const old = node.parentNode === parent || propsOf.get(node)?.keep ? undefined : spare.get(matchKey(node))?.pop();
    return old ? patched(old, node) : node;
  });
  const kept = new Set(shown);
  for (const node of [...parent.childNodes]) if (!kept.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of shown) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * For a long list that `render` draws straight into `parent`. It gives a function that makes the child with that key
 * only if it is new or anything in `from` has changed, so that a redraw costs no more than what is new.
 * @param {Element} parent
 */
export function reusing(parent) {
  const shown = new Map([...parent.children].map((child) => [propsOf.get(child)?.key, child]));
  /** @type {(key: string | number, from: readonly unknown[], make: () => Element) => Element} */
  return (key, from, make) => {
    const old = shown.get(key);
    const before = old && propsOf.get(old)?.from;
    if (old && Array.isArray(before) && from.every((each, index) => each === before[index])) return old;
    const fresh = make();
    propsOf.set(fresh, { ...propsOf.get(fresh), key, from });
    return fresh;
  };
}

let ids = 0;

/** An id for `aria-labelledby` and its like. */
export function uniqueId() {
  return `id-${++ids}`;
}

/**
 * Whether a key press belongs to an input method, as does the Enter that accepts a Japanese word.
 * Safari ends the composition before that Enter, and marks it only by its `keyCode`.
 * @param {KeyboardEvent} event
 */
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}

/**
 * Whether a click is the second of a double click, whose first may have put this control under the pointer.
 * @param {MouseEvent} event
 */
export function isSecondClick(event) {
  return event.detail > 1;
}

/**
 * Whether a key press is free to be a shortcut of a game's screen. It is wherever the focus may be, such as on the
 * table's title, but not in a field or the drawer, under a dialog or a menu, or while the screen is covered.
 * @param {KeyboardEvent} event
 * @param {Element} screen
 */
export function isShortcut(event, screen) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isComposing(event)) return false;
  if (document.querySelector('dialog[open], :popover-open:not([popover="manual"])')) return false;
  if (!screen.checkVisibility({ visibilityProperty: true })) return false;
  const target = event.target instanceof Element ? event.target : document.body;
  if (target.closest("input, textarea, select")) return false;
  return screen.contains(target) || target.contains(screen) || !target.closest("main, aside");
}

export function prefersReducedMotion() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/** @type {Map<string, Promise<void>>} */
const stylesheets = new Map();

/** @param {URL} url */
export function loadStylesheet(url) {
  const loading =
    stylesheets.get(url.href) ??
    new Promise((resolve, reject) => {
      const onerror = () => {
        stylesheets.delete(url.href);
        reject(new Error(`${url} did not load`));
      };
      document.head.append(h("link", { rel: "stylesheet", href: url, onload: () => resolve(undefined), onerror }));
    });
  stylesheets.set(url.href, loading);
  return loading;
}

/**
 * @template {HTMLElement | SVGElement} Made
 * @param {Made} element
 * @param {Props} props
 * @param {Child[]} children
 */
function filled(element, props, children) {
  for (const node of nodesOf(children)) element.append(node);
  assign(element, props);
  return element;
}

/**
 * @param {readonly Child[]} children
 * @param {Node[]} nodes
 */
function nodesOf(children, nodes = []) {
  for (const child of children) {
    if (child instanceof Node) nodes.push(child);
    else if (typeof child === "object" && child) nodesOf(child, nodes);
    else if (child || child === 0) nodes.push(document.createTextNode(String(child)));
  }
  return nodes;
}

/** @param {Node} node */
function matchKey(node) {
  return `${node.nodeName} ${propsOf.get(node)?.key ?? ""}`;
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function patched(old, fresh) {
  if (old instanceof HTMLElement || old instanceof SVGElement) {
    render(old, [...fresh.childNodes]);
    assign(old, propsOf.get(fresh) ?? {});
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
  return old;
}

/**
 * Only what differs from the last props is touched, so what the player has changed since is left alone.
 * @param {HTMLElement | SVGElement} element
 * @param {Props} props
 */
function assign(element, props) {
  const before = propsOf.get(element) ?? {};
  propsOf.set(element, props);
  for (const name in { ...before, ...props }) {
    const value = props[name];
    if (name === "key" || name === "keep" || name === "from") continue;
    if (PROPERTIES.has(name)) {
      if (name !== "value" || value !== before[name]) Reflect.set(element, name, value ?? "");
    } else if (value === before[name]) continue;
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), dispatch);
    else if (name === "style") restyle(element, Object(before.style), Object(value));
    else setAttribute(element, name, Array.isArray(value) ? value.filter(Boolean).join(" ") : value);
  }
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {unknown} value
 */
function setAttribute(element, name, value) {
  const spelled = name.startsWith("aria-");
  if (value === null || value === undefined || (value === false && !spelled)) return element.removeAttribute(name);
  const text = value === true && !spelled ? "" : String(value);
  if (element.getAttribute(name) !== text) element.setAttribute(name, text);
}

/**
 * @param {HTMLElement | SVGElement} element
 * @param {Record<string, unknown>} before
 * @param {Record<string, unknown>} after
 */
function restyle(element, before, after) {
  for (const name in { ...before, ...after }) {
    if (before[name] !== after[name]) element.style.setProperty(name, String(after[name] ?? ""));
  }
}

/** @param {Event} event */
function dispatch(event) {
  const listener = propsOf.get(/** @type {Node} */ (event.currentTarget))?.[`on${event.type}`];
  if (typeof listener === "function") listener(event);
}
