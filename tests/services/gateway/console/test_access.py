"""Keys, invitations and sessions in the console."""

import httpx

from tests.services.gateway.console.browsing import PASSWORD


def test_a_key_is_made_once_with_limits_and_revoked_after_a_question(chair, server):
    chair.go("/keys")
    chair.fill(What_it_is_for="Synthetic platform")
    chair.field("Only to read").check()
    chair.press("Create a key")
    chair.sees("not shown again", "key-made")
    with server.client(chair.page.locator("code").inner_text()) as client:
        http = client.session.http
        replies = http.get("/v1/conferences"), http.post("/v1/conferences")
        assert [reply.status_code for reply in replies] == [200, 403]
        chair.page.reload()
        assert chair.text.count("Synthetic platform") == 1
        assert "chair@synthetic.example" in chair.row("Synthetic platform").inner_text()
        chair.open("Revoke…", chair.row("Synthetic platform"))
        assert http.get("/v1/conferences").status_code == 200
        chair.press("Yes, revoke")
        assert http.get("/v1/conferences").status_code == 401


def test_an_open_invitation_is_listed_and_can_be_ended(chair, newcomer):
    chair.go("/people")
    chair.fill(mail_address="mistyped@synthetic.example")
    chair.press("Make a link")
    link = chair.page.locator("code").inner_text()
    assert "has not joined" in chair.row("mistyped").inner_text()
    chair.open("End the link…", chair.row("mistyped"))
    chair.press("Yes, end the link")
    assert newcomer().status(link) == 404


def test_members_without_an_address_are_named_before_a_mail_merge(chair, small):
    conference = small()
    conference.api.save(conference.id, "reviewers", [{"id": "r9", "name": "Noel Post"}])
    chair.go(f"{conference.url}/reviewers")
    chair.sees("1 member without an address cannot be invited: Noel Post")


def test_the_console_works_without_scripts(newcomer, small):
    conference, person = small(), newcomer(java_script_enabled=False)
    person.page.goto(f"{conference.url}/papers/p0")
    person.fill(mail_address="chair@synthetic.example", Password=PASSWORD)
    person.page.get_by_role("button", name="Log in").click()
    person.fill(Who_is_in_conflict="zoe marsh")
    person.page.get_by_role("button", name="Declare a conflict").click()
    person.sees("Zoë Marsh is in conflict with paper p0")
    assert [each["reviewer"] for each in conference.records("conflicts")] == ["r3"]


def test_a_reset_link_ends_other_sessions_and_forms_cannot_be_forged(chair, newcomer, server):
    def link():
        chair.go("/people")
        chair.fill(mail_address="co@synthetic.example")
        chair.press("Make a link")
        return chair.page.locator("code").inner_text()

    first = newcomer().join(link())
    second = newcomer().join(link())
    assert (first.status("/me"), second.status("/me")) == (401, 200)
    [cookie] = chair.page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Lax")
    assert chair.page.request.post("/conferences", form={"name": "Forged"}).status == 403

    with httpx.Client(base_url=server.url, trust_env=False) as http:
        login = {"email": "co@synthetic.example", "password": PASSWORD}
        for elsewhere in ("//other.example", "/\\other.example", "http://other.example"):
            assert http.post("/login", data=login | {"then": elsewhere}).headers["location"] == "/"
            http.cookies.clear()
        forged = http.post("/login", data=login, headers={"Origin": "http://other.example"})
        assert forged.status_code == 403
        wrong = [
            http.post("/login", data=login | {"password": "wrong"}).status_code for _ in range(10)
        ]
        assert (wrong, http.post("/login", data=login).status_code) == ([401] * 10, 429)
