"""The checks of abstracts, through their job."""

import pytest

from tests.shared.domain.texts.invented import abstract, edited


def found(client, conference):
    findings = client.findings(conference)
    return {(f.check, f.paper, f.other_paper, f.other_conference) for f in findings}


@pytest.mark.everywhere
def test_duplicates_here_and_on_request_in_other_conferences(client, conference):
    abstracts = {"p10": edited(abstract(1)), "p9": abstract(1), "p3": abstract(3), "p4": "TBD"}
    client.save(conference, "papers", [{"id": p, "abstract": a} for p, a in abstracts.items()])
    other = client.create_conference("Another").id
    withdrawn = {"id": "a", "abstract": abstract(1), "status": "withdrawn"}
    client.save(other, "papers", [withdrawn, {"id": "b", "abstract": abstract(3)}])

    here = {("duplicate", "p10", "p9", None), ("placeholder", "p4", None, None)}
    assert client.check(conference).wait().abstracts == 4
    assert found(client, conference) == here
    client.check(conference, other_conferences=True).wait()
    assert found(client, conference) == here | {("duplicate", "p3", "b", other)}
