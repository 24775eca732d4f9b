"""A distribution in a result."""

from pydantic import BaseModel, Field


class Histogram(BaseModel):
    edges: list[float] = Field(examples=[[0, 0.5, 1]])
    counts: list[int] = Field(examples=[[12, 30]])
