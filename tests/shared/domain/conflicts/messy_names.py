"""Synthetic people's names, as frequent as in their countries, and the ways to type each.

A word is written `usual/other/other`, with its other transliterations and scripts. A word's
frequency falls with its place in its list, and a share of family names is invented, as the long
tail of rare names.
"""

import unicodedata
from functools import cache
from itertools import accumulate
from typing import NamedTuple


class Culture(NamedTuple):
    share: int  # of all places, in percent
    rare: float  # the share of people with an invented family name
    endings: str  # of the invented family names
    given: str
    family: str


CULTURES = {
    "China": Culture(
        38,
        0,
        "",
        "wei/伟 jing/静 yu/宇 xin/欣 jun/军 yang/洋 "
        "hao/浩 lei/磊 jie/杰 ming/明 hui/辉 yi/毅 xiao/晓 "
        "yan/艳 li/丽 tao/涛 bo/波 peng/鹏 fei/飞 hong/红 jia/佳 zhi/志 wen/文 qiang/强 chao/超 "
        "kai/凯 ying/英 lin/琳 feng/峰 bin/斌 rui/瑞 yong/勇 jian/建 hua/华 cheng/成 long/龙 "
        "dong/东 min/敏 ping/平 qing/青 xiang/翔 zhen/振 yun/云 tian/天 meng/梦 ning/宁 na/娜 "
        "gang/刚 hai/海 shu/淑 xuan/轩 ze/泽 zi/子 han/涵 ting/婷 guo/国 kun/坤 song/松 fang/芳 "
        "yue/悦 si/思 qi/琪 sheng/胜 liang/亮 xue/雪 yuan/远 jin/金 chun/春 ran/然 shuai/帅",
        "Wang/王 Li/李 Zhang/张 Liu/刘 Chen/陈 Yang/杨 Huang/黄 Zhao/赵 Wu/吴 Zhou/周 Xu/徐 "
        "Sun/孙 Ma/马 Zhu/朱 Hu/胡 Guo/郭 He/何 Lin/林 Gao/高 Luo/罗 Zheng/郑 Liang/梁 Xie/谢 "
        "Song/宋 Tang/唐 Han/韩 Deng/邓 Feng/冯 Cao/曹 "
        "Peng/彭 Xiao/肖 Tian/田 Dong/董 Pan/潘 Yuan/袁 "
        "Cai/蔡 Jiang/蒋 Yu/余 Du/杜 Ye/叶 Cheng/程 Wei/魏 Su/苏 Lü/Lv/吕 Ding/丁 Ren/任 Lu/卢 "
        "Yao/姚 Shen/沈 Zhong/钟 Cui/崔 Tan/谭 Fan/范 Liao/廖 Shi/石 Jin/金 Jia/贾 Xia/夏 Fu/付 "
        "Fang/方 Zou/邹 Xiong/熊 Bai/白 Meng/孟 Qin/秦 Qiu/邱 Hou/侯 Yin/尹 Xue/薛 Duan/段",
    ),
    "South Korea": Culture(
        5,
        0,
        "",
        "min/민 ji/지 hyun/hyeon/현 jun/joon/준 young/yeong/영 "
        "soo/su/수 jin/진 sung/seong/성 jae/재 "
        "woo/우 ho/호 eun/은 dong/동 sang/상 hee/희 seung/승 won/원 kyung/gyeong/경 tae/태 seo/서 "
        "hoon/hun/훈 yeon/연 hye/혜 chan/찬 ha/하 jong/종 ki/기 hwan/환 mi/미 chul/cheol/철",
        "Kim/김 Lee/Yi/이 Park/박 Choi/최 Jung/Jeong/정 "
        "Kang/강 Cho/Jo/조 Yoon/Yun/윤 Jang/장 Lim/임 "
        "Han/한 Oh/오 Seo/서 Shin/신 Kwon/권 Hwang/황 Ahn/안 Song/송 Hong/홍 Bae/배",
    ),
    "India": Culture(
        9,
        0.5,
        "an kar appa wal jee",
        "Amit Rahul Priya Sanjay Anil Deepak Pooja Ravi Suresh Neha Vijay Arun Ankit Lakshmi/Laxmi "
        "Abhishek Divya Karthik Manoj Sneha Vivek Ashok Anjali Rohit Srinivas Gaurav Kavita Nitin "
        "Pradeep Swati Harish Aditya Meera Siddharth Tanvi Varun Ishaan Pranav Shreya Mohan Uma",
        "Kumar Singh Sharma Gupta Patel Das Reddy Jain Rao Agarwal/Agrawal Mishra Verma Nair Shah "
        "Joshi Iyer Banerjee Ghosh Chowdhury/Choudhury Mehta",
    ),
    "Spain": Culture(
        7,
        0.4,
        "ez ón ero illa eño",
        "José María Juan Ana Carlos Luis Javier Laura Miguel Jesús Lucía Andrés Sofía Pablo Marta "
        "Raúl Inés Diego Elena Álvaro Nuria Sergio Rocío Iñigo Alberto Beatriz Óscar Pilar",
        "García Rodríguez González Fernández López Martínez Sánchez Pérez Gómez Martín Jiménez "
        "Ruiz Hernández Díaz Moreno Muñoz Álvarez Romero Navarro Ibáñez",
    ),
    "Egypt": Culture(
        5,
        0.5,
        "awi ani oud eed",
        "Mohamed/Muhammad/Mohammed Ahmed/Ahmad Ali Mahmoud/Mahmud Omar Fatima/Fatma Khaled/Khalid "
        "Youssef/Yusuf Sara Mostafa/Mustafa Amr Nour Tarek/Tariq Heba Karim Layla Walid Rania Sami",
        "Hassan/Hasan Ibrahim Hussein/Hussain Al-Sayed/El-Sayed/Elsayed Abdullah/Abdallah Saleh "
        "Mansour Khalil Al-Masri/Almasri Haddad Nasser Osman",
    ),
    "Russia": Culture(
        3,
        0.6,
        "ov in enko sky",
        "Alexander/Aleksandr/Александр Sergey/Sergei/Сергей Dmitry/Dmitrii/Дмитрий Olga/Ольга "
        "Andrey/Andrei/Андрей Elena/Елена Ivan/Иван Mikhail/Михаил Yuri/Yury/Юрий Anna/Анна "
        "Pavel/Павел Maxim/Maksim/Максим Natalia/Natalya/Наталья Igor/Игорь Oleg/Олег",
        "Ivanov/Иванов Smirnov/Смирнов Kuznetsov/Кузнецов Popov/Попов Sokolov/Соколов "
        "Vasiliev/Vasilyev/Васильев Petrov/Петров Fedorov/Fyodorov/Фёдоров Zhukov/Жуков",
    ),
    "Poland": Culture(
        3,
        0.7,
        "ski czyk ała ić",
        "Piotr Anna Łukasz Paweł Michał Katarzyna Tomasz Małgorzata Jiří Krzysztof Agnieszka Jakub "
        "Wojciech Zofia Tomáš Miloš Marek Ewa",
        "Nowak Kowalski Wiśniewski Wójcik Kamiński Dvořák Zieliński Szymański Woźniak Đorđević",
    ),
    "Norway": Culture(
        3,
        0.6,
        "sen ström gård ø",
        "Lars Anders Søren Ingrid Bjørn Erik Åsa Jørgen Kari Mikkel Sigrid Håkon Päivi Nils Liv",
        "Hansen Johansen Olsen Sørensen Lindström Jørgensen Bæk Ødegård Mäkinen Nygård",
    ),
    "Germany": Culture(
        8,
        0.75,
        "mann er bäck höfer berg",
        "Michael Thomas Andreas Jürgen Julia Stefan Jörg Katharina Matthias Sabine Björn Jan Lena "
        "Florian Uwe Anja Tobias Günter Felix Heike Lukas Maren Sven Birgit",
        "Müller Schmidt Schneider Fischer Weber Schäfer Groß Köhler van_der_Berg de_Vries von_Arx",
    ),
    "USA": Culture(
        19,
        0.75,
        "son ley ton ford well",
        "David John Michael James Sarah Robert Emily Daniel William Jennifer Mark Laura Paul Emma "
        "Andrew Rachel Peter Hannah Brian Karen Kevin Alice Eric Megan Jason Claire Ryan Grace "
        "Samuel Olivia Nathan Chloe Adam Ruth Ethan Julie Simon Diana Owen Naomi",
        "Smith Johnson Williams Brown Jones Miller Davis Wilson Taylor Lee O'Neil McDonald Ng",
    ),
}
SYLLABLES = [
    start + vowel + end
    for start in "b br d f g h k kr l m n p r s st t v z".split()
    for vowel in "aeiou"
    for end in ("", "l", "n", "r")
]
WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "Ø": "Oe"})
PLAIN = str.maketrans(
    {"ł": "l", "Ł": "L", "ø": "o", "Ø": "O", "æ": "ae", "ß": "ss", "đ": "d", "Đ": "D"}
)


class Name(NamedTuple):
    country: str
    given: list[list[str]]  # the spellings of each syllable, or of the one word
    middle: str
    family: list[str]
    second_family: str


def unaccented(text):
    letters = unicodedata.normalize("NFD", text.translate(PLAIN))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def invented(random, syllables=2):
    return "".join(random.choices(SYLLABLES, k=syllables)).title()


@cache
def _frequencies(words):
    spellings = [word.replace("_", " ").split("/") for word in words.split()]
    return spellings, list(accumulate(1 / (rank + 4) for rank in range(len(spellings))))


def _draw(random, words):
    spellings, weights = _frequencies(words)
    return random.choices(spellings, cum_weights=weights)[0]


def draw_name(random, country):
    culture = CULTURES[country]

    def family():
        if random.random() < culture.rare:
            return [invented(random) + random.choice(culture.endings.split())]
        return _draw(random, culture.family)

    has_two = country == "South Korea" or (country == "China" and random.random() < 0.8)
    given = [_draw(random, culture.given) for _ in range(1 + has_two)]
    has_middle = culture.rare and random.random() < 0.25
    middle = _draw(random, culture.given)[0] if has_middle else ""
    return Name(country, given, middle, family(), family()[0] if country == "Spain" else "")


def _is_latin(word):
    return word[0] < "\u0370"


def _in_own_script(name):
    given, family = "".join(part[-1] for part in name.given), name.family[-1]
    if _is_latin(given) or _is_latin(family):
        return None
    return f"{given} {family}" if name.country == "Russia" else family + given


def spell_name(random, name, *, may_invert=True, initials=0.04):
    """One of the ways in which a name is typed. Most are the usual one."""
    chance = random.random
    if chance() < 0.015 and (native := _in_own_script(name)):
        return native
    is_varied = chance() < 0.1

    def word(spellings):
        return random.choice([*filter(_is_latin, spellings)]) if is_varied else spellings[0]

    joint = (
        random.choice("- ") if chance() < (0.5 if name.country == "South Korea" else 0.04) else ""
    )
    given, family = joint.join(map(word, name.given)).title(), word(name.family)
    if name.second_family and chance() < 0.6:
        family += random.choice("  -") + name.second_family
    if chance() < initials:
        given = "-".join(part[0] + "." for part in given.split("-"))
    if name.middle and chance() < 0.5:
        given += " " + random.choice([name.middle, name.middle[0] + ".", name.middle[0]])
    forms = {f"{given} {family}": 84, f"{given} {family.upper()}": 3, f"Dr. {given} {family}": 1}
    forms[f"{family}, {given}"] = 7 * may_invert
    forms[f"{family} {given}"] = 1 if CULTURES[name.country].rare else 8
    forms[f"Prof. Dr. {given} {family}"] = 0.5
    forms[f"{given} {family}, PhD"] = 0.5 * may_invert
    return retyped(random, random.choices([*forms], [*forms.values()])[0])


def retyped(random, text):
    """The text, now and then without its accents or in another letter case."""
    if not text.isascii() and (draw := random.random()) < 0.4:
        text = unaccented(text.translate(WRITTEN_OUT) if draw < 0.12 else text)
    draw = random.random()
    return text.upper() if draw < 0.03 else text.lower() if draw < 0.05 else text
