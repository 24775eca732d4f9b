"""What `peerage demo` does."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from peerage.cli.history import HISTORY, load_history
from peerage.cli.options import Options
from peerage.cli.pipeline import run
from peerage.cli.terminal import progress_bar, say
from peerage.shared import synthetic
from peerage.shared.errors import BadInputError, listed
from peerage.shared.files.disk import digest_of_file

_DEMO_FOLDER = "synthetic-conference"


def run_demo(papers: int, seed: int, options: Options) -> int:
    """Generates a synthetic conference, runs all of its stages, and returns the exit status."""
    folder = options.out / _DEMO_FOLDER
    with (
        tempfile.TemporaryDirectory() as scratch,
        progress_bar("Generating a synthetic conference"),
    ):
        conference = synthetic.showcase(papers, seed)
        _replace_demo(folder, conference.write(Path(scratch, _DEMO_FOLDER), pdfs=True))
    say("Synthetic", f"the input is in {folder}")
    return run("run", folder, replace(options, reports_progress=True))


def _replace_demo(folder: Path, generated: Path) -> None:
    """Puts a synthetic conference in the place of the last one, unless that was changed since."""

    def digests(root: Path) -> dict[str, str]:
        files = (path for path in sorted(root.rglob("*")) if path.is_file())
        return {path.relative_to(root).as_posix(): digest_of_file(path) for path in files}

    history = load_history(folder.parent, folder)
    found, new = digests(folder), digests(generated)
    if changed := [n for n, own in found.items() if own not in (history.demo.get(n), new.get(n))]:
        raise BadInputError(
            f"The demo would overwrite your work in {folder}: {listed(changed)}. Move that folder "
            "away, or choose another --out."
        )
    shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.move(generated, folder)
    history.demo = new
    (folder.parent / HISTORY).write_text(history.model_dump_json(), "utf-8")
