"""The page and the report in real headless Chromium."""

import json
import shutil
import zipfile

import pytest
from playwright.sync_api import expect, sync_playwright
from support import LOBES, slow_file

import rnadomains
from rnadomains.export.pages import FRONTEND

expect.set_options(timeout=60_000)
FLAGS = [
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
]
CAMERA = """app.then(async ({results: {structure}}) => {
    await structure.work;
    return structure.viewer.plugin.canvas3d.camera;
})"""


@pytest.fixture(scope="module")
def browser():
    program = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    if not program:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


@pytest.fixture
def app(page, server):
    page.goto(server)
    page.wait_for_selector("body[data-ready]")
    return page


def test_upload_change_edit_and_download(app, lobes, tmp_path):
    app.set_input_files("#file", lobes.rename(lobes.with_name("<img src=x>.pdb")))
    expect(app.locator("#ranges")).to_have_value(LOBES)
    expect(app.locator("#subline")).to_contain_text("<img src=x>.pdb")
    expect(app.locator("#structure-status")).to_be_empty()
    app.evaluate(CAMERA + ".then((camera) => camera.setState({position: [1, 2, 500]}, 0))")

    app.select_option("#method", "k-means")
    app.fill("#parameter-clusters", "0")
    expect(app.locator("#error-parameter-clusters")).to_contain_text("at least 1")
    app.fill("#parameter-clusters", "2")
    expect(app.locator("#headline")).to_have_text("2 domains")
    app.select_option("#method", "bihc")
    expect(app.locator("#subline")).to_contain_text("bihc")
    assert app.evaluate(CAMERA + ".then((camera) => camera.state.position)") == [1, 2, 500]

    app.get_by_role("slider", name="Boundary 1").press("Shift+ArrowRight")
    expect(app.locator("#ranges")).to_have_value("1-70;71-120;121-180")
    strip = app.locator("#strip .strip").bounding_box()
    app.get_by_role("slider", name="Boundary 2").hover()
    app.mouse.down()
    app.mouse.move(strip["x"] + strip["width"] * 150 / 180, strip["y"] + 9)
    app.mouse.up()
    expect(app.locator("#ranges")).to_have_value("1-70;71-150;151-180")
    expect(app.locator("#badge")).to_have_text("edited")

    with app.expect_download() as download:
        app.get_by_role("button", name="Download zip").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path / "out")
    parts = [
        rnadomains.read(file)[0].residues for file in sorted(tmp_path.glob("out/*_domain?.cif"))
    ]
    assert [(part[0], part[-1]) for part in parts] == [("1", "70"), ("71", "150"), ("151", "180")]
    assert json.loads((tmp_path / "out" / "result.json").read_text())["results"][0]["edited"]


def test_views_are_linked_and_tools_work(app, lobes):
    app.set_input_files("#file", lobes)
    expect(app.locator("#silhouette-note")).to_contain_text("Mean 0.")
    app.locator("#contacts").hover()
    expect(app.locator("#domains tr.lit")).to_contain_text("61-120")
    app.locator("#domains tbody tr").first.hover()
    expect(app.locator("#strip .dim")).to_have_count(2)
    app.get_by_label("leiden", exact=True).check()
    expect(app.locator("#comparison")).to_contain_text("IoU 1.00")
    app.fill("#reference", "1-180")
    app.get_by_role("button", name="Score").click()
    expect(app.locator("#scores")).to_contain_text("IoU0.333")
    app.get_by_role("button", name="Merge").click()
    expect(app.locator("#scores")).to_contain_text("IoU0.667")
    app.get_by_role("button", name="Undo").click()
    expect(app.locator("#badge")).to_be_hidden()


def test_bad_file_and_cancelling(app, tmp_path):
    app.set_input_files(
        "#file", {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"hello"}
    )
    expect(app.locator("#error-file")).to_contain_text("No atoms found")
    app.set_input_files("#file", slow_file(tmp_path / "slow.pdb"))
    app.select_option("#method", "mean-shift")
    app.select_option("#parameter-kernel", "gaussian")
    app.get_by_role("button", name="Cancel").click()
    expect(app.locator("#error-settings")).to_contain_text("Cancelled")


def test_help_has_the_formulas(page, server):
    page.goto(f"{server}/help")
    expect(page.locator("h2#bihc")).to_be_visible()
    expect(page.locator("pre", has_text="resolution · (degree(c) / 2m)²").first).to_be_visible()


def test_report_opens_from_disk_without_network(page, cli, tmp_path):
    shutil.copy(rnadomains.EXAMPLE, tmp_path / "<!--<script>$x.cif.gz")
    assert cli("split", "<!--<script>$x.cif.gz", "--out", "out", "--report")[0] == 0
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.context.set_offline(True)
    page.goto(next(tmp_path.glob("out/*/report.html")).as_uri())
    expect(page.locator("#subline")).to_contain_text("<!--<script>$x.cif.gz")
    expect(page.locator("#structure-status")).to_be_empty()
    page.get_by_role("button", name="Alternative 1").click()
    expect(page.locator("#badge")).to_have_text("alternative 1")
    assert page.get_by_role("slider").count() == 0
    assert all(url.startswith(("file:", "data:", "blob:")) for url in requests)


def test_molstar_opens_the_molviewspec_archive(page, lobes, tmp_path):
    paths = rnadomains.save(rnadomains.split(rnadomains.read(lobes)[0]), tmp_path / "out")
    (archive,) = [path for path in paths if path.suffix == ".mvsx"]
    page.set_content('<div id="view"></div>')
    page.add_script_tag(path=FRONTEND / "vendor" / "molstar.js")
    atoms = page.evaluate(
        """async (bytes) => {
            const viewer = await molstar.Viewer.create("view", {
                layoutShowRemoteState: false, volumeStreamingDisabled: true, extensions: ["mvs"],
            });
            await viewer.loadMvsData(new Uint8Array(bytes), "mvsx");
            const [structure] = viewer.plugin.managers.structure.hierarchy.current.structures;
            return structure.components.map(({cell}) => cell.obj.data.elementCount);
        }""",
        list(archive.read_bytes()),
    )
    assert atoms[0] == 180 * 9
