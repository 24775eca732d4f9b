import pytest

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
SUSPECTED = """
NIT | Northmoor Institute of Technology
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
Stanford | Stanford University
Georgia Tech | Georgia Institute of Technology
Caltech | California Institute of Technology
Texas A&M | Texas A&M University
Oxford University | University of Oxford
Google DeepMind | DeepMind
Google DeepMind | Google Research
Microsoft Research Asia | Microsoft
Meta AI | Facebook AI Research
Huawei Technologies Co., Ltd. | Huawei Noah's Ark Lab
Google and Stanford University | Stanford University
IIT Bombay | Indian Institute of Technology Bombay
IIT-Delhi | Indian Institute of Technology, Delhi
Institute of Automation, CAS | Chinese Academy of Sciences
SJTU | Shanghai Jiaotong University
Shanghai Jiao Tong University | Shanghai Jiaotong University
HKUST | The Hong Kong University of Science and Technology
浙江大学 | Zhejiang University
Zhejiang University China | Zhejiang University
Univeristy of Oxlip | University of Oxlip
Tsinghau University | Tsinghua University
Politecnico di Milano | Polytechnic University of Milan
Universität Wien | University of Vienna
University of Michigan | University of Michigan, Ann Arbor
Northeastern University, China | Northeastern University, USA
California State University, Fresno | California State University, Long Beach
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
"""


@pytest.mark.parametrize(
    ("authors", "reviewers", "expected"), rows(certain=CERTAIN, suspected=SUSPECTED, none=NONE)
)
def test_two_spellings_of_an_institution(authors, reviewers, expected):
    conflicts = conflicts_of([paper(institutions=[authors])], [member(institution=reviewers)])
    assert certainty(conflicts) == expected


def test_an_acronym_that_two_institutions_have_is_only_suspected():
    places = {"r": "NIT", "a": "Northmoor Institute of Technology", "b": "Nettle Inst. of Tech."}
    committee = [member(name, institution=place) for name, place in places.items()]
    assert certainty(conflicts_of([paper(institutions=["NIT"])], committee)) == "suspected"
