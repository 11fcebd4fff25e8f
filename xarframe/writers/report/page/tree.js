// Any table with the columns id, parent and condition: a chart of its top, and an outline that opens down to every node.

const MOST_CHART_NODES = 250;
const OPEN_AT_FIRST = 30;
const CHILDREN_AT_ONCE = 100;
const CLASS_COLOURS = ["#a9c6f5", "#a3dfc8", "#f7cf9c", "#d4bdf0", "#f4b3bd", "#c9dd9b", "#a5dde9", "#e3d3b8"];

class Tree {
  /** `rules` may have a column `node`, which ties each rule to its leaf. */
  constructor(table, rules) {
    for (const name of ["id", "parent", "condition", "prediction"]) this[name] = table.column(name);
    for (const name of ["count", "correct"]) this[name] = table.column(name, "number")?.values;
    Object.assign(this, { size: table.size, roots: [], children: range(table.size).map(() => []) });
    const rowOf = new Map(range(table.size).map((row) => [this.id.values[row], row]));
    for (const row of range(table.size)) (this.children[rowOf.get(this.parent.values[row])] ?? this.roots).push(row);
    const byCondition = this.condition.comparison(1);
    for (const rows of this.children) rows.sort(byCondition);
    this.ruleOf = new Map(rules.column("node")?.values.map((id, rule) => [rowOf.get(id), rule]));
  }

  name(row) {
    return this.condition.text(row) || "all records";
  }

  figures(row) {
    const [count, correct] = [this.count?.[row], this.correct?.[row]];
    if (!Number.isFinite(count)) return "";
    const right = count && Number.isFinite(correct) ? `, ${shareText(correct / count)} right` : "";
    return counted(count, "record") + right;
  }

  /** Without counts, every leaf is equally wide. */
  weight(row) {
    return this.count ? this.count[row] : Number(!this.children[row].length);
  }

  /** Level by level. Where not all of a node's children fit, the largest do. */
  top(most) {
    const rows = this.roots.slice(0, most);
    for (const row of rows) {
      const byWeight = [...this.children[row]].sort((one, other) => this.weight(other) - this.weight(one));
      const fitting = new Set(byWeight.slice(0, most - rows.length));
      rows.push(...this.children[row].filter((child) => fitting.has(child)));
    }
    return rows;
  }
}

function drawTreeChart(tree, card) {
  const rows = tree.top(MOST_CHART_NODES);
  const parentOf = new Map(rows.flatMap((row) => tree.children[row].map((child) => [child, `n${row}`])));
  const classes = rows.map((row) => tree.prediction?.text(row) ?? "");
  const palette = [...new Set(classes)];
  const arrow = (index) => (classes[index] ? ` → ${classes[index]}` : "");
  const drawn = new Set(rows);
  // Plotly adds the widths of a node's drawn children to its own.
  const ownWidth = (row) =>
    tree.children[row].reduce((rest, child) => rest - (drawn.has(child) ? tree.weight(child) : 0), tree.weight(row));
  const trace = {
    type: "icicle",
    ids: rows.map((row) => `n${row}`),
    parents: rows.map((row) => parentOf.get(row) ?? ""),
    labels: rows.map((row) => chartText(tree.name(row), 40)),
    text: classes.map((name) => chartText(name && `→ ${name}`, 40)),
    values: rows.map((row) => Math.max(0, ownWidth(row))),
    marker: {
      colors: classes.map((name) => CLASS_COLOURS[palette.indexOf(name) % CLASS_COLOURS.length]),
      line: { color: colour("card"), width: 1.5 },
    },
    tiling: { orientation: "v" },
    sort: false,
    maxdepth: 5,
    leaf: { opacity: 1 },
    textposition: "middle center",
    hoverinfo: "text",
    hovertext: rows.map((row, index) => tooltip(tree.name(row) + arrow(index), tree.figures(row))),
  };
  const text = `${portion(rows.length, tree.size, "node")}, up to five levels at a time. Click one to zoom. The outline has them all.`;
  drawChart(card, text, trace, { height: 300, uniformtext: { minsize: 10, mode: "hide" } });
}

class Outline {
  /** `onPick` gets the row of a leaf's rule. */
  constructor(tree, onPick) {
    Object.assign(this, { tree, onPick, shownAtFirst: new Set(tree.top(OPEN_AT_FIRST)) });
  }

  fill(list, rows) {
    list.append(...rows.slice(0, CHILDREN_AT_ONCE).map((row) => element("li", {}, this.branch(row))));
    const rest = rows.slice(CHILDREN_AT_ONCE);
    if (!rest.length) return;
    const showRest = () => {
      list.lastChild.remove();
      this.fill(list, rest);
    };
    list.append(element("li", {}, linkButton(`${grouped(rest.length)} more`, showRest)));
  }

  /** A node's children are made when it is first opened. */
  branch(row) {
    const children = this.tree.children[row];
    if (!children.length) return element("div", { className: "leaf" }, ...this.description(row));
    const list = element("ul", {});
    const fillOnce = () => list.hasChildNodes() || this.fill(list, children);
    const summary = element("summary", {}, ...this.description(row));
    const open = row === this.tree.roots[0] || children.every((child) => this.shownAtFirst.has(child));
    return element("details", { open, ontoggle: fillOnce }, summary, list);
  }

  description(row) {
    const { prediction, ruleOf } = this.tree;
    const rule = ruleOf.get(row);
    return [
      chip("antecedent", shortened(this.tree.name(row), LONGEST_CELL)),
      ...(prediction ? ["→ ", chip("consequent", shortened(prediction.text(row), LONGEST_CELL))] : []),
      caption(this.tree.figures(row), "span"),
      rule === undefined ? "" : linkButton(`rule ${rule + 1}`, () => this.onPick(rule)),
    ];
  }
}
