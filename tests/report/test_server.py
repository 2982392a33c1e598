import os
import re
import shlex
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from splicevar.report.server import create_app
from tests.cli.test_tables import PASTED
from tests.helpers import SPLICEVAR


def test_limits_and_foreign_hosts_are_refused(scorer):
    client = create_app(scorer, ["localhost"]).test_client()
    assert client.get("/", headers={"Host": "elsewhere.example"}).status_code == 400
    assert client.post("/", data={"sequence": "A" * 500_000}).status_code == 413
    assert b"whole numbers" in client.post("/", data={"sequence": PASTED, "before": "x"}).data
    assert b"at most 5,000" in client.post("/", data={"variant": "1" * 5001}).data


@pytest.mark.skipif(not shutil.which("chromium") and not os.environ.get("CI"), reason="needs chromium")
def test_the_page_in_a_browser():
    with subprocess.Popen(shlex.split(f"{SPLICEVAR} serve --port 0"), stderr=subprocess.PIPE, text=True) as server:
        try:
            with sync_playwright() as playwright:
                url = re.search(r"http://127\.0\.0\.1:\d+/", server.stderr.readline())[0]
                browse(playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), url)
        finally:
            server.terminate()


def browse(page, url):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(url)

    def submit(name, text):
        page.fill(f"[name={name}]", text)
        page.click(f"form:has([name={name}]) button")

    submit("variant", "chr20:g.398575G>A")
    expect(page.locator("#sentence")).to_contain_text("destroys the donor")
    assert page.evaluate("document.querySelector('img').decode().then(() => true)")

    submit("gene", "rbck1")
    page.click("th >> text=length")
    lengths = [int(text) for text in page.locator("td:nth-child(9)").all_text_contents()]
    assert len(lengths) > 5 and lengths == sorted(lengths)

    page.fill("[name=before]", "112")
    page.fill("[name=after]", "1,416")
    submit("sequence", PASTED)
    expect(page.locator("tbody tr")).to_have_count(1)
    assert not errors

    submit("variant", '"><img src=x>')
    expect(page.locator(".error")).to_contain_text('"><img src=x>')
    assert not page.locator("img").count() and all(request.startswith((url, "data:")) for request in requests)
