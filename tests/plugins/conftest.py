from support.browser import chromium, page, tabs  # noqa: F401
