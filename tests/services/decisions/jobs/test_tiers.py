"""Orals, spotlights and posters, and their names on each platform."""

import pytest

from peerage.client import BadInputError
from tests.support.notices import told

TEN = {
    "reviews.csv": "paper,reviewer,score\n" + "".join(f"{n},r{n},{20 - n}\n" for n in range(1, 11))
}
SETTINGS = {"acceptance_count": 5, "tiers": {"spotlight": 0.2, "oral": 0.4}}


def tiers(client, run):
    return [row.tier for row in client.decisions(run)][:6]


@pytest.mark.everywhere
def test_tiers_go_by_rank_in_their_own_order_and_overrides_come_first(
    client, conference, upload, decided
):
    upload(TEN)
    run, _ = decided(**SETTINGS)
    assert tiers(client, run) == ["spotlight", "oral", "oral", "poster", "poster", None]
    assert run.tiers == {"spotlight": 1, "oral": 2, "poster": 2}
    words = {"note": "Agreed", "author": "PC"}
    run = client.override(conference, "5", "accept", tier="Spotlight", **words).wait()
    assert tiers(client, run) == ["oral", "oral", "poster", "poster", "spotlight", None]
    assert run.stale == []
    assert tiers(client, decided(**SETTINGS)[0]) == tiers(client, run)
    assert "tier_unknown" in told(decided()[0])
    decided(**SETTINGS)
    run = client.override(conference, "5", "accept", **words).wait()
    assert tiers(client, run)[4] == "poster"
    with pytest.raises(BadInputError, match="no tier 'keynote'; the tiers are spotlight, oral"):
        client.override(conference, "5", "accept", tier="keynote", **words).wait()


def test_shares_past_one_are_refused(client, conference):
    with pytest.raises(BadInputError) as refusal:
        client.decide(conference, tiers={"oral": 0.6, "spotlight": 0.5})
    assert "add up to 1.1" in str(refusal.value.faults)


@pytest.mark.parametrize(
    ("platform", "file"),
    [
        ("cmt", "cmt-statuses.txt"),
        ("hotcrp", "hotcrp-decisions.csv"),
        ("openreview", "openreview-decisions.csv"),
    ],
)
def test_an_export_has_the_chairs_names(
    client, conference, upload, decided, tmp_path, platform, file
):
    upload(TEN)
    decided(**SETTINGS)
    first = client.export(conference, platform).wait()
    assert any("spotlight has no name on the platform: paper 1." in text for text in first.warnings)
    names = {"accept": "In", "reject": "Out", "oral": "Talk", "spotlight": "Star"}
    client.configure(conference, {"export": {"decision_names": names}})
    assert [each.kind for each in client.current(conference, type(first)).stale] == ["settings"]
    run = client.export(conference, platform).wait()
    lines = client.download(run, file, tmp_path).read_text().splitlines()[-10:]
    written = [name for line in lines for name in names.values() if name in line]
    assert written == ["Star", "Talk", "Talk", "In", "In", *["Out"] * 5]
