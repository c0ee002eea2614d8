// Builds elements. A string only ever becomes a text node, so nothing that a user wrote is read as markup.

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");

function build(create, selector, parts) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(parts));
  return element;
}

/** `h("a.chip", { href }, "text", child)`; the attributes are optional. */
export const h = (selector, ...parts) => build((tag) => document.createElement(tag), selector, parts);

export const svg = (selector, ...parts) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, parts);

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

export const number = (value) => value.toLocaleString("en");
export const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const worded = (name) => sentence(name.toLowerCase().replaceAll("_", " ").replace("xref", "cross-reference"));
