"""Real Chromium for any test: starting it, a static host, and tabs that remember what went wrong in them."""

import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect, sync_playwright

from tests.programs import program

# Chromium draws its address bar's popups in pages of their own, even headless: a third of a profile's cost.
_UNUSED_FEATURES = "WebUIOmniboxPopup WebUIOmniboxAimPopup PreloadTopChromeWebUI SpareRendererForSitePerProcess"
# Only the last --disable-features counts, so ours repeats those that Playwright turns off.
_OFF_UNDER_PLAYWRIGHT = """
    AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose
    HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter NetworkTimeServiceQuerying OptimizationHints
    PaintHolding PreconnectToSearch SuppressFullscreenFromUnfocusedView ThirdPartyStoragePartitioning
"""
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"),
    f"--disable-features={','.join((_UNUSED_FEATURES + _OFF_UNDER_PLAYWRIGHT).split())}",
]
DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}
PATIENCE = 30_000
_RECORD_TOASTS = """new MutationObserver((_, finding) => {
    const tray = document.querySelector(".toasts"), page = document.documentElement;
    if (!tray) return;
    finding.disconnect();
    const seen = new WeakSet(), isNew = (toast) => toast.checkVisibility() && !seen.has(toast) && seen.add(toast);
    const record = () => [...tray.children].filter(isNew).forEach((toast) =>
        (page.dataset.toasts = `${page.dataset.toasts ?? ""}${toast.className}: ${toast.textContent}\\n`));
    new MutationObserver(record).observe(tray, { childList: true });
    record();
}).observe(document, { childList: true, subtree: true })"""


def has_toasted(page, text, tone=""):
    """Waits until the page or frame has shown this toast. A toast lasts seconds, so looking for it would be a race."""
    expect(page.locator("html")).to_have_attribute("data-toasts", re.compile(f"{tone}: .*{re.escape(text)}"))


def told_of_updates(page, times):
    """Waits until the page or frame has said that often that the game was updated, and fails if it said so more."""
    root, words = page.locator("html"), "The game was updated"
    if times:
        expect(root).to_have_attribute("data-toasts", re.compile(rf"(?:[\s\S]*?{words}){{{times}}}"))
    assert (root.get_attribute("data-toasts") or "").count(words) == times


@contextmanager
def chromium():
    """Playwright runs an event loop in this thread until the block ends, so `asyncio.run` can't be used inside it."""
    path = program("chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@contextmanager
def static_host(folder, policy=None):
    """The URL of a folder, served with no compression, and under a content security policy if one is given."""

    class Files(SimpleHTTPRequestHandler):
        def end_headers(self):
            if policy:
                self.send_header("Content-Security-Policy", policy)
            super().end_headers()

        def log_message(self, *_):
            """Requests are not logged."""

    class Host(ThreadingHTTPServer):
        request_queue_size = 128  # A page asks for its modules all at once.

    with Host(("127.0.0.1", 0), partial(Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class Tabs:
    """Opens pages, each in a browser profile of its own. A content security violation is a console error."""

    def __init__(self, browser):
        self._browser = browser
        self._contexts = []
        self._expected = []
        self.trouble = []

    def __call__(self, url=None, **options):
        context = self._browser.new_context(**{"viewport": DESKTOP, "reduced_motion": "reduce"} | options)
        self._contexts.append(context)
        context.set_default_timeout(PATIENCE)
        context.add_init_script(_RECORD_TOASTS)
        context.on("weberror", lambda fault: self.trouble.append(fault.error.stack or fault.error.message))
        context.on("console", self._logged)
        context.on("dialog", lambda dialog: (self.trouble.append(dialog.message), dialog.dismiss()))
        page = context.new_page()
        if url:
            page.goto(url)
        return page

    def expecting(self, pattern):
        """Lets pass the console errors that match, such as the one Chromium logs for a status of 409."""
        self._expected.append(pattern)

    def close(self):
        for context in self._contexts:
            context.close()
        unexpected = [text for text in self.trouble if not any(re.search(each, text) for each in self._expected)]
        assert not unexpected, "\n".join(unexpected)

    def _logged(self, message):
        if message.type == "error":
            self.trouble.append(f"{message.text} {message.location['url']}")
