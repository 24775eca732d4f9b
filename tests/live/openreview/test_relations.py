"""A pull fetches what it takes to read relations from the authors' side too."""

import json

from tests.support.folders import read_csv
from tests.support.platforms.openreview import VENUE, OpenReview

RELATIONS = {
    "~Writer1": {"relation": "PhD Advisor", "username": "~Member0"},
    "~Writer2": {"relation": "Coworker", "email": "one@old.example"},
    "~Member2": {"relation": "PhD Advisee", "email": "three@old.example"},
}
OWNERS = {"one@old.example": "~Member1", "three@old.example": "~Writer3"}


class WithRelations(OpenReview):
    def post_profiles_search(self, query, body):
        found = super().post_profiles_search(query, body)["profiles"]
        for profile in found:
            if relation := RELATIONS.get(profile["id"]):
                profile["content"]["relations"] = [relation]
        for address in json.loads(body).get("confirmedEmails", ()):
            profile = self._profile(OWNERS[address]) | {"confirmedEmails": [address]}
            found.append(profile | {"email": address})
        return {"profiles": found}


def test_relations_by_id_and_by_a_masked_address_are_conflicts(chair_of):
    with WithRelations().running() as site:
        chair = chair_of(site, "openreview", VENUE)
        chair.pull()
        chair.stage("match")
    rows = read_csv(chair.out / "found-conflicts.csv")
    assert {(row["paper"], row["reviewer"]) for row in rows} == {
        ("p00001", "~Member0"),
        ("p00002", "~Member1"),
        ("p00003", "~Member2"),
    }
