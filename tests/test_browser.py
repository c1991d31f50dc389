"""The app and the reports in real headless browsers, with answers that come late or not at all."""

import json
import re
import shutil
import subprocess
import zipfile
from contextlib import contextmanager
from urllib.parse import unquote

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect, sync_playwright
from support import LOBES, lobe, pdb_text, residue, slow_file, strand
from websockets.sync.client import connect

import rnadomains
from rnadomains.export.coordinates import CoordinateWriter

PATIENCE = 120_000  # milliseconds; without a graphics card a busy machine draws slowly
expect.set_options(timeout=PATIENCE)
FLAGS = [
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
]
SPLIT = "1-29;30-60;61-120;121-180"
MOLECULE = "document.querySelector('[data-part=structure]').molecule"


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


def installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


@pytest.fixture(scope="module")
def chromium(playwright):
    program = installed("chromium", "chromium-browser", "google-chrome")
    with playwright.chromium.launch(executable_path=program, args=FLAGS) as browser:
        yield browser


@pytest.fixture
def page(chromium):
    with chromium.new_context(viewport={"width": 1280, "height": 800}, has_touch=True) as context:
        context.set_default_timeout(PATIENCE)
        errors = []
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert not errors


@pytest.fixture
def app(page, server):
    page.goto(server)
    page.wait_for_selector("body[data-ready]")
    return page


@pytest.fixture
def loaded(app, lobes):
    app.set_input_files("#file", lobes)
    shows(app, LOBES)
    return app


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def shows(page, ranges):
    expect(page.locator("#ranges")).to_have_value(ranges)
    expect(page.locator("main")).not_to_have_attribute("inert", "")


def split_at(page, residue):
    page.fill("#at", str(residue))
    page.press("#at", "Enter")


class Held:
    """Holds back the requests to a route until they are released."""

    def __init__(self, page, route="result"):
        self.page, self.pattern, self.routes = page, f"**/{route}", []
        page.route(self.pattern, lambda held: self.routes.append(held))

    def wait(self, count=1):
        while len(self.routes) < count:
            self.page.wait_for_timeout(20)

    def release(self):
        self.page.unroute(self.pattern)


def main_path(page, lobes):
    page.set_input_files("#file", lobes)
    shows(page, LOBES)
    split_at(page, 30)
    shows(page, SPLIT)
    page.reload()
    shows(page, SPLIT)
    page.select_option("#method", "k-means")
    shows(page, LOBES)
    button(page, "Undo").click()
    shows(page, SPLIT)
    button(page, "Example").click()
    page.get_by_role("button", name="Level 2").click()
    expect(page.locator(".headline")).to_have_text("4 domains")


def test_main_path_and_download(app, lobes, tmp_path):
    main_path(app, lobes)
    with app.expect_download() as download:
        button(app, "Download zip").click()
    (record,) = json.loads(zipfile.ZipFile(download.value.path()).read("result.json"))["results"]
    assert record["level"] == 2
    expect(app.get_by_label("command", exact=True)).to_contain_text("--level 2")
    expect(app.get_by_label("dot-bracket", exact=True)).to_contain_text("(((")


@contextmanager
def firefox(profile):
    """Over WebDriver BiDi, since Playwright needs commands that a stock Firefox lacks."""
    profile.mkdir()
    options = ["--headless", "--remote-debugging-port", "0", "--profile", profile]
    process = subprocess.Popen(
        [installed("firefox-esr", "firefox"), *options], stderr=subprocess.PIPE, text=True
    )
    try:
        address = next(line.split()[-1] for line in process.stderr if "ws://" in line)
        with connect(f"{address}/session", proxy=None) as socket:

            def send(method, **params):
                socket.send(json.dumps({"id": 1, "method": method, "params": params}))
                return json.loads(socket.recv(120))["result"]

            send("session.new", capabilities={})
            yield send
    finally:
        process.terminate()
        process.wait()


def test_levels_undo_and_report_in_firefox(server, lobes, tmp_path):
    rnadomains.save(rnadomains.split(rnadomains.read(lobes)[0]), tmp_path / "r", report=True)
    with firefox(tmp_path / "profile") as send:
        tab = send("browsingContext.create", type="tab")["context"]

        def until(selector, text, click=False):
            script = f"""new Promise(found => {{ const timer = setInterval(() => {{
                const element = [...document.querySelectorAll("{selector}")]
                    .find(own => own.textContent.includes("{text}") && !own.disabled);
                if (!element) return;
                clearInterval(timer);
                if ({json.dumps(click)}) element.click();
                found(element.textContent);
            }}, 50) }})"""
            answer = send(
                "script.evaluate", expression=script, target={"context": tab}, awaitPromise=True
            )
            assert text in answer["result"]["value"]

        send("browsingContext.navigate", context=tab, url=server, wait="complete")
        until("button", "Example", click=True)
        until(".headline", "2 domains")
        until("button", "Level 2", click=True)
        until(".headline", "4 domains")
        until("button", "Undo", click=True)
        until(".headline", "2 domains")
        report = (tmp_path / "r" / "report.html").as_uri()
        send("browsingContext.navigate", context=tab, url=report, wait="complete")
        until(".headline", "3 domains")


def test_undo_brings_edits_back_after_any_step(app, two):
    app.set_input_files("#file", two)
    shows(app, LOBES)
    split_at(app, 30)
    shows(app, SPLIT)
    for step in (
        lambda: app.select_option("#method", "bihc"),
        lambda: app.select_option("#chain", "B"),
        lambda: app.locator("#parameter-min_size").press_sequentially("00"),
        lambda: app.get_by_role("button", name="Alternative 1").click(),
        lambda: button(app, "Example").click(),
    ):
        step()
        expect(app.locator(".origin")).not_to_contain_text("edited")
        app.keyboard.press("Control+z")
        shows(app, SPLIT)


def test_edits_outlive_back_a_new_tab_and_an_expired_upload(loaded, server, chromium, lobes):
    split_at(loaded, 30)
    shows(loaded, SPLIT)
    address = loaded.url
    button(loaded, "Example").click()
    expect(loaded.locator(".headline")).to_have_text("2 domains")
    loaded.go_back()
    shows(loaded, SPLIT)
    upload = json.loads(unquote(address.partition("#")[2]))["upload"]
    assert loaded.request.delete(f"{server}/api/uploads/{upload}").ok
    tab = loaded.context.new_page()
    tab.goto(address)
    shows(tab, SPLIT)
    tab.goto(f"{server}/help")
    tab.evaluate("sessionStorage.clear()")
    tab.goto(server)
    tab.set_input_files("#file", lobes)
    button(tab, "Restore those edits").click()
    shows(tab, SPLIT)
    with chromium.new_context() as elsewhere:
        (stranger := elsewhere.new_page()).goto(address)
        expect(stranger.get_by_role("alert")).to_contain_text("Load that file again")
        stranger.set_input_files("#file", lobes)
        shows(stranger, SPLIT)


def test_no_edit_is_dropped_while_answers_are_late(loaded):
    held = Held(loaded)
    for residue_number in (30, 999, 100):
        split_at(loaded, residue_number)
    for _ in range(3):
        loaded.get_by_role("slider").last.press("ArrowRight")
    held.wait()
    held.release()
    shows(loaded, "1-29;30-60;61-99;100-123;124-180")
    expect(loaded.get_by_role("alert")).to_contain_text("no residue 999")


def test_failed_edit_keeps_the_handle_true_and_can_be_tried_again(loaded):
    handle = loaded.get_by_role("slider").first
    box = handle.bounding_box()
    handle.click(position={"x": 1, "y": 5})
    expect(button(loaded, "Undo")).to_be_disabled()
    loaded.route("**/result", lambda route: route.abort())
    handle.hover()
    loaded.mouse.down()
    loaded.mouse.move(box["x"] + 60, box["y"], steps=3)
    loaded.mouse.up()
    expect(loaded.get_by_role("alert")).to_contain_text("did not answer")
    assert handle.bounding_box() == {**box, "y": handle.bounding_box()["y"]}
    loaded.unroute("**/result")
    button(loaded, "Try again").click()
    expect(loaded.locator("#ranges")).to_have_value(re.compile(r"1-7\d;"))


def test_lists_keep_their_place_and_a_double_click_merges_once(loaded):
    loaded.select_option("#boundary", label="120|121")
    for target in (130, 140):
        loaded.fill("#to", str(target))
        button(loaded, "Move").click()
        shows(loaded, f"1-60;61-{target - 1};{target}-180")
    loaded.select_option("#one", "1")
    loaded.select_option("#other", "2")
    button(loaded, "Merge").dblclick()
    shows(loaded, "1-139;140-180")


def test_late_answer_is_never_shown_under_another_name(app, two):
    app.set_input_files("#file", two)
    shows(app, LOBES)
    held = Held(app, "view")
    app.select_option("#chain", "B")
    held.wait()
    app.select_option("#chain", "A")
    held.release()
    app.wait_for_timeout(500)
    shows(app, LOBES)
    expect(app.locator(".subject")).to_contain_text("chain A")


def test_parameters_outlive_methods_and_files_until_reset(loaded, two):
    loaded.select_option("#method", "k-means")
    loaded.fill("#parameter-clusters", "9")
    expect(loaded.locator(".facts")).to_contain_text("tidying left")
    for method in ("bihc", "k-means"):
        loaded.select_option("#method", method)
    loaded.set_input_files("#file", two)
    expect(loaded.locator(".subject")).to_contain_text("two.pdb")
    expect(loaded.locator("#parameter-clusters")).to_have_value("9")
    loaded.get_by_text("More settings").click()
    loaded.fill("#typed-chain", "A+B")
    loaded.fill("#typed-atom", "P")
    expect(loaded.get_by_label("command", exact=True)).to_contain_text("--chain A+B --atom P")
    button(loaded, "Reset to defaults").click()
    expect(loaded.get_by_label("command", exact=True)).to_contain_text(
        "--chain A --method k-means --out"
    )


def test_errors_name_their_file_and_cancel_offers_a_retry(loaded, tmp_path):
    (tmp_path / "<b>notes.pdb").write_text("hello")
    loaded.set_input_files("#file", tmp_path / "<b>notes.pdb")
    expect(loaded.get_by_role("alert")).to_contain_text("Not loaded: <b>notes.pdb. No atoms")
    held = Held(loaded, "view")
    trace = (residue("ALA", i, at * 0.69, {"CA": (0, 0, 0)}) for i, at in enumerate(lobe(), 1))
    (tmp_path / "p.pdb").write_text(pdb_text(*trace))
    loaded.set_input_files("#file", tmp_path / "p.pdb")
    held.wait()
    button(loaded, "Cancel").click()
    held.release()
    button(loaded, "Try again").click()
    shows(loaded, "1-60")
    expect(loaded.locator(".settings")).to_contain_text("has no RNA")


def test_slow_job_can_be_cancelled(loaded, tmp_path):
    loaded.select_option("#method", "mean-shift")
    loaded.select_option("#parameter-kernel", "gaussian")
    loaded.set_input_files("#file", slow_file(tmp_path / "slow.pdb"))
    expect(loaded.locator(".busy")).to_contain_text("Splitting")
    button(loaded, "Cancel").click()
    expect(loaded.get_by_role("alert")).to_contain_text("Cancelled")


def test_compared_method_is_adopted_and_a_reference_scored(loaded):
    loaded.get_by_role("checkbox", name="leiden").check()
    loaded.get_by_role("button", name="leiden IoU 1.00").click()
    expect(loaded.locator(".origin")).to_have_text("leiden")
    loaded.fill("#reference", "1-120;121-180")
    button(loaded, "Score").click()
    expect(loaded.locator(".scores")).to_contain_text("0.667")


def drawn_residues(page):
    page.wait_for_selector("[data-drawn]")
    return page.evaluate(f"{MOLECULE}.chain.structure.data.polymerResidueCount")


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("1ehz_modified.pdb", 76),
        ("amber_blank_chain.pdb", 47),
        ("charmm_1xjr.pdb", 46),
        ("p_only_5osg.pdb", 88),
    ],
)
def test_every_residue_is_in_the_cartoon(data, app, name, count):
    app.set_input_files("#file", data / "files" / name)
    assert drawn_residues(app) == count


def test_views_are_linked_in_view_together_and_save(app):
    button(app, "Example").click()
    assert drawn_residues(app) == 1530
    split_at(app, 9999)
    app.locator(".main .strip").tap(position={"x": 600, "y": 20})
    expect(app.locator(".readout")).to_contain_text("domain 2")
    for part in (
        ".main .strip",
        ".molecule",
        ".editing",
        ".readout",
        "[role=alert]",
        "[data-part=history]",
    ):
        expect(app.locator(part)).to_be_in_viewport(ratio=1)
    for name in ("the strips", "the 3D view", "secondary", "contacts", "components", "silhouette"):
        with app.expect_download() as download:
            button(app, f"Save {name}").click()
        image = imread(download.value.path(), "png")
        assert image.shape[:2] == (1080, 1920)
        assert np.ptp(image[100:, :1400, :3], axis=2).mean() > 0.005, f"{name} has no colour"
    button(app, "Full screen").first.click()
    app.wait_for_function("document.querySelector('.molecule canvas').clientWidth > 1000")
    app.evaluate("document.exitFullscreen()")
    app.set_viewport_size({"width": 390, "height": 800})
    app.wait_for_function("document.documentElement.scrollWidth <= 390")


def test_several_files_are_assessed_and_their_motion_found(app, ribosomal, tmp_path):
    (tmp_path / "a.cif").write_bytes(CoordinateWriter(ribosomal).mmcif("a", np.arange(562, 879)))
    (chain,) = rnadomains.read(tmp_path / "a.cif")
    chain.atoms.position[(chain.atoms.number > 654) & (chain.atoms.number < 752)] += 9
    (tmp_path / "b.cif").write_bytes(CoordinateWriter(chain).mmcif("b"))
    app.set_input_files("#file", tmp_path / "a.cif")
    app.fill("#ranges", "567-654+752-883;655-751")
    button(app, "Apply").click()
    app.set_input_files("#more", tmp_path / "b.cif")
    expect(app.locator("[data-part=assessment]")).to_contain_text("right domains, misplaced")
    button(app, "b.cif").click()
    expect(app.locator("[data-part=structure]")).to_contain_text("b.cif, fitted on the whole chain")
    button(app, "Motion").click()
    expect(app.locator(".headline")).to_have_text("2 rigid parts")
    expect(app.locator("[data-part=structure]")).to_contain_text("2 conformations")


def test_model_brings_its_pae(app, lobes, tmp_path):
    tokens = {"token_chain_ids": ["A"] * 180, "token_res_ids": list(range(1, 181))}
    (tmp_path / "any.json").write_text(json.dumps(tokens | {"pae": [[7] * 180] * 180}))
    app.set_input_files("#file", [tmp_path / "any.json", lobes])
    expect(app.locator("[data-part=domains] table")).to_contain_text(re.compile(r"PAE[\s\S]*7\.0"))


def test_report_stands_alone(page, cli, two, tmp_path):
    path = two.rename(tmp_path / "<script>alert(1).pdb")
    cli("split", path, "--out", "r", "--report", "--method", "hypersphere", "--radius", 60)
    cli("split", path, "--out", "both", "--report")
    page.route(re.compile("^http"), lambda route: pytest.fail("the report asked the network"))
    page.goto(next(tmp_path.glob("r/*/report.html")).as_uri())
    expect(page.locator(".error")).to_contain_text("chain B: radius")
    (report,) = tmp_path.glob("both/*/report.html")
    assert str(tmp_path) not in report.read_text()
    page.goto(report.as_uri())
    assert drawn_residues(page) == 180
    page.get_by_label("Chain", exact=True).select_option(index=1)
    expect(page.locator(".subject").first).to_contain_text("<script>alert(1).pdb · chain B")
    page.emulate_media(media="print")
    expect(page.get_by_text("121-180")).to_be_visible()
    expect(page.get_by_role("heading", name="Whole chain")).to_be_visible()
    expect(page.get_by_text("Severed pair", exact=True)).to_be_visible()


def test_help_and_api_pages(page, server, tmp_path):
    page.goto(f"{server}/help#leiden")
    expect(page.locator("#leiden")).to_be_in_viewport()
    page.goto(f"{server}/api")
    example = page.locator("pre").first.inner_text().replace("curl", "curl --noproxy '*'")
    printed = subprocess.run(
        example, shell=True, cwd=tmp_path, capture_output=True, check=True
    ).stdout
    assert len(json.loads(printed)["results"][0]["domains"]) == 4


def test_edits_outlive_a_visit_to_motion(loaded):
    split_at(loaded, 30)
    shows(loaded, SPLIT)
    button(loaded, "Motion").click()
    expect(loaded.get_by_role("alert")).to_contain_text("two or more conformations")
    loaded.get_by_role("button", name="Split", exact=True).first.click()
    expect(loaded.get_by_role("alert")).to_be_hidden()
    expect(loaded.get_by_label("command", exact=True)).to_contain_text("--ranges")
    shows(loaded, SPLIT)


def test_sequence_names_a_gap_that_it_cannot_fill(app, tmp_path):
    (tmp_path / "x.pdb").write_text(pdb_text(strand("GGG"), strand("CC", 40, 4)))
    app.set_input_files("#file", tmp_path / "x.pdb")
    expect(app.locator("[data-part=sequences]")).to_contain_text("unknown gap before 40")


def test_tools_mean_what_was_on_view(loaded):
    loaded.select_option("#boundary", label="120|121")
    held = Held(loaded)
    split_at(loaded, 30)
    loaded.select_option("#one", "1")
    loaded.select_option("#other", "3")
    button(loaded, "Merge").click()
    held.wait()
    held.release()
    shows(loaded, "1-29+121-180;30-60;61-120")
    expect(loaded.locator("#boundary option:checked")).to_have_text("120|121")
    loaded.fill("#ranges", "1-90;91-180")
    button(loaded, "Apply").click()
    expect(loaded.locator(".headline")).to_have_text("2 domains")
    button(loaded, "Undo").click()
    shows(loaded, "1-29+121-180;30-60;61-120")


def test_failed_edit_outlives_another_error(loaded, tmp_path):
    loaded.route("**/result", lambda route: route.abort())
    split_at(loaded, 30)
    expect(loaded.get_by_role("alert")).to_contain_text("did not answer")
    loaded.unroute("**/result")
    (tmp_path / "notes.pdb").write_text("hello")
    loaded.set_input_files("#file", tmp_path / "notes.pdb")
    button(loaded, "Dismiss").click()
    shows(loaded, SPLIT)


def test_added_model_leaves_the_reference_and_its_edits(app, models):
    first, second, third = (models / "run0" / f"m{k}.pdb" for k in range(3))
    app.set_input_files("#file", [first, second])
    app.select_option("#structure", "1")
    expect(app.locator(".subject")).to_contain_text("m1.pdb")
    split_at(app, 30)
    shows(app, SPLIT)
    app.set_input_files("#more", third)
    expect(app.locator("[data-part=assessment]")).to_contain_text("m2.pdb")
    expect(app.locator(".subject")).to_contain_text("m1.pdb")
    expect(app.get_by_label("command", exact=True)).to_contain_text(
        f"assess ./m1.pdb ./m0.pdb ./m2.pdb '--ranges={SPLIT}'"
    )
