"""What the console still shows while its workers are down."""

from peerage.shared.identity import accounts, keys
from tests.release import sample as release
from tests.services.gateway.console.conftest import SMALL
from tests.support import stacks
from tests.support.folders import imported

ORGANISATION, EMAIL = "society", "chair@synthetic.example"
PAPERS = "id,title,subjects\np0,Ferns,Spores\np1,Moss,Spores\np2,Lichens,Fungi\n"


def test_pages_open_without_the_parts_that_need_a_worker(tmp_path):
    with stacks.embedded(tmp_path) as stack, stack.client(stack.new_key(ORGANISATION)) as client:
        conference = client.create_conference("Synthetic").id
        imported(client, conference, SMALL | {"papers.csv": PAPERS})
        client.match(conference).wait()
    with stacks.embedded(tmp_path, workers=False) as stack:
        with stack.database.write() as tx:
            organisation = keys.organisation_named(tx, ORGANISATION)
            link = accounts.invite(tx, organisation, EMAIL, organizer=True)
        release.join(stack, ORGANISATION, f"/join/{link}")
        with release.logged_in(stack, ORGANISATION, EMAIL) as (browser, _):
            text = {
                page: browser.get(f"/conferences/{conference}{page}").raise_for_status().text
                for page in ("", "/topics", "/assignment", "/papers/p0", "/reviewers/r0")
            }
    assert "Spores" in text[""]
    assert "Spores" in text["/topics"]
    assert "Ada Quill" in text["/assignment"]
    assert "Ferns" in text["/reviewers/r0"]
    assert "Ada Quill" in text["/papers/p0"]
    assert "The matching service does not answer" in text["/papers/p0"]
