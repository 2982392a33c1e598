// A row of the report is a <tbody>, since its sentence has a line of its own. In other tables it is a <tr>.
const rowsOf = (table) => [...(table.classList.contains("hits") ? table.tBodies : table.tBodies[0].rows)];

for (const heading of document.querySelectorAll("th:has(button)")) {
  heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "descending" || (!heading.ariaSort && heading.textContent !== "Score") ? 1 : -1;
    const text = (row) => row.querySelectorAll("td")[heading.cellIndex].textContent.trim();
    const order = (a, b) => Number(a) - Number(b) || a.localeCompare(b, "en", { numeric: true });
    const rows = rowsOf(heading.closest("table")).map((row) => [text(row), row]);
    for (const [, row] of rows.sort((a, b) => sign * order(a[0], b[0]))) row.parentNode.append(row);
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
  });
}

document.querySelector("#filter")?.addEventListener("input", (event) => {
  const wanted = event.target.value.toUpperCase().split(/[\s,;]+/).filter(Boolean);
  const rows = rowsOf(document.querySelector(".hits"));
  for (const row of rows) row.hidden = wanted.length && !wanted.some((gene) => row.dataset.gene.toUpperCase().startsWith(gene));
  document.querySelector("#shown").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
});

for (const link of document.querySelectorAll("a.save")) link.href = link.closest("figure").querySelector("img").src;

// What was typed into one form stays there, for this tab, when another is sent.
for (const field of document.querySelectorAll("form [name]")) {
  field.value ||= sessionStorage.getItem(field.name) ?? "";
  const keep = () => sessionStorage.setItem(field.name, field.value);
  field.addEventListener("input", keep);
  keep();
}
