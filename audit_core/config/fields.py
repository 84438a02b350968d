"""Every setting, once. The parser, the TOML, the controls and the reference are made from this.

The text under a field is its help, in the terminal and in the browser.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from audit_core.config.setting import Panel, Setting
from audit_core.config.traits import Trait
from audit_core.config.values import (
    Against,
    Analyses,
    Ceilings,
    CostPreset,
    Count,
    Distance,
    Fraction,
    Models,
    Names,
    PolicyName,
    Positive,
    PositiveRate,
    Rate,
    SideFile,
    Text,
    Validation,
)


class Fields(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    task: Annotated[Text | None, Setting("What to audit", Panel.ROLES, "T")] = None
    """By default it follows from the roles."""

    subject: Annotated[Text | None, Setting("Person id", Panel.ROLES, "COL", empty="None")] = None
    """Who each row belongs to. Rows of one person are not separate evidence, and never sit on both
    sides of a test."""

    no_subject: Annotated[bool, Setting("Each row is a different person", Panel.ROLES)] = False
    """Says that nobody appears twice."""

    other_subject: Annotated[
        Text | None, Setting("Second person id", Panel.ROLES, "COL", Trait.PAIRS, empty="None")
    ] = None
    """In a table of trials, the person on the other side of each pair."""

    subject_pattern: Annotated[
        str | None,
        Setting("Where the id is in the cell", Panel.ROLES, "REGEX", empty="The whole cell"),
    ] = None
    """For ids inside a path such as id10001/clip/1.wav: a regular expression with one capture
    group."""

    groups: Annotated[
        Names,
        Setting("Groups", Panel.ROLES, "COL", flag="--group", empty="None: overall figures only"),
    ] = []
    """Demographic columns, such as sex or age. Every pair of them is crossed too."""

    label: Annotated[
        Text | None, Setting("Label", Panel.ROLES, "COL", Trait.READS_LABEL, empty="None")
    ] = None
    """The truth. In a table of trials, whether the pair is genuine."""

    positive: Annotated[
        Text | None, Setting("Positive class", Panel.ROLES, "V", Trait.HAS_POSITIVE_CLASS)
    ] = None
    """The class that counts as accepted. By default 1, true, yes or the like, else the rarer."""

    label_type: Annotated[
        Literal["classes", "number"] | None,
        Setting("Label type", Panel.ROLES, "T", Trait.TAKES_PREDICTIONS),
    ] = None
    """Whether predictions are right or wrong classes, or numbers that miss by an amount."""

    attack: Annotated[
        Text | None, Setting("Attack type", Panel.ROLES, "COL", Trait.ACCEPTS, empty="None")
    ] = None
    """The type of presentation attack; empty, -, none or bonafide where there is none. Each type
    is counted apart. A detector then needs no label."""

    features: Annotated[
        Names,
        Setting(
            "Features", Panel.ROLES, "GLOB", flag="--feature", empty="Every other numeric column"
        ),
    ] = []
    """The measurements, by name or by a pattern such as emb_*. By default every numeric column
    without another role."""

    ignore: Annotated[Names, Setting("Leave out", Panel.ROLES, "GLOB", empty="Nothing")] = []
    """Columns or patterns that must not become features."""

    predictions: Annotated[
        Names,
        Setting(
            "Predictions",
            Panel.ROLES,
            "COL",
            Trait.TAKES_PREDICTIONS,
            flag="--prediction",
            empty="None",
        ),
    ] = []
    """What a model built elsewhere answered. Several are compared in pairs."""

    scores: Annotated[
        Names,
        Setting("Scores", Panel.ROLES, "COL", Trait.TAKES_SCORES, flag="--score", empty="None"),
    ] = []
    """Probabilities or match scores. Several are compared in pairs."""

    distance: Annotated[
        bool, Setting("Lower scores are more alike", Panel.ROLES, needs=Trait.ORDERS_SCORES)
    ] = False
    """Says that the scores are distances."""

    qualities: Annotated[
        Names,
        Setting(
            "Quality",
            Panel.ROLES,
            "COL",
            Trait.TAKES_QUALITIES,
            flag="--quality",
            empty="None",
            measures=True,
        ),
    ] = []
    """A result for each sample, such as IoU, where higher is better."""

    true_box: Annotated[
        Names, Setting("True box", Panel.ROLES, "A,B,C,D", Trait.TAKES_QUALITIES, empty="None")
    ] = []
    """Its four columns, in order. With a predicted box, the overlap (IoU) is computed."""

    predicted_box: Annotated[
        Names, Setting("Predicted box", Panel.ROLES, "A,B,C,D", Trait.TAKES_QUALITIES, empty="None")
    ] = []
    """Its four columns, in the same order."""

    box_format: Annotated[
        Literal["xyxy", "xywh"] | None,
        Setting("Box format", Panel.ROLES, "F", Trait.OVERLAPS_BOXES),
    ] = None
    """Two corners (xyxy), or a corner and a size (xywh)."""

    trials: Annotated[SideFile, Setting("Trial list", Panel.ROLES, "FILE")] = None
    """The pairs to score, when the table has one row a capture; or the key to a table of scores."""

    extract: Annotated[
        dict[Text, dict[Text, str]],
        Setting("Columns cut from a path", Panel.EXTRAS, "NEW:COL=REGEX", empty="None"),
    ] = {}
    """Makes a column from part of another, as race:path=^([^/]+)/ does. The column FILE is the name
    of each row's file."""

    people: Annotated[SideFile, Setting("People table", Panel.EXTRAS, "FILE")] = None
    """A second table with one row a person, when the demographics are kept apart; or one that
    says whose each capture is, as utt2spk does."""

    people_id: Annotated[
        Text | None, Setting("Id column of the people table", Panel.EXTRAS, "COL")
    ] = None
    """The column of the people table that holds the same ids as the main table."""

    embeddings: Annotated[SideFile, Setting("Embeddings file", Panel.EXTRAS, "FILE")] = None
    """Features in an array with one row for each row of the table, or in a table that names its
    captures. For a matcher, several are compared as models."""

    session: Annotated[
        Text | None, Setting("Capture session", Panel.EXTRAS, "COL", Trait.MATCHES, empty="None")
    ] = None
    """Two captures from one sitting are too alike to count as a genuine trial."""

    drop_copies: Annotated[bool, Setting("Drop copies of rows", Panel.EXTRAS)] = False
    """Leaves out rows that repeat an earlier one, and counts them as excluded."""

    merge: Annotated[
        dict[Text, dict[Text, Names]],
        Setting("Groups to merge or rename", Panel.GROUPS, "COL:NEW=A,B", empty="Choose groups"),
    ] = {}
    """Joins or renames groups. Small groups may be judged together where neither can be alone."""

    bins: Annotated[dict[Text, list[float]], Setting("Band edges", Panel.GROUPS, "COL=40,60")] = {}
    """40,60 gives under 40, 40 to 60, and 60 or more. By default, round edges near the
    quartiles."""

    reference: Annotated[
        dict[Text, Text], Setting("Compare with", Panel.GROUPS, "COL=VALUE", empty="Everyone else")
    ] = {}
    """The group that the others are measured against. By default everyone else."""

    against: Annotated[
        Against, Setting("Set each group against", Panel.VERDICTS, "WHOM", Trait.JUDGES)
    ] = "rest"
    """The rest, or everyone. Everyone includes the group itself, so a large group's gap looks
    smaller."""

    population: Annotated[
        dict[Text, Text | dict[Text, Rate]],
        Setting(
            "Population to reflect",
            Panel.GROUPS,
            "COL=NAME",
            empty="None",
            nested=("--population-share", "COL:GROUP=P"),
        ),
    ] = {}
    """The shares that the data should have: brazil-2022, us-2020, england-wales-2021, uniform, a
    file, or a share for each group."""

    population_names: Annotated[
        dict[Text, dict[Text, Text]],
        Setting(
            "Match names to the population",
            Panel.GROUPS,
            "COL:GROUP=NAME",
            flag="--population-name",
            empty="Match by name",
        ),
    ] = {}
    """For groups that the population calls something else."""

    models: Annotated[
        Models, Setting("Models", Panel.MODELS, "M", Trait.TRAINS, flag="--model", empty="linear")
    ] = ["linear"]
    """linear, knn, forest, boosting, svm, pocket or baseline. Several are tested on the same folds,
    and compared in pairs."""

    neighbours: Annotated[
        Count, Setting("Neighbours (k)", Panel.MODELS, "K", Trait.COUNTS_NEIGHBOURS)
    ] = 5
    """How many nearest rows vote in the knn model."""

    metric: Annotated[
        Distance | None, Setting("Distance", Panel.MODELS, "M", Trait.MEASURES_DISTANCE)
    ] = None
    """How far apart two rows are. By default euclidean for knn, and cosine for matching."""

    scale: Annotated[
        bool | None, Setting("Standardise features", Panel.MODELS, needs=Trait.SCALES_FEATURES)
    ] = None
    """Gives every feature the same spread. By default on for models, and off for matching."""

    validation: Annotated[Validation, Setting("Validation", Panel.MODELS, "V", Trait.TRAINS)] = (
        "stratified"
    )
    """How people are split into training and test. Stratified folds are balanced over label and
    groups; holdout tests 30% of the people."""

    folds: Annotated[int, Field(ge=2), Setting("Folds", Panel.MODELS, "K", Trait.TRAINS)] = 5
    """The parts that people are split into. Each is tested by a model trained on the others."""

    repeats: Annotated[
        Count, Field(le=100), Setting("Repeats", Panel.MODELS, "R", Trait.DRAWS_SPLITS)
    ] = 1
    """How many times to split and test. Repeats add no people."""

    enrol: Annotated[Count, Setting("Rows to enrol", Panel.MODELS, "K", Trait.SEARCHES)] = 1
    """Each person's first rows make the gallery; the rest are searched for."""

    seed: Annotated[int, Field(ge=0, lt=2**32), Setting("Seed", Panel.MODELS, "N")] = 0
    """The same settings and seed give the same numbers."""

    threshold: Annotated[
        float | None, Setting("Threshold", Panel.THRESHOLD, "T", Trait.TAKES_THRESHOLD)
    ] = None
    """A score at or above it is accepted; a distance, at or below. By default 0.5 for
    probabilities. With a legal limit, it is the challenge age."""

    legal_limit: Annotated[
        float | None,
        Setting("Legal age limit", Panel.THRESHOLD, "X", Trait.ESTIMATES, empty="None"),
    ] = None
    """Judges an age check too: who is under this age and passes, and who is not and is challenged.
    An estimate passes from the threshold up, which by default is the limit itself."""

    model_thresholds: Annotated[
        dict[Text, float],
        Setting(
            "Threshold of one model",
            Panel.THRESHOLD,
            "MODEL=T",
            Trait.ACCEPTS,
            flag="--model-threshold",
            empty="As the others",
        ),
    ] = {}
    """It holds for that model or score column, whatever sets the others' thresholds."""

    target_fmr: Annotated[
        Fraction | None, Setting("Target false match rate", Panel.THRESHOLD, "P", Trait.ACCEPTS)
    ] = None
    """Sets the threshold: 0.001, or 0.1%, accepts one impostor in a thousand. That is the default
    in verification."""

    target_fpir: Annotated[
        Fraction | None,
        Setting(
            "Target false identification rate", Panel.THRESHOLD, "P", Trait.SEARCHES, empty="0.01"
        ),
    ] = None
    """Sets the threshold by how often a search for a stranger may return somebody. By default
    1%."""

    for_every_group: Annotated[
        bool, Setting("Meet the target in every group", Panel.THRESHOLD, needs=Trait.CUTS_SCORES)
    ] = False
    """Takes the loosest threshold at which every group is shown to meet the target, and tells how
    many more are then rejected."""

    costs: Annotated[
        CostPreset | None,
        Setting("Cost preset", Panel.THRESHOLD, "PRESET", Trait.CUTS_SCORES, empty="None"),
    ] = None
    """In retail, a false reject costs 10 false accepts. In high-security, a false accept costs
    1,000 false rejects."""

    false_accept_cost: Annotated[
        Positive, Setting("Cost of a false accept", Panel.THRESHOLD, "C", Trait.CUTS_SCORES)
    ] = 1.0
    """The cost of letting in somebody who should be refused."""

    false_reject_cost: Annotated[
        Positive, Setting("Cost of a false reject", Panel.THRESHOLD, "C", Trait.CUTS_SCORES)
    ] = 1.0
    """The cost of refusing somebody who should be let in."""

    training_weight: Annotated[
        Positive | None,
        Setting(
            "Training weight of a negative", Panel.THRESHOLD, "W", Trait.TRAINS | Trait.ACCEPTS
        ),
    ] = None
    """How much more a negative row weighs in training than a positive one. By default the ratio of
    the costs."""

    genuine_prior: Annotated[
        Fraction, Setting("Share of genuine attempts", Panel.THRESHOLD, "P", Trait.MATCHES)
    ] = 0.05
    """The share of real attempts that should be accepted. It weighs a matcher's two errors."""

    least_cost: Annotated[
        bool, Setting("Use the threshold of least cost", Panel.THRESHOLD, needs=Trait.CUTS_SCORES)
    ] = False
    """Sets the threshold where the errors cost least."""

    tolerance: Annotated[
        float, Field(gt=1), Setting("Tolerance", Panel.VERDICTS, "R", Trait.JUDGES)
    ] = 1.25
    """The ratio between error rates that matters: 1.25 is a quarter more errors."""

    negligible: Annotated[
        Rate | None,
        Field(ge=0, lt=1),
        Setting("Negligible rate", Panel.VERDICTS, "P", Trait.JUDGES),
    ] = None
    """An error rate too small to matter, even where a gap is proved. By default a tenth of the
    target, or 0.1%, which excuses no proved gap."""

    margin: Annotated[
        PositiveRate | None, Setting("Margin", Panel.VERDICTS, "D", Trait.TAKES_QUALITIES)
    ] = None
    """The difference that matters, in a quality that is not between 0 and 1. By default a fifth of
    its standard deviation."""

    require: Annotated[
        Ceilings, Setting("Requirements", Panel.VERDICTS, "METRIC=MAX", Trait.JUDGES)
    ] = {}
    """A ceiling that everyone and each group must be shown to stay under, such as fnmr=1%."""

    policy: Annotated[
        PolicyName | None,
        Setting("Policy", Panel.VERDICTS, "NAME", Trait.CUTS_SCORES, empty="None"),
    ] = None
    """A standard's ceilings for everyone, with each group set against everyone. It chooses the
    threshold unless you do, and claims no conformance."""

    analyses: Annotated[
        Analyses,
        Setting(
            "Analyses to run with the audit",
            Panel.ANALYSES,
            "NAME",
            flag="--analysis",
            empty="None",
        ),
    ] = []
    """Each can also be run later, on the same fits."""

    explain: Annotated[
        Text | None,
        Setting("Model to explain", Panel.ANALYSES, "MODEL", Trait.JUDGES, empty="The first"),
    ] = None
    """Of several models, or columns of outputs, the one that the analyses are about. By default
    the first."""

    prior_mean: Annotated[Rate | None, Setting("Prior mean", Panel.ANALYSES, "X", Trait.JUDGES)] = (
        None
    )
    """For bayes: what you expect of a typical group before seeing the data."""

    prior_sd: Annotated[
        PositiveRate | None, Setting("Prior standard deviation", Panel.ANALYSES, "X", Trait.JUDGES)
    ] = None
    """For bayes: how unsure you are of that mean."""

    prior_spread: Annotated[
        PositiveRate | None, Setting("Prior spread of groups", Panel.ANALYSES, "X", Trait.JUDGES)
    ] = None
    """For bayes: how far apart you expect groups to be. A smaller value pools small groups more."""

    budget: Annotated[
        Count | None, Setting("Budget, in people", Panel.ANALYSES, "N", empty="No limit")
    ] = None
    """For plan: how many more people you can collect."""

    target_error: Annotated[
        PositiveRate | None,
        Setting("Target error", Panel.ANALYSES, "E", Trait.TRAINS, empty="None"),
    ] = None
    """For plan: the error to reach in every group."""

    sheet: Annotated[Text | None, Setting("Sheet", Panel.READING, "NAME")] = None
    """The sheet of the workbook that holds the data."""

    header_row: Annotated[int | None, Field(ge=0), Setting("Header row", Panel.READING, "N")] = None
    """The row with the column names, from 1; 0 when there is none."""

    separator: Annotated[str | None, Setting("Separator", Panel.READING, "C")] = None
    """What parts one cell from the next."""

    decimal: Annotated[Literal[".", ","] | None, Setting("Decimal mark", Panel.READING, "C")] = None
    """Whether one and a half is written 1.5 or 1,5."""

    encoding: Annotated[str | None, Setting("Encoding", Panel.READING, "E")] = None
    """Any that Python knows, such as cp1250. Try another when accents look wrong."""
