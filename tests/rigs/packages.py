"""Add to an Office file the parts that the libraries which write such files leave out."""

import zipfile


def amend(name, changes):
    """Each change is a part's new text, or a pair of a text in it and what takes its place."""
    with zipfile.ZipFile(name) as package:
        parts = {part: package.read(part) for part in package.namelist()}
    for part, change in changes.items():
        if isinstance(change, str | bytes):
            parts[part] = change.encode() if isinstance(change, str) else change
        else:
            assert change[0].encode() in parts[part]
            parts[part] = parts[part].replace(*(text.encode() for text in change), 1)
    with zipfile.ZipFile(name, "w") as package:
        for part, content in parts.items():
            package.writestr(part, content)


def related(**targets):
    """Return the change that adds relations, given by their kind, to a part's list of them."""
    links = "".join(
        f'<Relationship Id="{kind}" Type="urn:test/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return "</Relationships>", f"{links}</Relationships>"
