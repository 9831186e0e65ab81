// Keys, and forms that post without a reload. Every page works without this script.
"use strict";

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const rowBoxes = () => all("input[type=checkbox][name=id]");

// Regions are refilled, never replaced, so that buttons keep their place and screen readers their bearings.
function refill(region, page) {
  const fresh = page.getElementById(region.id);
  if (!fresh || !region.isConnected) return;
  const focused = document.activeElement.id;
  region.toggleAttribute("data-running", fresh.hasAttribute("data-running"));
  if (region.matches("textarea")) region.value = fresh.value;
  else region.replaceChildren(...fresh.childNodes);
  document.getElementById(focused)?.focus({ preventScroll: true });
}

async function post(form, button) {
  const data = new FormData(form, button);
  const action = button?.getAttribute("formaction") ?? form.getAttribute("action");
  let response, text;
  try {
    const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
    response = await fetch(action, { method: "POST", body });
    text = await response.text();
  } catch {
    throw new Error("no answer. Is “biocurate review” still running?");
  }
  const page = parse(text);
  if (!response.ok) throw new Error(one("#failure", page)?.textContent ?? text);
  if (!one("#main", page)) return location.assign(response.url);
  all("[data-swap]").forEach((region) => refill(region, page));
  if (form.enctype === "multipart/form-data") form.reset(); // or the next upload would take these items along
  history.replaceState(null, "", response.url);
  if (one(".reading")) scrollTo(0, 0);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if ((event.submitter?.formMethod || form.method) !== "post" || "reload" in form.dataset) return;
  event.preventDefault();
  if (document.body.ariaBusy) return; // a second press would judge a card that has not been seen
  document.body.ariaBusy = "true";
  try {
    await post(form, event.submitter);
  } catch (error) {
    one("#error").textContent = `Not saved: ${error.message}`;
  } finally {
    document.body.ariaBusy = null;
  }
});

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.matches("textarea, select, input:not([type=checkbox])")) {
    if (event.key === "Escape" || (target.id === "note" && event.key === "Enter" && !event.shiftKey)) {
      if (!target.closest("[popover]")) event.preventDefault();
      target.blur();
    }
    return;
  }
  const key = event.key.toLowerCase();
  if (key === "j" || key === "k") {
    const boxes = rowBoxes();
    boxes[boxes.indexOf(target) + (key === "j" ? 1 : -1)]?.focus();
    return;
  }
  const control = all("[data-key]").find((element) => element.dataset.key.split(" ").includes(key));
  if (event.repeat && (control || target.matches("button"))) return event.preventDefault();
  if (!control) return;
  event.preventDefault();
  if (control.matches("textarea, [type=search]")) control.focus();
  else control.click();
});

document.addEventListener("click", (event) => {
  // After a mouse click, Space should scroll the next abstract, not press the same button again.
  if (event.detail) event.target.closest(".choices button")?.blur();
  if (event.target.id === "all") rowBoxes().forEach((box) => (box.checked = event.target.checked));
});

setInterval(async () => {
  if (!one("#update[data-running]")) return;
  const state = await fetch("/sources/update").then((response) => response.json(), () => null);
  if (state?.running !== false) return;
  const page = parse(await (await fetch(location.href)).text());
  const edited = all("#queries textarea").some((box) => box.value !== box.defaultValue);
  all(`#update, #views${edited ? "" : ", #queries"}`).forEach((region) => refill(region, page));
}, 1000);
