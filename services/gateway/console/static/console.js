// Keeps progress bars moving, and reloads the page when a job has ended.
for (const bar of document.querySelectorAll("progress[data-job]")) {
  const step = bar.parentElement.querySelector("[data-step]");
  const poll = async () => {
    try {
      const job = await (await fetch(`/jobs/${bar.dataset.job}/progress`)).json();
      if (job.finished) return location.reload();
      bar.value = job.progress;
      step.textContent = job.step;
    } catch {
      step.textContent = "The server does not answer; trying again";
    }
    setTimeout(poll, 500);
  };
  poll();
}
