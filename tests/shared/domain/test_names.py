import pytest

from peerage.shared.domain.conflicts.name_lists import split_names
from peerage.shared.domain.names import spelling_of
from tests.shared.domain.conflicts.records import (
    certainty,
    conflicts_of,
    member,
    paper,
    publication,
    rows,
)

SAME = """
Quill, Ada B. | ada quill
Ada QUILL | Prof. Dr. Ada Quill
Ada Quill, Ph.D. | Ada Quill Jr.
Ada Quill1,2 | Ada Quill 0001
Ada Quill* | Ada Quill <ada@north.example>
José García | JOSE GARCIA
Jean-Luc Moss | Jean Luc Moss
Sean O'Neil | Sean O’Neil
Jan van der Berg | Berg, Jan van der
Andrew NG | Ng, Andrew
Li Na | Na Li
LI Na | Li, Na
Minh Le | Le Minh
García López, Ana María | Ana María García-López
J. Robert Smith | J Robert Smith
Olga Ren, Pia Sund | Pia Sund
Rui Tal and Sam Ude | Sam Ude
Ren, Olga; Sund, Pia | Pia Sund
Ren, Olga, Sund, Pia | Pia Sund
Tom Vale (Yew University (YU), Norway) | Tom Vale
王小明 | 王 小明
Иван Петров | Петров Иван
J\\"urgen M\\"{o}ller | Jürgen Möller
Tor Lund and J{\\"u}rgen M{\\"o}ller | Jürgen Möller
Fran\\c{c}ois Pe\\~na | François Peña
Mart\\'{\\i}n {\\v S}ime\\v{c}ek | Martín Šimeček
S{\\o}ren Wei\\ss | Søren Weiß
"""
SIMILAR = """
Ivo Petrak | I. Petrak
Ivo Petrak | Petrak, I.
Ivo Karl Petrak | Petrak IK
Jan van der Berg | J. van der Berg
Jan van Dijk | Jan Vandijk
Łukasz Żak | Lukasz Zak
Søren Bæk | Soren Baek
Jürgen Möller | Juergen Moeller
Ada Beth Quill | Ada Quill
Ada B. Quill | Ada C. Quill
Ana García López | Ana García
Xiao-Ming Li | Xiaoming Li
Xiao-Ming Li | X.-M. Li
王小明 | Xiaoming Wang
김민준 | Min-Joon Kim
Hyeon-Woo Jeong | Hyunwoo Jung
Дмитрий Иванов | Dmitry Ivanov
Sergey Popov | Sergei Popov
Evgeny Yevtushenko | Yevgeniy Evtushenko
Yuri Popov | Y. Popov
Mohamed El-Sayed | Muhammad Alsayed
Γιώργος Παπάς | Giorgos Papas
Bill Quill | William Quill
Quill, Bob | Robert J. Quill
Mike Moss | Michael Ivo Moss
Sasha Popov | Aleksandr Popov
Ada Beth Quill | Beth Quill
A. Beth Quill | Ada Beth Quill
Ana María García López | Ana María García
Ana María García López | Ana García López
Ana de la Vega Ruiz | Ana de la Vega
Anne Marie Quill | Annemarie Quill
Anne Marie Quill Moss | Annemarie Quill Moss
Xue Bin Peng | Xuebin Peng
Peng Xue Bin | Xuebin Peng
Xue Bin Peng | X. Peng
Wei Ada Zhang | Wei Zhang
Ana Mae Lee | Ana Lee
"""
NONE = """
Ada Quill | Ben Quill
Ada Quill | B. Quill
Ada Quill | Ada Moss
Ada Quill | Quill
Wei Zhang | Wen Zhang
Xue Bin Peng | Peng Xu
Xue Bin Peng | Bin Peng
Xue Peng | Xu Peng
Bill Quill | Robert Quill
Alexander Quill | Alexandra Quill
Jan van der Berg | Jan van der Meer
Synthetic Member 12 | Synthetic Member 1
"""
ROWS = rows(same=SAME, similar=SIMILAR, none=NONE)


@pytest.mark.parametrize(("author", "coauthor", "expected"), ROWS)
def test_two_spellings_of_a_name(author, coauthor, expected):
    conflicts = conflicts_of(
        [paper(author_names=[author])], [member()], authorships=[publication(coauthor)]
    )
    assert certainty(conflicts) == ("none" if expected == "none" else "suspected")
    spelled = [{spelling_of(n)[::3] for n in split_names([text])} for text in (author, coauthor)]
    is_same = any(
        exact and exact == theirs and (initials == other or not initials or not other)
        for exact, initials in spelled[0]
        for theirs, other in spelled[1]
    )
    assert is_same == (expected == "same")
