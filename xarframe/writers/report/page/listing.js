// A table on the page, which filters and sorts all rows and shows one page of them.

const PAGE_SIZE = 20;

class Listing {
  /** `onChange` gets the rows that pass, in order. With `onChoose` a row can be chosen, by the reader through `onPick`. */
  constructor(table, parent, { columns = table.listed(), onChange, onChoose, onPick } = {}) {
    Object.assign(this, { table, onChange, onChoose, onPick, tests: [], chosen: null });
    this.columns = [new RowNumberColumn(table.size), ...columns];
    this.sorted = table.order;
    this.basis = table.basis;
    this.headings = this.columns.map((column) => this.heading(column));
    this.body = element("tbody", {});
    this.pager = element("div", { className: "pager" });
    const grid = element("table", {}, element("thead", {}, element("tr", {}, ...this.headings)), this.body);
    parent.append(element("div", { className: "scroller" }, grid), this.pager);
  }

  heading(column) {
    const button = element("button", { type: "button", className: "plain", title: "Sort" }, column.heading);
    const heading = element("th", { className: column.kind, scope: "col" }, button);
    heading.onclick = () => this.sort(column, heading);
    return heading;
  }

  /** Measures start with the highest. A second click turns the order round, and a third gives it up. */
  sort(column, heading) {
    const isMeasure = column.kind === "number" && !(column instanceof RowNumberColumn);
    const directions = isMeasure ? ["descending", "ascending"] : ["ascending", "descending"];
    const direction = directions[directions.indexOf(heading.getAttribute("aria-sort")) + 1];
    for (const other of this.headings) other.removeAttribute("aria-sort");
    if (direction) heading.setAttribute("aria-sort", direction);
    this.basis = direction ? `by ${column.heading}, ${direction}` : this.table.basis;
    this.sorted = [...this.table.order];
    if (direction) this.sorted.sort(column.comparison(direction === "ascending" ? 1 : -1));
    this.filter(this.tests);
  }

  filter(tests) {
    this.tests = tests;
    this.rows = this.sorted.filter((row) => tests.every((test) => test(row)));
    this.turnTo(0);
    this.onChange?.(this.rows);
  }

  choose(row) {
    this.chosen = row;
    const page = Math.floor(this.rows.indexOf(row) / PAGE_SIZE);
    if (page >= 0 && page !== this.page) this.turnTo(page);
    [...this.body.rows].forEach((line, index) => line.classList.toggle("chosen", this.shown[index] === row));
    this.onChoose(row);
  }

  turnTo(page) {
    this.page = page;
    this.shown = this.rows.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
    this.body.replaceChildren(...this.shown.map((row) => this.line(row)));
    this.pager.replaceChildren(caption(this.position()), ...this.pageButtons());
  }

  line(row) {
    const cells = this.columns.map((column) => element("td", { className: column.kind }, ...column.cell(row)));
    const line = element("tr", { className: row === this.chosen ? "chosen" : "" }, ...cells);
    if (this.onChoose) {
      line.tabIndex = 0;
      line.onclick = () => this.onPick(row);
      line.onkeydown = (event) => void (event.key === "Enter" && this.onPick(row));
    }
    return line;
  }

  position() {
    const [passing, all, first] = [this.rows.length, this.table.size, this.page * PAGE_SIZE];
    if (!passing) return `Nothing matches, of ${counted(all, "row")}.`;
    const total = passing < all ? `${grouped(passing)} that match, among ${grouped(all)}` : grouped(all);
    const stretch = `${grouped(first + 1)}–${grouped(first + this.shown.length)}`;
    return `${stretch} of ${total}${this.basis ? `, ${this.basis}` : ""}.`;
  }

  pageButtons() {
    const last = Math.ceil(this.rows.length / PAGE_SIZE) - 1;
    const targets = last > 0 ? { First: 0, Previous: this.page - 1, Next: this.page + 1, Last: last } : {};
    return Object.entries(targets).map(([name, page], index) => {
      const onclick = () => {
        this.turnTo(page);
        const buttons = this.pager.querySelectorAll("button");
        // At either end the button is disabled, and the one that leads back takes the focus.
        (buttons[index].disabled ? buttons[index < 2 ? 2 : 1] : buttons[index]).focus();
      };
      return element("button", { type: "button", disabled: page < 0 || page > last || page === this.page, onclick }, name);
    });
  }
}

/** Waits for a pause in the typing, since each change goes through every row. */
function afterTyping(act) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(act, 150);
  };
}
