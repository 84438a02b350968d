"""What a task does. Settings, columns and analyses ask for a trait, never for a task's name."""

from enum import Flag, auto


class Trait(Flag):
    NONE = 0
    JUDGES = auto()  # measures errors, and compares groups on them
    READS_LABEL = auto()
    USES_FEATURES = auto()  # its results come from the features, unless scores stand in for them
    TRAINS = auto()
    FITS_NUMBERS = auto()  # its label is a number, whatever the values look like
    TAKES_PREDICTIONS = auto()
    TAKES_SCORES = auto()
    TAKES_QUALITIES = auto()
    ESTIMATES = auto()  # may judge estimates of a number, such as an age
    TAKES_THRESHOLD = auto()
    CUTS_SCORES = auto()  # has a cost for each kind of error, which may set the threshold
    ACCEPTS = auto()  # accepts or rejects each row or pair on its own
    MATCHES = auto()  # compares captures of people with each other
    PAIRS = auto()  # one to one
    SEARCHES = auto()  # one to many
    # Other settings may leave these with nothing to do: see `Task.idle_traits`.
    ORDERS_SCORES = auto()  # has scores, given or computed, that may run either way
    SCALES_FEATURES = auto()
    MEASURES_DISTANCE = auto()  # between the features of two rows
    COUNTS_NEIGHBOURS = auto()
    DRAWS_SPLITS = auto()  # at random, so that another draw gives other folds
    HAS_POSITIVE_CLASS = auto()
    OVERLAPS_BOXES = auto()
