// The rules as points, by support and confidence.

const MOST_POINTS = 2000;
const LIFT_COLOURS = [[0, "#9fdcc8"], [0.5, "#3f8fc5"], [1, "#6234c4"]];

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
  const [support, confidence, lift] = MAIN_MEASURES.map((name) => rules.column(name)?.values);
  const defined = support && confidence ? rows.filter((row) => support[row] !== null && confidence[row] !== null) : [];
  if (!defined.length) return hideChart(find("#plot"), "No rules to plot.");
  const { points, covered } = distinctPoints(defined, support, confidence);
  const plotted = (values) => points.map(({ row }) => values[row]);
  const colorbar = { title: { text: "lift", side: "right" }, thickness: 10, outlinewidth: 0 };
  const shading = lift ? { color: plotted(lift), colorscale: LIFT_COLOURS, colorbar } : { color: colour("accent") };
  const trace = {
    type: "scatter",
    mode: "markers",
    x: plotted(support),
    y: plotted(confidence),
    customdata: points.map(({ row }) => row),
    marker: { size: points.length > 300 ? 6 : 10, opacity: 0.85, ...shading },
    hoverinfo: "text",
    hovertext: points.map(({ row, others }) =>
      tooltip(...ruleLines(rules, row), ...(others ? [`and ${counted(others, "more rule")} at this point`] : [])),
    ),
  };
  const layout = { height: 300, xaxis: shareAxis("support", trace.x), yaxis: shareAxis("confidence", trace.y) };
  const lacking = rows.length - defined.length;
  const leftOut = lacking ? `, leaving out ${grouped(lacking)} whose support or confidence is undefined` : "";
  const text = `${portion(covered, defined.length, "rule")}${leftOut}. Click to choose, drag to zoom.`;
  drawChart(find("#plot"), text, trace, layout, onPick);
}
