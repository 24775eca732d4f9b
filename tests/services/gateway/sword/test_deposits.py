import base64
import hashlib
import subprocess
from xml.etree import ElementTree

import pytest

from peerage.shared.synthetic.typesetting import typeset
from tests.support import programs, stacks
from tests.support.folders import zipped
from tests.support.processes import until

PDF = typeset("Synthetic moss", "We study moss.", [])

# Run by the Python of the environment that has sword2.
DEPOSITOR = """
import sys, sword2
url, key = sys.argv[1:]
connection = sword2.Connection(url + "/sword/servicedocument", user_name="chair", user_pass=key)
connection.get_service_document()
assert connection.sd.valid
[(_, (papers, reviewers, bids))] = connection.workspaces
for collection, name, kind, packaging in [
    (papers, "7.pdf", "application/pdf", "Binary"),
    (papers, "more.zip", "application/zip", "SimpleZip"),
    (reviewers, "people.csv", "text/csv", "Binary"),
    (bids, "export.xml", "application/xml", "Binary"),
]:
    receipt = connection.create(
        col_iri=collection.href, payload=open(name, "rb").read(), mimetype=kind, filename=name,
        packaging="http://purl.org/net/sword/package/" + packaging, in_progress=True,
    )
    assert (receipt.code, receipt.valid) == (201, True)
    assert connection.complete_deposit(dr=receipt).code == 200
    assert connection.get_resource(receipt.edit_media).content == open(name, "rb").read()
"""


@pytest.mark.everywhere
def test_the_reference_client_deposits_papers_reviewers_and_bids(
    stack, client, conference, tmp_path
):
    files = {
        "7.pdf": PDF,
        "more.zip": zipped({"8.pdf": PDF}),
        "people.csv": b"id,name\nr@x.example,Syn One\n",
        "export.xml": b'<bids><submission submissionId="8"><user email="r@x.example" '
        b'bid="5 - Eager"/></submission></bids>',
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    key = stacks.key_of(client)
    command = [programs.require("sword-python"), "-c", DEPOSITOR, stack.url, key]
    done = subprocess.run(
        command, cwd=tmp_path, env=stacks.environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    until(lambda: all(job.finished for job in client.jobs(conference)))
    assert [(p["id"], p["title"]) for p in client.records(conference, "papers")] == [
        (name, "Synthetic moss") for name in "78"
    ]
    assert [bid["bid"] for bid in client.records(conference, "bids")] == ["eager"]


@pytest.mark.parametrize(
    ("headers", "status", "name"),
    [
        ({"Content-MD5": "0" * 32}, 412, "ErrorChecksumMismatch"),
        ({"X-On-Behalf-Of": "other"}, 412, "MediationNotAllowed"),
        ({"X-Packaging": "other"}, 415, "ErrorContent"),
        ({"Slug": ""}, 400, "ErrorBadRequest"),
        (
            {"X-No-Op": "true", "Content-MD5": base64.b64encode(hashlib.md5(PDF).digest())},
            200,
            None,
        ),
    ],
)
@pytest.mark.everywhere
def test_version_1_3s_headers_and_error_documents(client, http, conference, headers, status, name):
    headers = {"Content-Type": "application/pdf", "Slug": "7"} | headers
    answer = http.post(f"/sword/{conference}/collections/papers", content=PDF, headers=headers)
    assert answer.status_code == status
    assert ElementTree.fromstring(answer.text).get("href") == (
        name and f"http://purl.org/net/sword/error/{name}"
    )
    until(lambda: all(job.finished for job in client.jobs(conference)))
    assert list(client.records(conference, "papers")) == []
