import pytest

from peerage.client import BadInputError
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.errors import UnreadableError
from peerage.shared.errors import ValidationReport
from tests.support.folders import zipped
from tests.support.notices import messages, told

# With another code page among its candidates, chardet misreads each of these in some table.
WESTERN = ["José", "Zoë", "Muñoz", "Niccolò", "Weiß", "Inès", "Åsa", "Þór", "Šimon", "„José“"]
TABLES = ["id,name\n1,{}", "id,name,email\r\nr1,{},a@x.example\r\n", "id,name\n1,{}\n\x1a"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]


def decoded(data, encoding=None):
    report = ValidationReport()
    return FileContent("people.csv", data, encoding).text(report), messages(report)


@pytest.mark.parametrize("name", WESTERN)
def test_a_short_table_in_windows_1252_is_read_with_a_warning(name):
    for table in TABLES:
        text, (warning,) = decoded(table.format(name).encode("cp1252"))
        assert text == table.format(name)
        assert "the encoding was guessed: people.csv as cp1252" in warning
        assert "`encoding` option (--encoding)" in warning


@pytest.mark.parametrize("saved_as", UNICODE)
@pytest.mark.parametrize("named", [None, "cp1250"])
def test_unicode_is_read_as_it_is_whatever_encoding_is_named(saved_as, named):
    for name in ("Ann", "José", "Łukasz", "山田太郎"):
        for table in TABLES:
            assert decoded(table.format(name).encode(saved_as), named) == (table.format(name), [])


@pytest.mark.parametrize("saved_as", ["utf-16-le", "utf-16-be"])
def test_utf_16_in_latin_letters_needs_no_mark(saved_as):
    for name in ("Ann", "José", "Łukasz"):
        for table in TABLES:
            assert decoded(table.format(name).encode(saved_as)) == (table.format(name), [])


@pytest.mark.parametrize("text", ["", "id\n1\x0c\x01\n", "id\n+AGE-\n", "id\n~{ab~}\n"])
def test_ascii_is_never_a_guess(text):
    assert decoded(text.encode()) == (text, [])


@pytest.mark.parametrize("saved_as", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_after_megabytes(saved_as):
    text = "id,name\n" + "1,Ann\n" * 500_000 + "2,José\n"
    assert decoded(text.encode(saved_as))[0] == text


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("„José“", "cp1252"),
        ("Łukasz", "cp1250"),
        ("Šťastný", "cp1250"),
        ("Иван Петров", "cp1251"),
        ("José Müller", "mac-roman"),
        ("山田太郎", "cp932"),
        ("山田太郎", "iso2022_jp"),
        ("王小明", "gb18030"),
    ],
)
def test_a_named_encoding_is_taken_without_a_warning(name, encoding):
    for table in TABLES:
        assert decoded(table.format(name).encode(encoding), encoding) == (table.format(name), [])


@pytest.mark.parametrize(
    ("data", "named", "message"),
    [
        ("id\nŠťastný\n".encode("cp1250"), None, "is not valid cp1252 at line 2"),
        ("id\nJosé\n".encode("cp1252"), "utf-8", "is not valid utf-8 at line 2"),
        ("id\nJosé\n".encode("utf-16")[:-1], None, "is not valid utf-16"),
    ],
)
def test_an_invalid_byte_is_never_replaced(data, named, message):
    with pytest.raises(UnreadableError, match=message):
        decoded(data, named)


POLISH = {
    "conference.toml": 'name = "Łódź"',
    "reviewers.csv": "id,name\na,Łukasz\n",
    "submissions.json": '[{"id": "1", "title": "Łąka"}]',
    "submissions/2.jsonl": '{"title": "Żubr"}',
    "demo-data.json": '[{"pid": 3, "title": "Źdźbło"}]',
    "demo-pcinfo.csv": "first,last,email,affiliation,roles\nMichał,Żak,m@x.example,,pc\n",
    "archives/a/own.bib": "@article{a, title={Mchy Łodzi}}",
    "archives/a/own.csv": "title\nPaprocie Łodzi\n",
    "archives/a/own.jsonl": '{"title": "Porosty Łodzi"}',
}


@pytest.fixture
def import_polish(client, conference, tmp_path):
    def import_polish(encoding):
        files = {name: text.encode("cp1250") for name, text in POLISH.items()}
        files["papers.csv"] = "id,title\n4,Gödel in Łódź\n".encode()
        (tmp_path / "upload.zip").write_bytes(zipped(files))
        return client.import_folder(conference, tmp_path / "upload.zip", encoding=encoding).wait()

    return import_polish


@pytest.mark.everywhere
def test_every_reader_takes_the_named_encoding(client, conference, import_polish):
    def values(kind, field):
        return {row[field] for row in client.records(conference, kind)}

    assert list(told(import_polish("windows-1250"))) == ["not_on_platform"]
    assert client.conference(conference).name == "Łódź"
    assert values("reviewers", "name") == {"Łukasz", "Michał Żak"}
    assert values("papers", "title") == {"Łąka", "Żubr", "Źdźbło", "Gödel in Łódź"}
    assert values("archives", "title") == {"Mchy Łodzi", "Paprocie Łodzi", "Porosty Łodzi"}


def test_each_file_but_an_archive_that_is_not_in_the_named_encoding_is_a_fault(import_polish):
    with pytest.raises(BadInputError) as refusal:
        import_polish("utf-8")
    faults = refusal.value.faults
    refused = {fault.file for fault in faults if "is not valid utf-8" in fault.message}
    assert refused == {name for name in POLISH if not name.startswith("archives/")}


def test_a_file_that_is_sent_by_itself_takes_the_named_encoding(
    client, conference, upload, tmp_path
):
    upload({"reviewers.csv": "id\na\n"})
    (tmp_path / "own.ris").write_bytes("TY  - JOUR\nT1  - Mchy Łodzi\nER  -\n".encode("cp1250"))
    client.upload_publications(conference, "a", tmp_path / "own.ris", encoding="cp1250").wait()
    assert [row["title"] for row in client.records(conference, "archives")] == ["Mchy Łodzi"]
