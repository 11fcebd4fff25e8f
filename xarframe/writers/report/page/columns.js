// The tables of the result. A row is a number; no object is made for it until it is shown.

const SIDES = ["antecedent", "consequent"];
const MAIN_MEASURES = ["support", "confidence", "lift"];
const LONGEST_CELL = 200;
const MOST_LABELS_IN_CELL = 12;
const byText = new Intl.Collator("en", { numeric: true }).compare;
const foldedLabels = content.labels.map((label) => label.toLowerCase());

class Column {
  constructor(description) {
    Object.assign(this, description);
  }

  /** What a table shows for a row: elements or text. */
  cell(row) {
    return [shortened(this.text(row), this.longest ?? LONGEST_CELL)];
  }
}

class TextColumn extends Column {
  text(row) {
    return this.values[row] ?? "";
  }

  holds(word) {
    return (row) => this.text(row).toLowerCase().includes(word);
  }

  comparison(sign) {
    return (one, other) => sign * byText(this.text(one), this.text(other));
  }
}

class NumberColumn extends Column {
  constructor(description) {
    super(description);
    for (const row of this.infinite ?? []) this.values[row] = Infinity;
  }

  text(row) {
    const value = this.values[row];
    if (value === null) return "";
    if (this.style === "duration") return this.exact[row];
    if (this.exact) return this.exact[row].replace(/\d+/, (digits) => grouped(BigInt(digits)));
    if (this.name === "p_value" && !value) return "<1e-300";
    if (this.style === "whole") return grouped(value);
    return this.style === "share" ? shareText(value) : measureText(value);
  }

  holds() {
    return () => false;
  }

  /** Undefined numbers come last either way. */
  comparison(sign) {
    const keys = Float64Array.from(this.values, (value) => (value === null ? Infinity : sign * Math.min(value, 1e308)));
    return (one, other) => keys[one] - keys[other] || 0;
  }
}

/** A row's number has no commas, so that it can be typed as it is shown. */
class RowNumberColumn extends NumberColumn {
  constructor(size) {
    super({ heading: "#", kind: "number", values: range(size).map((row) => row + 1) });
  }

  text(row) {
    return String(this.values[row]);
  }
}

class LabelColumn extends Column {
  labels(row) {
    return this.members.slice(this.offsets[row], this.offsets[row + 1]);
  }

  text(row) {
    return this.labels(row).map((label) => content.labels[label]).join(", ");
  }

  cell(row, most = MOST_LABELS_IN_CELL, longest = LONGEST_CELL) {
    const labels = this.labels(row);
    if (this.name === "items" && areBranches(labels)) return [drawBranches({ items: labels })];
    const chips = labels
      .slice(0, most)
      .map((label) => chip(this.name, ...foldable(shortened(content.labels[label], longest))));
    return labels.length > most ? [...chips, caption(`and ${grouped(labels.length - most)} more`, "span")] : chips;
  }

  holds(word) {
    const matches = foldedLabels.map((label) => label.includes(word));
    return (row) => this.labels(row).some((label) => matches[label]);
  }

  comparison(sign) {
    const places = [];
    range(content.labels.length)
      .sort((one, other) => byText(content.labels[one], content.labels[other]))
      .forEach((label, place) => (places[label] = place));
    const keys = range(this.offsets.length - 1).map((row) => this.labels(row).map((label) => places[label]));
    return (one, other) => {
      const [left, right] = [keys[one], keys[other]];
      const at = left.findIndex((place, index) => place !== right[index]);
      return sign * (at < 0 ? left.length - right.length : left[at] - (right[at] ?? -1));
    };
  }
}

class Table {
  constructor({ columns, ...description }) {
    const kinds = { text: TextColumn, number: NumberColumn, labels: LabelColumn };
    Object.assign(this, description);
    this.columns = columns.map((column) => new kinds[column.kind](column));
  }

  column(name, kind) {
    return this.columns.find((column) => column.name === name && (!kind || column.kind === kind));
  }

  /** Those of the named columns that the table has. */
  columnsAmong(names) {
    return names.map((name) => this.column(name)).filter(Boolean);
  }

  /** The columns for a listing: the main ones come right after the labels, so that they are in view. */
  listed(hidden = []) {
    const { main } = content.presentation;
    const rank = ({ name }) => ([...SIDES, "items"].includes(name) ? 0 : main.includes(name) ? 1 : 2);
    const shown = this.columns.filter(({ name }) => main.includes(name) || !hidden.includes(name));
    return shown.sort((one, other) => rank(one) - rank(other));
  }

  /** The tests that a row must pass to hold every word, and every phrase in quotes. The word #7 means row 7. */
  search(words, columns = this.columns) {
    return [...words.toLowerCase().matchAll(/["“„]([^"“”]*)["“”]?|\S+/g)].map(([whole, phrase]) => {
      const word = phrase ?? whole;
      const tests = columns.map((column) => column.holds(word));
      const named = /^#\d+$/.test(word) ? Number(word.slice(1)) - 1 : -1;
      return (row) => row === named || tests.some((test) => test(row));
    });
  }
}

/** A long label folds after its field's name, rather than in the middle of a word. */
function foldable(label) {
  const end = label.indexOf("=") + 1;
  return end ? [label.slice(0, end), element("wbr", {}), label.slice(end)] : [label];
}
