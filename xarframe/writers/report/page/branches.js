// Labels that are XPath predicates, such as line[@qty="1"][name], drawn as the branches of a tree.

const areBranches = (labels) => labels.length > 0 && labels.every((label) => content.branches[label]);

/** A step, and the predicates after it. Anything else is a leaf. */
function parseBranch(text) {
  const branch = { name: "", children: [] };
  let depth = 0;
  let inner = "";
  for (const [token] of text.matchAll(/"[^"]*"|'[^']*'|[^]/g)) {
    if (token === "]") depth -= 1;
    if (depth > 0) inner += token;
    else if (token === "]") branch.children.push(parseBranch(inner));
    else if (token === "[") inner = "";
    else if (branch.children.length) return { name: text, children: [] };
    else branch.name += token;
    if (token === "[") depth += 1;
  }
  return branch;
}

function drawBranch({ name, children }, side) {
  const below = element("ul", {}, ...children.map((child) => drawBranch(child, side)));
  return element("li", {}, chip(side, ...foldable(shortened(name, LONGEST_CELL))), below);
}

/** `sides` has the labels of each side. Their branches all grow from the record. */
function drawBranches(sides) {
  const branches = Object.entries(sides).flatMap(([side, labels]) =>
    labels.map((label) => drawBranch(parseBranch(content.labels[label]), side)),
  );
  return element("div", { className: "branches" }, caption("record"), element("ul", {}, ...branches));
}
