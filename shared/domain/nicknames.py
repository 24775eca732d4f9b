"""Common nicknames, each with the given names that it may be short for. It is model-written."""

from collections.abc import Iterator

# Each line has a given name, and then its nicknames.
_TABLE = """
    abigail abby
    abraham abe avi
    albert al bert
    alejandro alex
    alessandro alex sandro
    alexander alex sasha sascha sandy xander
    alexandra alex sasha sandra
    alexandre alex
    alexandros alex
    alexandru alex
    alexei alex
    alfred fred
    amanda mandy
    anastasia nastya
    anastasios tasos
    andreas andy andi
    andrew andy drew
    anthony tony
    antonio toni tony
    arthur art
    athanasios thanos thanasis
    barbara barb
    bartlomiej bartek
    benjamin ben benny
    bernard bernie
    bradley brad
    catherine cathy kate katie
    charles charlie chuck
    christian chris
    christina chris tina
    christine chris
    christoph chris
    christopher chris
    clifford cliff
    constantine costas
    cynthia cindy
    daniel dan danny dani
    david dave
    deborah deb debbie
    dimitrios dimitris dimitri
    dmitry dima
    donald don
    douglas doug
    edward ed eddie ted ned
    ekaterina katya katia kate
    elizabeth liz beth betty betsy eliza lisa
    emmanouil manolis manos
    enrique quique
    eugene gene
    evangelos vangelis
    evgeny zhenya eugene
    francis frank
    francisco paco fran
    frederick fred
    gabriel gabe
    geoffrey geoff
    georgios george giorgos yorgos
    gerald gerry jerry
    giuseppe beppe
    gregory greg
    harold harry hal
    henry hank harry
    ignacio nacho
    ioannis yannis giannis yiannis john
    jacob jake
    jakub kuba
    james jim jimmy jamie
    javier javi
    jeffrey jeff
    jennifer jen jenn jenny
    jessica jess
    johannes hans hannes
    john jack johnny
    jonathan jon
    jose pepe
    joseph joe joey
    joshua josh
    judith judy
    katarzyna kasia
    katherine kate kathy katie
    kathleen kathy kate
    kathryn kate kathy katie
    kenneth ken kenny
    kimberly kim
    konstantinos kostas costas
    lawrence larry
    leonard len leo
    leonardo leo
    malgorzata gosia
    manuel manu manolo
    margaret maggie meg peggy
    maria masha
    martin marty
    matthew matt
    maximilian max
    maxwell max
    michael mike mick
    mikhail misha michael
    mitchell mitch
    natalia natasha
    nathan nate
    nathaniel nate nathan nat
    nicholas nick
    nicolas nick nico
    nikolai nick kolya
    nikolaos nikos nick
    oliver olly ollie
    pamela pam
    panagiotis panos
    patricia pat patty trish
    patrick pat paddy
    peter pete
    philip phil
    phillip phil
    rafael rafa
    rajesh raj
    randall randy
    raymond ray
    rebecca becky becca
    richard rich rick dick richie
    robert rob bob bobby robbie
    rodney rod
    ronald ron
    russell russ
    samantha sam
    samuel sam sammy
    sebastian seb
    siddharth sid
    spyridon spyros
    stanislav stas
    stanley stan
    stephanie steph
    stephen steve steven
    steven steve
    stuart stu
    susan sue susie
    terence terry
    theodore ted theo
    theodoros theo thodoris
    thomas tom tommy
    timothy tim
    tobias tobi toby
    tomasz tomek
    vasileios vasilis vassilis
    victoria vicky
    vincent vince
    vladimir vlad volodya
    vladislav vlad
    vyacheslav slava
    walter walt
    william will bill billy liam
    wojciech wojtek
    xavier xavi
    zachary zach zack zac
"""


def formal_names() -> Iterator[tuple[str, str]]:
    """Yields each nickname with each given name that it may be short for."""
    for formal, *nicknames in map(str.split, _TABLE.strip().splitlines()):
        yield from ((nickname, formal) for nickname in nicknames)
