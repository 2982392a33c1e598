for (const heading of document.querySelectorAll("th:has(button)")) {
  heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    const body = heading.closest("table").tBodies[0];
    const text = (row) => row.cells[heading.cellIndex].textContent.trim();
    const order = (a, b) => Number(a) - Number(b) || a.localeCompare(b, "en", { numeric: true });
    for (const row of [...body.rows].sort((a, b) => sign * order(text(a), text(b)))) body.append(row);
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
  });
}
