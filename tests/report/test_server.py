import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from splicevar.report.server import create_app
from tests.cli.test_tables import PASTED
from tests.helpers import EXAMPLE, SPLICEVAR

PHONE = {"width": 390, "height": 800}


def test_limits_and_foreign_hosts_are_refused(scorer):
    client = create_app(scorer, ["localhost"]).test_client()
    assert client.get("/", headers={"Host": "elsewhere.example"}).status_code == 400
    assert client.post("/", data={"sequence": "A" * 500_000}).status_code == 413
    assert b"whole numbers" in client.post("/", data={"sequence": PASTED, "before": "x"}, follow_redirects=True).data
    assert b"at most 5,000" in client.get("/", query_string={"variant": "1" * 5001}).data


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium") and not os.environ.get("CI"):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def saved(page, link):
    with page.expect_download() as download:
        page.click(f"a >> text={link}")
    return Path(download.value.path()).read_bytes()


def test_the_page_on_a_phone(browser):
    with subprocess.Popen(shlex.split(f"{SPLICEVAR} serve --port 0"), stderr=subprocess.PIPE, text=True) as server:
        try:
            browse(
                browser.new_page(viewport=PHONE), re.search(r"http://127\.0\.0\.1:\d+/", server.stderr.readline())[0]
            )
        finally:
            server.terminate()
        assert server.stderr.read() == ""


def browse(page, url):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(url)
    expect(page.locator("p").first).to_contain_text("GRCh37")
    for example in page.locator("form a").all_text_contents():
        page.click(f'form a >> text="{example}"')
        expect(page.locator("#result table").first).to_be_visible()

    def submit(name, text):
        page.fill(f"[name={name}]", text)
        page.click(f"form:has([name={name}]) button")

    submit("variant", "20\t419751\trs1\tC\tT\t50\tPASS\tAF=0.5\tGT\t0/1")
    expect(page).to_have_title("NM_144628(TBC1D20):c.956+1G>A - splicevar")
    assert page.evaluate("document.querySelector('img').decode().then(() => true)") and fits(page)
    assert saved(page, "SVG").startswith(b"<svg") and saved(page, "PNG").startswith(b"\x89PNG")
    assert b"\texon_skipping\t" in saved(page, "table of outcomes")
    address = page.url

    page.fill("[name=before]", "112")
    submit("gene", "tbc1d20")
    expect(page).to_have_title("Exons of tbc1d20 - splicevar")
    assert [text for text in page.locator("td:nth-child(1)").all_text_contents() if text != "other"] == list("234567")
    expect(page.locator("td:nth-child(2)").first).to_be_in_viewport()
    assert "419751" in page.input_value("[name=variant]") and fits(page)
    page.click("th >> text=Length")
    lengths = [int(text) for text in page.locator("td:nth-child(7)").all_text_contents()]
    assert lengths == sorted(lengths)

    page.fill("[name=after]", "1,416")
    submit("sequence", PASTED)
    expect(page.locator("tbody tr")).to_have_count(1)
    page.reload()
    expect(page.locator("tbody tr")).to_have_count(1)
    page.go_back()
    page.go_back()
    expect(page.locator("#sentence")).to_contain_text("destroys the donor")
    assert page.url == address and not errors

    submit("variant", '"><img src=x>')
    expect(page.locator(".error")).to_contain_text("><img src=x>")
    assert not page.locator("img").count() and all(request.startswith((url, "data:")) for request in requests)


def test_the_report_sorts_and_filters_on_a_phone(browser, run, tmp_path):
    run("explain", EXAMPLE, "-o", tmp_path / "report.html", "--pictures", 1)
    page = browser.new_page(viewport=PHONE)
    page.goto((tmp_path / "report.html").as_uri())

    def column(name):
        return page.locator(f"td[data-label={name}]:visible").all_text_contents()

    page.click("summary")
    assert page.locator("img").bounding_box()["width"] > 600 and fits(page)
    assert len(scores := column("Score")) > 5 and scores == sorted(scores, reverse=True)
    page.click("th >> text=Gene")
    assert column("Gene") == sorted(column("Gene"))
    page.fill("#filter", "rbck1, tbc1d20")
    assert set(column("Gene")) == {"RBCK1", "TBC1D20"}
