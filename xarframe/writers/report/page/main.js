// Fills the page. What is drawn depends on the shape of the tables, never on the name of the miner.

const ONLY_IN_CHOSEN_RULE = ["antecedent_count", "consequent_count"];

function showSummary({ about, facts, notes, spec }) {
  Object.assign(find("#about"), { textContent: about, hidden: !about });
  find("#facts").append(...facts.map(([name, value]) => fact(name, value)));
  for (const note of notes) find("#notes").append(element("li", {}, note));
  find("#spec").hidden = !spec;
  find("#spec pre").textContent = spec;
}

function showTree(tree, onPick) {
  drawTreeChart(tree, reveal(find("#tree"), "tree"));
  onNewTheme(() => drawTreeChart(tree, find("#tree")));
  new Outline(tree, onPick).fill(find(".outline"), tree.roots);
}

function ruleTests(rules, fields) {
  const tests = rules.search(fields.words.value, fields.side.value ? [rules.column(fields.side.value)] : rules.columns);
  for (const column of rules.columnsAmong(MAIN_MEASURES)) {
    const typed = fields[column.name].valueAsNumber;
    // Dividing leaves a rounding error, which would lose the rules that lie exactly on the threshold.
    const least = column.style === "share" ? Number((typed / 100).toPrecision(14)) : typed;
    if (!Number.isNaN(least)) tests.push((row) => column.values[row] !== null && column.values[row] >= least);
  }
  return tests;
}

/** Returns the function that chooses a rule and brings it into view. */
function showRules(rules) {
  const form = find("#rules form");
  const pick = (row) => {
    listing.choose(row);
    find("#rule").scrollIntoView({ block: "nearest" });
  };
  const drawCharts = () => [drawPlot, drawGraph].forEach((draw) => draw(rules, listing.rows, pick));
  const listing = new Listing(rules, find("#rule-table"), {
    columns: rules.listed([...ONLY_IN_CHOSEN_RULE, ...content.presentation.hidden]),
    onChoose: (row) => showRule(rules, row),
    onPick: pick,
    onChange: (rows) => {
      drawCharts();
      if (rows.length) listing.choose(rows[0]);
      else find("#rule").replaceChildren(caption("No rule matches."));
    },
  });
  for (const input of form.querySelectorAll("[type=number]")) input.parentElement.hidden = !rules.column(input.name);
  form.oninput = form.onreset = afterTyping(() => listing.filter(ruleTests(rules, form.elements)));
  // After Back, a browser fills the fields in again, and tells no one.
  const catchUp = () => ruleTests(rules, form.elements).length > listing.tests.length && form.oninput();
  addEventListener("pageshow", afterTyping(catchUp));
  onNewTheme(drawCharts);
  form.onsubmit = (event) => event.preventDefault();
  reveal(find("#rules"), "rules");
  listing.filter([]);
  return pick;
}

function showTable(table, number) {
  const search = element("input", { type: "search", placeholder: "Search", ariaLabel: `Search ${table.name}` });
  const bar = element("div", { className: "filters" }, element("h2", {}, table.name), search);
  const card = element("section", { id: `table-${number}`, className: "card other-table" }, bar);
  const listing = new Listing(table, card);
  search.oninput = afterTyping(() => listing.filter(table.search(search.value)));
  listing.filter([]);
  return reveal(card, table.name);
}

function showReport() {
  const tables = content.tables.map((table) => new Table(table));
  const [rules, itemsets] = ["rules", "itemsets"].map((name) => tables.find((table) => table.name === name));
  const nodes = tables.find((table) => table.size && table.is_tree);
  const barMeasure = itemsets.column("utility", "number") ?? (rules.size ? null : itemsets.column("count"));
  showSummary(content.summary);
  // Sections are listed in the order in which they are shown, so `pick` is not there yet.
  if (nodes) showTree(new Tree(nodes, rules), (row) => pick(row));
  tables.filter((table) => table.size && table.is_flow).forEach(showFlow);
  if (barMeasure) drawBars(itemsets, barMeasure);
  const group = rules.column(content.presentation.group, "labels");
  if (group) find("#rules").before(showTable(groupTable(rules, group, (row) => pick(row)), "groups"));
  const pick = rules.size ? showRules(rules) : null;
  find("main").append(...tables.filter((table) => table !== rules && table.size).map(showTable));
}

showReport();
