// Rules that are ranked within groups, such as the recommendations for each item: a row for each group.

const MOST_RULES_IN_GROUP = 10;

/** Each group's rules, best first, as the side that is not the group itself. */
class GroupRulesColumn extends TextColumn {
  constructor(rules, key, groups, onPick) {
    super({ heading: "goes with (confidence)", kind: "text", rules, key, groups, onPick });
  }

  entry(rule) {
    const [left, right] = SIDES.map((side) => this.rules.column(side).text(rule));
    return left === this.key.text(rule) ? `→ ${right}` : `← ${left}`;
  }

  text(row) {
    return this.groups[row].map((rule) => this.entry(rule)).join(" ");
  }

  cell(row) {
    const rules = this.groups[row];
    const entries = rules.slice(0, MOST_RULES_IN_GROUP).map((rule) => {
      const text = `${shortened(this.entry(rule), LONGEST_CELL)} (${this.rules.column("confidence").text(rule)})`;
      return element("button", { type: "button", className: "label consequent", onclick: () => this.onPick(rule) }, text);
    });
    const more = rules.length - entries.length;
    return more ? [...entries, caption(`and ${grouped(more)} more`, "span")] : entries;
  }
}

function groupTable(rules, key, onPick) {
  const byKey = new Map();
  for (const rule of range(rules.size)) {
    const text = key.text(rule);
    if (!byKey.has(text)) byKey.set(text, []);
    byKey.get(text).push(rule);
  }
  const groups = [...byKey.values()];
  const counts = groups.map(([best]) => rules.column("count").values[best]);
  const table = new Table({
    name: `by ${key.heading}`,
    size: groups.length,
    order: range(groups.length).sort((one, other) => counts[other] - counts[one]),
    basis: "those with the commonest first rule first",
    columns: [{ kind: "text", heading: key.heading, values: [...byKey.keys()] }],
  });
  table.columns.push(new GroupRulesColumn(rules, key, groups, onPick));
  return table;
}
