"""The checks of PDFs: what they find on real papers, what they wrongly find, and what they cost.

Folders given as arguments are also checked. Each holds the PDFs of one template, and the files
whose names start with "ok" are honest.
"""

import csv
import hashlib
import importlib
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.measuring import REFERENCE_DATA, family_measured, measured
from peerage.services.ingest.checks.submissions import Submissions
from peerage.services.ingest.jobs.pdf_checks import notices
from peerage.services.ingest.pdfs.inspection import Inspection, packed
from peerage.services.ingest.pdfs.sandbox import Sandbox
from peerage.shared.api.extensions import CHECKS
from peerage.shared.api.settings.checks import CheckSettings
from tests.services.ingest.checks import papers

FORMAT_CHECKS = "length", "layout", "hidden_text"
LARGE_CONFERENCE = 6000  # PDFs
OWN_STYLES = {
    "two columns": {"columns": 2, "left": 55, "width": 240},
    "A4": {"page": papers.A4, "left": 72, "width": 451, "height": 690, "size": 11, "leading": 13.6},
}


def findings_of(contents, **settings):
    """Returns each check's findings, given each paper's stored inspection."""
    inspections = {paper: Inspection.from_json(content) for paper, content in contents.items()}
    records = {paper: papers.record(paper) for paper in contents}
    today = datetime.now(UTC).date()
    submissions = Submissions(records, inspections, CheckSettings(**settings), today)
    list(notices(submissions))
    names = [name for name, check in CHECKS.items() if check.service == "ingest"]
    modules = (importlib.import_module(f"peerage.services.ingest.checks.{name}") for name in names)
    return {name: list(each.find(submissions)) for name, each in zip(names, modules, strict=True)}


def checked(folder, **settings):
    """Returns a folder's inspections and findings, and prints their cost."""
    files = sorted(Path(folder).glob("*.pdf"))
    with closing(Sandbox(60, 2**31)) as sandbox:
        sandbox.extract(files[0])
        with family_measured() as reading:
            for file in files:
                sandbox.extract(file)
        with family_measured() as whole:
            contents = {file.stem: sandbox.extract_and_inspect(file)[1] for file in files}
            findings = findings_of(contents, **settings)
    print(
        f"  {len(files)} PDFs: {whole.cpu_seconds / len(files):.3f} CPU-s each (target 0.3); "
        f"reading alone {reading.cpu_seconds / len(files):.3f}; "
        f"{sum(map(len, contents.values())) / len(files) / 1000:.0f} kB stored"
    )
    return contents, findings


def flagged(findings, *checks, strong=True):
    return {f.paper for check in checks for f in findings[check] if f.is_strong or not strong}


def iclr():
    print("ICLR 2026")
    with (REFERENCE_DATA / "iclr2026-outcomes.csv").open(encoding="utf-8") as file:
        reasons = {row["paper"]: row["desk_rejected_for"] for row in csv.DictReader(file)}
    contents, findings = checked(REFERENCE_DATA / "iclr2026/pdfs", max_pages=9)
    reviewed = {paper for paper, reason in reasons.items() if not reason}
    targets = {
        "length": "90% strong",
        "layout": "75% strong",
        "hidden_text": "all strong",
        "anonymity": "60% at any strength",
        "reference": "none",
    }
    for check, target in targets.items():
        rejected = {paper for paper, reason in reasons.items() if reason == check}
        strong, every = flagged(findings, check), flagged(findings, check, strong=False)
        print(
            f"  {check}: of {len(rejected)} rejected for it, {len(strong & rejected)} strong and "
            f"{len(every & rejected)} at any strength (target: {target}); of {len(reviewed)} "
            f"reviewed, {len(strong & reviewed)} and {len(every & reviewed)}"
        )
    accused = sorted(flagged(findings, *FORMAT_CHECKS) & reviewed)
    print(f"  reviewed papers with a strong finding of format (target: at most 5%): {accused}")
    return contents


def honest(name, folder, prefix="", **settings):
    print(name)
    contents, findings = checked(folder, **settings)
    own = {paper for paper in contents if paper.startswith(prefix)}
    strong, every = (flagged(findings, *FORMAT_CHECKS, strong=each) for each in (True, False))
    print(
        f"  of {len(own)} honest, strong in format (target: none): {sorted(strong & own)}; "
        f"only weak: {sorted((every - strong) & own)}; "
        f"of references: {len(flagged(findings, 'reference', strong=False) & own)} papers"
    )
    if others := set(contents) - own:
        print(f"  of {len(others)} others, not strong: {sorted(others - strong)}")


def generated():
    for name, style in OWN_STYLES.items():
        with tempfile.TemporaryDirectory() as folder:
            for pages in range(3, 9):
                Path(folder, f"ok{pages}.pdf").write_bytes(papers.paper(pages, **style))
            honest(f"Generated, {name}", folder, max_pages=8)


def large(contents):
    """Copies real inspections. Each ten rounds of copies cite titles of their own."""
    originals, copies = list(map(Inspection.from_json, contents.values())), {}
    for number in range(LARGE_CONFERENCE):
        original, salt = originals[number % len(originals)], number // (10 * len(originals))
        references = [
            each._replace(
                text=f"{each.text} {number}",
                title_key=hashlib.sha256(f"{salt}{each.title_key}".encode()).hexdigest()[:12],
            )
            if each.title_key
            else each
            for each in original.references()
        ]
        copies[str(number)] = original._replace(packed_references=packed(references)).to_json()
    with measured() as cost:
        findings_of(copies, max_pages=9, required_sections=["Limitations"])
    print(f"A pass over {LARGE_CONFERENCE:,} stored inspections: {cost}")


def main():
    contents = iclr()
    honest("ICML 2013", REFERENCE_DATA / "icml2013/pdfs", max_pages=8)
    generated()
    for folder in sys.argv[1:]:
        honest(folder, folder, prefix="ok")
    large(contents)


if __name__ == "__main__":
    main()
