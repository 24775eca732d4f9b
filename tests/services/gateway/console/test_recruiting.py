"""From a shortage to a new member, for the chair and for a prospect who has no account."""

import re

from tests.support import prospects
from tests.support.folders import imported, read_csv


def test_a_shortage_leads_to_a_recruit_who_accepts_by_their_link(chair, api, newcomer):
    conference = api.create_conference("Synthetic").id
    members = "id,name,subjects\n" + "".join(f"r{n},Cleo Reed{n},Ferns;Moss\n" for n in range(4))
    imported(api, conference, prospects.FOLDER | {"reviewers.csv": members}, check=False)
    api.match(conference).wait()
    chair.go(f"/conferences/{conference}/assignment")
    chair.follow("Recruit more people")
    chair.sees("you lack 2 reviewers")
    chair.fill(Papers_expected=9)
    chair.press("Update the forecast")
    chair.sees("For 9 papers")
    chair.fill(Reviews_that_authors_owe=2)
    chair.press("Look for recruits")
    chair.sees("The largest gap is in", "recruit")
    chair.field("Invite Vic Pumice").uncheck()
    chair.press("Invite the ticked")
    chair.sees("will you serve as a reviewer?")
    [letter] = read_csv(chair.download(re.compile("mail merge|letters.csv")))

    val = newcomer()
    val.go(re.search(r"http\S+", letter["body"])[0])
    val.sees("Will you serve as a reviewer?", "invitation")
    val.fill(Most_papers=6, Your_main_subject="Volcanoes")
    val.field("Moss").check()
    val.press("Accept")
    val.sees("you have accepted")
    member = next(each for each in api.records(conference, "reviewers") if each["id"] == "val")
    assert (member["max_load"], member["subjects"]) == (6, ["Volcanoes", "Moss"])

    chair.go(f"/conferences/{conference}/recruit")
    chair.sees("You have enough reviewers")
    chair.field("Tick Fay Bracken").check()
    chair.choose(An_answer="They have declined")
    chair.press("Record it")
    chair.sees("not proposed again")
    states = {each.id: each.state for each in api.prospects(conference)}
    assert states == {"fay": "declined", "val": "accepted", "vic": "listed"}

    chair.press("Invite the authors who have not joined")
    chair.sees("8 more prospects marked as invited")
