// Turns each field with `data-suggestions` into a combobox, whose options the server finds.
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

export function suggestWhileTyping() {
  const on = (type, handle) =>
    document.addEventListener(type, (event) => {
      if (event.target.matches("[data-suggestions]")) handle(event.target, event);
    });
  on("focusin", listOf);
  on("input", suggest);
  on("keydown", steer);
  on("focusout", (field) => offer(field, []));
}

function listOf(field) {
  let list = document.getElementById(`${field.id}-options`);
  if (!list) {
    list = Object.assign(document.createElement("ul"), { id: `${field.id}-options`, hidden: true });
    Object.assign(list, { role: "listbox", ariaLabel: "Suggestions" });
    Object.assign(field, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
    field.setAttribute("aria-controls", list.id);
    field.after(list);
  }
  return list;
}

async function suggest(field) {
  const typed = field.value;
  offer(field, []);
  await new Promise((resolve) => setTimeout(resolve, 120));
  if (field.value !== typed || !typed.trim()) return;
  const reply = await fetch(`${field.dataset.suggestions}?${new URLSearchParams({ q: typed })}`);
  const choices = reply.ok ? await reply.json() : [];
  if (field.value === typed && document.activeElement === field) offer(field, choices);
}

function offer(field, choices) {
  const list = listOf(field);
  list.replaceChildren(
    ...choices.map(({ label, detail }, number) => {
      const option = Object.assign(document.createElement("li"), { id: `${list.id}-${number}`, role: "option" });
      option.dataset.label = label;
      option.append(label, Object.assign(document.createElement("small"), { textContent: detail }));
      option.addEventListener("mousedown", (event) => choose(field, option, event));
      return option;
    }),
  );
  list.hidden = !choices.length;
  field.ariaExpanded = String(!list.hidden);
  field.removeAttribute("aria-activedescendant");
}

function steer(field, event) {
  const options = [...listOf(field).children];
  const active = options.find((option) => option.ariaSelected === "true");
  if (event.key === "Escape") offer(field, []);
  if (event.key === "Enter" && active) choose(field, active, event);
  if (event.key in STEPS && options.length) {
    event.preventDefault();
    const step = STEPS[event.key];
    const next = options.at(active ? (options.indexOf(active) + step) % options.length : Math.min(step, 0));
    for (const option of options) option.ariaSelected = String(option === next);
    field.setAttribute("aria-activedescendant", next.id);
  }
}

function choose(field, option, event) {
  event.preventDefault();
  field.value = option.dataset.label;
  offer(field, []);
  if (field.form.matches("[data-finder]")) field.form.requestSubmit();
}
