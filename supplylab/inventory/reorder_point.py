"""The reorder point: lead-time demand plus safety stock."""


def compute_exposure_days(lead_days: int, review_days: int, notice_days: int) -> int:
    """Return the days of unknown demand that stock must cover. Orders are known `notice_days` before they ship."""
    return max(0, lead_days + review_days - notice_days)


def compute_reorder_point(daily_demand: float, exposure_days: float, safety_stock: float) -> float:
    """Return the mean demand over `exposure_days` plus `safety_stock`, in units."""
    return daily_demand * exposure_days + safety_stock
