// Keeps a half-written objection in this tab, so that a failed send or a reload does not lose it.
for (const box of document.querySelectorAll("textarea[data-draft]")) {
  box.value ||= sessionStorage.getItem(box.dataset.draft) ?? "";
  box.closest("details").open ||= Boolean(box.value);
  box.oninput = () => sessionStorage.setItem(box.dataset.draft, box.value);
}
