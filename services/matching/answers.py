"""The questions that matching answers."""

from peerage.services.matching import replacements, revising
from peerage.shared.api.assignments import SwapCheck, WhoElse
from peerage.shared.questions import Answers

ANSWERS: Answers = {SwapCheck: revising.check_swaps, WhoElse: replacements.candidates}
