"""The pages that a lesson can show, by the name that their links give."""

from ppu_core.ui.pages import (
    active_learning,
    calibration,
    compare,
    decomposition,
    evidential,
    explore,
    regression,
    scoreboard,
    second_order,
    sensitivity,
    titanic,
    tracin,
)

PAGES = {
    page.name: page
    for page in (
        explore.PAGE,
        compare.PAGE,
        sensitivity.PAGE,
        regression.PAGE,
        decomposition.PAGE,
        tracin.PAGE,
        second_order.PAGE,
        calibration.PAGE,
        active_learning.PAGE,
        evidential.PAGE,
        titanic.PAGE,
        scoreboard.PAGE,
    )
}
