"""The questions that scoring answers."""

from peerage.services.scoring import explanation, lookup
from peerage.shared.api.expertise import Ranking, ScoreRequest, WhatTopics, WhyThisScore
from peerage.shared.questions import Answers

ANSWERS: Answers = {
    Ranking: lookup.rank,
    ScoreRequest: lookup.table,
    WhyThisScore: explanation.explain,
    WhatTopics: explanation.topics,
}
