// The chosen rule: all its labels and measures, and records that support it or are exceptions to it.

const MOST_LABELS_IN_RULE = 10000;

function showRule(rules, row) {
  const side = (name) => {
    const column = rules.column(name);
    const chips = column.cell(row, MOST_LABELS_IN_RULE, Infinity);
    return element("p", {}, `${column.heading} `, ...(chips.length ? chips : [caption("any record", "span")]));
  };
  const measures = rules.columns.filter((column) => !SIDES.includes(column.name) && column.text(row));
  find("#rule").replaceChildren(
    element("h3", {}, `Rule ${row + 1}`),
    ...SIDES.map(side),
    ...meaningOf(rules, row),
    countedIn(rules, row),
    confidenceMeter(rules.column("confidence")?.values[row]),
    element("dl", {}, ...measures.map((column) => fact(column.heading, column.text(row)))),
    ...evidenceOf(row + 1),
  );
}

/** The tree that the labels make, or the patterns that they name. */
function meaningOf(rules, row) {
  const [antecedent, consequent] = SIDES.map((side) => rules.column(side).labels(row));
  const labels = [...antecedent, ...consequent];
  if (areBranches(labels)) return [drawBranches({ antecedent, consequent })];
  const names = labels.map((label) => content.labels[label]).filter((name) => Object.hasOwn(content.patterns, name));
  return names.map((name) => element("div", { className: "pattern" }, caption(name), element("pre", {}, content.patterns[name])));
}

/** Says what was counted. */
function countedIn(rules, row) {
  const [part, whole] = ["count", "antecedent_count"].map((name) => rules.column(name).values[row]);
  const unit = content.units?.[row];
  return caption(`It holds in ${grouped(part)} of ${unit ? `${grouped(whole)} ${unit}` : counted(whole, "record")}.`);
}

function confidenceMeter(confidence) {
  if (!Number.isFinite(confidence)) return "";
  const filled = element("span", {});
  filled.style.width = `${100 * confidence}%`;
  return element("span", { className: "meter", title: `confidence ${shareText(confidence)}` }, filled);
}

function evidenceOf(number) {
  const { problems, rules } = content.evidence;
  const problem = problems[number];
  if (problem) return [element("h4", {}, "No example records"), element("pre", { className: "problem" }, problem)];
  const command = element("pre", {}, `xarframe explain RESULT --rule ${number}`);
  const found = rules[number];
  if (!found && !Object.keys(rules).length) return evidenceOf(Object.keys(problems)[0]);
  if (!found) {
    const held = counted(Object.keys(rules).length, "rule");
    return [caption(`This file has example records for the best ${held}. For this one, save the result as JSON and run:`), command];
  }
  return [
    examples("supporting", content.units?.[number - 1] ? "supporting subtree" : "supporting record", found.supporting),
    examples("exceptions", "exception", found.exceptions),
    caption("For more, save the result as JSON and run:"),
    command,
  ];
}

function examples(className, noun, { count, entries }) {
  const some = entries.length < count ? caption(` (${entries.length} shown)`, "span") : "";
  const listed = entries.map(({ record, items, rows }, index) => {
    const { path, excerpt } = content.evidence.records[record];
    // Merged over several rows, the items of an exception can look like support.
    const held = rows ? rows.map((row) => joinedRow(row, record)) : [caption(shortened(items, LONGEST_CELL))];
    const summary = element("summary", {}, placeOf(record));
    return element("details", { open: index === 0 }, summary, caption(path), element("pre", {}, excerpt), ...held);
  });
  return element("div", { className }, element("h4", {}, counted(count, noun), some), ...listed);
}

function placeOf(record) {
  const { file, line, path } = content.evidence.records[record];
  return element("code", { title: path }, line ? `${file}:${line}` : file);
}

/** One subtree for each variable. That of the example itself is shown above, so only its items are. */
function joinedRow(subtrees, example) {
  const { file, path } = content.evidence.records[example];
  const parts = subtrees.map(({ variable, record, items }) => {
    const found = content.evidence.records[record];
    const isExample = subtrees.length > 1 && found.file === file && found.path === path;
    const title = element("p", {}, element("code", {}, variable), ` ${shortened(items, LONGEST_CELL)}`);
    if (!found.file) return element("li", {}, title, caption(variable.startsWith("$") ? "There is no such subtree." : ""));
    return element("li", {}, title, ...(isExample ? [] : [placeOf(record), element("pre", {}, found.excerpt)]));
  });
  return element("ol", { className: "row", ariaLabel: "A row" }, ...parts);
}
