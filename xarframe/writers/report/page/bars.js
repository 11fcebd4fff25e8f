// The highest itemsets by one measure, as bars. They are plain elements, so that long labels fold on a narrow screen.

const MOST_BARS = 25;

function drawBars(itemsets, measure) {
  const rows = [...itemsets.order].sort(measure.comparison(-1)).slice(0, MOST_BARS);
  const longest = Math.max(...rows.map((row) => Math.abs(measure.values[row]))) || 1;
  const bar = (row) => {
    const filled = element("span", { className: measure.values[row] < 0 ? "negative" : "" });
    filled.style.width = `${(100 * Math.abs(measure.values[row])) / longest}%`;
    return element(
      "li",
      { title: itemsets.columns.map((column) => `${column.heading}: ${column.text(row)}`).join("\n") },
      element("div", {}, ...itemsets.column("items").cell(row)),
      element("div", { className: "bar" }, filled),
      element("div", { className: "figure" }, measure.text(row)),
    );
  };
  const card = reveal(find("#bars"), "bars");
  find("h2", card).textContent = `Itemsets by ${measure.heading}`;
  find(".caption", card).textContent = `${portion(rows.length, itemsets.size, "itemset")}, highest first.`;
  find("ol", card).append(...rows.map(bar));
}
