"""Raw and verified credit from a capability benchmark's per-question records."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from ratercheck.base.errors import InputError, listing
from ratercheck.kinds.credit.keys import Credit
from ratercheck.reading.files.sheets import ROW, Sheet
from ratercheck.reading.join.rules import Measures

RAW = "\1raw"
LETTERS = "^[A-Z](?:,[A-Z])*$"


def scored(sheet: Sheet, rule: Credit) -> tuple[Sheet, Measures]:
    """The sheet with raw credit as its score, and each record's further measures."""
    valid = _all_hold(sheet, rule.valid)
    given = pl.lit(None, pl.Float64)
    score = rule.score or sheet.find("basic_answer_score") or sheet.find("raw")
    if not rule.key or (score and sheet.find(score)):
        given = _share(sheet, score or "basic_answer_score")
    measures: Measures = {}
    is_open = _all_hold(sheet, rule.open) if rule.open else pl.lit(False)
    if rule.answer:
        chosen = _options(sheet, rule.answer)
        if rule.key:
            key = _options(sheet, rule.key)
            lacking = ~is_open & key.is_null() & given.is_null() & valid
            _refuse(sheet, rule.key, lacking, "the right option")
            # Where options are letters, anything else cannot be marked: it is invalid.
            chosen = pl.when(
                chosen.str.contains(LETTERS) | ~key.str.contains(LETTERS).fill_null(False)
            ).then(chosen)
        valid &= is_open | chosen.is_not_null()
        # Only equality of answers matters, and only within one process.
        measures["choice"] = pl.when(valid & ~is_open).then((chosen.hash() // 4096).cast(float))
        if rule.key:
            matched = pl.when(~is_open).then((chosen == key).cast(float))
            given = matched.fill_null(given)
    raw = pl.when(valid).then(given).fill_null(0.0)
    judged = valid & _all_hold(sheet, rule.rationale)
    most = math.prod(max(values.values(), default=1) for values in rule.factors.values()) or 1
    factors = [_factor(sheet, name, values, judged) for name, values in rule.factors.items()]
    verified = raw * math.prod(factors, start=pl.lit(1 / most))
    measures["verified"] = pl.when(judged).then(verified).otherwise(0.0)
    measures["invalid"] = (~valid | given.is_null()).cast(float)
    if rule.open:
        complete = _share(sheet, rule.completeness) if rule.completeness else (raw == 1).cast(float)
        measures["complete"] = pl.when(is_open).then(pl.when(valid).then(complete).fill_null(0.0))
    sheet = sheet.with_columns([raw.cast(pl.String).alias(RAW)])
    roles = {"item": sheet.find("question_id"), "dimension": sheet.find("category")}
    roles |= {"rater": sheet.find("model"), "score": RAW}
    return replace(sheet, roles={role: name for role, name in roles.items() if name}), measures


def _all_hold(sheet: Sheet, conditions: Mapping[str, Sequence[str]]) -> pl.Expr:
    return pl.all_horizontal(True, *(sheet.matches(*condition) for condition in conditions.items()))


def _options(sheet: Sheet, name: str) -> pl.Expr:
    """An answer as a sorted set, so that "C, a" and ["A", "C"] are the same.

    It is worked out here, as an expression would be again wherever it is used.
    """
    text = sheet.frame[sheet.column(name, "the answers")].str.to_uppercase()
    text = text.str.replace(
        r"^\W*(?:THE )?(?:FINAL |CORRECT )?(?:ANSWER|OPTION)S?\b(?: IS| ARE)?", ""
    )
    text = text.str.replace(r"^\W*([A-Z])[).] [^).]+\.?$", "$1")  # "B) Paris"
    text = text.str.replace_all(r"\.0*([^\d]|$)| AND ", " $1")
    run_together = text.str.contains(r"^\W*A?B?C?D?E?F?G?H?\W*$")
    text = text.str.replace_all("", " ").zip_with(run_together, text)
    options = text.str.extract_all(r"""[^\s,;:|*&\[\]()"']+""").list.unique().list.sort()
    return pl.when(options.list.len() > 0).then(options.list.join(","))


def _share(sheet: Sheet, name: str) -> pl.Expr:
    text = pl.lit(sheet.frame[sheet.column(name, "the credit")])
    number = text.str.replace(",", ".").cast(pl.Float64, strict=False)
    faulty = text.is_not_null() & ~number.is_between(0, 1).fill_null(False)
    _refuse(sheet, name, faulty, "a number from 0 to 1")
    return number


def _factor(sheet: Sheet, name: str, values: Mapping[str, float], judged: pl.Expr) -> pl.Expr:
    text = pl.lit(sheet.frame[sheet.column(name, "a factor of the credit")]).str.to_lowercase()
    known = {label.lower(): value for label, value in values.items()}
    number = text.replace_strict(known, default=None, return_dtype=pl.Float64)
    _refuse(sheet, name, judged & number.is_null(), f"one of {listing(values)}")
    return number


def _refuse(sheet: Sheet, name: str, faulty: pl.Expr, wanted: str) -> None:
    if len(rows := sheet.frame.filter(faulty)):
        value = rows[sheet.column(name, "the credit")][0]
        shown = repr(value) if value else "blank"
        raise InputError(f"{sheet.name}, row {rows[ROW][0]}: {name} is {shown}. Make it {wanted}.")
