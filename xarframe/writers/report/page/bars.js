// The highest itemsets by one measure, as bars.

const MOST_BARS = 25;

function drawBars(itemsets, measure) {
  const items = itemsets.column("items");
  const rows = [...itemsets.order].sort(measure.comparison(-1)).slice(0, MOST_BARS);
  const places = range(rows.length);
  const trace = {
    type: "bar",
    orientation: "h",
    x: rows.map((row) => measure.values[row]),
    y: places,
    text: rows.map((row) => measure.text(row)),
    textposition: "outside",
    cliponaxis: false,
    marker: { color: colour("accent") },
    hoverinfo: "text",
    hovertext: rows.map((row) => tooltip(...itemsets.columns.map((column) => `${column.heading}: ${column.text(row)}`))),
  };
  const names = { tickvals: places, ticktext: rows.map((row) => `${chartText(items.text(row), 80)} `) };
  const layout = {
    height: 70 + 24 * rows.length,
    xaxis: axis(measure.heading),
    yaxis: axis("", { ...names, autorange: "reversed", zeroline: false, showgrid: false }),
    dragmode: false,
  };
  const card = reveal(find("#bars"), "bars");
  find("h2", card).textContent = `Itemsets by ${measure.heading}`;
  drawChart(card, `${portion(rows.length, itemsets.size, "itemset")}, highest first.`, trace, layout);
}
