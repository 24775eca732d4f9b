"""Review forms, which are settings as well as rules. `domain.forms` defines them."""

from peerage.shared.domain.forms import AWARD, IJCNN, PLAIN, Form, FormQuestion, Name

__all__ = ["AWARD", "IJCNN", "PLAIN", "Form", "FormQuestion", "Name"]
