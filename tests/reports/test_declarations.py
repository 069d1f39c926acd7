"""The tables of kinds, wordings and fields agree with the checks, the manual and the schema."""

import json
import re

from harness import BUILD, SOURCE, run

KINDS = (SOURCE / "core/interface/kinds.h").read_text()
SCHEMA = json.loads((SOURCE / "docs/report.schema.json").read_text())
FINDING = SCHEMA["definitions"]["finding"]["properties"]


def text_of(path):
    return (SOURCE / path).read_text()


def kind_names():
    names = set(re.findall(r'X\(\w+, "([a-z-]+)", CLASS_', KINDS))
    assert "leak" in names
    return names


def test_the_manual_describes_each_kind_and_no_other():
    manual = text_of("docs/findings.md")
    tables = "".join(re.findall(r"^\| kind \|.*?\n\n", manual, re.M | re.S))
    in_tables = re.findall(r"^\| `([a-z-]+)`", tables, re.M)
    in_sentences = re.findall(r"^`([a-z-]+)` is an error", manual, re.M)
    assert {*in_tables, *in_sentences} == kind_names()


def test_the_schema_names_only_kinds_and_severities_that_exist():
    severities = set(re.findall(r"^ +SEVERITY_(\w+),", KINDS, re.M)) - {"SUSPECT"}
    assert {name.upper() for name in FINDING["severity"]["enum"]} == severities
    assert set(FINDING["may_be"]["enum"]) <= kind_names()


def test_no_wording_is_left_without_a_reason():
    reasons = {f"{kind}_{reason}" for kind, reason in re.findall(r'X\((\w+), (\w+), "', KINDS)}
    wordings = re.findall(r"#define WORDING_(\w+)", text_of("reports/wording/templates.h"))
    assert set(wordings) == reasons


def test_each_placeholder_is_a_value_or_a_detail_that_a_check_gives():
    templates = text_of("reports/wording/templates.h").split("#pragma once")[1]
    placeholders = set(re.findall(r"\{(\w+)(?::(\w+))?\}", templates))
    values = set(re.findall(r'\{"(\w+)", \.', text_of("reports/wording/wording.c")))
    core = "".join(path.read_text() for path in (SOURCE / "core").rglob("*.c"))
    details = set(re.findall(r'DETAIL_[A-Z]+\(\s*"(\w+)"', core))
    details |= set(re.findall(r'\.name = "(\w+)"', text_of("reports/analysis/growth.c")))
    assert {name for name, _ in placeholders} - values - details == set()
    assert {style for _, style in placeholders} == {"", "size", "time", "name"}


def keys_of_table(name):
    table = re.search(rf"STRUCT\({name},\n(.*?)\n\n", text_of("reports/model/report_types.c"), re.S)
    rows = [row for row in table[1].splitlines() if "INTERNAL" not in row]
    return {key for row in rows for key in re.findall(r'(?:FIELD\(\w+, |ED\(")(\w+)', row)}


def test_the_schema_has_the_fields_of_the_tables():
    frame = set(SCHEMA["definitions"]["stack"]["items"]["properties"]) - {"file_hex"}
    assert keys_of_table("frame") == frame
    assert keys_of_table("finding") == set(FINDING)
    assert keys_of_table("subject") == set(FINDING["subject"]["properties"])
    assert keys_of_table("traffic") == set(SCHEMA["definitions"]["traffic"]["properties"])
    assert keys_of_table("report") == set(SCHEMA["properties"])
    assert keys_of_table("usage") == set(SCHEMA["properties"]["memory"]["items"]["properties"])
    for name in ("process", "job"):
        assert keys_of_table(name) == set(SCHEMA["properties"][name]["properties"])


def test_the_command_does_not_use_the_librarys_global_options():
    listing = run("nm", "--undefined-only", BUILD / "reports/libreports.a").stdout.split()
    assert "options_parse" in listing and "options" not in listing


def test_only_the_json_files_of_the_command_use_jansson():
    users = [p.name for p in (SOURCE / "reports").rglob("*.[ch]") if "jansson.h" in p.read_text()]
    assert sorted(users) == [
        "json_building.c",
        "json_parsing.c",
        "json_reading.c",
        "json_writing.c",
    ]
