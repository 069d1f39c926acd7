// The report, which the page carries as JSON.

/** @type {PageData} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
