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
    countedIn(rules, row),
    confidenceMeter(rules.column("confidence")?.values[row]),
    element("dl", {}, ...measures.map((column) => fact(column.heading, column.text(row)))),
    ...evidenceOf(row + 1),
  );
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

function examples(className, noun, { count, records, items }) {
  const some = records.length < count ? caption(` (${records.length} shown)`, "span") : "";
  const listed = records.map((number, index) => {
    const { file, line, path, excerpt } = content.evidence.records[number];
    const place = element("summary", {}, element("code", {}, line ? `${file}:${line}` : file));
    const held = caption(shortened(items[index].join(", "), LONGEST_CELL));
    return element("details", { open: index === 0 }, place, caption(path), held, element("pre", {}, excerpt));
  });
  return element("div", { className }, element("h4", {}, counted(count, noun), some), ...listed);
}
