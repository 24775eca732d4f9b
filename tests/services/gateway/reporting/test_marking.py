from peerage.services.gateway.reporting.marking import marked


def test_shared_passages_and_phrases_are_marked_and_no_text_is_lost():
    text = "We show that moss grows on the north side. See Fern\nGraphs (2020). It is so."
    parts = marked(text, "MOSS grows on the north-side. It is so.", ["fern graphs (2020)", " "])
    assert "".join(part for part, _ in parts) == text
    assert [part for part, is_marked in parts if is_marked] == [
        "moss grows on the north side",
        "Fern\nGraphs (2020)",
    ]
