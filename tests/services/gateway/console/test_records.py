"""A chair imports, and edits papers and people in place."""

from peerage.shared.synthetic.typesetting import typeset
from tests.services.gateway.console.browsing import file

HOSTILE = "<script>alert(1)</script> & <b>bold</b>"


def test_a_failed_check_stays_beside_its_form_and_text_stays_text(chair):
    chair.go("/")
    chair.fill(Name=HOSTILE)
    chair.press("Create")
    files = {"papers.csv": f"id,title\na/1,{HOSTILE}\n", "notes.md": "x"}
    chair.upload(files | {"reviews.csv": "paper,reviewer,score\na/1,r,many\n"})
    chair.sees("got 'many'", "import-refused")
    assert "Confirm" not in chair.text
    chair.upload(files | {"reviews.csv": f"paper,reviewer,score,text\na/1,r,3,{HOSTILE}\n"})
    assert "notes.md" in chair.row("not read").inner_text()
    chair.press("Confirm the import")
    chair.follow("Rank the papers")
    chair.press("Rank the papers")
    chair.follow("<script>")
    assert chair.text.count(HOSTILE) == 2
    chair.press("Withdraw")
    chair.sees("Paper a/1 is withdrawn")


def test_a_dropped_folder_is_sent_with_its_paths(chair, small, tmp_path):
    conference = small()
    (archives := tmp_path / "late/archives").mkdir(parents=True)
    for number in range(3):
        (archives / f"r{number}.jsonl").write_text('{"title": "On synthetic moss"}')
    chair.go(f"{conference.url}/import")
    box = chair.page.locator("[data-drop]").bounding_box()
    data = {"items": [], "files": [str(archives.parent)], "dragOperationsMask": 1}
    devtools = chair.page.context.new_cdp_session(chair.page)
    for kind in ("dragEnter", "dragOver", "drop"):
        drag = {"type": kind, "x": box["x"] + 9, "y": box["y"] + 9, "data": data}
        devtools.send("Input.dispatchDragEvent", drag)
    chair.sees("3 files to check: late")
    chair.press("Check the files")
    chair.press("Confirm the import")
    assert {each["reviewer"] for each in conference.records("archives")} == {"r0", "r1", "r2"}


def test_a_column_is_mapped_and_only_the_upload_that_was_shown_is_confirmed(chair, small):
    conference = small()
    chair.go(conference.url)
    chair.upload({"papers.csv": "id,Headline\np0,Tree ferns\n"})
    first = chair.page.url
    chair.open("How each column was read")
    chair.choose(Meaning_of_Headline="title")
    chair.press("Check again")
    assert "Ferns\tTree ferns" in chair.text

    conference.api.save(conference.id, "papers", [{"id": "p0", "title": "Bracken"}])
    chair.press("Confirm the import")
    chair.sees("has changed since these files were checked")
    chair.page.reload()
    chair.press("Check these files again")
    assert "Bracken\tTree ferns" in chair.text
    chair.press("Confirm the import")
    assert conference.record("papers", "p0")["title"] == "Tree ferns"
    chair.go(first)
    chair.sees("This is not the latest upload")


def test_a_chair_says_what_a_table_is_and_the_next_upload_remembers(chair, small):
    conference = small()
    chair.go(conference.url)
    chair.upload({"list.csv": "p0,r1,<b>friends</b>\np1,r2,family\n"})
    chair.sees("<b>friends</b>", picture="untold-table")
    chair.choose(The_file_holds="Conflicts of interest")
    chair.field("Its first row is a header").uncheck()
    chair.choose(Column_1="paper", Column_2="paper")
    chair.press("Read it this way")
    chair.sees("Two columns are marked as 'paper'")
    chair.choose(Column_2="reviewer", Column_3="title")
    chair.press("Read it this way")
    chair.sees("Say below what it holds")
    chair.field("Its first row is a header").uncheck()
    chair.choose(Column_1="paper", Column_2="reviewer", Column_3="reason")
    chair.press("Read it this way")
    chair.press("Confirm the import")
    assert [row["reason"] for row in conference.records("conflicts")] == [
        "<b>friends</b>",
        "family",
    ]

    chair.upload({"list (2).csv": "p2,r0,advisor\n"})
    chair.press("Confirm the import")
    assert len(conference.records("conflicts")) == 3
    chair.go(f"{conference.url}/import")
    chair.press("Forget")
    chair.upload({"list (2).csv": "p2,r0,advisor\n"})
    chair.sees("What is in list (2).csv?")


def test_a_template_can_be_filled_in_and_imported(chair, small):
    conference = small()
    chair.go(f"{conference.url}/import")
    header = chair.download("bids.csv").read_bytes()
    chair.upload({"bids.csv": header + b"p1,r1,eager\r\n"})
    chair.press("Confirm the import")
    assert conference.records("bids") == [{"paper": "p1", "reviewer": "r1", "bid": "eager"}]


def test_a_late_paper_is_added_corrected_withdrawn_and_brought_back(chair, small):
    conference = small()
    chair.go(f"{conference.url}/papers")
    chair.open("Add a paper")
    chair.fill(Number="p1", Title="Liverworts")
    chair.press("Add the paper")
    chair.sees("The conference has paper p1 already")
    assert chair.field("Title").input_value() == "Liverworts"
    chair.fill(Number="p3", **{"Authors' addresses": "r0@u0.example"})
    chair.press("Add the paper")
    assert "Ada Quill" in chair.section("conflicts").inner_text()

    pdf = typeset("Synthetic liverworts", "On the spores of liverworts.", [])
    chair.open("It has no PDF")
    chair.field("PDF").set_input_files(file("late.pdf", pdf))
    chair.press("Upload")
    assert chair.download("Download the PDF").read_bytes() == pdf

    chair.press("Withdraw")
    chair.sees("This paper takes no part", "paper-withdrawn")
    assert conference.record("papers", "p3")["status"] == "withdrawn"
    chair.press("Undo")
    chair.follow("Overview")
    chair.sees("1 paper with open seats")
    chair.press("Refill")
    assert len(conference.panel("p3") - {"r0"}) == 2


def test_an_edit_saves_only_what_was_typed_and_never_over_another(chair, small):
    conference = small()

    def edit(meanwhile, **fields):
        chair.go(f"{conference.url}/papers/p0")
        chair.open("Edit the paper")
        chair.fill(**fields)
        conference.api.save(conference.id, "papers", [{"id": "p0", **meanwhile}])
        chair.press("Save the paper")
        stored = conference.record("papers", "p0")
        return stored["title"], stored["track"]

    assert edit({"track": "C"}, Title="Tree ferns") == ("Tree ferns", "C")
    assert edit({"title": "Bracken"}, Title="Horsetails") == ("Bracken", "C")
    chair.sees("changed the title of paper p0 meanwhile, to 'Bracken'", "edit-refused")
    assert chair.field("Title").input_value() == "Horsetails"


def test_a_late_reviewer_is_added_and_kept_on_one_page(chair, small):
    conference = small()
    chair.go(f"{conference.url}/reviewers")
    chair.open("Add somebody")
    chair.fill(Name="Lena Moss", mail_address="Lena@late.example", Most_papers=1, Fewest_papers=2)
    chair.press("Add to the committee")
    chair.sees("“Fewest papers” (2) is above “Most papers” (1)")
    chair.fill(Fewest_papers="")
    chair.press("Add to the committee")
    assert conference.record("reviewers", "lena@late.example")["max_load"] == 1

    chair.fill(Or_type_a_title="On synthetic moss")
    chair.press("Add the publication")
    assert "On synthetic moss" in chair.section("archive").inner_text()
    chair.pick("Paper in conflict", "lich")
    chair.press("Declare a conflict")
    chair.pick("Paper of the bid", "moss")
    chair.press("Save the bid")
    assert [each["paper"] for each in conference.records("conflicts")] == ["p2"]
    assert [(each["paper"], each["bid"]) for each in conference.records("bids")] == [
        ("p1", "eager")
    ]
    chair.press("Remove", chair.section("bids"))
    assert conference.records("bids") == []
    chair.press("Undo")
    assert len(conference.records("bids")) == 1

    chair.open("Delete this person")
    chair.sees("erases their 1 bid")
    chair.fill(Type_delete="delete")
    chair.press("Delete for good")
    assert len(conference.records("reviewers")) == 6


def test_many_rows_are_changed_at_once_and_back(chair, small):
    conference = small()
    chair.go(f"{conference.url}/papers")
    chair.choose(Track="A")
    chair.press("Search")
    chair.field("Tick all").check()
    chair.choose(With_the_ticked_papers="Desk-reject")
    chair.press("Apply")
    statuses = [paper["status"] for paper in conference.records("papers")]
    assert statuses == ["desk_rejected", "desk_rejected", "active"]
    chair.press("Undo")
    assert {paper["status"] for paper in conference.records("papers")} == {"active"}

    chair.follow("Committee")
    for name in ("Ada Quill", "Zoë Marsh"):
        chair.field(f"Tick {name}").check()
    chair.choose(With_the_ticked_people="Add to the group")
    chair.fill(Number_or_group="senior")
    chair.press("Apply")
    assert [r["id"] for r in conference.records("reviewers") if r["groups"]] == ["r0", "r3"]


def test_a_papers_page_and_the_meeting_show_how_a_score_has_moved(chair, small):
    rows = "p0,r0,3,6\np0,r1,7,5\np1,r0,4,\np1,r1,4,4\n"
    conference = small(reviews=f"paper,reviewer,score,final score\n{rows}")
    conference.api.decide(conference.id).wait()
    for page in ("papers/p0", "decisions/meeting?paper=p0"):
        chair.go(f"{conference.url}/{page}")
        assert "6 (up from 3)" in chair.text
        assert "5 (down from 7)" in chair.text
    chair.go(f"{conference.url}/papers/p1")
    assert " from 4" not in chair.text


def test_a_review_is_shown_on_its_form_corrected_and_brought_back(chair, small):
    conference = small(reviews="paper,reviewer,recommendation,novelty\np0,r0,weak reject,poor\n")
    chair.go(f"{conference.url}/papers/p0")
    assert "Recommendation\nweak reject\nNovelty\npoor" in chair.section("reviews").inner_text()
    [before] = conference.records("reviews")
    chair.open("Correct or delete this review")
    chair.fill(Recommendation="splendid", Novelty="")
    chair.press("Save", chair.section("reviews"))
    chair.sees("got 'splendid'")
    chair.fill(Recommendation="Accept")
    chair.press("Save", chair.section("reviews"))
    assert conference.records("reviews") == [before | {"recommendation": "accept", "novelty": None}]
    chair.press("Undo")
    chair.open("Correct or delete this review")
    chair.press("Delete", chair.section("reviews"))
    assert conference.records("reviews") == []
    chair.press("Undo")
    assert conference.records("reviews") == [before]

    chair.open("Add a review")
    chair.fill(Written_by="Ada Quill", Recommendation="reject")
    chair.press("Save", chair.section("reviews"))
    chair.sees("on paper p0 already. Edit that instead.")
    assert conference.records("reviews") == [before]


def test_a_chair_settles_suspected_conflicts_and_duplicates(chair):
    chair.go("/")
    chair.fill(Name="Synthetic doubts")
    chair.press("Create")
    committee = "id,name,email,institution\n" + "".join(
        f"r{n},Ria Vale,ria+{n}@a.example,\n" for n in range(2)
    )
    papers = "id,authors\n1,ann@a.example\n"
    chair.upload({"papers.csv": papers, "reviewers.csv": committee})
    chair.press("Confirm the import")
    chair.follow("Settle conflicts")
    chair.sees("2 suspected conflicts", "conflicts-suspected")
    chair.field("Tick all").check()
    chair.press("Clear the ticked ones")
    chair.sees("2 cleared pairs")
    chair.press("Undo")
    chair.press("Clear")
    chair.sees("1 cleared pair")
    chair.press("Different people")
    chair.sees("Nothing has changed yet", "identity")
    chair.press("Go ahead")
    assert "twice" not in chair.text
    chair.press("Confirm")
    chair.sees("0 suspected conflicts")
    chair.choose(Certainty="certain")
    chair.press("Show")
    chair.sees("1 certain conflict")


def test_a_chair_answers_a_question_and_is_offered_the_answer_next_time(chair):
    files = {
        "papers.csv": "id,institutions\n1,Quillon Labs\n2,Quillon Labs\n",
        "reviewers.csv": "id,name,institution\nr0,Ria <b>Vale</b>,Quillon\n",
    }
    for name in ("Synthetic questions", "Synthetic sequel"):
        chair.go("/")
        chair.fill(Name=name)
        chair.press("Create")
        chair.upload(files)
        chair.press("Confirm the import")
        chair.follow("Settle conflicts")
        chair.sees("Are “Quillon” and “Quillon Labs” one institution?", "conflicts-questions")
        chair.sees("Ria <b>Vale</b> (r0) is at Quillon")
        if "sequel" in name:
            chair.press("Answer 1 question as before")
        else:
            chair.press("Yes", chair.section("questions"))
            chair.press("Undo")
            chair.sees("2 suspected conflicts")
            chair.press("No", chair.section("questions"))
        chair.sees("0 suspected conflicts")
    chair.open("1 answer given")
    chair.press("Take back")
    chair.sees("1 question to answer")


def test_an_answer_says_how_many_of_its_pairs_stay_suspected(chair, small):
    """Zoë wrote p0, but its Birch University may be her co-author's."""
    papers = (
        "id,authors,author_names,institutions\n"
        "p0,zm@gmail.com; bo@gmail.com,Zoë Marsh; Bo Fern,Yew University; Birch University\n"
        "p1,,,Birch University\np2,,,\n"
    )
    chair.go(f"{small(papers=papers).url}/conflicts")
    chair.sees("It bears on 2 pairs")
    chair.press("Yes", chair.section("questions"))
    chair.sees("1 pair stays suspected on other evidence")
    assert "gives Birch University" in chair.section("found").inner_text()
