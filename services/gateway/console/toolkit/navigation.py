"""A conference's pages, in the order of a chair's calendar."""

# By stage: each page's name, by its path under the conference's.
PAGES = {
    "committee": {"reviewers": "Committee", "recruit": "Recruit"},
    "submissions": {
        "papers": "Papers",
        "topics": "Topics",
        "findings": "Findings",
        "conflicts": "Conflicts",
    },
    "assignment": {"expertise": "Expertise", "assignment": "Assignment"},
    "reviews": {"progress": "Progress"},
    "decisions": {"decisions": "Decisions", "decisions/agenda": "Agenda"},
    "any time": {
        "import": "Import",
        "exports": "Exports",
        "letters": "Letters",
        "settings": "Settings",
        "jobs": "Jobs",
    },
}

_STAGE_OF = {page: stage for stage, pages in PAGES.items() for page in pages}


def place_of(path: str) -> tuple[str, str]:
    """Returns the stage and the page that a path under a conference's belongs to, if any."""
    path = path.replace("decisions/meeting", "decisions/agenda")
    page = max((page for page in _STAGE_OF if path.startswith(page)), key=len, default="")
    return _STAGE_OF.get(page, ""), page
