import pytest

from tests.browser.driver import Visitor, app_command, chromium, free_port, serving


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    port, workspace = free_port(), tmp_path_factory.mktemp("workspace")
    with serving(app_command(port, workspace), port, cwd=workspace):
        yield port, workspace


@pytest.fixture
def visitor(browser, server, tmp_path):
    visitor = Visitor(browser, *server)
    crashes, strangers = [], []
    visitor.page.on("pageerror", lambda error: crashes.append(error))
    visitor.page.on("request", lambda request: strangers.append(request.url))
    visitor.page.on("console", lambda message: message.type == "error" and print(message.text))
    yield visitor
    # Pytest shows this if the test has failed.
    print(visitor.page.url, visitor.page.locator("body").inner_text()[:600])
    visitor.page.screenshot(path=tmp_path / "last.png")
    exceptions = visitor.page.get_by_test_id("stException").count()
    visitor.context.close()
    assert not exceptions
    assert not crashes
    own = (visitor.address, "data:", "blob:")
    assert [url for url in strangers if not url.startswith(own)] == []
