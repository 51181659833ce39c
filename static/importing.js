// Updates an upload's preview whenever its form changes. Without this, "Preview again" does it.

const page = document.querySelector(".import");
const POLL_MS = 400;
let isWorking = false;
let hasChanged = false;

const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MS));

async function preview() {
  const body = new FormData(page.querySelector("form"));
  body.set("step", "preview");
  let response = await fetch(location.href, { method: "POST", body });
  // The server asks for a refresh for as long as a worker is reading the file.
  while (response.headers.has("Refresh")) {
    await pause();
    response = await fetch(location.href);
  }
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function show(fresh) {
  const focused = document.activeElement;
  const typed = focused.matches("input[type=text], input[type=number]") ? focused.value : null;
  const scrolled = page.querySelector(".rows")?.scrollLeft;
  const wasOpen = page.querySelector("details").open;
  page.replaceChildren(...fresh.children);
  page.querySelector(".rows")?.scrollTo(scrolled, 0);
  if (wasOpen) page.querySelector("details")?.setAttribute("open", "");
  const field = focused.id && document.getElementById(focused.id);
  if (!field) return;
  field.focus({ preventScroll: true });
  if (typed !== null && typed !== field.value) {
    field.value = typed;
  }
}

page.addEventListener("change", async () => {
  hasChanged = true;
  if (isWorking) return;
  isWorking = true;
  page.setAttribute("aria-busy", "true");
  for (const button of page.querySelectorAll("button")) button.disabled = true;
  try {
    let fresh;
    while (hasChanged) {
      hasChanged = false;
      fresh = await preview();
    }
    show(fresh.querySelector(".import"));
  } catch {
    location.reload(); // The page then says what is wrong, such as that the upload has expired.
  }
  page.removeAttribute("aria-busy");
  isWorking = false;
});
