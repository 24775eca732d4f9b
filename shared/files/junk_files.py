"""The files that operating systems and editors leave in a folder."""


def is_junk(name: str) -> bool:
    hidden = name.startswith((".", "~$"))
    return hidden or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")
