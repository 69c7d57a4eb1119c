"""CSV files on slides: no header or row is lost in silence, and the row of the claim stays."""

import re

import pytest

from deck_support import Deck, error_bars, plotted, table_of, words
from workflow_journal.features.deck.sheets import read_sheet
from workflow_journal.journal.metrics import quantity


def stressed(slide):
    return slide.element.xpath(".//a:tr[position() > 1]//a:r[a:rPr/@b = '1']/a:t/text()")


def shown(wf, table, title="Results", **event):
    wf.write("r.csv", table)
    wf.log_many([{"title": title, "artifacts": ["r.csv"], **event}])
    return Deck(wf)


@pytest.mark.parametrize(
    "saved",
    [
        b'\xef\xbb\xbfsite,visits\r\nPier,"1,200"\r\nBay,800\r\n',
        b"Visits, by site;\nExported:;today\n;\nsite;visits\nPier;1200\nBay;800\nTotal;2000\n",
        "site,visits\nPier,１２００\nBay,８００\n".encode(),
        b"sep=,\n,site,visits,\n,Pier,1200,\n,Bay,800,\n",
        "各測站的到訪人數\n測站,到訪人數\n基隆港,1200\n花蓮港,800\n合計,2000\n".encode("cp950"),
    ],
)
def test_a_csv_is_charted_however_it_was_saved(saved):
    sheet = read_sheet("visits.csv", saved)
    assert sheet.chart and [quantity(value).number for _, value in sheet.drawn[1:]] == [1200, 800]


@pytest.mark.parametrize(
    "saved",
    [
        "site;visits\nPier;1.200\nBay;800",
        "site;depth\nPier;1,5\nBay;2",
        "site,visits\nPier,1\nBay,2\nCape,4\nCoast,7",
        "item,value\nDepth (m),12\nWind (kn),30",
        "site,year\nPier,1998\nBay,2004",
    ],
)
def test_a_csv_that_a_chart_could_misread_stays_a_table(saved):
    sheet = read_sheet("sites.csv", saved.encode())
    assert not sheet.chart and sheet.rows == [re.split(";" if ";" in row else ",", row) for row in saved.split("\n")]


@pytest.mark.parametrize(
    ("saved", "header", "length"),
    [
        ("Station,Rain,\nPier,5,est\nBay,7,ok\n", ["Station", "Rain", ""], 2),
        ("#Run,Score\na,5\nb,7\n", ["#Run", "Score"], 2),
        ("# made by hand, in May\nRun,Score\na,5\nb,7\n", ["Run", "Score"], 2),
        (",Score\na,5\nb,7\n", ["", "Score"], 2),
        ("Rain,,\nsite,2025,2026\nPier,5,6\nBay,7,8\n", ["site", "2025", "2026"], 2),
        ("#,name\nA,Pier\nB,Bay\n", ["#", "name"], 2),
        ("1,5\n2,7\n3,9\n", ["", ""], 3),
    ],
)
def test_the_header_is_found_and_no_row_takes_its_place(saved, header, length):
    sheet = read_sheet("r.csv", saved.encode())
    assert (sheet.rows[0], sheet.length) == (header, length)


def test_a_row_is_a_total_only_if_it_is_one(wf):
    deck = shown(wf, "Pooling,F1\nmax,0.81\nmean,0.84\nsum,0.79\nTotal variation,0.8\n", "Mean pooling wins")
    assert plotted(deck.charts[0]) == (["max", "mean", "sum", "Total variation"], [(0.81, 0.84, 0.79, 0.8)])
    deck = shown(wf, "By site\nsite,visits\nPier,12\nBay,8\nTotal,20\n", "Visits")
    assert plotted(deck.charts[1])[0] == ["Pier", "Bay"] and "not drawn: Total 20 · By site" in deck.text


@pytest.mark.parametrize(
    ("title", "metrics"), [("Depth 37 is best", ""), ("Tuned", "accuracy 0.902"), ("用 depth=37 最好", "")]
)
def test_a_table_is_rounded_and_keeps_the_row_of_its_claim(wf, title, metrics):
    rows = "".join(f"{depth},{2 * depth},{depth / 41},{depth / 7:.6f}\n" for depth in range(1, 41))
    deck = shown(wf, "depth,leaves,accuracy,loss\n" + rows, title, metrics=metrics, cause="Deeper trees fit better")
    [slide] = deck.slides[1:]
    assert [row[0] for row in table_of(slide)[:3]] == ["depth", "1", "…"]
    assert stressed(slide) == ["37", "74", "0.9024", "5.286"]
    assert "9 of 40 rows" in words(slide) and "Deeper trees" in words(slide)


def test_a_wide_table_keeps_the_column_of_its_claim(wf):
    deck = shown(
        wf, "site," + ",".join("abcdefgh") + ",salinity\n" + "Pier" + ",1" * 9 + "\nBay" + ",2" * 9, "Salinity"
    )
    assert table_of(deck.slides[1])[0] == ["site", *"abcde", "salinity"] and "7 of 10 columns" in deck.text


@pytest.mark.parametrize(
    ("table", "reaches"),
    [
        ("site,depth\nPier,5 ± 0.5\nBay,7 ± 1\n", ([0.5, 1], [0.5, 1])),
        ("site,mean,std\nPier,5,0.5\nBay,7,1\n", ([0.5, 1], [0.5, 1])),
        ("site,depth,ci_low,ci_high\nPier,5,4,7\nBay,-7,-7.5,-6\n", ([2, 1], [1, 0.5])),
    ],
)
def test_spreads_in_a_table_become_error_bars(wf, table, reaches):
    [chart] = shown(wf, table).charts
    assert error_bars(chart) == reaches and chart.series[0].values[0] == 5


@pytest.mark.parametrize(
    ("title", "row"), [("It passed 400 ppm in 2015", "2015"), ("The north pier reads 3056", "2006")]
)
def test_a_year_or_a_long_number_finds_its_row(wf, title, row):
    rows = "".join(f"{year},{'north' if year % 2 == 0 else 'south'},{year + 1050}\n" for year in range(1990, 2020))
    assert stressed(shown(wf, "year,pier,level\n" + rows, title).slides[1])[0] == row


def test_a_column_that_holds_the_events_numbers_is_kept_and_decimal_commas_are_rounded(wf):
    deck = shown(
        wf,
        "x," + ",".join("abcdefgh") + ",target\nbmi" + ",1" * 8 + ",0.58645\nage" + ",2" * 9,
        "Close",
        metrics="bmi 0.586",
    )
    assert table_of(deck.slides[1])[0][-1] == "target"
    assert table_of(shown(wf, "site;a;b\nPier;3,0882352941176;x\nBay;2;y", "Commas").slide("Commas"))[1][1] == "3,088"
