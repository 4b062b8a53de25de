from typing import Annotated

import polars as pl
import pytest

from nsmt_assets.text.rows import Row, checked, columns_of, frame_of


class Verb(Row):
    form: Annotated[str, "As written."]
    person: Annotated[int | None, "1, 2 or 3."] = None


def test_one_declaration_gives_the_rows_the_schema_and_the_descriptions():
    table = frame_of(Verb, [Verb(form="vado", person=1), Verb(form="piove")])
    assert table.rows() == [("vado", 1), ("piove", None)]
    assert frame_of(Verb, []).schema == {"form": pl.String, "person": pl.Int64}
    assert columns_of(Verb) == {"form": ("TEXT", "As written."), "person": ("BIGINT", "1, 2 or 3.")}


def test_a_misspelt_or_missing_column_is_an_error():
    with pytest.raises(TypeError, match="preson"):
        Verb(form="vado", preson=1)
    with pytest.raises(TypeError, match="has no column preson"):
        checked(Verb, pl.DataFrame({"form": ["vado"], "preson": [1]}))
    with pytest.raises(TypeError, match="needs the column form"):
        checked(Verb, pl.DataFrame({"person": [1]}))
