import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from ppu_core import Job, read_table, score_table
from tests.browser.actions import choose, download, upload, visit
from tests.support import simulated
from tests.support.driving import WINDOW, settle

TABLE = simulated.plain(600, 0).assign(id=[f"{row:05d}" for row in range(600)]).to_csv(index=False)
NEW = simulated.plain(77, 1).drop(columns="y").to_csv(index=False, sep=";", decimal=",")


def scored_rows(page):
    page.get_by_role("button", name="Download").first.click()
    content = download(page, "Scored rows (CSV)")
    page.keyboard.press("Escape")
    return content


def tick_second_row(page):
    box = page.get_by_test_id("stDataFrame").bounding_box()
    page.mouse.click(box["x"] + 17, box["y"] + 88)
    expect(page.get_by_text("Row 2", exact=True)).to_be_visible()


def test_a_model_is_downloaded_applied_and_audited(page, url):
    later = simulated.plain(400, 1).assign(id=[f"n{row}" for row in range(400)])
    visit(page, f"{url}/score")
    upload(page, "Labelled table", TABLE)
    page.get_by_role("button", name="20%:").click()
    settle(page)
    page.get_by_role("button", name="Download").first.click()
    expect(page.get_by_text("feature values can be recovered")).to_be_visible()
    model = download(page, "Fitted model")

    visit(page, f"{url}/score")
    page.get_by_text("Saved model", exact=True).click()
    upload(page, "Model file", model, "model.ppu")
    upload(page, "New table", later.drop(columns="y").to_csv(index=False))
    expect(page.get_by_text("under 20% of accepted rows")).to_be_visible()
    tick_second_row(page)
    expect(page.get_by_text("What each member says")).to_be_visible()
    expect(page.get_by_text("Its nearest labelled rows")).to_have_count(0)
    page.get_by_role("button", name="Download").first.click()
    page.get_by_text("Explanations in the file").click()
    settle(page)
    scored = download(page, "Scored rows (CSV)")
    page.keyboard.press("Escape")
    rows = read_table(scored)
    assert "ppu_why_1" in rows

    page.get_by_text("Audit", exact=True).click()
    upload(page, "Scored rows", scored)
    upload(page, "Later labels", later[["id", "y"]].to_csv(index=False))
    wrong = ((rows.ppu_decision == "accept") & (rows.ppu_prediction != later.y)).sum()
    expect(page.get_by_text(f"{wrong} wrong", exact=True)).to_be_visible()
    expect(page.get_by_text("at 20% error")).to_be_visible()


def test_the_opening_picture_fits_a_laptop_and_the_figures_a_phone(page, url):
    visit(page, f"{url}/score")
    expect(page.get_by_text("A row's set lists")).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 390, "height": 760})
    visit(page, f"{url}/score")
    for figure in page.get_by_test_id("stMetric").all():
        expect(figure).to_be_in_viewport(ratio=1)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_two_uploads_another_rate_and_the_download(page, url):
    visit(page, f"{url}/score")
    expect(page.get_by_text("of 2,500 rows").first).to_be_visible()
    upload(page, "Labelled table", TABLE)
    upload(page, "New table", NEW)
    expect(page.get_by_text("of 77 rows").first).to_be_visible()
    strict = read_table(scored_rows(page))

    page.evaluate(
        """() => new MutationObserver(() => {
            window.worked ||= !!document.querySelector('[class*=ppu-progress] [role=progressbar]')
        }).observe(document.body, {subtree: true, childList: true})"""
    )
    page.get_by_role("button", name="20%:").click()
    expect(page.get_by_text("under 20% of accepted rows")).to_be_visible()
    settle(page)
    assert not page.evaluate("window.worked")
    loose = read_table(scored_rows(page))
    expected = score_table(read_table(TABLE.encode()), "y", read_table(NEW.encode()), 0.2).rows
    assert loose.iloc[:, :6].equals(expected.iloc[:, :6])
    assert loose.ppu_decision.tolist() == expected.ppu_decision.tolist()
    assert loose.ppu_error_risk.equals(strict.ppu_error_risk)
    assert (loose.ppu_decision == "accept").sum() > (strict.ppu_decision == "accept").sum()

    tick_second_row(page)
    expect(page.get_by_text("push, in log odds")).to_be_in_viewport()
    expect(page.get_by_text("Its nearest labelled rows")).to_be_visible()


def test_saved_settings_give_the_same_download_after_a_reload(page, url):
    visit(page, f"{url}/score")
    upload(page, "Labelled table", TABLE)
    page.get_by_text("Column roles").click()
    choose(page, "Leave out", "x3")
    page.keyboard.press("Escape")
    page.get_by_text("Model", exact=True).click()
    choose(page, "Classifier", "Naive Bayes")
    page.get_by_role("button", name="15%:").click()
    expect(page.get_by_text("under 15% of accepted rows")).to_be_visible()
    settle(page)
    first = scored_rows(page)
    page.get_by_text("Saved settings").click()
    settings = download(page, "Save these settings").decode()

    visit(page, f"{url}/score")
    upload(page, "Labelled table", TABLE)
    assert scored_rows(page) != first
    upload(page, "Settings file", settings, "settings.json")
    expect(page.get_by_text("under 15% of accepted rows")).to_be_visible()
    assert scored_rows(page) == first


def test_names_stay_text_in_every_tab_and_visitors_stay_apart(page, browser, url):
    trap = "![x](http://127.0.0.1:9/x.png) <a href='x'>y</a> www.example.com :red[z] $a$"
    table = simulated.plain(300, 2)
    table["y"] = table.y.replace("yes", trap)
    table[trap] = table.y.str.upper()
    visit(page, f"{url}/score")
    upload(page, "Labelled table", table.to_csv(index=False))
    expect(page.get_by_test_id("stAlert")).to_contain_text("![x](http")
    tick_second_row(page)
    tabs = "Rows", "Promise", "Evidence", "Costs", "Queue", "Suspect labels", "What was read"
    for tab in (*tabs, "Where it fails"):
        page.get_by_role("tab", name=tab).click()
        settle(page)
        if tab == "Where it fails":
            choose(page, "By column", "y")
        assert not page.get_by_test_id("stMain").locator("a[href], img, svg a, .katex").count()

    other = browser.new_page(viewport=WINDOW)
    visit(other, f"{url}/score")
    upload(other, "Labelled table", TABLE)
    assert len(pd.read_csv(io.BytesIO(scored_rows(other)))) == 600
    assert len(pd.read_csv(io.BytesIO(scored_rows(page)))) == 300
    other.close()


def test_a_bad_target_gets_a_message_and_the_preview(page, url):
    visit(page, f"{url}/score")
    choose(page, "Column to predict", "price")
    expect(page.get_by_test_id("stAlert")).to_contain_text("looks continuous")
    expect(page.get_by_text("2,500 rows and 9 columns were read")).to_be_visible()


def test_two_large_downloads_that_differ_in_one_cell_are_not_mixed_up(page, browser, url):
    table, other = simulated.plain(600, 0), browser.new_page(viewport=WINDOW)
    table["note"] = [f"a b c {row} " + "x" * 2000 for row in range(600)]
    visitors = {"ALICE": page, "BOBBY": other}
    for name, tab in visitors.items():
        visit(tab, f"{url}/score")
        table.loc[150, "note"] = f"a b c {name}"
        upload(tab, "Labelled table", table.to_csv(index=False))
        expect(tab.get_by_text("of 600 rows").first).to_be_visible()
        settle(tab)
    for name, tab in visitors.items():
        assert name.encode() in scored_rows(tab)
    other.close()


def test_settings_beyond_a_sliders_range_open(page, url):
    visit(page, f"{url}/score")
    upload(page, "Labelled table", TABLE)
    job = Job("y", classifier="naive_bayes", methods={"dirichlet": {"alpha": 10}})
    upload(page, "Settings file", job.to_json(), "settings.json")
    expected = score_table(read_table(TABLE.encode()), settings=job).rows.ppu_dirichlet
    found = pd.read_csv(io.BytesIO(scored_rows(page))).ppu_dirichlet
    assert found.to_numpy() == pytest.approx(expected.to_numpy())


def test_your_own_model_needs_its_column_and_must_be_plausible(page, url):
    table = simulated.plain(600, 0)
    table = table.assign(guess=table.y, p=0.1 + 0.8 * (table.y == "yes"))
    visit(page, f"{url}/score")
    upload(page, "Labelled table", table.to_csv(index=False))
    page.get_by_text("Model", exact=True).click()
    page.get_by_text("Yours, as labels").click()
    expect(page.get_by_test_id("stAlert")).to_contain_text("choose the column")
    expect(page.get_by_test_id("stMetric")).to_have_count(0)
    page.get_by_text("Yours, as probabilities").click()
    settle(page)
    choose(page, "Predicted label (optional)", "guess")
    choose(page, "Probability of no", "p")
    expect(page.get_by_test_id("stAlert")).to_contain_text("it is high where the label is 'yes'")
    choose(page, "Probability of no", "(none)")
    choose(page, "Probability of yes", "p")
    expect(page.get_by_text("no row is accepted")).to_be_visible()
    expect(page.get_by_test_id("stAlert")).to_contain_text("probably trained on them")
    page.get_by_text("My model did not train on these rows").click()
    expect(page.get_by_text("With 90% confidence")).to_be_visible()
    page.get_by_role("button", name="caution").click()
    expect(page.get_by_text("Mild leakage cannot be detected")).to_be_visible()


def test_a_column_that_is_blank_this_week_stays_out_of_the_settings(page, url):
    visit(page, f"{url}/score")
    upload(page, "Labelled table", TABLE)
    upload(page, "New table", simulated.plain(77, 1).assign(x3="", y="").to_csv(index=False))
    expect(page.get_by_test_id("stAlert")).to_contain_text("not known at prediction time: 'x3'")
    page.get_by_text("Saved settings").click()
    assert Job.from_json(download(page, "Save these settings")) == Job("y")


def test_the_scoreboard_points_out_a_giveaway(page, url):
    table = simulated.plain(200, 0)
    visit(page, f"{url}/scoreboard?data=upload&n_seeds=2&n_members=4")
    upload(page, "A labelled table", table.assign(boat=table.y.map({"yes": 7})).to_csv(index=False))
    expect(page.get_by_test_id("stAlert")).to_contain_text("Whether 'boat' is blank")
    choose(page, "Leave out", "boat")
    expect(page.get_by_test_id("stAlert")).to_have_count(0)


def test_an_encoding_and_a_sheet_can_be_picked(page, url):
    table = simulated.plain(100, 0).replace({"yes": "ушёл", "no": "остался"})
    visit(page, f"{url}/score")
    upload(page, "Labelled table", table.to_csv(index=False).encode("cp1251"))
    expect(page.get_by_test_id("stAlert")).to_contain_text("encoding is not UTF-8")
    choose(page, "Encoding", f"{table.y[0]} (Cyrillic)")
    assert set(read_table(scored_rows(page)).ppu_prediction) == {"ушёл", "остался"}

    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        table[:30].to_excel(writer, sheet_name="May", index=False)
        table[30:].assign(note="@home").to_excel(writer, sheet_name="June", index=False)
    upload(page, "New table", book.getvalue(), "weeks.xlsx")
    expect(page.get_by_text("of 30 rows").first).to_be_visible()
    choose(page, "Sheet", "June")
    expect(page.get_by_text("of 70 rows").first).to_be_visible()
    page.get_by_role("button", name="Download").first.click()
    expect(page.get_by_text("70 cells that a spreadsheet would run")).to_be_visible()
