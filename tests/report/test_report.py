"""Real renders by `ratercheck report`, read as their readers would."""

import hashlib
import re
import subprocess
import zipfile
from pathlib import Path

import pandas as pd
import pypdf
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from playwright.sync_api import expect

from ratercheck import STATISTICS, check, load_study
from ratercheck.report.writing import compose
from tests.report.browser import opened
from tests.support import (
    ROOT,
    SPEC,
    command,
    edit,
    page_text,
    small_frames,
    write_spec,
    write_study,
)

pytestmark = pytest.mark.render
NAMES = [
    "<script>alert(1)</script>",
    "a|b",
    "$x$",
    "@fig-a",
    "{{< env HOME >}}",
    "=1+1",
    "../x",
    "50%_&",
    '`#x` *"y"* \\z',
    "模型",
]


def report(study, out, formats="html"):
    done = command("report", study, "--out", out, "--to", formats)
    complaints = done.stderr.replace(
        "ratercheck: compiling for this machine (first run only)\n", ""
    )
    assert (done.returncode, complaints) == (0, "")
    return out


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(path).pages).split())


def word_text(path):
    with zipfile.ZipFile(path) as archive:
        xml = archive.read("word/document.xml").decode()
    return BeautifulSoup(re.sub("<[^>]+>", "", xml), "html.parser").get_text()


@pytest.fixture(scope="module")
def hanna(public, tmp_path_factory):
    return report(public / "hanna/study.yml", tmp_path_factory.mktemp("hanna"), "html,pdf,docx")


def test_every_format_opens_with_the_computed_findings(hanna):
    best = pd.read_csv(hanna / "leaderboard.csv").iloc[0]
    figures = len(list(hanna.glob("figures/*.png")))
    for text in (
        page_text(hanna / "report.html"),
        pdf_text(hanna / "report.pdf"),
        word_text(hanna / "report.docx"),
    ):
        opening = " ".join(text.split())[:2500]
        assert f"{best.estimate:.3f} (95% CI {best.low:.3f} to {best.high:.3f})" in opening
        assert "1,051" in opening
        assert re.search(rf"Figure\s{figures}\b", text)
        assert not re.search(r"\?@|\{=|:::|\bnan\b|\w\d{4}\?", text)
    with zipfile.ZipFile(hanna / "report.docx") as archive:
        assert sum(name.startswith("word/media/") for name in archive.namelist()) == figures
    assert len(pd.read_csv(hanna / "excluded.csv")) == 1051


def test_figures_and_tables_are_saved_for_a_manuscript(hanna):
    for path in hanna.glob("figures/*.png"):
        assert all(path.with_suffix(ending).stat().st_size for ending in (".pdf", ".svg", ".csv"))
        with Image.open(path) as picture:
            assert round(picture.width / picture.info["dpi"][0] * 25.4) in (85, 170)
            assert round(picture.info["dpi"][0]) == 300
    assert r"\toprule" in (hanna / "tables/leaderboard.tex").read_text(encoding="utf-8")
    images = BeautifulSoup((hanna / "report.html").read_text(encoding="utf-8"), "html.parser")(
        "img"
    )
    assert min(len(image["alt"]) for image in images) > 20


def test_word_has_real_captions_alt_text_and_no_table_in_a_table(hanna):
    with zipfile.ZipFile(hanna / "report.docx") as archive:
        xml = archive.read("word/document.xml").decode()
    tables, figures = (len(list(hanna.glob(files))) for files in ("tables/*", "figures/*.png"))
    assert re.findall("</?w:tbl>", xml) == ["<w:tbl>", "</w:tbl>"] * tables
    for word, style, count in (
        ("Table", "TableCaption", tables),
        ("Figure", "ImageCaption", figures),
    ):
        assert xml.count(f"SEQ {word}") == xml.count(f'w:val="{style}"') == count
    assert len(re.findall('<wp:docPr descr="[^"]{20}', xml)) == figures


def test_every_statistic_cites_the_bibliography():
    keys = re.findall(
        r"@\w+\{(\w+),", (ROOT / "reports/references.bib").read_text(encoding="utf-8")
    )
    assert {statistic.citation for statistic in STATISTICS.values()} <= {*keys, ""}


def test_item_ids_stay_out_of_the_report(hanna):
    for path in (
        hanna / "report.html",
        hanna / "claims.yml",
        *hanna.glob("figures/*.csv"),
        *hanna.glob("tables/*"),
    ):
        assert not re.search(r"[\s\",>]s0\d{3}\b", path.read_text(encoding="utf-8"))


def test_tooltips_equal_the_rounded_tables_and_the_best_comes_first(hanna):
    estimates = pd.read_csv(hanna / "estimates.csv").query("statistic == 'mse'")
    with opened(hanna / "report.html") as page:
        points = page.locator("#explorer .mark-symbol path")
        page.locator("select[name=choose_statistic]").select_option(label="MSE")
        for dimension, rows in estimates.groupby("dimension"):
            label = "Mean" if dimension == "(mean)" else dimension
            page.locator("select[name=choose_dimension]").select_option(label=label)
            expect(points.first).to_have_attribute("aria-label", re.compile(f"{label}: MSE"))
            wanted = [
                f"{row.estimate:.3f} ({row.low:.3f} to {row.high:.3f})"
                for row in rows.sort_values("estimate").itertuples()
            ]
            from_top = sorted(points.all(), key=lambda point: point.bounding_box()["y"])
            assert [p.get_attribute("aria-label").split("MSE ")[1] for p in from_top] == wanted
        from_top[0].hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text(wanted[0])
        from_top[1].focus()
        expect(page.locator("#explorer [role=status]")).to_contain_text(wanted[1])
        page.locator("select[name=choose_f0]").select_option(label="ChatGPT")
        expect(points).to_have_count(4)


def test_a_table_sorts_enlarges_and_downloads(hanna):
    with opened(hanna / "report.html") as page:
        table = page.locator("#tbl-ceiling")
        table.get_by_role("button", name="Difference").click()
        cells = table.locator("tbody td:nth-child(4)").all_inner_texts()
        values = [float(cell.split()[0].replace("−", "-")) for cell in cells]
        assert (len(values), values) == (20, sorted(values))
        for exhibit, label, saved in (
            (table, "LaTeX", "tables/ceiling.tex"),
            (page.locator("#fig-overview"), "SVG", "figures/overview.svg"),
            (page.locator("#fig-overview"), "CSV", "figures/overview.csv"),
        ):
            with page.expect_download() as download:
                exhibit.get_by_role("button", name=label).click()
            assert download.value.path().read_bytes() == (hanna / saved).read_bytes()
        with page.expect_download() as download:
            table.get_by_role("button", name="CSV").click()
        assert len(pd.read_csv(download.value.path())) == 20
        table.get_by_role("button", name="Enlarge").click()
        expect(page.locator("dialog[open] tbody tr")).to_have_count(20)
        page.keyboard.press("Escape")
        expect(table.locator("tbody tr")).to_have_count(20)


def test_the_reports_own_claims_hold(hanna, tmp_path):
    assert command("check", hanna / "claims.yml", "--out", tmp_path).returncode == 0


@pytest.mark.long
def test_a_changed_prediction_changes_the_report_and_fails_its_claims(tmp_path):
    humans, models = small_frames()
    before = report(study := write_study(tmp_path, (humans, models)), tmp_path / "before")
    assert set(check(before / "claims.yml").verdict) == {"holds"}
    models.loc[0, "Hope"] = 1 if models.Hope[0] > 3 else 5
    write_study(tmp_path, (humans, models))
    assert "differs" in set(check(before / "claims.yml").verdict)
    after = report(study, tmp_path / "after")
    findings = [
        page_text(out / "report.html").split("Of the four configurations")[1][:200]
        for out in (before, after)
    ]
    assert findings[0] != findings[1]


def test_a_study_of_labels_goes_from_files_to_report(tmp_path):
    frames = [
        t.assign(
            **{
                d: pd.cut(t[d], [0, 2, 3, 5], labels=["low", "fair", "high"])
                for d in SPEC["dimensions"]
            }
        )
        for t in small_frames()
    ]
    scale = {"categories": ["low", "fair", "high"], "ordered": True}
    study = write_study(
        tmp_path, frames, scale=scale, statistics=[{"ac1": {"weights": "quadratic"}}, "cohen_kappa"]
    )
    out = report(study, tmp_path / "out")
    assert "AC2 (quadratic)" in page_text(out / "report.html")
    assert (out / "figures/confusion.png").exists()
    assert "fair" in (out / "tables/labels.tex").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """A study whose title, models, dimensions, raters and items all have awkward names."""
    folder = tmp_path_factory.mktemp("hostile")
    humans, _ = small_frames()
    models = pd.concat(
        small_frames(seed)[1][:40].assign(model=name) for seed, name in enumerate(NAMES)
    )
    dimensions = {"Warmth": NAMES[6], "Hope": NAMES[4]}
    humans = humans.replace({"coder": dict(zip(["r1", "r2", "r3"], NAMES[:3], strict=True))})
    for name, table in (("humans", humans), ("models", models.rename(columns={"model": NAMES[0]}))):
        table.assign(video=NAMES[0] + table.video).rename(columns=dimensions).to_csv(
            folder / f"{name}.csv"
        )
    changes = {
        "title": " ".join(NAMES),
        "dimensions": list(dimensions.values()),
        "models": {"files": "models.csv", "item": "video", "factors": [NAMES[0]]},
        "contrasts": [{"factor": NAMES[0], "a": NAMES[6], "b": NAMES[5]}],
        "report": {"show_items": True},
    }
    return report(write_spec(folder, SPEC | changes), folder / "out", "html,pdf,docx")


def test_names_stay_text_in_every_format(hostile):
    for text in (
        page_text(hostile / "report.html"),
        pdf_text(hostile / "report.pdf"),
        word_text(hostile / "report.docx"),
    ):
        assert str(Path.home()) not in text
        for name in NAMES[:-1]:
            assert "".join(text.split()).count(name.replace(" ", "")) > 2, name
    assert r"50\%\_\&" in (hostile / "tables/leaderboard.tex").read_text(encoding="utf-8")


def test_names_stay_text_in_spreadsheets_and_file_names(hostile):
    assert {path.name for path in hostile.parent.iterdir()} == {
        "out",
        "study.yml",
        "humans.csv",
        "models.csv",
    }
    assert all(re.fullmatch(r"[\w.-]+", path.name) for path in hostile.rglob("*"))
    for path in hostile.rglob("*.csv"):
        cells = pd.read_csv(path, header=None, dtype=str, keep_default_na=False).stack()
        assert not cells.str.match("[=@]").any(), path
    assert set(check(hostile / "claims.yml").verdict) == {"holds"}


def test_a_cell_leads_to_its_largest_disagreements_when_asked_for(hostile):
    with opened(hostile / "report.html", viewport={"width": 390, "height": 800}) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.locator("select[name^=choose_dimension]").select_option(label=NAMES[4])
        (point := page.locator("#explorer .mark-symbol path").first).click()
        point.hover()
        texts = page.locator("#explorer .mark-text.role-mark text")
        expect(texts.filter(has_text=NAMES[0])).to_have_count(5)


def test_an_audit_has_the_verdicts_counts_and_hashes(tmp_path):
    write_study(tmp_path)
    (tmp_path / "claims.yml").write_text(
        "study: study.yml\nclaims: [{id: '@fig-a', count: items, value: 41}]"
    )
    assert (
        command(
            "check", tmp_path / "claims.yml", "--out", tmp_path / "out", "--to", "pdf"
        ).returncode
        == 1
    )
    text, digest = (
        pdf_text(tmp_path / "out/audit.pdf"),
        hashlib.sha256((tmp_path / "humans.csv").read_bytes()),
    )
    for part in ("@fig-a: differs", "humans.csv: 120 rows", digest.hexdigest(), "Simulated"):
        assert part in text


OWN_CELLS = """
# Our own analysis

```{python}
report.study.estimates("mae").assign(model="<b>x</b>")[["model", "dimension", "estimate"]]
```
"""


@pytest.mark.long
def test_a_copied_page_takes_new_words_a_title_and_a_data_frame(cli, tmp_path):
    write_study(tmp_path, (small_frames()[0][:40], small_frames()[1]), humans={"rater": None})
    assert cli("init", tmp_path, "--quarto")[0] == 0
    edit(tmp_path / "templates/methods.md.j2", "We analysed", "Our sample held")
    edit(page := tmp_path / "report.qmd", "title: Agreement report", "title: Our own paper")
    page.write_text(page.read_text(encoding="utf-8") + OWN_CELLS, encoding="utf-8")
    line = ["quarto", "render", "report.qmd", "--to", "html,typst,docx"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert not re.search("warn", done.stderr, re.IGNORECASE)
    mae = load_study(tmp_path).estimates("mae").estimate[0]
    for text in (
        page_text(tmp_path / "report.html"),
        pdf_text(tmp_path / "report.pdf"),
        word_text(tmp_path / "report.docx"),
    ):
        for words in ("Our sample held 40 items", "Our own paper", "<b>x</b>", f"{mae:.3f}"):
            assert words in text
        for words in ("We analysed", "A small study", "Human reliability"):
            assert words not in text
    with opened(tmp_path / "report.html") as browser:
        expect(browser.locator("#our-own-analysis table")).to_have_count(1)


def test_a_report_does_not_name_the_folders_of_absolute_paths(tmp_path):
    private = tmp_path / "private"
    write_study(private)
    (private / "predictions/Elm-cot.csv").write_text("video\n")
    edit(private / "study.yml", "humans.csv", f"{private}/humans.csv")
    edit(private / "study.yml", "predictions/", f"{private}/predictions/")
    text = str(compose(load_study(private)._data)[1].content()).replace("\\", "")
    assert "private" not in text
    assert all(f"…/{name}.csv" in text for name in ("humans", "Ash_cot", "Elm-cot"))
