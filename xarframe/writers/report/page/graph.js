// The rule graph: labels on the left lead through rules to labels on the right.

const MOST_GRAPH_ROWS = 15;
const SIDES = ["antecedent", "consequent"];

/** The first rules whose labels fit, one to a line. */
function rulesThatFit(rules, rows) {
  const seen = SIDES.map(() => new Set());
  const fitting = [];
  for (const row of rows.slice(0, MOST_GRAPH_ROWS)) {
    SIDES.forEach((side, index) => rules.column(side).labels(row).forEach((label) => seen[index].add(label)));
    if (seen.some((labels) => labels.size > (fitting.length ? 1 : 4) * MOST_GRAPH_ROWS)) break;
    fitting.push(row);
  }
  return fitting;
}

function graphOf(rules, rows) {
  const nodes = new Map();
  const links = [];
  const node = (key, description) => {
    if (!nodes.has(key)) nodes.set(key, { number: nodes.size, ...description });
    return nodes.get(key).number;
  };
  for (const row of rows) {
    const lines = ruleLines(rules, row);
    const middle = node(row, { text: `#${row + 1}`, lines, shade: "muted", row });
    for (const side of SIDES) {
      const labels = rules.column(side).labels(row);
      const isIf = side === "antecedent";
      for (const label of labels) {
        const text = content.labels[label];
        const end = node(`${side} ${label}`, { text, lines: [text], shade: isIf ? "accent" : "good" });
        const [source, target] = isIf ? [end, middle] : [middle, end];
        links.push({ source, target, value: 1 / labels.length, shade: isIf ? "if-band" : "then-band", row });
      }
    }
  }
  return { nodes: [...nodes.values()], links };
}

function drawGraph(rules, rows, onPick) {
  const card = find("#graph");
  const fitting = rulesThatFit(rules, rows);
  const { nodes, links } = graphOf(rules, fitting);
  if (!links.length) return draw(card, rows.length ? "The first rule has too many labels to draw." : "No rules to draw.");
  const each = (parts, key) => parts.map((part) => part[key] ?? null);
  const shades = (parts) => parts.map((part) => colour(part.shade));
  const trace = {
    type: "sankey",
    arrangement: "fixed",
    textfont: { shadow: "none" },
    node: {
      label: nodes.map(({ text }) => chartText(text, 44)),
      color: shades(nodes),
      customdata: nodes.map(({ lines }) => tooltip(...lines)),
      hovertemplate: "%{customdata}<extra></extra>",
      pad: 10,
      thickness: 8,
      line: { width: 0 },
    },
    link: {
      ...Object.fromEntries(["source", "target", "value"].map((key) => [key, each(links, key)])),
      color: shades(links),
      customdata: each(links, "row"),
      label: links.map(({ row }) => tooltip(...ruleLines(rules, row))),
      hovertemplate: "%{label}<extra></extra>",
    },
  };
  const lines = Math.max(...["accent", "good"].map((shade) => nodes.filter((node) => node.shade === shade).length));
  const text = `${portion(fitting.length, rows.length, "rule")}, from “if” to “then”. Click a band to choose its rule.`;
  draw(card, text, trace, { height: Math.max(300, 20 * lines) }, onPick);
}
