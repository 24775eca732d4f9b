"""A conference on ferns and volcanoes, whose committee knows only ferns, and its prospects."""

import json

FERNS = "fern frond spore rhizome shade forest unfurling fiddlehead".split()
VOLCANOES = "volcano magma lava eruption crater basalt ash caldera".split()


def text(words, number):
    return " ".join(words[(number + step) % len(words)] for step in range(6))


def archive(words, count=3, **more):
    publications = ({"title": text(words, n), "abstract": text(words, n + 3)} for n in range(count))
    return "\n".join(json.dumps(each | more) for each in publications)


# Papers f0 to f3 are on ferns, and v0 to v3 on volcanoes. They need 16 reviews, and have 12.
FOLDER = {
    "papers.csv": "id,title,abstract,authors\n"
    + "".join(
        f"{name}{n},{text(words, n)},{text(words, n + 4)},{name}{n}@{name}{n}-lab.example\n"
        for name, words in (("f", FERNS), ("v", VOLCANOES))
        for n in range(4)
    ),
    "reviewers.csv": "id,name,email\nr0,Cleo Reed,cleo@r0.example\nr1,Dov Marsh,dov@r1.example\n"
    "r2,Ines Vale,ines@r2.example\nr3,Omar Finch,omar@r3.example\n",
    **{f"archives/r{n}.jsonl": archive(FERNS) for n in range(4)},
    "prospects.csv": "id,name,email,institution\nfay,Fay Bracken,fay@one.example,\n"
    "val,Val Cinder,val@two.example,Tephra Institute\nvic,Vic Pumice,vic@three.example,\n",
    "archives/fay.jsonl": archive(FERNS),
    "archives/val.jsonl": archive(VOLCANOES, 4),
    "archives/vic.jsonl": archive(VOLCANOES, 2),
    "conference.toml": '[scoring]\nmodel = "lm"\n'
    "[matching]\nreviewers_per_paper = 2\nmax_load = 3\n",
}
