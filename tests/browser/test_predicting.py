"""An analyst's way: from a messy workbook to predictions, without drawing a node."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

MARKUP = "![x](http://example.invalid/x.png) <b>rooms</b>"


def flats(count, seed):
    random = np.random.default_rng(seed)
    area, town = random.uniform(30, 150, count).round(1), random.choice(["Oslo", "Lima"], count)
    rent = (area * np.where(town == "Oslo", 20, 8) + random.normal(0, 60, count)).round()
    listed = [f"0{day}/0{month}/2025" for day, month in random.integers(1, 10, (count, 2))]
    rooms = random.integers(1, 5, count)
    return pd.DataFrame({"Area": area, "Town": town, "Listed": listed, MARKUP: rooms, "Rent": rent})


def messy_workbook(path):
    book, rows = openpyxl.Workbook(), flats(400, seed=0)
    book.active.title = "About"
    for row in (["version", "by"], [1, "office"], [2, "office"]):
        book.active.append(row)
    sheet = book.create_sheet("Flats")
    for row in (["Flats to let"], [], ["No", *rows.columns]):
        sheet.append(row)
    for n, (area, town, listed, rooms, rent) in enumerate(rows.itertuples(index=False), 1):
        town = town.upper() + " " if n % 7 == 0 else town
        sheet.append([n, area, town, listed, "N/A" if n % 9 == 0 else rooms, f"€{rent:,.2f}"])
    sheet.append(["Total", None, None, None, None, rows.Rent.sum()])
    book.save(path)


def test_a_messy_workbook_becomes_downloaded_predictions(visitor, tmp_path):
    page = visitor.page
    messy_workbook(tmp_path / "flats.xlsx")
    visitor.arrive()
    visitor.upload(tmp_path / "flats.xlsx")
    expect(page.get_by_text("400 rows, 6 columns")).to_be_visible()
    expect(page.get_by_text("Read the sheet Flats")).to_be_visible()
    expect(page.locator("[data-column=No]")).to_contain_text("only numbers the rows")
    visitor.choose("Sheet", "About")
    expect(page.get_by_text("2 rows, 2 columns")).to_be_visible()
    visitor.choose("Sheet", "Flats")
    visitor.choose("Predict", "Rent")
    page.screenshot(path=tmp_path / "data.png")
    visitor.press("Day first")
    visitor.button("Train a first model").click()
    expect(page.get_by_text("✓ better")).to_be_visible()
    expect(page.get_by_text("Left out No: it only numbers the rows.")).to_be_visible()
    visitor.press("Predict new rows")

    new = flats(30, seed=1)
    new.loc[0, ["Town", "Area"]] = "Pune", 900
    new.drop(columns=["Rent", "Town"]).to_csv(tmp_path / "short.csv", index=False)
    visitor.upload(tmp_path / "short.csv")
    expect(page.get_by_role("alert")).to_contain_text("The model needs Town")
    new.iloc[:, 3::-1].to_csv(tmp_path / "next.csv", index=False, sep=";", decimal=",")
    visitor.upload(tmp_path / "next.csv")
    expect(page.get_by_text("never or seldom saw, in 1 row: Pune")).to_be_visible()
    expect(page.get_by_text("Area is far outside")).to_be_visible()
    page.screenshot(path=tmp_path / "file.png")
    rows = pd.read_csv(visitor.download("Download the predictions", tmp_path), sep=";", decimal=",")
    assert rows.Town.tolist() == new.Town.tolist()
    assert (rows.predicted_rent - new.Rent)[1:].abs().mean() < 150

    page.get_by_role("tab", name="One row").click()
    answer = page.locator(".answer strong")
    visitor.type("Area", 100)
    for town, rent in (("Oslo", 2000), ("Lima", 800)):
        visitor.choose("Town", town)
        expect(page.get_by_test_id("stCode")).to_contain_text(town)
        assert abs(float(answer.inner_text().replace(",", "")) - rent) < 250
    page.screenshot(path=tmp_path / "row.png")


@pytest.mark.long
def test_what_is_left_out_is_what_the_box_says_also_after_a_reload(visitor, tmp_path):
    rows = flats(60, seed=0).drop(columns=["Listed", MARKUP]).astype({"Area": object})
    rows.loc[0, "Area"] = "tbc"
    rows.to_csv(tmp_path / "flats.csv", index=False)
    visitor.arrive()
    visitor.upload(tmp_path / "flats.csv")
    visitor.choose("Predict", "Rent")
    visitor.choose("Leave out", "Town")
    for _ in range(2):
        visitor.press("Show its graph")
        assert visitor.project.nodes[0].columns == ("Area",)
        visitor.go("Data")
        visitor.page.reload()
        visitor.settle()
