"""Who can reach the app, whom its pages ask, and what becomes of markup in a table."""

import os
from http.client import HTTPConnection

import psutil
from playwright.sync_api import expect

import graphbuilder
from graphbuilder.training.run import Run
from tests.browser.driver import app_command, free_port, serving
from tests.network.graphs import dense, head, ids, layer, project, reads

SOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}
SPELLINGS = ["<img src=/seen>", "![a](/seen)", "<a href='/seen'>a</a>", '</script>"$x$ :red[a]']
SIGNS = "img[src*=seen], a[href*=seen], a[*|href*=seen], .katex"


def addresses(port):
    sockets = [c for c in psutil.net_connections("tcp") if c.status == psutil.CONN_LISTEN]
    return {c.laddr.ip for c in sockets if c.laddr.port == port}


def answers(port, name):
    """The statuses of a page and of Streamlit's socket, asked for under this name."""
    found = []
    for path, headers in (("/", {}), ("/_stcore/stream", SOCKET)):
        connection = HTTPConnection("127.0.0.1", port, timeout=20)
        connection.request("GET", path, headers={"Host": f"{name}:{port}", **headers})
        found.append(connection.getresponse().status)
        connection.close()
    return found


def test_the_server_listens_on_localhost_and_answers_to_no_other_name(server):
    port, _ = server
    assert addresses(port) == {"127.0.0.1"}
    assert answers(port, "localhost") == [200, 101]
    assert min(answers(port, "other.invalid")) >= 400


def test_settings_meant_for_another_streamlit_app_do_not_open_it(tmp_path):
    port = free_port()
    others = {"STREAMLIT_SERVER_ADDRESS": "0.0.0.0", "STREAMLIT_SERVER_ALLOWED_HOSTS": "*"}
    with serving(app_command(port, tmp_path), port, env=os.environ | others):
        assert addresses(port) == {"127.0.0.1"}
        assert min(answers(port, "other.invalid")) >= 400


def test_an_address_that_is_asked_for_is_its_only_name_and_it_warns(tmp_path):
    port, told = free_port(), tmp_path / "told.txt"
    command = [*app_command(port, tmp_path), "--host", "127.0.0.1"]
    with told.open("w") as file, serving(command, port, stderr=file):
        assert answers(port, "127.0.0.1") == [200, 101]
        assert min(answers(port, "localhost")) >= 400
    assert "There is no login" in told.read_text()


def test_no_page_asks_another_host_and_markup_in_cells_stays_text(visitor, tmp_path):
    """The `visitor` fixture fails every test whose pages ask another host for anything."""
    page, asked = visitor.page, []
    page.on("request", lambda request: asked.append(request.url))
    cells = ['"{}"'.format(spelling.replace('"', '""')) for spelling in SPELLINGS]
    header = [f'{cell[:-1]}!"' for cell in cells[:3]]
    lines = [header, *([str(n), cells[n % 4], cells[n // 3 % 4]] for n in range(120))]
    size, shop, band = (f"{spelling}!" for spelling in SPELLINGS[:3])
    drawn = project(
        *(reads("x", size), ids("shop", shop), layer("Embedding", "style", "shop", output_dim=2)),
        *(layer("Flatten", "flat", "style"), layer("Concatenate", "all", "x", "flat")),
        *(dense("y", "all"), head("y", band, "scce")),
        data={},
        epochs=2,
    ).changed(name=SPELLINGS[0], description=SPELLINGS[1])
    content = "\n".join(map(",".join, lines)).encode()

    def expect_text_alone():
        visitor.settle()
        expect(page.locator(SIGNS)).to_have_count(0)
        expect(page.get_by_test_id("stException")).to_have_count(0)

    visitor.open(visitor.workspace.with_file(drawn, "shops.csv", content))
    for view in ("Diagram", "Summary", "Code", "Canvas"):
        visitor.view(view)
        expect_text_alone()
    visitor.button("Train").click()
    expect(visitor.button("model.keras")).to_be_visible()
    for tab, shown in (
        ("Where it is wrong", page.locator(".ytick").get_by_text(SPELLINGS[0])),
        ("What it learned", page.locator(".ytick").get_by_text(SPELLINGS[0])),
    ):
        page.get_by_role("tab", name=tab).click()
        expect(shown.locator("visible=true").first).to_be_visible()
        expect_text_alone()
    run = Run(visitor.workspace.runs(visitor.key)[0])
    for name in ("Data", "Predict", "Start"):
        visitor.go(name)
        expect_text_alone()

    report = graphbuilder.report(run, out=tmp_path / "report.html", rows=True)
    page.set_content(report.read_text(encoding="utf-8"))
    expect(page.locator(".ytick").get_by_text(SPELLINGS[0]).first).to_be_visible()
    expect(page.locator(SIGNS)).to_have_count(0)
    assert asked
    assert [url for url in asked if "seen" in url] == []
