// Every page works without these scripts, by full page loads.
import { sendFormsInPlace } from "./forms.js";
import { takeDroppedFolders } from "./folders.js";
import { suggestWhileTyping } from "./suggestions.js";

// Keeps a progress bar moving, and reloads the page when its job has ended.
async function watchJob(bar) {
  const step = bar.parentElement.querySelector("[data-step]");
  try {
    const job = await (await fetch(`/jobs/${bar.dataset.job}/progress`)).json();
    if (job.finished) return location.reload();
    bar.value = job.progress;
    step.textContent = job.step;
  } catch {
    step.textContent = "The server does not answer; trying again";
  }
  setTimeout(watchJob, 500, bar);
}

// Fetches the sections that take long to work out in a large conference.
async function fillInLaterSections(sections) {
  const address = new URL(location);
  address.searchParams.set("whole", "true");
  const reply = await fetch(address).catch(() => null);
  const whole = new DOMParser().parseFromString(reply?.ok ? await reply.text() : "", "text/html");
  for (const section of sections) {
    const filled = whole.getElementById(section.id);
    if (filled) section.replaceWith(filled);
    else if (reply?.ok) section.remove();
    else section.querySelector("[data-waiting]").firstChild.data = "This could not be loaded. ";
  }
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

// Removes a form's message from the address, so that a reload does not show it again.
function announceNotice(notice) {
  const address = new URL(location);
  address.searchParams.delete("done");
  history.replaceState(null, "", address);
  notice.focus({ preventScroll: true });
  notice.querySelector("[data-dismiss]").addEventListener("click", (event) => {
    event.preventDefault();
    notice.remove();
  });
}

// In the meeting and among the findings, a key presses its control and moves on to any note.
function pressByKey(event) {
  const isTyping = event.target.matches("input:not([type=radio]), textarea, select");
  if (isTyping && event.key === "Escape") event.target.blur();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!target) return;
  event.preventDefault();
  target.click();
  target.closest("form, details")?.querySelector("[data-note]")?.focus();
}

function tickAll(event) {
  if (!event.target.matches("[data-all]")) return;
  for (const box of event.target.closest("table").querySelectorAll("[name=chosen]")) {
    box.checked = event.target.checked;
  }
}

sendFormsInPlace();
suggestWhileTyping();
document.querySelectorAll("[data-drop]").forEach(takeDroppedFolders);
document.querySelectorAll("progress[data-job]").forEach(watchJob);
document.querySelectorAll(".done").forEach(announceNotice);
document.addEventListener("change", tickAll);
if (document.querySelector("[data-keys]")) document.addEventListener("keydown", pressByKey);
const later = document.querySelectorAll("[data-later]");
if (later.length) fillInLaterSections(later);
// A page from the browser's back-forward cache would offer forms that were already submitted.
addEventListener("pageshow", (event) => event.persisted && location.reload());
