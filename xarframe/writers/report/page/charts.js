// What the charts share.

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** A chart keeps the colours that it was drawn with. */
const onNewTheme = (draw) => matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);

/** Plotly reads tags and entities in every text that it draws. */
function chartText(text, most = 90) {
  return shortened(text, most).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

const tooltip = (...lines) => lines.map((line) => chartText(line)).join("<br>");

function axis(title, settings) {
  const lines = { gridcolor: colour("line"), zerolinecolor: colour("line") };
  return { title: { text: chartText(title), standoff: 8 }, automargin: true, ...lines, ...settings };
}

function hideChart(card, reason) {
  find(".caption", card).textContent = reason;
  find(".chart", card).hidden = true;
}

/** Draws into a card. `onPick` gets the `customdata` of a point that is clicked. */
function drawChart(card, captionText, trace, layout, onPick) {
  const chart = find(".chart", card);
  find(".caption", card).textContent = captionText;
  chart.hidden = false;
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

/** A rule as the lines of a tooltip. */
function ruleLines(rules, row) {
  const measures = rules.columnsAmong(MAIN_MEASURES);
  return [
    `Rule ${row + 1}`,
    `if ${rules.column("antecedent").text(row)}`,
    `then ${rules.column("consequent").text(row)}`,
    measures.map((measure) => `${measure.heading} ${measure.text(row)}`).join(", "),
  ];
}
