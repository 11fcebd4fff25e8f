// What the charts share, the plot of support and confidence, and the bars.

const MOST_POINTS = 2000;
const MOST_BARS = 25;
const LIFT_COLOURS = [[0, "#9fdcc8"], [0.5, "#3f8fc5"], [1, "#6234c4"]];

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** Plotly reads tags and entities in every text that it draws. */
function chartText(text, most = 90) {
  return shortened(text, most).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

const tooltip = (...lines) => lines.map((line) => chartText(line)).join("<br>");

function axis(title, settings) {
  const lines = { gridcolor: colour("line"), zerolinecolor: colour("line") };
  return { title: { text: chartText(title), standoff: 8 }, automargin: true, ...lines, ...settings };
}

/** Draws into a card. `onPick` gets the `customdata` of a point that is clicked. */
function draw(card, text, trace, layout, onPick) {
  const chart = find(".chart", card);
  find(".caption", card).textContent = text;
  chart.hidden = !trace;
  if (!trace) return;
  const look = {
    margin: { l: 8, r: 8, t: 14, b: 8 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { family: "system-ui, sans-serif", size: 12, color: colour("text") },
    hoverlabel: { align: "left", bgcolor: colour("card"), bordercolor: colour("muted"), font: { color: colour("text") } },
  };
  chart.style.height = `${layout.height}px`;
  Plotly.react(chart, [trace], { ...look, ...layout }, { displayModeBar: false, responsive: true });
  chart.removeAllListeners("plotly_click");
  chart.on("plotly_click", ({ points: [{ customdata }] }) => Number.isInteger(customdata) && onPick?.(customdata));
}

/** Says how much a chart shows. */
function portion(shown, all, noun) {
  return shown < all ? `The first ${grouped(shown)} of ${counted(all, noun)}` : counted(all, noun);
}

function ruleLines(rules, row) {
  const measures = ["support", "confidence", "lift"].map((name) => rules.column(name)).filter(Boolean);
  return [
    `Rule ${row + 1}`,
    `if ${rules.column("antecedent").text(row)}`,
    `then ${rules.column("consequent").text(row)}`,
    measures.map((measure) => `${measure.heading} ${measure.text(row)}`).join(", "),
  ];
}

/** Rules with the same support and confidence share a point, which stands for the first of them. */
function distinctPoints(rows, support, confidence) {
  const points = new Map();
  let covered = 0;
  for (const row of rows) {
    const key = `${support[row]} ${confidence[row]}`;
    if (points.has(key)) points.get(key).others += 1;
    else if (points.size < MOST_POINTS) points.set(key, { row, others: 0 });
    else break;
    covered += 1;
  }
  return { points: [...points.values()].reverse(), covered }; // the first rules are drawn on top
}

/** Left to itself, Plotly would put a single point between -100% and 200%. */
function shareAxis(title, shares) {
  const [least, most] = [Math.min(...shares), Math.max(...shares)];
  const start = least < most ? least : 0;
  const margin = 0.05 * (most - start || 1);
  return axis(title, { tickformat: ".4~p", range: [start - margin, most + margin] });
}

function drawPlot(rules, rows, onPick) {
  const [support, confidence, lift] = ["support", "confidence", "lift"].map((name) => rules.column(name)?.values);
  if (!support || !confidence || !rows.length) return draw(find("#plot"), "No rules to plot.");
  const { points, covered } = distinctPoints(rows, support, confidence);
  const of = (values) => points.map(({ row }) => values[row]);
  const colorbar = { title: { text: "lift", side: "right" }, thickness: 10, outlinewidth: 0 };
  const shading = lift ? { color: of(lift), colorscale: LIFT_COLOURS, colorbar } : { color: colour("accent") };
  const trace = {
    type: "scatter",
    mode: "markers",
    x: of(support),
    y: of(confidence),
    customdata: points.map(({ row }) => row),
    marker: { size: points.length > 300 ? 6 : 10, opacity: 0.85, ...shading },
    hoverinfo: "text",
    hovertext: points.map(({ row, others }) =>
      tooltip(...ruleLines(rules, row), ...(others ? [`and ${counted(others, "more rule")} at this point`] : [])),
    ),
  };
  const layout = { height: 300, xaxis: shareAxis("support", trace.x), yaxis: shareAxis("confidence", trace.y) };
  const text = `${portion(covered, rows.length, "rule")}. Click to choose, drag to zoom.`;
  draw(find("#plot"), text, trace, layout, onPick);
}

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
  draw(card, `${portion(rows.length, itemsets.size, "itemset")}, highest first.`, trace, layout);
}
