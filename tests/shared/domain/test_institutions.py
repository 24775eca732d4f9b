import pytest

from peerage.shared.domain.conflicts.evidence import Question
from peerage.shared.domain.index import Index
from peerage.shared.domain.institutions import known, readings
from peerage.shared.domain.institutions.directory import Directory, Listed, postings
from tests.shared.domain.conflicts.records import certainty, conflicts_of, member, paper, rows

CERTAIN = """
Université de Québrac | Universite de Quebrac
The University of Oxlip | University of Oxlip
Dept. of Physics, Maple University | Maple University
Univ. of Poplar | University of Poplar
University of Sorrel, Teasel | University of Sorrel - Teasel
Vetch Labs | Willow University; Vetch Labs
Vetch Labs | Willow University, Vetch Labs
Vetch Labs | Willow University / Vetch Labs
Vetch Labs | Willow University of Science and Technology and Vetch Labs
ETH Zürich | ETH Zurich
ETH ZURICH | Department of Computer Science, ETH Zürich, Switzerland
Carnegie-Mellon Univ. | CARNEGIE MELLON UNIVERSITY
Carnegie Mellon University, Pittsburgh, PA 15213, USA | Robotics Institute, Carnegie Mellon Univ
Institute of Automation, Chinese Academy of Sciences | Chinese Academy of Sciences
Texas A&M University | Texas A & M University, College Station, TX
King's College London | Kings College London, UK
Imperial College London | Imperial College, London
University College London | Dept. of Computer Science, University College London
Indian Institute of Technology, Bombay | Indian Institute of Technology Bombay
Indian Institute of Science, Bangalore | Indian Institute of Science
IIT Bombay | IIT, Bombay
University of Illinois at Urbana-Champaign | University of Illinois Urbana–Champaign
University of California, Berkeley | University of California Berkeley, CA, USA
University of Toronto, Ontario, Canada | University of Toronto
University of Cambridge, Cambridge, UK | Cavendish Laboratory, University of Cambridge
University of Science and Technology of China, Hefei | Univ. of Sci. & Tech. of China
Tsinghua University, Beijing, China | Department of Automation Tsinghua University
Stanford University School of Medicine | Stanford University
Department of Botany University of Oxlip | University of Oxlip
Max Planck Institute for Informatics | Max-Planck-Institut für Informatik, Saarbrücken
Institute for Advanced Study | Institute for Advanced Study, Princeton
Institute of Science and Technology Austria | Institute of Science & Technology Austria
College of William and Mary | College of William & Mary
London School of Economics | The London School of Economics
Università degli Studi di Milano | Universita di Milano
Universidade de São Paulo | University of Sao Paulo
Google, Zurich, Switzerland | Google Inc., Mountain View, USA
Machine Learning Group, Google | Google LLC
M.I.T. | MIT
University of Maryland, College Park | University of Maryland College Park
KAIST, Daejeon, South Korea | School of Computing, KAIST, Daejeon
National University of Singapore (NUS) | National University of Singapore, Singapore
Korea University | Korea University, Seoul, Korea
Georgia Institute of Technology | Georgia Inst. of Tech., Atlanta, Georgia
Institute of Information Science | Institute of Information Science
清华大学 | 清华大学计算机系
PhD student, Aalto University | Aalto University
Graduate student at Aalto University | Independent Researcher, Aalto University
Research Scientist, Vetch | Vetch
"""
# Names that only our own table is sure of.
KNOWN = """
UC Berkeley | University of California, Berkeley
uc berkeley | University of California, Berkeley
UCLA | University of California, Los Angeles
UC San Diego | University of California San Diego
UT Austin | The University of Texas at Austin
UIUC | University of Illinois at Urbana-Champaign
TU München | Technical University of Munich
TUM | Technische Universität München
TU Delft | Delft University of Technology
KU Leuven | Katholieke Universiteit Leuven
EPFL | École Polytechnique Fédérale de Lausanne
ETH Zuerich | ETH Zürich
ETH | ETH Zurich
MIT CSAIL | Massachusetts Institute of Technology
CMU | Carnegie Mellon University
Carnegie Mellon | Carnegie Mellon University
Georgia Tech | Georgia Institute of Technology
Caltech | California Institute of Technology
Texas A&M | Texas A&M University
Oxford University | University of Oxford
Google DeepMind | DeepMind
Microsoft Research Asia | Microsoft
Meta AI | Facebook AI Research
Huawei Technologies Co., Ltd. | Huawei Noah's Ark Lab
Google and Stanford University | Stanford University
IIT Bombay | Indian Institute of Technology Bombay
IIT-Delhi | Indian Institute of Technology, Delhi
SJTU | Shanghai Jiaotong University
Shanghai Jiao Tong University | Shanghai Jiaotong University
HKUST | The Hong Kong University of Science and Technology
浙江大学 | Zhejiang University
Zhejiang University China | Zhejiang University
Politecnico di Milano | Polytechnic University of Milan
Universität Wien | University of Vienna
University of Michigan | University of Michigan, Ann Arbor
Department of Physics Stanford University Stanford CA 94305 USA | Stanford University
Department of Biology University of Cambridge Downing Street Cambridge UK | Cambridge University
University of California, Department of Physics, Davis, CA 95616 | UC Davis
Dept. of Electr. Eng., California Univ., Los Angeles, CA | UCLA
Duke University 3 Department of Surgery, , Durham, NC | Duke University
Harvard Medical School, Boston | Harvard University
Universit\\"at T\\"ubingen | Eberhard Karls Universität Tübingen
Texas A&amp;M University | TAMU
Northeastern University, China | Northeastern University, Shenyang
University at Buffalo | SUNY Buffalo
Ferns Unit, CNRS, Paris | CNRS
"""
SUSPECTED = """
NIT | Northmoor Institute of Technology
Stanford | Stanford University
Google DeepMind | Google Research
Institute of Automation, CAS | Chinese Academy of Sciences
Univeristy of Oxlip | University of Oxlip
Tsinghau University | Tsinghua University
California State University, Fresno | California State University, Long Beach
US Teasel | University of Sorrel, Teasel
us teasel | University of Sorrel, Teasel
USLT | University of Sorrel, Little Teasel
UO Teasel | The University of Oxlip at Teasel
TU Oxlip | Technical University of Oxlip
TUO | Technische Universität Oxlip
TU Oxlip | Oxlip University of Technology
KU Oxlip | Katholieke Universiteit Oxlip
EPFO | École Polytechnique Fédérale de Oxlip
QTH Tuerlin | QTH Türlin
QTH | QTH Oxlip
NIT CSAIL | Northmoor Institute of Technology
Moss Fern | Moss Fern University
Oxlip | Oxlip University
Oxlip Tech | Oxlip Institute of Technology
Oxlip University | University of Oxlip
Vetch Teasel | Teasel
Vetch Research Asia | Vetch
Vetch Technologies Co., Ltd. | Vetch Moss Fern Lab
Vetch and Maple University | Maple University
IIT Oxlip | Indian Institute of Technology Oxlip
IIT-Oxlip | Indian Institute of Technology, Oxlip
Dunhu Jiao Tong University | Dunhu Jiaotong University
DHUT | Dunhu University of Technology
敦湖大学 | Dunhu University
Dunhu University China | Dunhu University
Politecnico di Lisboa | Polytechnic of Lisbon
University of Sorrel | University of Sorrel, Teasel
Maple University, China | Maple University, USA
University of Oxlip, Teasel, Norway | University of Oxlip, Sorrel, Norway
Department of Ferns Maple University Teasel 40210 Norway | Maple University
First Affiliated Hospital of Dunhu Medical University | Dunhu Medical University
Northeastern University | Northeastern University
Northeastern University | Northeastern University, Boston
NTU | NTU
NTU | Nanyang Technological University
NTU | National Taiwan University
USC | University of Southern California
University of California | University of California, Davis
University of Maryland | University of Maryland, College Park
Max Planck Society | Max Planck Institute for Informatics
Stanford Vision Lab | Stanford University
University of York, Canada | University of York
Yale University, Vetch | Vetch
"""
NONE = """
University of Michigan | Michigan State University
Beijing University | Beijing Normal University
Nanjing University | Nanjing University of Science and Technology
Nanjing University | Nanjing University of Posts and Telecommunications
Illinois University | Northern Illinois University
University of California, Berkeley | University of California, Davis
UC Berkeley | UC Davis
IIT Bombay | Indian Institute of Technology Delhi
IIT BOMBAY | IIT DELHI
Indian Institute of Technology, Bombay | Indian Institute of Technology, Delhi
TU Berlin | TU München
Max Planck Institute for Informatics | Max Planck Institute for Intelligent Systems
King's College London | University College London
City University of Hong Kong | City University of Macau
University of Hong Kong | Chinese University of Hong Kong
Tsinghua University, Beijing | Peking University, Beijing
Oxford Brookes University, Oxford | University of Oxford
Institute of Physics, Beijing | Institute of Zoology, Beijing
Moss Lab, Alder University | Moss Lab, Birch University
Alder University (Machine Learning Group) | Machine Learning Group, Birch University
Alder University (CSE) | CSE, Birch University
Department of Computer Science | Department of Computer Science
Independent Researcher, Berlin | Independent Researcher, Berlin
Independent Researcher, USA | Independent Researcher, USA
Professor, Vetch | Professor, Teasel
PhD student | PhD student
N/A | N/A
China | China
Synthetic Institute 7 | Synthetic Institute 17
Synthetic Institute 7 | Synthetic Institute 8
Northeastern University, China | Northeastern University, USA
University of Sorrel, Teasel | University of Sorrel, Oxlip
University of Texas, Teasel | University of Texas at Austin
Nanyang Technological University | National Taiwan University
Nanjing University of Ferns | Nanjing University
Fern University of Hong Kong | University of Hong Kong
Department of Ferns Medical University of Oslo | University of Oslo
Maple University, 12 Cornell Road, Teasel | Cornell University
MIT, India | Massachusetts Institute of Technology
Klinik mit Garten, Oxlip | MIT
CNRS, Université de Bordeaux | CNRS, Université de Lille
Cancer Biology, Genentech | Cancer Biology, Pfizer
Sydney Children's Hospital | University of Sydney
"""


@pytest.mark.parametrize(
    ("authors", "reviewers", "expected"),
    rows(certain=CERTAIN + KNOWN.lstrip(), suspected=SUSPECTED, none=NONE),
)
def test_two_spellings_of_an_institution(authors, reviewers, expected):
    conflicts = conflicts_of([paper(institutions=[authors])], [member(institution=reviewers)])
    assert certainty(conflicts) == expected


def test_an_acronym_that_two_institutions_have_is_only_suspected():
    places = {"r": "NIT", "a": "Northmoor Institute of Technology", "b": "Nettle Inst. of Tech."}
    committee = [member(name, institution=place) for name, place in places.items()]
    assert certainty(conflicts_of([paper(institutions=["NIT"])], committee)) == "suspected"


def test_an_acronym_that_one_institution_has_is_certain():
    committee = [member(institution="NIT"), member("a", institution="Nettle Inst. of Tech.")]
    assert certainty(conflicts_of([paper(institutions=["NIT"])], committee)) == "certain"


@pytest.mark.parametrize(
    ("domain", "other", "expected"),
    rows(
        certain="""
        cs.cmu.edu | Carnegie Mellon University
        oxford.ac.uk | ox.ac.uk
        fb.com | Meta AI
        neu.edu.cn | Northeastern University, China
        ia.ac.cn | Institute of Automation, Chinese Academy of Sciences
        mgh.harvard.edu | harvard.edu
        ps.is.mpg.de | is.mpg.de
        is.mpg.de | Max Planck Institute for Intelligent Systems
        vetch.ai | Vetch.AI
        """,
        suspected="""
        deepmind.com | google.com
        neu.edu | Northeastern University
        usc.edu | USC
        ferns.mpg.de | mpg.de
        tuebingen.mpg.de | Max Planck Institute for Intelligent Systems
        oxlip.edu | University of Oxlip
        uoxlip.ca | University of Oxlip
        uni-oxlip.de | Moss-Fern-Universität Oxlip
        uni-yew.de | Yew University
        uniox.it | Università di Oxlip
        oxlip-u.ac.jp | Oxlip University
        tu-oxlip.de | Oxlip University of Technology
        oxlipstate.edu | Oxlip State University
        nmit.ac.in | North Moor Institute of Technology
        dhut.edu.cn | Dunhu University of Technology
        vetch.ai | Vetch Robotics, Inc.
        mossfern.com | Moss Fern
        vetchling.com | vetchling.de
        zju.edu | Zhejiang University
        """,
        none="""
        is.mpg.de | mpi-inf.mpg.de
        ferns.mpg.de | peat.mpg.de
        univ-oxlip1.fr | univ-oxlip2.fr
        berkeley.edu | ucdavis.edu
        mit.edu | Moor Institute of Technology
        uab.cat | University of Alabama at Birmingham
        oxlip.edu | Oxlip State University
        oxlip.com | University of Oxlip
        nmit.ac.in | North Moor Institute of Technology, Norway
        oxlip.edu | University of Little Oxlip
        """,
    ),
)
def test_a_domain_against_a_name_or_another_domain(domain, other, expected):
    conflicts = conflicts_of([paper(institutions=[domain])], [member(institution=other)])
    assert certainty(conflicts) == expected


def giving_both(institution, domain, count):
    ids = [f"{institution} {domain} {n}" for n in range(count)]
    return [member(name, institution=institution, domains=[domain]) for name in ids]


def with_name_only(institution, others):
    committee = [member(institution=institution), *others]
    return certainty(conflicts_of([paper(authors=["x@k9.example"])], committee))


def test_somebody_who_gives_a_name_and_a_domain_links_them_for_everybody():
    assert with_name_only("Yew College", []) == "none"
    assert with_name_only("Yew College", giving_both("Yew College", "k9.example", 1)) == "suspected"


def test_one_old_address_links_nothing():
    moved = giving_both("Yew College", "k9.example", 1)
    assert (
        with_name_only("Yew College", moved + giving_both("Yew College", "q7.example", 4)) == "none"
    )
    assert with_name_only("Yew College", moved + giving_both("Vetch", "k9.example", 4)) == "none"
    assert with_name_only("Yale", giving_both("Yale", "k9.example", 1)) == "none"
    assert with_name_only("Yale", giving_both("Yale", "k9.example", 4)) == "suspected"


@pytest.mark.parametrize(
    ("authors", "members", "question"),
    [
        (
            ["Google", "Google Research", "google.com"],
            ["DeepMind", "Google DeepMind, London", "deepmind.com"],
            ("institution", "Google", "Google DeepMind"),
        ),
        (
            ["Univ. of Oxlip", "The University of Oxlip", "Dept. of Physics, University of Oxlip"],
            ["Oxlip University", "OXLIP UNIV."],
            ("institution", "Oxlip University", "University of Oxlip"),
        ),
        (
            ["Maple University, Teasel", "Maple Univ., Sorrel"],
            ["Maple University, Oxlip", "Maple University, Poplar"],
            ("institution", "Maple University", "Maple University"),
        ),
        (["NTU"], ["NTU", "ntu"], ("institution", "NTU", "NTU")),
        (
            ["Chinese Academy of Sciences", "cas.cn"],
            ["ia.ac.cn", "CASIA"],
            (
                "institution",
                "Chinese Academy of Sciences",
                "Institute of Automation, Chinese Academy of Sciences",
            ),
        ),
    ],
)
def test_one_question_settles_all_spellings_and_towns(authors, members, question):
    papers = [paper(f"p{n}", institutions=[text]) for n, text in enumerate(authors)]
    committee = [member(f"r{n}", institution=text) for n, text in enumerate(members)]
    assert [asked for asked, _ in conflicts_of(papers, committee).questions()] == [question]
    same = conflicts_of(papers, committee, answers={Question(*question): True})
    assert len(same.certain) == len(papers) * len(committee)
    assert not conflicts_of(papers, committee, answers={Question(*question): False}).found


@pytest.mark.parametrize("is_same", [True, False])
def test_a_question_about_a_unit_is_answerable(is_same):
    records = (
        [paper(institutions=["Institut Moss Fern, Maple University"])],
        [member(institution="Institut Moss Fern")],
    )
    [(question, _)] = conflicts_of(*records).questions()
    answered = conflicts_of(*records, answers={question: is_same})
    assert certainty(answered) == ("certain" if is_same else "none")


def test_an_acronym_that_is_settled_is_no_guess_at_another_institution():
    papers = [paper(institutions=["National Taiwan University"]), paper("q", institutions=["NTU"])]
    nanyang = "Nanyang Technological University"
    committee = [member(institution="NTU"), member("a", institution=nanyang)]
    found = conflicts_of(papers, committee, answers={Question("institution", "NTU", nanyang): True})
    assert set(found.found) == set(found.certain) == {("q", "r"), ("q", "a")}


REGISTRY = [
    Listed(["Yew University", "Universitetet i Barlind"], ["k9.example"], "NO", acronyms=["UiBa"]),
    Listed(["Moss Institute"], ["m1.example"], "NO", part_of="k9.example"),
    Listed(["Fern Institute"], ["f2.example"], "NO", part_of="k9.example"),
    Listed(["Maple College"], ["c3.example"], "NO"),
    Listed(["Maple College"], ["c4.example"], "CL"),
    Listed(["Yale University"], ["old-yale.example"], "US"),
    Listed(["Sedge Lab, Oxlip University"], ["s5.example"], "NO"),
]


@pytest.mark.parametrize(
    ("authors", "reviewers", "expected"),
    rows(
        certain="""
        cs.k9.example | Dept. of Physics, Yew University, Teasel
        Universitetet i Barlind | Yew University
        c4.example | Maple College, Chile
        old-yale.example | yale.edu
        """,
        suspected="""
        k9.example | UiBa
        k9.example | University of Yew
        m1.example | Yew University
        c3.example | Maple College
        Maple College | Maple College
        """,
        none="""
        Moss Institute | Fern Institute
        c3.example | Maple College, Chile
        s5.example | Oxlip University
        """,
    ),
)
def test_a_registry_resolves_names_and_domains(authors, reviewers, expected):
    records = [paper(institutions=[authors])], [member(institution=reviewers)]
    directory = Directory([Index.of(postings(REGISTRY))])
    assert certainty(conflicts_of(*records, directory=directory)) == expected


def test_each_main_name_in_our_table_means_its_institution():
    for employer in known.table().by_id.values():
        assert known.titled(employer.name) == employer
        assert employer.id in [
            r.place.employer for r in readings.of_names(employer.name, Directory())
        ]
        assert not employer.part_of or employer.part_of in known.table().by_id
