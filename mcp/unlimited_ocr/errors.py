"""The errors that users see. Each message says what failed and what to do about it."""


class OcrError(Exception):
    pass


class UsageError(OcrError):
    """The request itself is wrong. The command line exits with 2."""


class UnavailableError(OcrError):
    """A backend cannot work at all, so trying the next page or image is of no use."""


class CancelledError(Exception):
    """The caller no longer wants the answer."""


def reason(error: BaseException) -> str:
    """Return what an operating system or library error says, without its number."""
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


def about_input(label: str, error: OcrError) -> OcrError:
    """Say which input an error is about, unless it would be the same for any."""
    return (
        error
        if isinstance(error, UnavailableError)
        else OcrError(f"Cannot read {label[:300]}: {error}")
    )
