// Makes a calendar or a strip one stop for the Tab key, within which the arrow keys move.

/** @param {Element} within */
const cellsOf = (within) => [...within.querySelectorAll("a")];

export function arrangeCells() {
  for (const group of document.querySelectorAll("[data-cells]")) {
    const cells = cellsOf(group);
    const stop = cells.find((cell) => cell === document.activeElement) ?? cellsOf(group.querySelector("tbody tr:has(a)") ?? group).at(-1);
    for (const cell of cells) cell.tabIndex = cell === stop ? 0 : -1;
  }
}

/**
 * Returns the nearest cell in a direction.
 * @param {HTMLAnchorElement} from
 * @param {HTMLAnchorElement[]} cells
 * @param {number[]} direction
 */
function next(from, cells, [right, down]) {
  const here = from.getBoundingClientRect();
  const distance = (/** @type {Element} */ cell) => {
    const box = cell.getBoundingClientRect();
    const [dx, dy] = [box.x - here.x, box.y - here.y];
    if (right) return Math.abs(dy) < 2 && dx * right > 0 ? dx * right : Infinity;
    return dy * down > 2 ? dy * down * 1000 + Math.abs(dx) : Infinity;
  };
  return cells.reduce((best, cell) => (distance(cell) < distance(best) ? cell : best), from);
}

/** @type {Record<string, number[] | undefined>} */
const directions = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

document.addEventListener("keydown", (event) => {
  const [cell, direction] = [event.target, directions[event.key]];
  if (!(cell instanceof HTMLAnchorElement) || !direction || event.altKey || event.metaKey) return;
  const group = cell.closest("[data-cells]");
  if (!group) return;
  event.preventDefault();
  next(cell, cellsOf(group), direction).focus();
  arrangeCells();
});
