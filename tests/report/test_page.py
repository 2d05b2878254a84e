import re

import pytest
from browsing import browser_page
from report.shapes import sections_of

from emobias.reporting.page import Report

pytestmark = pytest.mark.slow
TERMS = {
    "R²": "of the variation",
    "F1": "score out of 100",
    "alpha": "0 is chance",
    "PEB": "Personal Emotional Bias",
    "Personal Emotional Bias": "how far above or below others",
    "NPMI": "normalised pointwise mutual information",
    "history": "past ratings",
    "mitigation": "leans less on topics",
}
# The upright labels of each visible figure: those that overlap or leave it, and the size of the smallest on the screen.
LABELS = """() => {
  const faults = [], sizes = [];
  for (const svg of [...document.querySelectorAll("svg")].filter(svg => svg.checkVisibility())) {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text:not([opacity='0'])")]
      .filter(text => text.getScreenCTM().b === 0)
      .map(text => ({text, box: text.getBoundingClientRect()}));
    labels.forEach(({text, box}, place) => {
      sizes.push(parseFloat(text.getAttribute("font-size")) * text.getScreenCTM().a);
      if (box.left < frame.left - 1 || box.right > frame.right + 1) faults.push(text.textContent);
      for (const other of labels.slice(0, place)) {
        const across = Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left);
        const down = Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top);
        if (across > 1 && down > 3) faults.push(`${text.textContent} on ${other.text.textContent}`);
      }
    });
  }
  return [faults, Math.min(...sizes)];
}"""

# What a phone would have to scroll to, with everything unfolded.
CUT_OFF = """() => [...document.querySelectorAll("html, .scroll, td, li")]
  .filter(one => one.scrollWidth > one.clientWidth + 1 && one.checkVisibility())
  .map(one => one.outerHTML.slice(0, 200))"""
UNFOLD = "document.querySelectorAll('details').forEach(one => one.open = true)"


@pytest.mark.parametrize("name", ["results/study/report.html", "overview.html"])
def test_a_page_is_whole_offline_at_phone_width_and_in_print(workspace, name):
    with browser_page(viewport={"width": 375, "height": 700}, offline=True) as page:
        asked, complaints = [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((workspace / name).as_uri())
        assert (len(asked), complaints) == (1, [])
        assert page.locator(".findings li").count() >= 2
        assert page.locator("svg title").count() >= 4
        page.evaluate(UNFOLD)
        assert page.evaluate(CUT_OFF) == []
        page.reload()
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 700, "height": 1000})
        assert page.evaluate("document.documentElement.scrollWidth") == 700
        assert all(table.is_visible() for table in page.locator("table").all())


def test_users_names_stay_text_and_downloads_are_the_exports(workspace):
    with browser_page() as page:
        page.goto((workspace / "results/study/report.html").as_uri())
        assert "=<b>fear</b> & 100%" in page.inner_text("body")
        assert page.locator("b, script").count() == 0
        for kind in ("CSV", "LaTeX", "SVG"):
            with page.expect_download() as saving:
                page.get_by_role("link", name=kind, exact=True).first.click()
            exported = workspace / "results/study/exports" / saving.value.suggested_filename
            assert saving.value.path().read_bytes() == exported.read_bytes()


@pytest.mark.parametrize(("dimensions", "topics", "classes"), [(1, 3, 2), (21, 30, 21)])
def test_labels_are_legible_and_apart_at_any_size(dimensions, topics, classes):
    with browser_page() as page:
        page.set_content(Report("simulated", sections_of(dimensions, topics, classes), True).html)
        page.evaluate(UNFOLD)
        figures = page.locator("figure:has(svg)").count()
        for media, width, least in (("screen", 1000, 9), ("screen", 375, 8), ("print", 700, 7)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 900})
            faults, smallest = page.evaluate(LABELS)
            assert faults == []
            assert round(smallest, 1) >= least
            assert page.locator("svg:visible").count() == figures
            assert page.evaluate("document.documentElement.scrollWidth") == width
            assert width == 1000 or page.evaluate(CUT_OFF) == []


def test_hovering_on_a_cells_number_reaches_the_cell():
    with browser_page() as page:
        page.set_content(Report("simulated", sections_of(1, 3, 2)[-2:], True).html)
        label = page.locator(".for-all text", has_text="−0.20")
        label.scroll_into_view_if_needed()
        under = label.evaluate(
            "text => { const box = text.getBoundingClientRect();"
            "return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).textContent }"
        )
        assert "NPMI: −0.20" in under


@pytest.mark.parametrize("framed", [False, True], ids=["file", "notebook"])
def test_a_cell_leads_to_its_texts(tmp_path, framed):
    report = Report("simulated", sections_of(1, 3, 2)[-2:], True)
    (tmp_path / "page.html").write_text(report._repr_html_() if framed else report.html, encoding="utf-8-sig")
    with browser_page() as page:
        page.goto((tmp_path / "page.html").as_uri())
        frame = page.frames[-1]
        assert not frame.get_by_text("joy 0 on 1:").is_visible()
        frame.locator(".for-all a", has_text="NPMI: −0.20").click()
        frame.locator(":target").get_by_text("joy 0 on 1:").wait_for(timeout=10_000)


def test_the_first_screen_has_the_answers_and_the_steps(workspace):
    with browser_page(viewport={"width": 1280, "height": 800}) as page:
        page.goto((workspace / "results/study/report.html").as_uri())
        steps = page.locator(".next").bounding_box()
        assert steps["y"] + steps["height"] <= 800
        assert not re.search("R²|F1|alpha|PEB|NPMI|PROFILE|gold|layer", page.inner_text(".answers"))
        for answer in page.locator(".answers > div").all():
            assert re.search(r"\[−?[\d.]+,\s−?[\d.]+\]", answer.inner_text())
            assert page.locator(answer.get_by_role("link").get_attribute("href")).count() == 1
        page.evaluate(UNFOLD)
        text = page.inner_text("body").replace(page.inner_text("nav"), "")
        for term, meaning in TERMS.items():
            first = text.index(term)
            assert meaning in text[max(first - 150, 0) : first + 250], term
