import openpyxl
import pytest

from nsmt_assets.results import formats
from nsmt_assets.text import sheets

ROWS = [["=SUM(A1)", -1.5], ["a|b <i> 50% x_y [red]\x1b", 0.00002]]


def test_text_stays_text_in_each_format():
    assert formats.as_csv(["t", "n"], ROWS).splitlines()[1] == "'=SUM(A1),-1.5"
    assert r"| a\|b \<i\> 50% x_y \[red\] | 2.00e-05 |" in formats.as_markdown(["t", "n"], ROWS)
    assert r"a\textbar{}b \textless{}i\textgreater{} 50\% x\_y {[}red]" in formats.as_latex(
        ["t", "n"], ROWS
    )
    assert "x_y [red] " in formats.as_table(["t", "n"], ROWS)


@pytest.mark.parametrize("suffix", sheets.SUFFIXES)
def test_a_sheet_round_trips_and_holds_no_formula(tmp_path, suffix):
    cells = ["=1+1", "- Sì, disse.", "@a", "'=x", "'tis", '"A"; b', "007"]
    path = tmp_path / f"sheet{suffix}"
    sheets.write_sheet(path, ["id", "text"], [["r", cell] for cell in cells])
    assert [row["text"] for _, row in sheets.read_sheet(path, ["id", "text"])] == cells
    if suffix == ".xlsx":
        assert {cell.data_type for row in openpyxl.load_workbook(path).active for cell in row} == {
            "s"
        }
    else:
        assert "'=1+1" in path.read_text()
