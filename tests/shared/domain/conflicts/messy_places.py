"""Synthetic institutions, many of them look-alikes, and the ways to type each."""

import re
from typing import NamedTuple

from tests.shared.domain.conflicts.messy_names import CULTURES, invented, retyped, unaccented

# For each country: the suffix of its domains, and its kinds of place as `usual/translation`.
KINDS = {
    "China": (
        "edu.cn",
        "{} University; {} Normal University; {} University of Technology; {} Medical University; "
        "{} University of Science and Technology; {} Institute of Technology; "
        "{} Jiaotong University/{} Jiao Tong University; {} Academy of Sciences",
    ),
    "South Korea": ("ac.kr", "{} University; {} National University; {} Women's University"),
    "India": (
        "ac.in",
        "Indian Institute of Technology {}/IIT {}; National Institute of Technology {}/NIT {}; "
        "University of {}; {} College of Engineering",
    ),
    "Spain": (
        "es",
        "Universidad de {}/University of {}; Universidad Autónoma de {}/Autonomous University of {}"
        "; Universidad Politécnica de {}/Polytechnic University of {}",
    ),
    "Egypt": ("edu.eg", "{} University; American University in {}; Université de {} 2"),
    "Russia": ("ru", "{} State University; {} State Technical University; {} Federal University"),
    "Poland": ("edu.pl", "University of {}/Uniwersytet {}; {} University of Technology"),
    "Norway": ("no", "University of {}/Universitetet i {}; {} University Hospital"),
    "Germany": (
        "de",
        "Universität {}/University of {}; Technische Universität {}/TU {}/"
        "Technical University of {}; Hochschule {}/{} University of Applied Sciences; "
        "{} Systems GmbH/{} Systems",
    ),
    "USA": (
        "edu",
        "University of {}; {} State University; {} Institute of Technology; {} College; "
        "{} Labs/{} Labs, Inc.; {} A&M University; Northern {} University",
    ),
}
DEPARTMENTS = [
    "Department of Computer Science",
    "Dept. of Electrical and Computer Engineering",
    "School of Artificial Intelligence",
    "College of Computer Science and Technology",
    "Faculty of Mathematics",
    "Institute of Automation",
    "State Key Laboratory of Intelligent Systems",
    "Center for Data Science",
    "Machine Learning Group",
    "Institut für Informatik",
    "Computer Science",
    "CSE",
]
ABBREVIATIONS = {
    "University": "Univ.",
    "Institute": "Inst.",
    "Technology": "Technol.",
    "National": "Natl.",
    "Science": "Sci.",
    " and ": " & ",
}
NO_PLACE = ["Independent Researcher", "N/A", "None", "-", "Freelance", "independent", "Student"]


class Place(NamedTuple):
    number: int
    names: list[str]
    town: str
    country: str
    domain: str


def _towns(random):
    """Invented towns with their countries. Some are one letter from the one before."""
    shares, taken = [culture.share for culture in CULTURES.values()], set()
    while True:
        country = random.choices([*CULTURES], shares)[0]
        town = invented(random, random.choice([2, 3, 3]))
        if country in ("Spain", "Germany", "Norway", "Poland"):
            town = town.replace("u", "ü" if country == "Germany" else "ú", 1)
        twin = town[:-1] + random.choice("aeinos")
        for name in (town, twin) if random.random() < 0.08 else (town,):
            if unaccented(name) not in taken:
                taken.add(unaccented(name))
                yield name, country


def draw_places(random, count):
    places, towns = [], _towns(random)
    while len(places) < count:
        town, country = next(towns)
        suffix, kinds = KINDS[country]
        if country == "USA" and random.random() < 0.1:
            campuses = [next(towns)[0] for _ in range(3)]
            sites = [([f"University of {town}, {campus}"], campus) for campus in campuses]
        else:
            chosen = random.sample(kinds.split("; "), random.choice([1, 1, 2]))
            sites = [(kind.replace("{}", town).split("/"), town) for kind in chosen]
        for names, site in sites:
            domain = f"{unaccented(site).lower()}{len(places)}.{suffix}"
            places.append(Place(len(places), names, site, country, domain))
    return places


def _mistyped(random, name):
    at = random.randrange(1, len(name) - 1)
    slips = [name[at + 1 :], name[at] + name[at:], name[at + 1] + name[at] + name[at + 2 :]]
    return name[:at] + random.choice(slips)


def spell_place(random, place):
    """One of the ways in which an institution is typed."""
    chance = random.random
    name = random.choice(place.names) if chance() < 0.4 else place.names[0]
    acronym = "".join(word[0] for word in re.findall(r"\w+", place.names[0]) if word[0].isupper())
    draw = chance()
    if draw < 0.04 and len(acronym) > 2:
        return acronym
    if draw > 0.985:
        name = _mistyped(random, name)
    elif draw > 0.93:
        for word, short in ABBREVIATIONS.items():
            name = re.sub(rf"\b{word}\b", short, name)
    elif draw > 0.89:
        name = f"The {name}"
    elif draw > 0.86 and len(acronym) > 2:
        name = f"{name} ({acronym})"
    if chance() < 0.3:
        name = name.replace(", ", random.choice([" - ", " at ", " "]))
    return retyped(random, _surrounded(random, name, place))


def _surrounded(random, name, place):
    """The name, now and then with a department, a town or a country."""
    chance = random.random
    if (draw := chance()) < 0.14:
        name = random.choice(DEPARTMENTS) + random.choice([", ", ", ", ", ", " - ", " "]) + name
    elif draw < 0.17:
        name += random.choice([", {}", " ({})"]).format(random.choice(DEPARTMENTS))
    if chance() < 0.15:
        behind = [", {1}", ", {0}, {1}", " ({1})", ", {0}", ", {0} 40210, {1}", " {1}"]
        name += random.choice(behind).format(place.town, place.country)
    return name


def spell_host(random, place):
    return random.choice(["", "", "", "", "cs.", "mail.", "stu.", "ee.eng."]) + place.domain


def spell_domain(random, place):
    form = random.choices(["{}", "https://www.{}/", "@{}", "www.{}"], [17, 1, 1, 1])[0]
    return form.format(spell_host(random, place))
