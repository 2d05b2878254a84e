"""A small file that would expand past the limits is refused, in a process with a cap on its memory."""

import gzip
import zipfile

import pytest
import xlsxwriter
from support import cli

SCRIPT = """
import re, resource, sys
import emobias.api
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
try:
    emobias.inspect(sys.argv[1])
except emobias.EmobiasError as error:
    # getrusage's peak would be that of the parent, which exec hands on.
    print(error, int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]) // 1000)
"""
BLOCK = b"It rained all day.,joy\n" * 400_000
ODS = """<office:document-content xmlns:office="o" xmlns:table="t" xmlns:text="x"><office:body><office:spreadsheet>
<table:table table:name="one"><table:table-row table:number-rows-repeated="1000000">
<table:table-cell table:number-columns-repeated="90" office:value-type="string"><text:p>rain</text:p></table:table-cell>
</table:table-row></table:table></office:spreadsheet></office:body></office:document-content>"""


def gzipped(path):
    path.write_bytes(gzip.compress(BLOCK) * 260)


def zipped(path, member="study.json"):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(member, "w") as file,
    ):
        for _ in range(60):
            file.write(BLOCK)


def with_long_xml(path):
    zipped(path, "xl/worksheets/sheet1.xml")


def with_a_far_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["text", "label"])
        sheet.write("XFD1048576", "stray")


def with_one_long_string_everywhere(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write_column(0, 0, ["rain " * 6_000] * 80_000)


def with_repeated_rows(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", ODS)


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (gzipped, "study.csv.gz"),
        (zipped, "study.zip"),
        (with_long_xml, "study.xlsx"),
        (with_a_far_cell, "study.xlsx"),
        (with_one_long_string_everywhere, "study.xlsx"),
        (with_repeated_rows, "study.ods"),
    ],
)
def test_expansion_is_refused_in_little_memory(tmp_path, write, name):
    write(tmp_path / name)
    message, _, megabytes = cli("python", "-c", SCRIPT, tmp_path / name).stdout.rpartition(" ")
    assert "above the limit" in message
    assert int(megabytes) < 600
