// Lays out a directed graph in layers from top to bottom, in the manner of Sugiyama.

const LAYOUT_SWEEPS = 24;
const SPACE_BETWEEN_NODES = 14;

/** Each node's layer. Edges come by importance, and one that would close a circle is left to point upwards. */
function layersOf(nodes, edges) {
  const later = new Map(nodes.map((node) => [node, []]));
  const layers = new Map(nodes.map((node) => [node, 0]));
  const reaches = (start, end) => {
    const seen = new Set([start]);
    for (const node of seen) later.get(node).forEach((next) => seen.add(next));
    return seen.has(end);
  };
  const push = (node, layer) => {
    if (layers.get(node) >= layer) return;
    layers.set(node, layer);
    later.get(node).forEach((next) => push(next, layer + 1));
  };
  for (const { source, target } of edges) {
    if (reaches(target, source)) continue;
    later.get(source).push(target);
    push(target, layers.get(source) + 1);
  }
  const entered = new Set([...later.values()].flat());
  for (const [node, next] of later) {
    // One that only upward edges lead to belongs just above its followers, not at the very top.
    if (next.length && !entered.has(node)) layers.set(node, Math.min(...next.map((other) => layers.get(other))) - 1);
  }
  return layers;
}

/** Moves a row's points as near to their `wanted` places as their widths allow, by pooling those that collide. */
function spread(row) {
  const pools = [];
  let offset = 0;
  row.sort((one, other) => one.wanted - other.wanted);
  for (const point of row) {
    point.x = offset + point.width / 2;
    offset += point.width + SPACE_BETWEEN_NODES;
    const pool = { points: [point], weight: point.weight, shift: point.wanted - point.x };
    while (pools.length && pools.at(-1).shift > pool.shift) {
      const { points, weight, shift } = pools.pop();
      pool.shift = (pool.shift * pool.weight + shift * weight) / (pool.weight + weight);
      pool.weight += weight;
      pool.points.push(...points);
    }
    pools.push(pool);
  }
  for (const { points, shift } of pools) points.forEach((point) => (point.x += shift));
}

/**
 * Gives each node an `x` and a `row`, and each edge its `points`. Nodes stand in the even rows, so that every edge has a
 * point between them, `labelWidth` wide, for its label.
 */
function layOut(nodes, edges, labelWidth) {
  const layers = layersOf(nodes, edges);
  const rows = range(2 * Math.max(...layers.values()) + 1).map(() => []);
  const place = (point, row) => {
    rows[row].push(Object.assign(point, { row, x: rows[row].length, neighbours: [], weight: 1e-6 }));
    return point;
  };
  nodes.forEach((node) => place(node, 2 * layers.get(node)));
  for (const edge of edges) {
    const { source, target, weight } = edge;
    const step = Math.sign(target.row - source.row);
    const between = range(Math.abs(target.row - source.row) - 1);
    const inner = between.map((index) => place({ width: index ? 0 : labelWidth }, source.row + step * (index + 1)));
    edge.points = [source, ...inner, target];
    edge.points.slice(1).forEach((point, index) => {
      for (const [one, other] of [[point, edge.points[index]], [edge.points[index], point]]) {
        one.neighbours.push([other, weight]);
        one.weight += weight;
      }
    });
  }
  for (const sweep of range(LAYOUT_SWEEPS)) {
    for (const row of sweep % 2 ? rows.toReversed() : rows) {
      for (const point of row) {
        point.wanted = point.neighbours.reduce((sum, [{ x }, weight]) => sum + x * weight, 0) / point.weight;
      }
      spread(row);
    }
  }
  return rows;
}
