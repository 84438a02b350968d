"""What is suggested for every public table, held to what its makers say of its columns."""

import pytest

from audit_core import AuditConfig
from audit_core.report.command import command_line
from audit_core.tasks.suggesting.suggestion import may_hold_data
from tests.audits import inspection

FACES = "--group race --group gender --group age"
GUESSED = f"{FACES} --label gender --prediction predicted_gender"
ARMY = "--group DODRace --group Gender --group Age"
VOX = "--subject ref_file --other-subject com_file --subject-pattern '^([^/]+)/'"
VOX_PEOPLE = "--group Gender --group Nationality"
TWO_LISTS = "--task verify --label key --positive genuine --score score"
# By pattern: the options, apart from --ignore and files; and whether a question is put.
EXPECTED = {
    "ansur2/*FEMALE*": (f"--subject SubjectId {ARMY}", False),
    "ansur2/* MALE*": (f"--subject subjectid {ARMY}", False),
    "ansur2/*": (f"--subject SubjectId {ARMY}", False),
    "bmclab_balance/*": (
        "--subject Subject --group Gender --group AgeGroup --group SkinColor --group Nationality "
        "--label Surface",
        False,
    ),
    "compas/*": (
        "--subject id --group race --group sex --group age_cat --label two_year_recid "
        "--score decile_score --threshold 5",
        False,
    ),
    "fairface/*train.csv": (FACES, False),
    "fairface/*expanded.csv": (GUESSED, False),
    "fairface/*fair.csv": (GUESSED, False),
    "hillenbrand_1995/*": ("--subject speaker --group type --label vowel", True),
    "messy/Howell1.csv": ("--group male --group age", False),
    "messy/Intima_Media.csv": ("--group SEXE --group AGE", False),
    "messy/PPG*": ("--subject subject_ID --group 'Sex(M/F)' --group 'Age(year)'", False),
    "messy/diagnosis.data": ("--label column_8", False),
    "messy/fairface*": (FACES, False),
    "messy/iso3166_all.csv": ("--group region", False),
    "messy/motionsense*": ("--group gender --group age", False),
    "messy/parkinsons*": ("--subject ID --group Gender --label Status", False),
    "meu_keystroke/*": ("--task verify --subject Subject", False),
    "mnist_5k/*": ("--label column_785", False),
    "parkinsons_telemonitoring/*": ("--subject 'subject#' --group sex --group age", False),
    "peterson_barney_1952/*": ("--subject speaker --group sex --group type --label vowel", False),
    "protocols/asvspoof*": (
        r"--subject probe --subject-pattern '(?:^|[/\\])([^/\\_]+)_[^/\\]*$' --attack attack "
        "--score score --threshold 0",
        True,
    ),
    "protocols/bob_dev*": ("--subject reference_id --other-subject probe_id --score score", False),
    "protocols/bob_pad*": (
        "--subject claimed_id --attack attack_type --score score --threshold 0",
        False,
    ),
    "protocols/lfw_pairs.txt": ("--task dataset --subject probe_id --label key", True),
    "pyeer/exp1_true.txt": ("", True),
    "pyeer/exp1*": (TWO_LISTS, True),
    "pyeer/exp2*": (TWO_LISTS, True),
    "pyeer/exp3*": (TWO_LISTS, True),
    "rfw_distances/*": (
        "--subject img_1 --other-subject img_2 --subject-pattern '^(.+)_' --score dist --distance",
        False,
    ),
    "voxceleb1_h/vox1_meta.csv": (f"--subject 'VoxCeleb1 ID' {VOX_PEOPLE}", False),
    "voxceleb1_h/*": (f"{VOX} {VOX_PEOPLE} --label lab --score sc", False),
}


def files_of(folder, pattern):
    return {str(path): path for path in sorted(folder.glob(pattern)) if may_hold_data(path.name)}


@pytest.mark.parametrize("pattern", EXPECTED)
def test_suggested_roles(real_data, pattern):
    found = inspection(*files_of(real_data, pattern).values())
    options = command_line([], AuditConfig(**found["config"]).replace(ignore=[], people=None))
    asks = found["question"] is not None
    assert (options.removeprefix("evenfold audit").strip(), asks) == EXPECTED[pattern]
    assert not found["unused_files"]


def test_no_file_is_left_out(real_data):
    tried = {name for pattern in EXPECTED for name in files_of(real_data, pattern)}
    assert tried == set(files_of(real_data, "*/*"))
