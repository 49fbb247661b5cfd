"""The function of `row-repeats`."""

from urllib.parse import urlsplit


def host(url: str) -> str | None:
    return urlsplit(url).hostname
