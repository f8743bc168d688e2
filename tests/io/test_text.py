import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import scclust
from scclust.io import text as tables
from tests.io.forms import assert_same

VALUES = [[1, 0, 2.5, 0], [0, 3, 0, 1], [4, 0, 0, 7]]
CLEAN = "gene,a,b,c\nCd3e,1,0,4\nCd4,0,3,0\nCd8a,2.5,0,0\nLyz2,0,1,7\n"
LINES = CLEAN.splitlines()
FEATURE_COUNTS = """# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "genes.gtf"
Geneid\tChr\tStart\tEnd\tStrand\tLength\ta\tb\tc
Cd3e\t9;9;9\t10;50;90\t20;60;99\t+;+;+\t30\t1\t0\t4
Cd4\t6\t100\t200\t-\t100\t0\t3\t0
Cd8a\t6;6;6\t1;5;9\t2;6;12\t+;+;+\t7\t2.5\t0\t0
Lyz2\tX\t300\t350\t-\t50\t0\t1\t7
"""


def with_column(heading, entries, first=False):
    pairs = zip(LINES, [heading, *entries], strict=True)
    return "".join(f"{new},{line}\n" if first else f"{line},{new}\n" for line, new in pairs)


@pytest.fixture
def read_text(tmp_path):
    def read(text, name="table.csv", encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return scclust.read(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("transposed", [True, False])
@pytest.mark.parametrize(("name", "sep"), [("a.txt", " "), ("a.tsv.gz", "\t"), ("a.csv.zip", ",")])
def test_tables_either_way_round(cells, tmp_path, name, sep, transposed, capsys):
    (cells.to_df().T if transposed else cells.to_df()).to_csv(tmp_path / name, sep=sep)
    assert_same(scclust.read(tmp_path / name), cells)
    assert capsys.readouterr().out == "Read 90 cells × 300 genes\n"


def test_an_unclear_orientation_is_never_guessed(read_text):
    unclear = CLEAN.removeprefix("gene")
    with pytest.raises(ValueError, match="--genes-in"):
        read_text(unclear)
    assert read_text(unclear, genes_in="rows").shape == (3, 4)
    assert read_text(unclear, genes_in="columns").shape == (4, 3)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (CLEAN.removeprefix("gene,"), ""),
        (CLEAN.replace("gene,a,b,c", '"a","b","c"').replace(",", " "), ""),
        (CLEAN.replace(",", ";").replace(".", ","), ""),
        (CLEAN.replace(",", "\t").replace(".", ","), ""),
        (CLEAN.replace(",", ";"), ""),
        (CLEAN.replace(",", ", "), ""),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), ""),
        (CLEAN.replace("\nCd4", "\n\n,,,\nCd4") + ",,,\n", ""),
        (CLEAN.replace("\n", ",,\n"), ""),
        (with_column("", [""] * 4, first=True), ""),
        (with_column("", "1234", first=True), "gene"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "sep="),
        ("Counts for run 3\n\n" + CLEAN, "Counts for run 3"),
        ("Counts,,,\nExported,2024,,\n" + CLEAN, "Exported"),
        ("Counts for run three\n" + CLEAN.replace(",", " "), "Counts for run"),
        (",day 1,day 1,day 2\n" + CLEAN, "day 1"),
        (CLEAN.replace("\nCd3e", "\nunit,UMI,UMI,UMI\nCd3e"), "UMI"),
        (CLEAN + "Total,3.5,4,11\n", "Total"),
        (CLEAN + "__no_feature,9,9,9\n", "__no_feature"),
        (with_column("EntrezID", ["12501", "NA", "12525", "17105"]), "EntrezID"),
        (with_column("note", ["a T cell gene", "", "", "an enzyme"]), "note"),
        ("\n".join(",".join([*line.split(",")[1:], line.split(",")[0]]) for line in LINES), ""),
        (FEATURE_COUNTS, "Length"),
    ],
)
def test_tables_as_tools_and_people_write_them(read_text, text, said, capsys):
    found = read_text(text, genes_in="rows")
    assert_array_equal(found.X.toarray(), VALUES)
    assert list(found.obs_names) == ["a", "b", "c"]
    assert list(found.var_names) == ["Cd3e", "Cd4", "Cd8a", "Lyz2"]
    printed = capsys.readouterr().out
    assert said in printed and printed.count("\n") == 1


@pytest.mark.parametrize("first", [True, False])
def test_an_identifier_and_a_symbol_for_each_gene(read_text, first):
    identifiers = [f"ENSMUSG{number:011}" for number in range(4)]
    found = read_text(with_column("gene_id", identifiers, first), genes_in="rows")
    assert found.var["gene_ids"].to_dict() == dict(
        zip(["Cd3e", "Cd4", "Cd8a", "Lyz2"], identifiers, strict=True)
    )


def test_annotation_of_cells_goes_to_obs(cells, read_text):
    table = cells.to_df().assign(donor=np.arange(90) % 2, kind=cells.obs["cell_type"])
    found = read_text(table.to_csv())
    assert_same(found, cells)
    assert list(found.obs["kind"]) == list(cells.obs["cell_type"]) and "donor" in found.obs


@pytest.fixture
def thinned(cells):
    """Genes × cells, with half the values set to zero."""
    table = cells.to_df().T
    return table.where(np.random.default_rng(0).random(table.shape) < 0.5, 0)


@pytest.mark.parametrize("genes_in", ["rows", "columns"])
@pytest.mark.parametrize("form", ["PCT_{}", "T_cell_{}", "N_cell_{}", "PC_{}", "cluster_{}"])
def test_cells_named_a_little_like_annotation_are_cells(thinned, read_text, form, genes_in):
    thinned.columns = [form.format(number) for number in range(90)]
    found = read_text((thinned if genes_in == "rows" else thinned.T).to_csv())
    assert_array_equal(found.X.toarray().T, thinned)
    assert list(found.obs_names) == list(thinned.columns)


@pytest.mark.parametrize("genes_in", ["rows", "columns"])
@pytest.mark.parametrize("shift", [0, 0.5], ids=["counts", "no zeros"])
def test_a_cell_named_just_like_annotation_is_never_dropped(thinned, read_text, genes_in, shift):
    table = thinned.rename(columns={"cell0": "Start"}) + shift
    text = (table if genes_in == "rows" else table.T).to_csv()
    with pytest.raises(ValueError, match="--annotation Start "):
        read_text(text)
    assert list(read_text(text, annotation=[]).obs_names) == list(table.columns)


@pytest.mark.parametrize("extra", [np.arange(300) + 500, np.arange(300) % 3 / 2, -np.arange(300)])
def test_odd_numbers_under_an_unknown_name_are_left_to_the_user(thinned, read_text, extra):
    text = thinned.assign(Length=900, xyz=extra).to_csv()
    with pytest.raises(ValueError, match="--annotation Length xyz "):
        read_text(text)
    found = read_text(text, annotation=["Length", "xyz"])
    assert_array_equal(found.X.toarray().T, thinned)
    assert list(found.var_names) == list(thinned.index)
    assert_array_equal(found.var["xyz"].astype(float), extra)
    assert read_text(text, annotation=["Length"]).n_obs == 91
    with pytest.raises(ValueError, match="named 'xzy'"):
        read_text(text, annotation=["xzy"])


@pytest.mark.parametrize("genes_in", ["rows", "columns"])
def test_scores_and_coordinates_are_never_genes(cells, read_text, genes_in):
    def text(**columns):
        table = cells.to_df().assign(**columns)
        return (table.T if genes_in == "rows" else table).to_csv()

    scores = np.linspace(-1, 1, 90).round(3)
    assert_same(found := read_text(text(**{"S.Score": scores})), cells)
    assert_array_equal(found.obs["S.Score"].astype(float), scores)
    for columns in ({"stress": scores}, {"x": np.arange(90), "y": np.arange(90) % 7}):
        with pytest.raises(ValueError, match=f"--annotation {' '.join(columns)} "):
            read_text(text(**columns))
        assert_same(read_text(text(**columns), annotation=list(columns)), cells)


def test_annotation_never_replaces_names_that_are_numbers_or_identifiers(read_text):
    text = ",1,2,3,gc\nENSG01,1,0,4,0.41\nENSG02,0,3,0,0.52\nstress,0.1,0.2,0.3,\n"
    found = read_text(text, genes_in="rows", annotation=["gc", "stress"])
    assert list(found.obs_names) == ["1", "2", "3"] and list(found.var_names) == [
        "ENSG01",
        "ENSG02",
    ]


def test_names_in_the_last_column_with_annotation_in_the_first(cells, read_text):
    table = cells.to_df().assign(cell=cells.obs_names)
    table.insert(0, "batch", np.arange(90) % 2)
    assert_same(read_text(table.to_csv(index=False)), cells)


def test_a_long_table_is_refused(cells, read_text):
    long = cells.to_df().iloc[:20, :20].rename_axis("cell").reset_index().melt("cell", None, "gene")
    spots = long.assign(cell=np.arange(400) % 17)[["gene", "cell", "value"]].assign(y=3, Exon=1)
    for table in (long, spots):
        with pytest.raises(ValueError, match="long table"):
            read_text(table.to_csv(index=False))


@pytest.mark.parametrize(
    ("sep", "large", "small"), [(";", "1.200,5", "2,5"), (",", '"1,200.5"', "2.5")]
)
def test_thousands_are_read_where_the_decimal_mark_is_known(read_text, sep, large, small):
    text = CLEAN.replace(",", sep).replace("2.5", small).replace("7", large)
    assert list(read_text(text).X.toarray()[[0, 2], [2, 3]]) == [2.5, 1200.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("Cd4,0,3", "Cd4,0,"), "'Cd4', column 'b' is empty"),
        (CLEAN.replace("Cd4,0,3", "Cd4,0,NaN"), "'Cd4', column 'b' holds 'NaN'"),
        (CLEAN.replace("Cd4,0,3", "Cd4,0,inf"), "'Cd4', column 'b' holds 'inf'"),
        (CLEAN.replace("Cd4,0,3", "Cd4,0,high"), "'Cd4', column 'b' holds 'high'"),
        (CLEAN.replace("1,0,4", "NA,NA,NA"), "'Cd3e', column 'a' holds 'NA'"),
        (CLEAN.removesuffix(",1,7\n"), "'Lyz2', column 'b' is empty"),
        (CLEAN.replace(",", ";").replace("2.5", "2.500"), "thousands or decimals"),
        (CLEAN + "Ins1,1,2,3,4\n", "differ in length"),
        (CLEAN.replace("Cd8a", '"Cd8a'), "quote is left open"),
        ("1,0,4\n0,3,0\n0,0,0\n0,1,7\n", "names are expected"),
        (CLEAN.replace("Cd4", ""), "Row 2 of the values has no name"),
        ("gene,a,b,c\n", "Expected names"),
        ("", "Expected names"),
    ],
)
def test_a_faulty_table_names_the_cause(read_text, text, message):
    with pytest.raises(ValueError, match=message):
        read_text(text)


def test_other_encodings_and_kinds_name_the_cause(read_text):
    with pytest.raises(ValueError, match="UTF-8"):
        read_text(CLEAN, encoding="utf-16")
    with pytest.raises(ValueError, match="Expected an .h5ad.*CSV UTF-8"):
        read_text(CLEAN, "table.xlsx")


@pytest.mark.filterwarnings("ignore:.*not unique")
@pytest.mark.parametrize("genes_in", ["rows", "columns"])
def test_odd_names_come_back_as_given(read_text, genes_in):
    names, genes = ["001", "NA", "1e5", "001"], ["1-Mar", "1-Mar", "2-Sep"]
    table = pd.DataFrame(VALUES, genes, names)
    found = read_text((table if genes_in == "rows" else table.T).to_csv(), genes_in=genes_in)
    assert list(found.obs_names) == names and found.var_names.is_unique
    assert_array_equal(found.X.toarray().T, VALUES)


def test_an_oversized_table_is_refused_long_before_its_end(read_text, monkeypatch):
    monkeypatch.setattr(tables, "CHECK_VALUES", 5000)
    monkeypatch.setattr(tables.memory, "available", lambda: 500_000)
    rows = "".join(f"gene{g}{',1' * 20}\n" for g in range(5000))
    with pytest.raises(MemoryError, match="memory"):  # the faulty last row is never reached
        read_text(f"gene{''.join(f',cell{i}' for i in range(20))}\n{rows}last,oops\n")
