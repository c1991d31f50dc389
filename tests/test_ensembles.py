"""assess and motion."""

import csv
import json
import shutil
import subprocess
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import gemmi
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rnadomains import InputError, assess, motion, read, score
from rnadomains.export.coordinates import CoordinateWriter

ARMS = "567-654+752-883;655-751"


@pytest.fixture(scope="module")
def central(ribosomal, tmp_path_factory):
    """The central domain of the 16S rRNA."""
    path = tmp_path_factory.mktemp("central") / "central.pdb"
    path.write_bytes(CoordinateWriter(ribosomal).pdb("x", np.arange(562, 879)))
    return read(path)[0]


def bent(xyz, moved, pivot, degrees, seed=0):
    axis = Rotation.random(None, seed).apply([1, 0, 0])
    turned = Rotation.from_rotvec(degrees * axis, degrees=True).apply(xyz - pivot) + pivot
    return np.where(moved[:, None], turned, xyz), axis


def anywhere(xyz, seed, noise=0.0):
    random = np.random.default_rng(seed)
    return (
        Rotation.random(None, seed).apply(xyz)
        + random.normal(0, 30, 3)
        + random.normal(0, noise, xyz.shape)
    )


def write(path, chain, xyz, positions=None, /, **columns):
    atoms = replace(chain.atoms, position=xyz, **columns)
    path.write_bytes(CoordinateWriter(replace(chain, atoms=atoms)).mmcif("x", positions))
    return path


def with_arm_turned(chain, degrees, seed=0):
    arm = (chain.atoms.number >= 655) & (chain.atoms.number <= 751)
    return bent(chain.atoms.position, arm, chain.coordinates[88], degrees, seed)[0]


def test_scores_equal_the_published_ones(data):
    with (data / "models" / "expected.tsv").open() as stream:
        rows = [row for row in csv.DictReader(stream, delimiter="\t") if row["reference"]]
    for row in rows:
        (model,) = assess(
            *(data / "models" / row[key] for key in ("reference", "file")), row["ranges"]
        )["models"]
        for key, tolerance in (("rmsd", 0.006), ("tm_score", 0.002)):
            expected = list(map(float, [row[key], *row[f"domain_{key}"].split(";")]))
            assert [own[key] for own in (model, *model["domains"])] == pytest.approx(
                expected, abs=tolerance
            )


def test_lddt_and_rmsd_equal_biotites(central, tmp_path):
    import biotite.structure as theirs
    from biotite.structure.io import load_structure

    path = write(tmp_path / "m.cif", central, anywhere(with_arm_turned(central, 25), 1, 0.7))
    (model,) = assess(central, path, "655-751;567-654+752-870")["models"]
    one, other = load_structure(central.file), load_structure(path)
    arm = (one.res_id >= 655) & (one.res_id <= 751)
    for own, kept in zip((model, *model["domains"]), (arm | True, arm, ~arm & (one.res_id <= 870))):
        assert own["lddt"] == pytest.approx(theirs.lddt(one[kept], other[kept]), abs=2e-5)
        fitted = theirs.superimpose(one[kept], other[kept])[0]
        assert own["rmsd"] == pytest.approx(theirs.rmsd(one[kept], fitted), abs=1e-3)


def test_wrong_fold_is_told_from_misplaced_domains(cli, central, lobes, tmp_path):
    (folder := tmp_path / "models").mkdir()
    scrambled = (
        central.atoms.position
        + np.random.default_rng(0).normal(0, 9, (len(central), 3))[central.residue_of_atom]
    )
    for name, xyz in (
        ("a", scrambled),
        ("b", with_arm_turned(central, 50)),
        ("c", central.atoms.position),
    ):
        write(folder / f"{name}.cif", central, anywhere(xyz, 2))
    shutil.copy(lobes, folder)
    status, out, err = cli("assess", central.file, folder, "--ranges", ARMS, "--format", "json")
    models = json.loads(out)["models"]
    assert (status, "lobes.pdb: these are different molecules" in err) == (1, True)
    assert [(m["rank"], m["verdict"]) for m in models] == [
        (3, "wrong fold"),
        (2, "right domains, misplaced"),
        (1, "right"),
    ]
    assert (models[1]["placements"][0]["angle"], models[2]["pairs_kept"]) == (50, 1)
    text = cli("assess", central.file, folder, "--ranges", ARMS, "--out", "r", "--report")[1]
    assert max(map(len, text.splitlines()[1:])) <= 80
    (best,) = read(tmp_path / "r" / "central_A_assess_best_domain2.cif")
    assert np.abs(best.coordinates - central.coordinates)[88:185].max() < 0.01
    if shutil.which("pymol"):
        assert (
            pymol(tmp_path / "r" / "central_A_assess.pml", "cmd.get_scene_list()").count("domain")
            == 2
        )


def pymol(script, expression):
    command = [shutil.which("pymol"), "-cq", script, "-d", f"print('seen', {expression})"]
    run = subprocess.run(
        command,
        env={"PATH": "/usr/bin:/bin", "HOME": str(script.parent)},
        capture_output=True,
        text=True,
    )
    assert "Error" not in run.stdout + run.stderr
    return run.stdout.rpartition("seen")[2].strip()


def test_numbering_names_gaps_and_strands_do_not_matter(central, tmp_path):
    atoms, kept = central.atoms, np.delete(np.arange(len(central)), np.arange(40, 52))
    path = write(
        tmp_path / "m.cif",
        central,
        anywhere(atoms.position, 3),
        kept,
        number=np.arange(len(central))[central.residue_of_atom] % 150,
        chain=np.where(central.residue_of_atom < 150, b"Y", b"X").astype("S8"),
        residue_name=np.strings.add(
            b"R", np.where(atoms.number == 700, b"C", atoms.residue_name)
        ).astype("S8"),
        name=np.where(atoms.name == b"OP1", b"O1P", atoms.name).astype("S8"),
    )
    (model,) = assess(central, path)["models"]
    assert (model["matched"], model["chain"], model["rmsd"] < 0.01) == (len(kept), "Y+X", True)
    assert model["tm_score"] == pytest.approx(len(kept) / len(central), abs=1e-3)


def test_proteins(proteins):
    chain = proteins[0][1]
    (model,) = assess(chain, [chain])["models"]
    assert (model["tm_score"], model["lddt"], model["pairs_kept"]) == (1, 1, None)
    moved = np.arange(len(chain)) > len(chain) // 2
    frames = [chain.coordinates, bent(chain.coordinates, moved, chain.coordinates[moved][0], 30)[0]]
    assert score(motion(frames, molecule="protein"), moved.astype(int))["iou"] > 0.9


@pytest.mark.parametrize(("count", "noise"), [(2, 0.3), (2, 1.5), (10, 1.0), (200, 2.0)])
def test_rigid_copies_with_noise_are_one_part(central, count, noise):
    assert (
        len(motion([anywhere(central.coordinates, seed, noise) for seed in range(count)]).domains)
        == 1
    )


@pytest.mark.parametrize("seed", range(4))
def test_built_hinges_are_recovered_with_their_angles(ribosomal, seed):
    labels = np.zeros(len(ribosomal), int)
    labels[580:750], labels[925:1385] = 1, 2
    xyz, axis = bent(ribosomal.coordinates, labels == 1, ribosomal.coordinates[580], 30, seed)
    xyz, _ = bent(xyz, labels == 2, xyz[925], 14, seed + 9)
    result = motion([ribosomal.coordinates, anywhere(xyz, seed, 0.4)])
    assert score(result, labels)["iou"] > 0.97
    _, arm, head = result.details["parts"]
    assert [arm["angle"], head["angle"]] == pytest.approx([30, 14], abs=0.7)
    assert np.dot(arm["axis"], axis) > 0.99
    assert np.linalg.norm(np.cross(arm["axis_point"] - ribosomal.coordinates[580], axis)) < 2


def test_real_motions(data, subunits):
    assert (
        score(motion(data / "motion" / "2oiu_two_conformers.cif.gz"), "1-16+45-71;17-44")["iou"]
        > 0.9
    )
    assert len(motion(data / "files" / "3ivk_negative_fab.pdb").domains) == 1
    for family in {row["family"] for row, _ in subunits if row["kind"] == "SSU"}:
        rows, chains = zip(*(own for own in subunits if own[0]["family"] == family))
        assert score(motion(chains, 2), rows[0]["domains"])["iou"] >= 0.9
    found = motion(
        data / "motion" / "riboswitch.pdb", trajectory=data / "motion" / "riboswitch.xtc", stride=2
    )
    assert found.details["conformations"] == 51


@pytest.mark.parametrize("kind", ["xtc.XTCFile", "trr.TRRFile", "dcd.DCDFile", "netcdf.NetCDFFile"])
def test_trajectories_are_made_whole(cli, central, tmp_path, kind):
    module, name = kind.split(".")
    box, path = np.array([[250.0, 0, 0], [0, 250, 0], [60, 60, 240]]), tmp_path / f"t.{module}"
    frames = np.array([anywhere(with_arm_turned(central, 4 * k), k) for k in range(11)])
    file = getattr(import_module(f"biotite.structure.io.{module}"), name)()
    file.set_coord((frames @ np.linalg.inv(box) % 1 @ box).astype(np.float32))
    file.set_box(np.repeat(box[None], 11, axis=0).astype(np.float32))
    if module != "dcd":
        file.set_time(np.arange(11.0))
    file.write(str(path))
    (record,) = json.loads(
        cli("motion", central.file, "--trajectory", path, "--stride", 2, "--format", "json")[1]
    )["results"]
    assert (score(record, ARMS)["iou"] > 0.95, record["details"]["conformations"]) == (True, 6)
    assert record["details"]["parts"][1]["angle"] == pytest.approx(40, abs=0.5)
    assert (
        "atoms and the structure"
        in cli(
            "motion",
            "--trajectory",
            path,
            write(tmp_path / "few.cif", central, frames[0], np.arange(99)),
        )[2]
    )


def test_motion_is_an_ordinary_result_and_a_bad_input_fails_alone(cli, central, lobes, tmp_path):
    other = write(tmp_path / "b.cif", central, with_arm_turned(central, 40), np.arange(5, 300))
    cli("split", central.file, "--out", "r")
    status, out, err = cli(
        "motion", central.file, other, lobes, "--out", "r", "--report", "--figures", "svg"
    )
    assert (status, "2 rigid parts" in out, "295 of 317" in out, "lobes.pdb" in err) == (
        1,
        True,
        True,
        True,
    )
    saved = json.loads((tmp_path / "r" / "central" / "result.json").read_text())["results"]
    assert [(own["method"], len(own["labels"])) for own in saved] == [
        ("arbor", 317),
        ("motion", 317),
    ]
    one, two = read(tmp_path / "r" / "central" / "central_motion_A_conformations.cif", model="all")
    assert np.abs(one.coordinates[5:80] - two.coordinates[:75]).max() < 0.2
    if shutil.which("pymol"):
        assert (
            pymol(
                tmp_path / "r" / "central" / "central_motion_A.pml",
                "cmd.count_states('*_conformations')",
            )
            == "2"
        )
    assert (
        "one rigid body"
        in cli(
            "motion", central.file, write(tmp_path / "c.cif", central, central.atoms.position + 9)
        )[1]
    )
    with pytest.raises(InputError, match="two or more"):
        motion(central)


def test_trajectory_among_the_inputs(data):
    start, run = data / "motion" / "riboswitch.pdb", data / "motion" / "riboswitch.xtc"
    assert motion([start, run]).details == motion(start, trajectory=run).details
    with pytest.raises(ValueError, match="needs one structure file"):
        motion(run)


@pytest.mark.parametrize(
    ("file", "chain"), [("strands/1m5k.cif.gz", "A+B"), ("motion/2oiu_two_conformers.cif.gz", "Q")]
)
def test_one_of_several_copies_in_a_file(data, file, chain):
    (model,) = assess(data / file, data / file, chain=chain)["models"]
    assert (model["chain"], model["rmsd"], model["tm_score"]) == (chain, 0, 1)
    moving = motion(data / file, chain=chain)
    assert (moving.chain.name, moving.details["conformations"]) == (chain, 2)
    with pytest.raises(ValueError, match="stride 2 leaves one"):
        motion(data / file, chain=chain, stride=2)


@pytest.mark.parametrize(
    ("kept", "verdict"),
    [
        (np.r_[0:310], "right"),
        (np.r_[0:88, 185:317], "incomplete in 2"),
        (np.r_[0:150, 185:317], "incomplete in 2"),
        (np.r_[0:150], "incomplete"),
    ],
)
def test_model_that_lacks_much_of_a_domain_is_not_right(central, tmp_path, kept, verdict):
    path = write(tmp_path / "m.cif", central, anywhere(central.atoms.position, 4), kept)
    assert assess(central, path, ARMS)["models"][0]["verdict"] == verdict


def test_models_get_the_references_assembly_where_they_have_it(data, tmp_path):
    path = data / "strands" / "4r4v.cif.gz"
    (dimer,) = read(path, chain="paired", assembly=1)
    predicted = write(tmp_path / "dimer.cif", dimer, dimer.atoms.position)
    models = assess(path, [path, predicted], chain="paired", assembly="1")["models"]
    assert [(own["matched"], own["rmsd"]) for own in models] == [(len(dimer), 0)] * 2


@pytest.mark.parametrize(("start", "stop"), [(584, 640), (1236, 1290)])
@pytest.mark.parametrize("count", [None, 2])
def test_small_arm_of_a_large_noisy_molecule(ribosomal, start, stop, count):
    xyz, arm = ribosomal.coordinates, np.isin(np.arange(len(ribosomal)), range(start, stop))
    turned = bent(xyz, arm, xyz[start], 45)[0]
    result = motion([anywhere(xyz, 1, 0.6), anywhere(turned, 2, 0.6)], count)
    assert (result.labels == 1).sum() < 70 and (result.labels[arm] == 1).mean() > 0.8


def test_strands_in_another_order_and_a_hinge_in_a_gap(central, tmp_path):
    def two_strands(name, xyz, order):
        chain = np.where(central.residue_of_atom < 230, *order).astype("S8")
        kept = np.delete(np.arange(len(central)), range(84, 94))
        return write(tmp_path / name, central, xyz, kept, chain=chain)

    one = two_strands("one.cif", central.atoms.position, (b"A", b"B"))
    other = two_strands("other.cif", with_arm_turned(central, 40), (b"B", b"A"))
    details = motion([one, other], chain="A+B").details
    assert (details["matched"], details["explained"] > 0.99) == (len(central) - 10, True)
    assert "A:650|A:661" in details["hinges"]


def test_domain_with_a_part_far_off_is_distorted(central, tmp_path):
    path = write(tmp_path / "m.cif", central, with_arm_turned(central, 120))
    (model,) = assess(central, path, "567-883")["models"]
    assert (model["tm_score"] > 0.45, model["verdict"]) == (True, "distorted in 1")


def test_strands_of_a_homodimer_are_told_by_their_shape(data, tmp_path):
    (dimer,) = read(data / "motion" / "2oiu_two_conformers.cif.gz", chain="P+Q")
    ids = np.where(dimer.atoms.chain == b"P", b"Q", b"P").astype("S8")
    swapped = write(tmp_path / "x.cif", dimer, dimer.atoms.position, chain=ids)
    assert motion([dimer.file, swapped], chain="P+Q").details["rmsd"] == 0
    model = assess(dimer, swapped)["models"][0]
    assert (model["chain"], model["rmsd"]) == ("Q+P", 0)


@pytest.mark.parametrize("starts", [[305], [60, 120, 180, 240]])
def test_short_and_many_strands_are_joined(central, tmp_path, starts):
    ids = np.array(list("ABCDE"), "S8")[np.searchsorted(starts, central.residue_of_atom, "right")]
    path = write(tmp_path / "x.cif", central, central.atoms.position, chain=ids)
    assert assess(central, path)["models"][0]["matched"] == len(central)


def test_motion_compares_the_same_atom(central, tmp_path):
    lines = Path(central.file).read_text().splitlines()
    (path := tmp_path / "p.pdb").write_text("\n".join(own for own in lines if own[12:16] == " P  "))
    assert motion([path, central.file]).details["rmsd"] == 0
    with pytest.raises(InputError, match='--atom "P"'):
        motion([central.file, path])


def test_residues_that_few_conformations_have_are_still_judged(central, tmp_path):
    turned = write(tmp_path / "b.cif", central, with_arm_turned(central, 40))
    halves = [
        write(tmp_path / f"{k}.cif", central, central.atoms.position, np.arange(150))
        for k in range(3)
    ]
    assert score(motion([central.file, turned, *halves]), ARMS)["iou"] > 0.95


def test_other_objects_are_refused_by_name(central):
    with pytest.raises(InputError, match="not a Structure"):
        assess(central, [gemmi.read_structure(central.file)])
    with pytest.raises(ValueError, match="ranges must be text"):
        assess(central, [central], motion([central, central]))


def test_level_that_the_reference_lacks_is_noted(cli, lobes):
    assert "there is no level 9" in cli("assess", lobes, lobes, "--level", 9)[2]


def write_xtc(path, frames):
    from biotite.structure.io.xtc import XTCFile

    file = XTCFile()
    file.set_coord(np.array(frames, np.float32))
    file.write(str(path))
    return path


def test_axis_of_a_trajectory_lies_in_the_structure_and_replicas_both_stay(cli, central, tmp_path):
    for seed in (1, 2, 1):
        frames = [anywhere(with_arm_turned(central, 10 * k, seed), k + 5) for k in range(5)]
        run = write_xtc(tmp_path / f"run{seed}.xtc", frames)
        assert f"{run.name} frame 5" in cli("motion", central.file, run, "--out", "r")[1]
    saved = json.loads((tmp_path / "r" / "central" / "result.json").read_text())["results"]
    for record, seed in zip(saved, (2, 1), strict=True):
        arm, axis = record["details"]["parts"][1], Rotation.random(None, seed).apply([1, 0, 0])
        assert np.dot(arm["axis"], axis) > 0.99
        assert np.linalg.norm(np.cross(arm["axis_point"] - central.coordinates[88], axis)) < 1


def test_assessment_replaces_only_one_of_its_own_inputs(central, tmp_path):
    natives = [tmp_path / target / "native.cif" for target in "ab"]
    for path in natives:
        path.parent.mkdir()
        write(path, central, central.atoms.position)
    runs = [
        (0, [central.file]),
        (1, [central.file]),
        (0, natives[1:]),
        (0, [*natives, central.file]),
    ]
    starts = [assess(natives[k], models, out=tmp_path / "r")["written"] for k, models in runs]
    assert [Path(own).name.removeprefix("native_A_assess") for own in starts] == ["", "2", "3", ""]
    assert json.loads(Path(f"{starts[1]}.json").read_text())["reference"]["file"] == str(natives[1])


@pytest.mark.parametrize("angles", [np.linspace(0, 12, 30), [0] * 40 + [14]])
def test_gradual_or_rare_motion_is_found(central, angles):
    arm = (np.arange(len(central)) >= 88) & (np.arange(len(central)) < 185)
    frames = [
        anywhere(bent(central.coordinates, arm, central.coordinates[88], angle)[0], seed, 0.5)
        for seed, angle in enumerate(angles)
    ]
    assert score(motion(frames), arm.astype(int))["iou"] > 0.9


def test_stray_or_short_first_input_and_odd_conformations_are_named(central, lobes, tmp_path):
    turned = write(tmp_path / "b.cif", central, with_arm_turned(central, 40))
    result = motion([lobes, central.file, turned])
    assert (result.chain.file, result.notes[0][:19]) == (central.file, "left out lobes.pdb:")
    assert motion([turned, central]).chain.file == str(turned)
    short = write(tmp_path / "short.cif", central, central.atoms.position, np.arange(150))
    assert "central.pdb has 317" in motion([short, central.file]).notes[0]
    noise = np.random.default_rng(0).normal(0, 9, (len(central), 3))[central.residue_of_atom]
    odd = write(tmp_path / "odd.cif", central, central.atoms.position + noise)
    result = motion([central.file, turned, odd])
    assert ("odd.cif (" in result.notes[0], score(result, ARMS)["iou"] > 0.95) == (True, True)
    assert result.details["parts"][1]["angle"] == pytest.approx(40, abs=0.5)
    assert "no part is really rigid" in motion([central.file, odd]).notes[0]


def test_members_of_an_nmr_ensemble_have_its_fold(data):
    path = data / "files" / "1e95_nmr_15_models.cif"
    assert {own["verdict"] for own in assess(path, path)["models"]} == {"right"}
    assert motion(path, model=3).chain.model == 3


def test_model_without_a_strand_is_incomplete(central, tmp_path):
    ids = np.where(central.residue_of_atom < 290, b"A", b"B").astype("S8")
    two = write(tmp_path / "two.cif", central, central.atoms.position, chain=ids)
    one = write(tmp_path / "one.cif", central, central.atoms.position, np.arange(290))
    assert assess(two, one, chain="A+B")["models"][0]["verdict"] == "incomplete"


def test_conformation_that_bends_at_more_hinges_than_were_asked_for_gives_its_turn(ribosomal):
    xyz, place = ribosomal.coordinates, np.arange(len(ribosomal))
    opened, _ = bent(xyz, (place >= 925) & (place < 1385), xyz[925], 50)
    opened, _ = bent(opened, (place >= 580) & (place < 750), xyz[580], 40, 1)
    result = motion([xyz, anywhere(xyz, 1, 0.2), opened], 2)
    assert result.details["parts"][1]["angle"] == pytest.approx(50, abs=10)


def test_first_input_that_has_a_like_gives_the_molecule(central, models, tmp_path):
    turned = write(tmp_path / "b.cif", central, with_arm_turned(central, 40))
    assert motion([central.file, models, turned], jobs=1).chain.file == central.file
