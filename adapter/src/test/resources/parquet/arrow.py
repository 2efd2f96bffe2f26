"""Writes Parquet files into a folder with pyarrow, and prints the rows of ours.parquet there."""

import datetime as dt
import decimal
import pathlib
import sys

import pyarrow as pa
import pyarrow.parquet as pq

folder = pathlib.Path(sys.argv[1])
ROWS = 3000
START = dt.datetime(1969, 12, 31, 23, 59, 59)


def table(unit: str, zone: str | None) -> pa.Table:
    numbers = range(ROWS)
    return pa.table(
        {
            "time": pa.array([START + dt.timedelta(milliseconds=i) for i in numbers], pa.timestamp(unit, zone)),
            "id": pa.array(numbers, pa.int32()),
            "host": [None if i % 7 == 0 else f"hö{i % 5}" for i in numbers],
            "v": [None if i % 3 == 0 else i / 4 for i in numbers],
            "price": pa.array([decimal.Decimal(-i) / 100 for i in numbers], pa.decimal128(9, 2)),
            "up": [i % 2 == 0 for i in numbers],
        }
    )


for codec in ("none", "snappy", "gzip", "brotli", "lz4", "zstd"):
    for version, unit, zone in (("1.0", "ms", None), ("2.0", "us", "Europe/Berlin"), ("1.0", "ns", "UTC")):
        pq.write_table(
            table(unit, zone),
            folder / f"arrow-{codec}-{unit}.parquet",
            compression=codec,
            data_page_version=version,
            row_group_size=1100,
            data_page_size=2000,
            write_page_checksum=True,
        )
pq.write_table(table("ns", None), folder / "arrow-int96.parquet", use_deprecated_int96_timestamps=True)
pq.write_table(
    table("us", None),
    folder / "arrow-delta.parquet",
    use_dictionary=False,
    store_decimal_as_integer=True,
    column_encoding={"time": "DELTA_BINARY_PACKED", "host": "DELTA_BYTE_ARRAY", "v": "BYTE_STREAM_SPLIT"},
)

for row in pq.read_table(folder / "ours.parquet", page_checksum_verification=True).to_pylist():
    print(*row.values(), sep="|")
