"""What a venue's settings and edges mean, for the readers of its files and for a live site."""

import re
from typing import NamedTuple

from peerage.services.ingest.readers.notes import Note
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.statuses import verdict_of

# The usual name of each role's committee.
USUAL_COMMITTEES = {
    "reviewer": "Reviewers",
    "area_chair": "Area_Chairs",
    SENIOR: "Senior_Area_Chairs",
}
HIGHEST_QUOTA = 100  # The site takes no higher quota, so this one stands for no limit.
NO_CONSTRAINT, FORCED = 0, 1  # A Conflict edge with any other weight forbids its pair.


class Committee(NamedTuple):
    id: str
    role: str
    paper_group: str  # the last part of the id of a paper's group of these members

    def invitation(self, kind: str) -> str:
        return f"{self.id}/-/{kind}"


def committees(venue: str, settings: Note) -> list[Committee]:
    """Returns a venue's committees, from the lowest role up. A role's main committee is first."""
    found = []
    for role in USUAL_COMMITTEES:
        ids = [f"{venue}/{name}" for name in texts(settings.get(f"{role}_roles"))]
        ids = list(dict.fromkeys([*texts([settings.get(f"{role}s_id")]), *ids]))
        on_papers = texts(settings.get(f"submission_{role}_roles"))
        for place, name in enumerate(ids):
            if len(on_papers) == len(ids):
                paper_group = on_papers[place]
            else:  # The role's committees share one group on each paper.
                paper_group = on_papers[0] if on_papers else ids[0].rpartition("/")[2]
            found.append(Committee(name, role, paper_group))
    return found


def review_forms(settings: Note) -> list[str]:
    """Returns the names of a venue's review forms, with the main form first."""
    names = texts([settings.get("review_name"), *texts(settings.get("review_names"))])
    return list(dict.fromkeys(names)) or ["Official_Review"]


def is_acceptance(decision: str, settings: Note) -> bool | None:
    """Returns whether a decision accepts a paper, or None if neither venue nor name tells."""
    return decision in texts(settings.get("accept_decision_options")) or verdict_of(decision)


def default_quota(invitation: Note) -> int | None:
    """Returns the quota of members without their own, from a Custom_Max_Papers invitation."""
    template = invitation.get("edge") or invitation.get("edit")
    return whole_number(_inside(template, "weight", "param", "default"))


def decision_options(invitation: Note, settings: Note) -> list[str]:
    """Returns the options of a paper's decision invitation."""
    field = str(settings.get("decision_field_name", "decision"))
    return texts(choices(invitation).get(field))


def choices(invitation: Note) -> dict[str, list[object]]:
    """Returns the options of each question on a form, or the ends of its range."""
    content = _inside(invitation, "edit", "note", "content")
    found: dict[str, list[object]] = {}
    for name, question in content.items() if isinstance(content, dict) else ():
        rules = _inside(question, "value", "param")
        if isinstance(options := _inside(rules, "enum"), list):
            found[name] = [o.get("value") if isinstance(o, dict) else o for o in options]
        else:
            found[name] = [_inside(rules, "minimum"), _inside(rules, "maximum")]
    return found


def whole_number(value: object) -> int | None:
    """Returns the number in a value such as 3, 3.0 or "3", or None for any other."""
    match = re.fullmatch(r"(-?[0-9]{1,9})(\.0*)?", str(value).strip())
    return int(match[1]) if match else None


def texts(values: object) -> list[str]:
    """Returns the texts in a list, ignoring other items and any value that is no list."""
    return [v for v in values if isinstance(v, str) and v] if isinstance(values, list) else []


def _inside(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
