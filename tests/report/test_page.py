import pytest
from browsing import browser_page

pytestmark = pytest.mark.slow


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
        assert page.evaluate("document.documentElement.scrollWidth") == 375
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
