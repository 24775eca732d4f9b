from peerage.cli.terminal import progress_bar


def test_a_steps_advice_is_printed_once_and_its_state_whenever_it_changes(capsys):
    with progress_bar("Scoring") as update:
        for fraction, left in [(0, "2 hours"), (0.1, "2 hours"), (0.5, "1 hour")]:
            update(fraction, f"Embedding: {left} left. Set scoring.quick. It costs a little.")
    assert capsys.readouterr().err.strip().splitlines() == [
        "[  0%] Scoring",
        "[  0%] Embedding: 2 hours left",
        "Set scoring.quick. It costs a little.",
        "[ 50%] Embedding: 1 hour left",
    ]
