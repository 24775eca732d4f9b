// Sends forms without leaving the page, so that a refusal appears beside what was typed.
import { droppedFiles, forgetFiles } from "./folders.js";

const IN_PLACE = { "Peerage-In-Place": "true" };
const outlets = new WeakMap();

export function sendFormsInPlace() {
  // The browser can point at a field that it refuses only if the field is in view.
  document.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), true);
  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!form.matches("[method=post]:not([data-plain])")) return;
    event.preventDefault();
    if (form.hasAttribute("aria-busy")) return;
    form.setAttribute("aria-busy", "true");
    const isLeaving = await send(form, event.submitter).catch(() => {
      tell(form, "The server did not answer. Try again: nothing will be done twice.");
    });
    if (!isLeaving) form.removeAttribute("aria-busy");
  });
}

// Follows a form through its job, if it starts one. Returns whether that leads to another page.
async function send(form, button) {
  const target = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = contentOf(form, button);
  if (body instanceof FormData) {
    if (!(await canBeRead(body.getAll("files")))) {
      forgetFiles(form);
      return tell(form, "A file has changed since you chose it, so the browser no longer reads it. Choose the files again.");
    }
    show(form, "Uploading…");
  }
  let reply = await fetch(target, { method: "POST", body, headers: IN_PLACE });
  for (let pause = 50; ; pause = Math.min(1.5 * pause, 1000)) {
    let next = reply.url;
    if (reply.status === 202) {
      show(form, await reply.text());
      await new Promise((resolve) => setTimeout(resolve, pause));
    } else if (reply.ok && isJson(reply)) {
      ({ next } = await reply.json());
      if (!next.startsWith("/jobs/")) return leaveFor(next);
    } else {
      return reply.ok ? replacePage(await reply.text()) : refuse(form, reply);
    }
    reply = await fetch(next, { headers: IN_PLACE });
  }
}

function contentOf(form, button) {
  const content = new FormData(form, button);
  const section = form.closest("section[id]");
  if (section) content.set("back", `${content.get("back")}#${section.id}`);
  for (const [path, file] of droppedFiles(form)) content.append("files", file, path);
  return form.querySelector("[type=file]") ? content : new URLSearchParams(content);
}

async function canBeRead(files) {
  const starts = await Promise.allSettled(files.map((file) => file.slice(0, 1).arrayBuffer()));
  return starts.every((start) => start.status === "fulfilled");
}

function isJson(reply) {
  return reply.headers.get("content-type")?.includes("json");
}

function leaveFor(address) {
  const next = new URL(address, location);
  const isSamePage = next.pathname + next.search === location.pathname + location.search;
  if (isSamePage) location.reload();
  else location.assign(next);
  return true;
}

// Shows a response that has no address to go to: a page with a secret, or a confirmation.
function replacePage(html) {
  const main = new DOMParser().parseFromString(html, "text/html").querySelector("main");
  document.querySelector("main").replaceWith(main);
  main.tabIndex = -1;
  main.focus();
  scrollTo(0, 0);
}

async function refuse(form, reply) {
  if (isJson(reply)) tell(form, (await reply.json()).detail);
  else show(form, await reply.text());
  const outlet = outletOf(form);
  const faulty = [...outlet.querySelectorAll("[data-field]")].map((fault) => fault.dataset.field);
  for (const field of form.querySelectorAll("[name]")) {
    field.ariaInvalid = faulty.includes(field.name.replace(/^weight /, "weights ").replace(" ", ".")) || faulty.includes(field.name) ? "true" : null;
    if (field.ariaInvalid) field.closest("details")?.setAttribute("open", "");
  }
  outlet.scrollIntoView({ block: "nearest" });
  // The server refused the form, so the next press counts as a new attempt, not as a repeat.
  const once = form.querySelector("[name=once]");
  if (once && reply.status < 500) once.value += "+";
}

function show(form, html) {
  const outlet = outletOf(form);
  if (outlet.dataset.html !== html) outlet.innerHTML = outlet.dataset.html = html;
}

function tell(form, message) {
  show(form, '<div class="notice" role="alert"></div>');
  outletOf(form).firstChild.textContent = message;
  delete outletOf(form).dataset.html;
}

// Returns the element for a form's progress or error: below the form, or below its table row.
function outletOf(form) {
  if (!outlets.has(form)) {
    const outlet = document.createElement("div");
    outlet.className = "outlet";
    const row = form.closest("tr");
    if (row) {
      const cell = row.parentElement.insertRow(row.sectionRowIndex + 1).insertCell();
      cell.colSpan = row.cells.length;
      cell.append(outlet);
    } else if (form.matches(".inline")) {
      form.parentElement.append(outlet);
    } else {
      form.after(outlet);
    }
    outlets.set(form, outlet);
  }
  return outlets.get(form);
}
