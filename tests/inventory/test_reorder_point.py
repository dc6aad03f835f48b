"""The reorder point, against hand arithmetic."""

import pytest

from supplylab.inventory.reorder_point import compute_exposure_days, compute_reorder_point


@pytest.mark.parametrize(("notice_days", "expected"), [(0, 12), (3, 9), (20, 0)])
def test_compute_exposure_days_subtracts_notice_from_lead_time_and_review(notice_days, expected):
    assert compute_exposure_days(5, 7, notice_days) == expected


def test_compute_reorder_point_adds_safety_stock_to_lead_time_demand():
    assert compute_reorder_point(daily_demand=10, exposure_days=6, safety_stock=25) == 85
