import pytest

from peerage.shared.domain.institutions.directory import Listed
from peerage.shared.domain.institutions.registry_files import entries
from peerage.shared.errors import BadInputError


def ror_1(id, name, website, parent=None, **more):
    return {
        "id": f"https://ror.org/{id}",
        "name": name,
        "aliases": [],
        "acronyms": [],
        "labels": [],
        "links": [website],
        "types": ["Education"],
        "status": "active",
        "country": {"country_code": "NO", "country_name": "Norway"},
        "relationships": [{"type": "Parent", "id": f"https://ror.org/{parent}"}] if parent else [],
    } | more


def ror_2(id, name, website, parent=None, **more):
    return {
        "id": f"https://ror.org/{id}",
        "names": [{"value": name, "types": ["label", "ror_display"], "lang": "en"}],
        "domains": [],
        "links": [
            {"type": "wikipedia", "value": "https://en.wikipedia.org/wiki/Yew"},
            {"type": "website", "value": website},
        ],
        "types": ["education"],
        "status": "active",
        "locations": [{"geonames_details": {"country_code": "NO", "name": "Oxlip"}}],
        "relationships": [{"type": "parent", "id": f"https://ror.org/{parent}"}] if parent else [],
    } | more


both_schemas = pytest.mark.parametrize("ror", [ror_1, ror_2])


def test_a_record_of_schema_1_has_all_its_names():
    labels = [{"label": "Universitetet i Yew", "iso639": "no"}]
    record = ror_1("1", "Yew University", "http://www.yew.example/en/", labels=labels)
    assert entries([record | {"aliases": ["Yew College"], "acronyms": ["YU"]}]) == [
        Listed(
            ["Yew University", "Universitetet i Yew", "Yew College"],
            ["yew.example"],
            "NO",
            acronyms=["YU"],
        )
    ]


def test_a_record_of_schema_2_has_its_display_name_first_and_its_stated_domains():
    record = ror_2("1", "Yew University", "https://study-here.example", domains=["yew.example"])
    record["names"][:0] = [
        {"value": "YU", "types": ["acronym"], "lang": None},
        {"value": "Yew College", "types": ["alias"], "lang": None},
    ]
    assert entries([record]) == [
        Listed(["Yew University", "Yew College"], ["yew.example"], "NO", acronyms=["YU"])
    ]


@both_schemas
def test_a_website_gives_no_domain_that_is_shared_or_a_parents(ror):
    listed = entries(
        [
            ror("1", "Yew University", "https://www.yew.example/"),
            ror("2", "Moss Institute", "https://www.yew.example/", parent="1"),
            ror("3", "Fern Hospital", "https://www.yew.example/hospital"),
            ror("4", "Peat Center", "https://peat.elsewhere.example"),
            ror("5", "Sedge Society", "https://www.facebook.com/sedge"),
            ror("6", "Board of Heaths", "https://state.example/heaths"),
            ror("7", "Board of Moors", "https://state.example/moors"),
            ror("8", "Max Planck Institute for Ferns", "https://www.ferns.mpg.de/"),
        ]
    )
    assert [each.domains for each in listed] == [["yew.example"], *[[]] * 6, ["ferns.mpg.de"]]
    assert listed[1].part_of == "yew.example"


@both_schemas
def test_a_withdrawn_record_is_left_out_and_a_closed_one_yields_its_domain(ror):
    listed = entries(
        [
            ror("1", "Yew Universty", "https://yew.example", status="withdrawn"),
            ror("2", "Yew College", "https://yew.example", status="inactive"),
            ror("3", "Yew University", "https://yew.example"),
        ]
    )
    assert [each[:2] for each in listed] == [
        (["Yew College"], []),
        (["Yew University"], ["yew.example"]),
    ]


@both_schemas
def test_a_companys_offices_are_one_employer(ror):
    offices = [
        ror(country, f"Vetch ({country})", "https://vetch.example", types=["Company"])
        for country in ("Norway", "Chile")
    ]
    assert entries(offices) == [Listed(["Vetch"], ["vetch.example"], acronyms=[])] * 2


def test_a_list_of_universities_is_read():
    listed = entries(
        [
            {"name": "Yew University", "domains": ["yew.example"], "alpha_two_code": "NO"},
            {"name": "Moss School", "domains": ["moss.yew.example"], "state-province": None},
        ]
    )
    assert [each[:4] for each in listed] == [
        (["Yew University"], ["yew.example"], "NO", ""),
        (["Moss School"], [], "", "yew.example"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"items": []}, "is not a list"),
        ([], "lists no institution"),
        (["Yew University"], "Item 1 .* is not an object"),
        ([{"name": "Yew", "domains": []}, {"title": "Ferns"}], "Item 2 .* neither `domains`"),
        ([{"domains": ["yew.example"]}], "has no name"),
        ([{"name": "Yew", "domains": "yew.example"}], "wrong type in `domains`"),
        ([{"names": ["Yew"]}], "list of objects in `names`"),
    ],
)
def test_anything_else_is_refused_with_the_cause(content, cause):
    with pytest.raises(BadInputError, match=cause):
        entries(content)
