// Data enters the page only through `element`, as text, and a chart only through `chartText`.

const content = JSON.parse(document.getElementById("content").textContent);

const find = (selector, within = document) => within.querySelector(selector);
const range = (length) => Array.from({ length }, (_, index) => index);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const caption = (text, tag = "p") => element(tag, { className: "caption" }, text);
const linkButton = (text, onclick) => element("button", { type: "button", className: "plain link", onclick }, text);
const chip = (side, ...text) => element("span", { className: side === "consequent" ? "label consequent" : "label" }, ...text);
const fact = (name, value) => element("div", {}, element("dt", {}, name), element("dd", {}, value));

/** Shows a section, and lists it at the top of the page. */
function reveal(section, name) {
  section.hidden = false;
  find("#contents").append(element("a", { href: `#${section.id}` }, name));
  return section;
}
