"""The most that an audit takes. Each is far above real use and bounds memory."""

MEGABYTE = 1024**2

MAX_UPLOAD_BYTES = 500 * MEGABYTE  # a file held in memory, as the dashboard's are
MAX_UNPACKED_BYTES = 2048 * MEGABYTE  # any file, once unpacked
MAX_PARQUET_BYTES = 4096 * MEGABYTE  # but for Parquet on disk, which is never held whole
# Real tables pack about 3 to 30 times; a small file that packs far better can exhaust a server.
MAX_PACKING_RATIO = 200
ALWAYS_UNPACKED_BYTES = 128 * MEGABYTE  # below this the ratio is not asked

MAX_ROWS = 100_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 500_000_000
MAX_SHEET_CELLS = 20_000_000  # empty ones too: a sheet is held as a full rectangle

MAX_CLASSES = 1_000
MAX_GROUPS = 500  # in one column
