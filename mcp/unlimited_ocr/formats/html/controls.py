"""What the controls of a form show."""

from .tree import Node


def control_text(node: Node) -> str:
    attrs = node.attrs
    if node.tag == "textarea":
        return node.text()
    if node.tag == "select":
        options = [option for option in node.walk() if option.tag == "option"]
        chosen = [option for option in options if "selected" in option.attrs]
        shown = chosen or options[:1] * ("multiple" not in attrs)
        return ", ".join(option.attrs.get("label") or option.text().strip() for option in shown)
    kind, on = attrs.get("type", "").lower(), "checked" in attrs
    if kind == "checkbox":
        return "[x]" if on else "[ ]"
    if kind == "radio":
        return "(•)" if on else "( )"
    return "" if kind in ("hidden", "password", "file", "image") else attrs.get("value", "")
