"""Four large conferences' matching rules, as presets. docs/recipes.md has their sources."""

from typing import Any, NamedTuple


class Recipe(NamedTuple):
    name: str
    summary: str
    settings: dict[str, Any]


RECIPES = {
    "icml": Recipe(
        "ICML 2025",
        "Four reviewers drawn at random, of whom one at most is a first-timer, from different "
        "regions where that costs little. An emergency group is kept in reserve.",
        {
            "weights": {"text": 1, "bids": 1},
            "min_positive_bids": 10,
            "reviewers_per_paper": 4,
            "max_load": 5,
            "group_max": {"first-timer": 1},
            "distinct": ["region"],
            "soft": {"distinct.region": 0.05},
            "reserve_group": "emergency",
            "max_probability": 0.55,
        },
    ),
    "neurips": Recipe(
        "NeurIPS 2024",
        "Four reviewers drawn at random, so that nobody can be sure of getting a paper.",
        {"reviewers_per_paper": 4, "max_probability": 0.8, "spread": 0.1},
    ),
    "aaai": Recipe(
        "AAAI 2026",
        "Three reviewers drawn at random, of whom one at most is an author. A senior, different "
        "regions, no co-authors and no mutual reviewing, where those cost little.",
        {
            "reviewers_per_paper": 3,
            "group_max": {"author": 1},
            "group_min": {"senior": 1},
            "distinct": ["region", "coauthors"],
            "no_mutual_reviewing": True,
            "max_probability": 0.8,
            "spread": 0.1,
            "soft": {
                "group_min.senior": 0.1,
                "distinct.region": 0.1,
                "distinct.coauthors": 0.1,
                "no_mutual_reviewing": 0.1,
            },
        },
    ),
    "ijcnn": Recipe(
        "IJCNN 2025",
        "The four reviewers who fit best, of whom one at most is an author.",
        {
            "weights": {"text": 0.3, "subjects": 0.5, "bids": 0.2},
            "reviewers_per_paper": 4,
            "group_max": {"author": 1},
        },
    ),
}
