"""Read a page's HTML without a browser."""

import copy
import re

from markupsafe import Markup

from penux_leaderboard.page import page_html


def variant(run, **tables):
    """A copy of the run to alter. A table given as None is left out."""
    other = copy.copy(run)
    other.manifest = copy.deepcopy(run.manifest)
    other.tables = {name: t for name, t in (run.tables | tables).items() if t is not None}
    return other


def markup(run):
    return page_html(run).partition("<body>")[2].partition("<script")[0]


def words(html):
    return Markup(html).striptags()


def paragraphs(run, tone):
    return " ".join(map(words, re.findall(f'<p class="{tone}">(.*?)</p>', markup(run))))
