// Says so when the Play page's polls go unanswered. htmx goes on trying.
document.addEventListener("htmx:afterRequest", (event) => {
  document.getElementById("offline").hidden = Boolean(event.detail.successful);
});
