"""Rules in the query languages of XML."""

from xarframe.hookspecs import Writer

QUERY_WRITERS: list[Writer] = []
