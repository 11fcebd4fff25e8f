// The flow: a box for each node, and an arrow for each of the commonest moves between them.

const FLOW = { rowHeight: 46, boxWidth: 150, boxHeight: 44, labelWidth: 84, lineLength: 20 };
const FIRST_MOVES = { share: 0.95, least: 12, most: 30 };
const MOST_MOVES = 150;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** The first `size` moves, and for each of their nodes the commonest way in and out, so that none hangs loose. */
function connected(moves, size) {
  const chosen = new Set(moves.slice(0, size));
  for (const move of chosen) {
    for (const [end, other] of [["source", "target"], ["target", "source"]]) {
      const way = moves.find((next) => next[other] === move[end] && next.source !== next.target);
      if (way && chosen.size < 2 * size) chosen.add(way);
    }
  }
  return moves.filter((move) => chosen.has(move));
}

function boxOf(node, prefix) {
  const text = shortened(node.name.startsWith(prefix) ? node.name.slice(prefix.length) : node.name, 3 * FLOW.lineLength);
  const lines = (text.match(new RegExp(`.{1,${FLOW.lineLength}}(?= |$)|.{${FLOW.lineLength}}`, "gu")) ?? []).slice(0, 3);
  const [width, height] = [FLOW.boxWidth, FLOW.boxHeight];
  return shape(
    "g",
    { class: "node", transform: `translate(${node.x} ${node.row * FLOW.rowHeight})` },
    shape("title", {}, node.name),
    shape("rect", { x: -width / 2, y: -height / 2, width, height, rx: 8 }),
    ...lines.map((line, index) => shape("text", { y: 13 * (index - (lines.length - 1) / 2) }, line)),
  );
}

/** The path of an arrow, and the place of its label. It leaves and meets a box on the side that it heads for. */
function routeOf({ source, points }) {
  const y = (point) => point.row * FLOW.rowHeight;
  if (!points) {
    const x = source.x + FLOW.boxWidth / 2;
    return [`M${x} ${y(source) - 12}c34 -12 34 36 9 26`, x + 30 + FLOW.labelWidth / 2, y(source)];
  }
  const down = Math.sign(points[1].row - source.row);
  const atBox = (box, next, margin) => [
    box.x + Math.max(-60, Math.min(60, (next.x - box.x) / 3 - 10 * down)),
    y(box) + margin,
  ];
  const [start, ...rest] = [
    atBox(source, points[1], (down * FLOW.boxHeight) / 2),
    ...points.slice(1, -1).map((point) => [point.x, y(point)]),
    atBox(points.at(-1), points.at(-2), -down * (FLOW.boxHeight / 2 + 9)),
  ];
  const xs = [start, ...rest].map(([x]) => x);
  const lean = (index) => (index && index < rest.length ? (xs[index + 1] - xs[index - 1]) / 6 : 0); // upright at the boxes
  const curves = rest.map(([x, end], index) => {
    const [before, top] = rest[index - 1] ?? start;
    const third = (end - top) / 3;
    return `C${before + lean(index)} ${top + third} ${x - lean(index + 1)} ${end - third} ${x} ${end}`;
  });
  return [`M${start.join(" ")}${curves.join("")}`, ...rest[0]];
}

function drawFlow(table, moves) {
  const names = [...new Set(moves.flatMap(({ source, target }) => [source, target]))];
  const nodes = new Map(names.map((name) => [name, { name, width: FLOW.boxWidth }]));
  const edges = moves.map(({ row, source, target, count }) => {
    return { row, source: nodes.get(source), target: nodes.get(target), weight: (count || 1) / (moves[0].count || 1) };
  });
  for (const { source, target } of edges) if (source === target) source.width += 2 * (FLOW.labelWidth + 24);
  const rows = layOut([...nodes.values()], edges.filter(({ source, target }) => source !== target), FLOW.labelWidth);

  const onArrows = [table.column("count"), table.columns.find(({ style }) => style === "duration")].filter(Boolean);
  const arrows = edges.map((edge) => {
    const [path, x, y] = routeOf(edge);
    const facts = table.columns.filter((column) => column.text(edge.row));
    const title = () => shape("title", {}, facts.map((column) => `${column.heading}: ${column.text(edge.row)}`).join("\n"));
    const label = onArrows.map((column) => column.text(edge.row)).filter(Boolean).join(" · ");
    const line = { class: "move", d: path, "stroke-width": 1 + 5 * edge.weight, "marker-end": "url(#head)" };
    return [shape("path", line, title()), shape("text", { class: "count", x, y }, title(), label)];
  });
  // Where all names are of one field, it goes without saying.
  const fields = new Set(names.filter((name) => name.includes("=")).map((name) => name.replace(/[^=]*$/, "")));
  const boxes = [...nodes.values()].map((node) => boxOf(node, fields.size === 1 ? [...fields][0] : ""));
  const sides = rows.flat().flatMap(({ x, width }) => [x - width / 2 - 8, x + width / 2 + 8]);
  const [left, top] = [Math.min(...sides), -FLOW.rowHeight / 2 - 4];
  const [width, height] = [Math.max(...sides) - left, rows.length * FLOW.rowHeight + 8];
  const head = { id: "head", viewBox: "0 0 10 10", refX: 1, refY: 5, orient: "auto", markerUnits: "userSpaceOnUse" };
  return shape(
    "svg",
    { viewBox: `${left} ${top} ${width} ${height}`, width, role: "img", "aria-label": "The flow" },
    shape("marker", { ...head, markerWidth: 11, markerHeight: 11 }, shape("path", { d: "M0 0L10 5L0 10z" })),
    ...arrows.map(([line]) => line),
    ...boxes,
    ...arrows.map(([, label]) => label),
  );
}

function showFlow(table) {
  const [sources, targets, counts] = ["source", "target", "count"].map((name) => table.column(name).values);
  const moves = range(table.size)
    .map((row) => ({ row, source: sources[row], target: targets[row], count: counts[row] }))
    .sort((one, other) => other.count - one.count);
  const total = (some) => some.reduce((sum, { count }) => sum + count, 0);
  const card = reveal(find("#flow"), "drawing");
  const detail = find("input", card);
  const draw = () => {
    const shown = connected(moves, detail.valueAsNumber);
    const wait = table.columns.find(({ style }) => style === "duration");
    const share = shareText(total(shown) / (total(moves) || 1));
    const meaning = `Each shows its count${wait ? ` and its ${wait.heading.replaceAll("_", " ")}` : ""}.`;
    find(".caption", card).textContent = `${portion(shown.length, moves.length, "arrow")}, with ${share} of all moves. ${meaning}`;
    find(".drawing", card).replaceChildren(drawFlow(table, shown));
  };
  const { share, least, most } = FIRST_MOVES;
  const enough = share * total(moves);
  detail.max = Math.min(moves.length, MOST_MOVES);
  detail.value = range(most).find((size) => size >= least && total(moves.slice(0, size)) >= enough) ?? most;
  detail.oninput = draw;
  draw();
}
