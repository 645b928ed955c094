"""The explorer on a free loopback port, and a headless Chromium that stays off the network."""

import shutil
import threading
from contextlib import contextmanager

import urlyard
from urlyard.web.app import explorer
from urlyard.web.server import address_of, listen, server_for

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# This replaces Playwright's list. They use the network, or take time that a test does not need.
_UNUSED_FEATURES = (
    "MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,HttpsUpgrades,AimEnabled,LensOverlay,"
    "PaintHolding,RenderDocument,SpareRendererForSitePerProcess,InitialWebUI,WebUIReloadButton,"
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup"
)
_LEAN = ["--disable-gpu", "--disable-software-rasterizer", f"--disable-features={_UNUSED_FEATURES}"]


@contextmanager
def serving(db, token=None, wait=10, timeout=120):
    """Gives the explorer's origin, with no final slash."""
    yard = urlyard.open(db, wait=wait, timeout=timeout)
    server = server_for(explorer(yard, yard, token))
    with listen("127.0.0.1", 0, token) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield address_of(listener).rstrip("/")
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE + _LEAN) as browser,
    ):
        yield browser


@contextmanager
def chromium_profile(folder):
    """A browser that keeps its history in `folder`."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launch = playwright.chromium.launch_persistent_context
        with launch(folder, executable_path=CHROMIUM, args=_OFFLINE) as browser:
            yield browser
