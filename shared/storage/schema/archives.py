"""People and their archives, which outlive a conference, and what is cached of documents."""

from sqlalchemy import JSON, Boolean, Integer, Table, Text

from peerage.shared.storage.schema.columns import Id, key, metadata, optional, owner, required

people = Table("people", metadata, key("id"), owner("organisation_id", "organisations"))

addresses = Table(
    "addresses",
    metadata,
    owner("organisation_id", "organisations", key=True),
    key("address"),
    owner("person_id", "people"),
    required("name", Text, server_default=""),  # the name on this address's latest entry
)

publications = Table(
    "publications",
    metadata,
    owner("person_id", "people", key=True),
    key("key"),
    optional("id", Text),
    required("title", Text),
    required("abstract", Text),
    optional("year", Integer),
    required("authors", JSON),
    required("excluded", Boolean),
    optional("pdf", Id),
    required("document", Id),  # the key of its current text; `key` is that of its first text
    required("origins", JSON, server_default='["unrecorded"]'),  # See `domain.identity`.
)

# What is kept of a publication that its owner has deleted, so that its conflicts still apply.
deleted_publications = Table(
    "deleted_publications",
    metadata,
    owner("person_id", "people", key=True),
    key("key"),
    required("year", Integer),
    required("authors", JSON),
    required("origins", JSON),
)

# The people in DBLP's dump whom a person may be, or the one whom they are confirmed to be.
dblp_namesakes = Table(
    "dblp_namesakes",
    metadata,
    owner("person_id", "people", key=True),
    key("pid"),
    required("name", Text),
    required("affiliations", JSON),
    required("publications", JSON),  # kept so that confirming need not read the dump again
    required("is_confirmed", Boolean),
)

# The text of each distinct PDF, or why it has none.
extractions = Table(
    "extractions",
    metadata,
    owner("organisation_id", "organisations", key=True),
    key("pdf"),
    required("title", Text),
    required("abstract", Text),
    required("body", Text),
    required("pages", Integer),
    optional("error", Text),
    required("version", Integer, server_default="0"),  # of the extractor
    required("hidden_text", Text, server_default=""),  # the start of what a reader cannot see
)

# What the checks need to know of a submission's PDF, as JSON.
inspections = Table(
    "inspections",
    metadata,
    owner("organisation_id", "organisations", key=True),
    key("pdf"),
    required("version", Integer),  # of the code that inspected it
    required("content", Text),
)

# Word counts or embeddings. Row i of the blob belongs to the document whose key is keys[i].
feature_packs = Table(
    "feature_packs",
    metadata,
    owner("organisation_id", "organisations", key=True),
    key("extractor"),
    key("id"),
    required("blob", Id),
    required("keys", JSON),
)
