"""Input size limits. A file that exceeds one is rejected before it can exhaust the memory."""

MAX_DAYS = 100_000
MAX_ROWS = 2_000_000  # in a file or sheet
MAX_CELLS = 25_000_000  # in a file or sheet
MAX_ORDER_DAYS = 100_000_000  # the rows of `demand`, times the days of each
MAX_TABLE_BYTES = 500_000_000  # a CSV file, or a workbook after decompression
MAX_DOCUMENT_BYTES = 50_000_000  # YAML and JSON
MAX_NESTING_DEPTH = 20
MAX_ALIAS_VALUES = 1_000_000  # the values that YAML aliases expand to
MAX_EXTENDS_DEPTH = 50
