// The report: the same views, on records that are stored in the page.
"use strict";

const entries = JSON.parse($("data").textContent);
const palette = [];
for (const { records } of entries) {
  for (const { domains } of records) domains.forEach((domain, label) => { palette[label] = domain.colour; });
}
const results = new Results({ palette, onChoose: showEntry });

function showEntry(chosen) {
  const { view, records } = entries[$("entry").value];
  results.show(view, records[chosen], records[0], chosen);
  const given = Object.entries(records[0].parameters).filter(([, value]) => value !== null);
  $("settings").textContent = `Parameters of ${records[0].method}: ${given.map((pair) => pair.join(" ")).join(", ")}.`;
}

setOptions($("entry"), entries.map(({ records: [record] }, index) => [index, `${record.chain || "_"}, model ${record.model}`]));
$("entry-field").hidden = entries.length < 2;
$("entry").onchange = () => showEntry(0);
showEntry(0);
