import shutil

import pytest

import penux_bench
from tests.leaderboard.chromium import opened

SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="85.0mm" height="40mm">
<title>ROC &lt;b&gt;curves</title><desc>Of &lt;i&gt;all.</desc></svg>"""


def test_a_run_shows_a_short_table_and_draws_its_figures(protocol_run, tmp_path):
    run = protocol_run("post-ercp")
    folder = shutil.copytree(run.path, tmp_path / "run", ignore=shutil.ignore_patterns("figures"))
    run = penux_bench.Run(folder)
    run.manifest["audit"]["outcome"] = "<u>outcome"
    assert not run.figures and "penux_bench.report(run) draws them" in run._repr_html_()
    with pytest.raises(KeyError, match="report"):
        run.figures["roc"]
    (folder / "manuscript/figures").mkdir()
    (folder / "manuscript/figures/roc.svg").write_text(SVG)
    roc = run.figures["roc"]
    assert (roc.caption, roc._repr_svg_(), roc.path.name) == ("Of <i>all.", SVG, "roc.svg")
    (cell := tmp_path / "cell.html").write_text(run._repr_html_(), "utf-8-sig")
    with opened(cell) as page:
        quoted = run.leaderboard.set_index("pipeline").loc[run.recommended]
        [marked] = page.locator("tr[style]").all_inner_texts()
        assert "Recommended" in marked and f"{quoted.auc:.3f} ({quoted.auc_low:.3f}" in marked
        assert page.locator("tbody").last.locator("tr").count() < len(run.leaderboard)
        assert page.inner_text("figcaption") == "ROC <b>curves. Of <i>all."
        assert page.evaluate("document.images[0].naturalWidth") > 0
        assert "<u>outcome" in page.inner_text("p")
