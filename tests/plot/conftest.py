import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("There is no chromium on the PATH.")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    flags = ["--disable-background-networking"] + ["--no-sandbox"] * is_root
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)
