// Numbers and long texts as the page spells them.

const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

/** The cut never leaves half of a surrogate pair. */
function shortened(text, most) {
  return text.length > most ? `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** Says how much a chart shows. */
function portion(shown, all, noun) {
  return shown < all ? `The first ${grouped(shown)} of ${counted(all, noun)}` : counted(all, noun);
}

/** Never 0% or 100% unless it is exactly that. */
function shareText(share) {
  if (share >= 0.9995 && share < 1) return ">99.9%";
  return share > 0 && share < 0.0005 ? `${(100 * share).toPrecision(2)}%` : `${(100 * share).toFixed(1)}%`;
}

const twoDecimals = new Intl.NumberFormat("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

function measureText(value) {
  return Math.abs(value) >= 1 || !value ? twoDecimals.format(value) : value.toPrecision(3);
}
