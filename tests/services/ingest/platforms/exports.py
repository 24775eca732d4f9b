"""Synthetic exports of each platform, written from the formats' descriptions."""

import json

from peerage.shared.synthetic.typesetting import typeset
from tests.support.folders import zipped


def xls(**sheets):
    """As CMT writes it: a title row, no second row, and data in CDATA."""

    def row(cells, index=""):
        data = "".join(f'<Cell><Data ss:Type="String"><![CDATA[{c}]]></Data></Cell>' for c in cells)
        return f"<Row{index}>{data}</Row>"

    space = "urn:schemas-microsoft-com:office:spreadsheet"
    body = "".join(
        f'<Worksheet ss:Name="{name}"><Table>{row([name])}{row(header, THIRD)}'
        f"{''.join(map(row, rows))}</Table></Worksheet>"
        for name, (header, *rows) in sheets.items()
    )
    return f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}">{body}</Workbook>'


THIRD = ' ss:Index="3"'
_PAPERS = [
    "Paper ID",
    "Paper Title",
    "Authors",
    "Author Emails",
    "Track Name",
    "Primary Subject Area",
    "Conflicts",
    "Status",
]
_PEOPLE = "First Name\tMiddle Initial (optional)\tLast Name\tE-mail\tOrganization"
_SURE, _OVERALL = "Q1 (Your confidence (be honest)\n", "Q4 (Overall  rating"

CMT = {
    "Papers.xls": xls(
        Main=[
            _PAPERS,
            [
                7,
                "Moss & graphs",
                "Syn One (North (U))*",
                "a@north.example*; B@x.example",
                "Main",
                "L -> G",
                2,
                "Awaiting Decision",
            ],
            [9, "Gone", "", "", "Main", "", 0, "Desk Reject"],
        ],
        Short=[
            _PAPERS,
            [8, "Fern trees", "", "c@x.example*", "Short", "Vision", 0, "Awaiting Decision"],
        ],
    ),
    "Reviewers-1.txt": f"{_PEOPLE}\tPrimary Subject Area\tSecondary Subject Areas\r\n"
    "Syn\t\tTwo \tR1@east.example\tEast U\tL -> G\tTheory;Vision\r\n"
    "Syn\t\tThree\tr2@west.example\tWest\tVision\t\r\n"
    "Syn\t\tFive\tb@x.example\tSouth\tL -> G\t\r\n",
    "MetaReviewers-1.txt": f"{_PEOPLE}\r\nSyn\t\tFour\tac@y.example\tLab\r\n",
    "Users.txt": f"# {_PEOPLE}\tCountry\tDBLP URL\tDomain Conflicts\r\n"
    "Syn\t\tThree\tr2@west.example\tWest\tKenya\thttps://dblp.org/pid/0/1\tnorth.example;gmail.com\r\n"
    "Syn\t\tOne\ta@north.example\tNorth\tChile\t\t\r\n",
    "quotas.txt": "# Email\tQuota\nr1@east.example\t2\n",
    "Bids.xml": '<bids><submission submissionId="7"><user email="r1@east.example" bid="5 - Eager"/>'
    '<user email="left@z.example" bid="4 - Willing"/></submission></bids>',
    "ReviewerConflicts.txt": "Paper ID\tReviewer Email\n8\tr1@east.example\n404\tr1@east.example\n",
    "TpmsScores.csv": "Paper ID,Email,TPMS Score\n7,R1@east.example,0.8\n"
    "8,r2@west.example,0.4\n404,r2@west.example,1\n",
    "Reviews.xls": xls(
        Main=[
            [
                "Paper ID",
                "Paper Title",
                "Reviewer Email",
                f"{_SURE})",
                f"{_SURE} - Value)",
                "Q2 (Comments)",
                f"{_OVERALL})",
                f"{_OVERALL} - Value)",
            ],
            [7, "", "r1@east.example", "Quite sure", 5, "Sound work.", "Weak Accept", 1],
            [8, "", "outside@z.example", "A guess", 1, "Thin.", "Reject", -2],
        ]
    ),
    "MetaReviews.xls": xls(
        Main=[
            ["Paper ID", "Meta-Reviewer Email", "Q1 (Decision)"],
            [7, "ac@y.example", "Accept (oral)"],
        ]
    ),
    "Submissions.zip": zipped(
        {
            "7/Submission/batch-8.pdf": typeset("Synthetic moss", "We study moss.", []),
            "7/CameraReady/8.pdf": typeset("Not this", "Nor this.", []),
        }
    ),
}

HOTCRP = {
    "demo-data.json": json.dumps(
        [
            {
                "pid": 7,
                "title": "Moss & graphs",
                "status": "submitted",
                "authors": [
                    {"email": "a@north.example", "affiliation": "West"},
                    {"name": "Syn Six"},
                ],
                "topics": ["Graphs"],
                "pc_conflicts": {"b@x.example": "advisor"},
            },
            {"pid": 8, "title": "Fern trees", "status": "submitted"},
            {"pid": 9, "title": "Gone", "status": "withdrawn"},
            {"pid": 10, "error": "no"},
        ]
    ),
    "demo-pcinfo.csv": "given_name,family_name,email,affiliation,roles,tags,"
    "topic: Graphs,topic: Trees\n"
    "Syn,Two,r1@east.example,East U,pc,heavy#2,1,2\nSyn,Three,r2@west.example,West,chair pc,,-1,\n"
    "Syn,Five,b@x.example,South,pc,,,\nSyn,Admin,admin@x.example,,sysadmin,,,\n",
    "demo-allprefs.csv": "paper,title,given_name,family_name,email,conflict,preference,expertise\n"
    "7,,,,r1@east.example,,15,X\n8,,,,r1@east.example,,-100,\n8,,,,r2@west.example,,-5Z,\n",
    "demo-reviews.csv": "paper,title,review,email,Overall merit,Reviewer expertise,Paper summary\n"
    "7,,7A,r1@east.example,4,3,Sound work.\n8,,8A,r2@west.example,2,1,Thin.\n",
    "demo-paper7.pdf": typeset("Synthetic moss", "We study moss.", []),
}

_MEMBER = "#,person #,first name,last name,email,country,affiliation,Web page,role\n"
EASYCHAIR = {
    "reviewer.csv": '31,"Syn Two",r1@east.example,pc\n32,"Syn Three",r2@west.example,pc\n'
    "33,S F,b@x.example,pc\n",
    "bid.csv": "31,7,yes\n",
    "conflict.csv": "31,8\n",
    "reviewer_topic.csv": "31,Graphs\n",
    "committee.csv": f"{_MEMBER}32,201,Syn,Two,r1@east.example,,East U,,PC member\n"
    "31,202,Syn,Three,r2@west.example,,West,,PC member\n",
    "submission.csv": "#,title,authors,submitted,decision,abstract,deleted?\n"
    "7,Moss & graphs,A B and C D,,,,no\n"
    "8,Fern trees,E F,,,,no\n9,Gone,G H,,,,yes\n",
    "author.csv": "submission #,first name,last name,email,affiliation,person #\n"
    "7,Syn,Three,home@z.example,,202\n7,S,F,b@x.example,,9\n",
    "submission_topic.csv": "submission #,topic\n7,Graphs\n",
    "bidding.csv": "member #,member name,submission #,bid\n31,Syn Three,8,maybe\n",
    "review.csv": "#,submission #,member #,member name,version,text,scores\n"
    '1,7,32,,2,Sound work.,"Overall evaluation: 2\nReviewer\'s confidence: 4"\n'
    '2,7,32,,1,Old.,"Overall evaluation: 0\nReviewer\'s confidence: 4"\n'
    "3,8,31,,1,Thin.,Overall evaluation: -2\n",
    "metareview.csv": "submission #,member #,member name,recommendation\n7,31,,probably accept\n",
}


def _edge(kind, head, tail, **more):
    return {"invitation": f"Venue/Reviewers/-/{kind}", "head": head, "tail": tail, **more}


OPENREVIEW = {
    "submissions.json": json.dumps(
        {
            name: {"number": n, "content": {"title": {"value": name}}}
            for name, n in (("aB", 7), ("kQ", 8))
        }
    ),
    "affinity_scores.csv": "aB,~Syn_Two1,0.8\nkQ,~Syn_Two1,0.9\n"
    "kQ,~Syn_Three1,0.4\naB,~Syn_Three1,0.95\n",
    "constraints.csv": "aB,~Syn_Three1,-1.00\nkQ,~Syn_Two1,0\n",
    "max_papers.csv": "~Syn_Two1,1\n~Syn_Three1,1\n",
    "edges.json": json.dumps({"edges": [_edge("Bid", "aB", "~Syn_Two1", label="Very High")]}),
    "notes.json": json.dumps(
        [
            {"forum": paper, "signatures": ["~Syn_Two1"], "content": {"rating": rating}}
            for paper, rating in (("aB", "7: Good paper, accept"), ("kQ", {"value": 3}))
        ]
    ),
}
