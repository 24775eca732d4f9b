// Takes files and whole folders that are dropped on a form, each with its path.
const dropped = new WeakMap();

export function droppedFiles(form) {
  return dropped.get(form) ?? [];
}

export function forgetFiles(form) {
  for (const input of form.querySelectorAll("[type=file]")) input.value = "";
  for (const status of form.querySelectorAll("[data-drop] [role=status]")) status.textContent = "";
  dropped.delete(form);
}

export function takeDroppedFolders(zone) {
  const form = zone.closest("form");
  const status = zone.querySelector("[role=status]");
  zone.addEventListener("dragover", (event) => event.preventDefault());
  zone.addEventListener("drop", async (event) => {
    event.preventDefault();
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    forgetFiles(form);
    status.textContent = "Reading the folder…";
    try {
      const files = (await Promise.all(entries.map(filesIn))).flat();
      dropped.set(form, files);
      const count = `${files.length.toLocaleString("en")} ${files.length === 1 ? "file" : "files"}`;
      status.textContent = `${count} to check: ${entries.slice(0, 6).map((entry) => entry.name).join(", ")}`;
    } catch (error) {
      status.textContent = `That could not be read (${error.message}). Choose it with a button instead.`;
    }
  });
  // Only the latest choice is sent, whether it was dropped or picked.
  zone.addEventListener("change", (event) => {
    for (const input of zone.querySelectorAll("input")) if (input !== event.target) input.value = "";
    dropped.delete(form);
    status.textContent = "";
  });
}

async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise(entry.file.bind(entry))]];
  const reader = entry.createReader();
  const files = [];
  // The browser's directory reader returns a folder's entries a hundred at a time.
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) {
    files.push(...(await Promise.all(some.map(filesIn))));
  }
  return files.flat();
}
