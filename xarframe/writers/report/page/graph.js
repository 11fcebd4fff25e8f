// The rule graph: labels on the left lead through rules to labels on the right.

const MOST_GRAPH_LINES = 15;
const MOST_LINES_OF_FIRST_RULE = 60; // a tall graph is better than none
const NARROWEST_GRAPH = 620; // pixels, as in the style sheet; a narrower screen scrolls
const WIDTH_OF_LETTER = 6.8;

/** The first rules whose labels fit, one to a line. */
function rulesThatFit(rules, rows) {
  const seen = SIDES.map(() => new Set());
  const fitting = [];
  for (const row of rows.slice(0, MOST_GRAPH_LINES)) {
    SIDES.forEach((side, index) => rules.column(side).labels(row).forEach((label) => seen[index].add(label)));
    const mostLines = fitting.length ? MOST_GRAPH_LINES : MOST_LINES_OF_FIRST_RULE;
    if (seen.some((labels) => labels.size > mostLines)) break;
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
    const middle = node(row, { text: `#${row + 1}`, lines, shade: "muted" });
    for (const side of SIDES) {
      const labels = rules.column(side).labels(row);
      const isIf = side === "antecedent";
      for (const label of labels) {
        const text = content.labels[label];
        const end = node(`${side} ${label}`, { text, lines: [text], side, shade: isIf ? "accent" : "good" });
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
  if (!links.length) return hideChart(card, rows.length ? "The first rule has too many labels to draw." : "No rules to draw.");
  const longest = Math.floor((Math.max(find(".scroller", card).clientWidth, NARROWEST_GRAPH) / 2 - 50) / WIDTH_OF_LETTER);
  const shades = (parts) => parts.map((part) => colour(part.shade));
  const trace = {
    type: "sankey",
    arrangement: "fixed",
    textfont: { shadow: "none" },
    node: {
      label: nodes.map(({ text }) => chartText(text, longest)),
      color: shades(nodes),
      customdata: nodes.map(({ lines }) => tooltip(...lines)),
      hovertemplate: "%{customdata}<extra></extra>",
      pad: 10,
      thickness: 8,
      line: { width: 0 },
    },
    link: {
      source: links.map(({ source }) => source),
      target: links.map(({ target }) => target),
      value: links.map(({ value }) => value),
      color: shades(links),
      customdata: links.map(({ row }) => row),
      label: links.map(({ row }) => tooltip(...ruleLines(rules, row))),
      hovertemplate: "%{label}<extra></extra>",
    },
  };
  const lines = Math.max(...SIDES.map((side) => nodes.filter((node) => node.side === side).length));
  const text = `${portion(fitting.length, rows.length, "rule")}, from “if” to “then”. Click a band to choose its rule.`;
  drawChart(card, text, trace, { height: Math.max(300, 20 * lines) }, onPick);
}
