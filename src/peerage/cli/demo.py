"""`peerage demo`: the sample conference, from its PDFs to its decisions."""

import shutil
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from peerage.cli.history import HISTORY, load_history
from peerage.cli.options import Options
from peerage.cli.out_folder import reserved
from peerage.cli.pipeline import run
from peerage.cli.terminal import progress_bar, say
from peerage.client import Client
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.errors import BadInputError, counted, listed
from peerage.shared.files.disk import digest_of_file
from peerage.shared.synthetic import sample
from peerage.shared.synthetic.conference import write_table

_DEMO_FOLDER = "synthetic-conference"


def run_demo(papers: int, seed: int, options: Options) -> int:
    """Generates the sample, assigns it, has it reviewed, and decides. Returns the exit status."""
    folder = options.out / _DEMO_FOLDER
    with tempfile.TemporaryDirectory() as scratch:
        generated = Path(scratch)
        with progress_bar("Generating a synthetic conference"):
            _replace_demo(folder, sample.draw(papers, seed).write(generated, pdfs=True))
        say("Synthetic", f"no paper, person or review is real; the input is in {folder}")
        reviewing = partial(_receive_reviews, generated=generated)
        status = run("run", folder, replace(options, before_deciding=reviewing))
        _replace_demo(folder, generated)
    return status


def _receive_reviews(client: Client, conference: str, generated: Path) -> None:
    """Has the assigned people write their reviews, and adds seats and reviews to the folder."""
    client.receive_sample_reviews(conference, late=False)
    pairs = client.pairs(client.assignment(conference))
    seats = [{"paper": p.paper, "reviewer": p.reviewer} for p in pairs if p.role != SENIOR]
    write_table(generated / "proposed.csv", seats)
    reviews = [
        {name: answer for name, answer in review.items() if answer}
        for review in client.records(conference, "reviews")
    ]
    meta_reviews = list(client.records(conference, "meta-reviews"))
    write_table(generated / "reviews.csv", reviews)
    write_table(generated / "meta_reviews.csv", meta_reviews)
    written = counted(len(reviews), "review"), counted(len(meta_reviews), "meta-review")
    say("Reviewing", f"the assigned people wrote {' and '.join(written)}")


def _replace_demo(folder: Path, generated: Path) -> None:
    """Copies the generated files over the last demo's, unless the user has changed any since."""

    def digests(root: Path) -> dict[str, str]:
        files = (path for path in sorted(root.rglob("*")) if path.is_file())
        return {path.relative_to(root).as_posix(): digest_of_file(path) for path in files}

    with reserved(folder.parent):
        history = load_history(folder.parent, folder)
        found, new = digests(folder), digests(generated)
        if changed := [
            n for n, own in found.items() if own not in (history.demo.get(n), new.get(n))
        ]:
            raise BadInputError(
                f"The demo would overwrite your work in {folder}: {listed(changed)}. Move that "
                "folder away, or choose another --out."
            )
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(generated, folder)
        history.demo = new
        (folder.parent / HISTORY).write_text(history.model_dump_json(), "utf-8")
