"""The settings for checking the submissions."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from peerage.shared.api.base import example
from peerage.shared.api.sections import Section, between_commas
from peerage.shared.domain.fields import Count, Id

Headings = Annotated[list[Id], BeforeValidator(between_commas), Field(max_length=100)]


class CheckSettings(Section):
    model_config = example(max_pages=9, required_sections=["Limitations"])

    max_pages: Annotated[Count, Field(ge=1)] | None = Field(
        None, description="The most pages of main text."
    )
    anonymous: bool = Field(True, description="Whether submissions must not name their authors.")
    required_sections: Headings = Field([], description="Headings that every paper must have.")
    exempt_sections: Headings = Field(
        [
            *("References", "Bibliography", "Acknowledgements", "Ethics", "Reproducibility"),
            *("Limitations", "Impact", "Appendix", "Supplementary material", "Checklist"),
            *("Use of LLMs", "Author contributions", "Funding", "Competing interests"),
            *("Data availability", "Code availability"),
        ],
        description="The headings at which the main text ends.",
    )
    max_submissions_per_author: Annotated[Count, Field(ge=1)] | None = None
    template_paper: Id | None = Field(
        None,
        description="A paper whose layout is right. By default the commonest layout is taken.",
    )
    other_conferences: bool = Field(
        False, description="Also look for duplicates in the organisation's other conferences."
    )
