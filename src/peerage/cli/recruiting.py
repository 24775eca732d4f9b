"""`peerage recruit`, and inviting its recruits for `peerage letters`."""

from peerage.cli import earlier_results, sent_letters
from peerage.cli.connections import follow
from peerage.cli.context import Context
from peerage.cli.result_files import DUTIES, GAPS, RECRUITS
from peerage.cli.terminal import say, say_warnings
from peerage.services.ingest.readers.entries import plain_ids
from peerage.services.ingest.readers.headings import Columns
from peerage.shared.api.recruiting import RoleForecast
from peerage.shared.api.results import RecruitingRun
from peerage.shared.domain import invitee_lists
from peerage.shared.domain.invitee_lists import Invitee
from peerage.shared.errors import BadInputError, ValidationReport, counted, listed

_MOST_PRINTED = 5


def recruit(context: Context) -> None:
    """Looks for recruits, and saves the results. With --export, it lists them for the platform."""
    client, conference, options = context.client, context.conference, context.options
    if not options.conference:
        seats = context.earlier.pairs if context.earlier else None
        if seats and client.conference(conference).settings.recruiting.reviews_per_submission:
            context.restore_seats(seats)  # They tell who still owes a review.
        _restore_invitations(context)
    run = follow("Recruiting", lambda: client.recruit(conference))
    context.save_results(run, _summary(run), "recruiting")
    context.pass_choices_on()
    if options.export:
        people = [Invitee(each.name, each.email, each.institution) for each in run.recruits]
        name, content = invitee_lists.write(str(options.export), people)
        (context.out.scratch / name).write_bytes(content)
        say("Exported", name)
        if nameless := [each.prospect for each in run.recruits if not each.email]:
            say_warnings([f"The list lacks the recruits without an address: {listed(nameless)}"])


def invite(context: Context) -> None:
    """Invites the people in --since's recruits.csv. Without a server, they answer by a reply."""
    options, report = context.options, ValidationReport()
    if options.since is None:
        if options.conference:
            return  # Its prospects may have been invited in the console.
        raise BadInputError(f"Invitations need --since, with a {RECRUITS} in it.")
    columns = Columns(("prospect",), others=True)
    rows, _ = earlier_results.read_table(
        options.since / RECRUITS, columns, options.encoding, report
    )
    report.raise_faults()
    if names := list(plain_ids([row["prospect"] for _, row in rows if row["prospect"]]).values()):
        by = "link" if options.server and options.conference else "reply"
        invited = context.client.invite_prospects(context.conference, *names, by=by, draft=False)
        say_warnings(invited.warnings)


def _restore_invitations(context: Context) -> None:
    """Tells a new conference which of its listed prospects earlier commands have written to."""
    client, log = context.client, sent_letters.read(context.letter_logs())
    asked = {each.email for each in log if each.kind == "invitation" and each.may_have_arrived}
    prospects = client.prospects(context.conference) if asked else ()
    if names := [p.id for p in prospects if p.email.lower() in asked and p.state == "listed"]:
        client.invite_prospects(context.conference, *names, by="platform")


def _summary(run: RecruitingRun) -> dict[str, str]:
    forecast = run.forecast
    lines = {"Forecast": f"for {counted(forecast.papers, 'paper')}"}
    for role in filter(None, (forecast, forecast.area_chairs)):
        lines[f"  {_noun(role)}s"] = _of_role(role)
    if not run.papers:
        return lines
    lines["Gaps"] = f"none: every seat can be filled with a score of {run.min_fit:g} or more"
    if run.gaps:
        topics = (f"{gap.topic} ({counted(gap.seats_missing, 'seat')})" for gap in run.gaps)
        lines["Gaps"] = f"{listed(topics, _MOST_PRINTED, '; ')}. {GAPS} has their papers"
    if run.recruits:
        names = listed((each.name or each.prospect for each in run.recruits), _MOST_PRINTED)
        lines["Recruits"] = (
            f"{len(run.recruits):,} of {counted(run.candidates, 'prospect')}, in {RECRUITS}: "
            f"{names}. `peerage letters --kind invitation` writes to them"
        )
    if run.settings.reviews_per_submission:
        unmet = f"unmet for {counted(len(run.duties), 'submission')}, in {DUTIES}"
        lines["Duties"] = unmet if run.duties else "all are met"
    return lines


def _of_role(role: RoleForecast) -> str:
    text = f"{counted(role.reviews_needed, 'seat')}, and a capacity of {role.capacity:,}: "
    if not role.reviewers_missing:
        return f"{text}enough"
    text += f"{counted(role.reviewers_missing, _noun(role))} missing, so invite {role.to_invite:,}"
    text += f" beyond the {role.awaited:,} who have yet to answer" if role.awaited else ""
    short = [
        f"{track.track or 'no track'} {track.reviews_missing:,}"
        for track in role.tracks
        if track.reviews_missing
    ]
    return text + (f". Seats missing by track: {listed(short)}" if short else "")


def _noun(role: RoleForecast) -> str:
    return role.role.replace("_", " ")
