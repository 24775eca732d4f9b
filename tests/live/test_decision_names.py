from types import SimpleNamespace

import pytest

from peerage.client import BadInputError
from peerage.live import pushes
from peerage.live.results import Results, Verdict
from peerage.live.state import Origin, PullState, SiteState

OFFERED = {"Accept (Oral)": True, "Short talk": True, "Rejected": False, "Early reject": False}


def name_of(decision, tier=None, **chosen):
    now = SiteState(papers={"1": ""})
    push = pushes.of_decisions(
        SimpleNamespace(decision_names=lambda: OFFERED),
        PullState(origin=Origin(platform="hotcrp", url=""), snapshot=now),
        now,
        Results(decisions={"1": Verdict(decision, tier)}, decision_names=chosen),
    )
    return push.changes[0][2]


def test_a_decision_takes_the_chairs_name_or_the_only_one_that_fits():
    assert name_of("reject") == "Rejected"
    assert name_of("accept", "oral", accept="short TALK") == "Accept (Oral)"
    assert name_of("accept", "poster", accept="short TALK") == "Short talk"


def test_a_tier_is_never_sent_as_a_plain_acceptance():
    with pytest.raises(BadInputError, match=r"export\.decision_names\.spotlight"):
        name_of("accept", "spotlight", accept="Short talk")


@pytest.mark.parametrize("chosen", [{}, {"accept": "Accepted"}, {"accept": "Rejected"}])
def test_a_name_is_never_guessed_and_never_turns_a_decision(chosen):
    with pytest.raises(BadInputError, match="it has 'Accept \\(Oral\\)', 'Short talk'"):
        name_of("accept", **chosen)
